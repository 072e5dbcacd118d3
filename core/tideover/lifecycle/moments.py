"""What each moment calls for: catching up with the transcript, and something to inject."""

from __future__ import annotations

import time

from tideover.base import events, faults
from tideover.base.events import Event, Reply
from tideover.base.repository import Repository
from tideover.capture import failures, pauses
from tideover.lifecycle import backlog, contexts, quick_start, spool
from tideover.lifecycle.contexts import Context
from tideover.tasks import presence

#: How long a new session waits for the last turn of the one before it.
_HANDOVER_SECONDS = 5.0


def handle(harness: str, event: Event, repository: Repository, *, began: float) -> Reply:
    reply = Reply()
    recalled: list[str] = []
    tokens = 0
    with faults.Tolerated("noting the hook's run", repository.folder):
        faults.note_run(harness, event.moment)
    capturing = not pauses.is_paused(repository)
    with faults.Tolerated("noting who is at work", repository.folder):
        presence.note(repository, harness, event)
        if capturing and event.edited:
            from tideover.tasks import edits

            edits.note(repository, event)
    if capturing and not event.agent:
        with faults.Tolerated("capture", repository.folder):
            _keep_up(harness, event, repository, reply)
    with contexts.Held(repository, event) as context:
        if event.moment not in (events.STOP, events.END):
            quick_start.import_apsw()
            from tideover.lifecycle import injection

            reply.context, recalled, tokens = injection.compose(harness, event, repository, context)
        context.note(event.moment)
    if capturing:
        with faults.Tolerated("counting use", repository.folder):
            milliseconds = (time.monotonic() - began) * 1000
            spool.note(repository, event, recalled, tokens, milliseconds)
    return reply


def _keep_up(harness: str, event: Event, repository: Repository, reply: Reply) -> None:
    if event.moment in (events.STOP, events.END):
        if backlog.add(repository, harness, event, backlog.DUE) or event.reply:
            backlog.start_worker(repository, harness, event)
        return
    context = contexts.peek(repository, event)
    if _needs_everything_said(event, context):
        from tideover.lifecycle import worker

        backlog.add(repository, harness, event, backlog.DUE)
        if worker.capture_now(repository):
            backlog.start_worker(repository, harness, event)  # to embed, and to finish a long file
    elif event.moment == events.START or (event.moment == events.PROMPT and not context.moment):
        from tideover.upkeep import branches_watch

        if backlog.entries(repository) or branches_watch.is_on(repository):
            backlog.start_worker(repository, harness, event)
            backlog.wait(repository, _HANDOVER_SECONDS)
        reply.notice = failures.take_notice(repository)
    if event.moment == events.PROMPT:
        backlog.add(repository, harness, event, backlog.OPEN)


def _needs_everything_said(event: Event, context: Context) -> bool:
    if event.moment != events.AFTER_COMPACTION:
        return event.moment == events.BEFORE_COMPACTION
    if event.replay_key:
        return event.replay_key != context.replay_key
    return context.moment not in (events.BEFORE_COMPACTION, events.AFTER_COMPACTION)
