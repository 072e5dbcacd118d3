"""What a context is given at each moment."""

from __future__ import annotations

import os
import time

import apsw

from tideover.base import events, faults, settings
from tideover.base.errors import SetupError
from tideover.base.events import Event
from tideover.base.home import home
from tideover.base.repository import Repository
from tideover.base.settings import Settings
from tideover.harnesses import registry
from tideover.lifecycle.contexts import Context
from tideover.recall.package import Package
from tideover.recall.view import View
from tideover.store.connection import Store, explain, open_for_reading, user_folder

#: The same moment again within this time is one hook that was registered twice.
_ECHO_SECONDS = 10


def compose(
    harness: str, event: Event, repository: Repository, context: Context
) -> tuple[str, list[str], int]:
    """Return the text to inject, the ids of the memories in it and its size in tokens."""
    if event.replay_key and event.replay_key == context.replay_key:
        return context.replay, [], 0
    adapter = registry.events(harness)
    view = View(
        _open(repository.folder),
        _open(user_folder()),
        branch=repository.branch(),
        session=event.session,
        loaded_files=adapter.LOADED_FILES,
    )
    try:
        package = _Composer(harness, event, repository, context, view).compose()
    except apsw.Error as error:
        raise explain(error, repository.folder) from None
    finally:
        view.close()
    text = package.render() if package else ""
    if event.replay_key:
        context.replay_key, context.replay = event.replay_key, text
    if not package or not text or event.moment == events.BEFORE_COMPACTION:
        return text, [], 0
    context.held = list(dict.fromkeys([*context.held, *package.ids]))
    return text, package.ids, package.tokens


class _Composer:
    def __init__(
        self, harness: str, event: Event, repository: Repository, context: Context, view: View
    ) -> None:
        self._harness = harness
        self._event = event
        self._repository = repository
        self._context = context
        self._view = view
        self._settings = _settings_or_defaults(repository)

    def compose(self) -> Package | None:
        moment, context = self._event.moment, self._context
        if moment == events.PROMPT:
            return self._at_prompt()
        if moment == events.TOOL:
            return self._after_tool()
        is_echo = context.moment == moment and abs(time.time() - context.at) < _ECHO_SECONDS
        if self._event.resumed or (is_echo and not self._event.replay_key):
            return None
        if moment == events.BEFORE_COMPACTION:
            return None if self._stands_down() else self._brief()
        context.held, context.reminded = [], []
        if moment == events.AFTER_COMPACTION:
            context.compacted_at = time.time()
            if self._stands_down():
                return None
        return self._for_new_context()

    def _for_new_context(self) -> Package:
        from tideover.lifecycle import packages
        from tideover.recall import start

        view = self._view
        self._context.newest = view.newest()
        if self._event.agent:
            package = self._package(self._settings.start_budget)
            start.fill_with_rules(package, view)
        elif self._event.moment == events.AFTER_COMPACTION:
            package = self._package(self._settings.rescue_budget)
            packages.fill_rescue(package, view, self._repository)
        else:
            package = self._package(self._settings.start_budget)
            packages.fill_start(package, view, self._repository)
        return package

    def _brief(self) -> Package:
        from tideover.recall import rescue

        budget, fits = self._settings.rescue_budget, registry.events(self._harness).fits
        package = Package(budget, fits=fits, preface=rescue.BRIEF_PREFACE)
        rescue.add_settled(package, self._view)
        return package

    def _at_prompt(self) -> Package | None:
        from tideover.recall import prompt

        context, view = self._context, self._view
        if self._event.agent:
            return None
        if context.moment:
            package = self._package(self._settings.prompt_budget)
            prompt.add_pause(package, time.time() - context.at)
        else:  # the harness has no start event, or Tideover was installed mid-session
            package = self._for_new_context()
            package.budget = package.tokens + self._settings.prompt_budget
        prompt.add_relevant(package, view, self._event.prompt, said_since=context.compacted_at)
        prompt.add_news(package, view, after=context.newest, since=context.began)
        context.newest = view.newest()
        return package

    def _after_tool(self) -> Package:
        from tideover.recall import guard

        event, context = self._event, self._context
        # What the context holds is said again here, since the agent has just overlooked it.
        fits = registry.events(self._harness).fits
        package = Package(self._settings.prompt_budget, fits=fits, held=context.reminded)
        guard.fill(package, self._view, self._repository, event)
        context.reminded += package.ids
        return package

    def _package(self, budget: int) -> Package:
        fits = registry.events(self._harness).fits
        return Package(budget, fits=fits, held=set(self._context.held))

    def _stands_down(self) -> bool:
        """Tell whether another context manager owns compaction in this harness."""
        owned = os.path.exists(home("stand-down", self._harness))
        return owned and self._settings.compaction != "always"


def _open(folder: str) -> Store | None:
    try:
        return open_for_reading(folder)
    except SetupError as error:  # the other store may still be sound
        faults.record("recall", error, folder)
        return None


def _settings_or_defaults(repository: Repository) -> Settings:
    try:
        return settings.load(repository)
    except SetupError as error:
        faults.record("reading the settings", error, repository.folder)
        return Settings()
