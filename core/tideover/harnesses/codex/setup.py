"""Codex's settings, and its trust in our hooks."""

import json
import re
from pathlib import Path
from typing import Any

from tideover.base.errors import SetupError
from tideover.base.problems import Problem
from tideover.base.tool_names import TOOL_NAMES
from tideover.harnesses.codex import trust
from tideover.harnesses.configuring import bundled, rivals
from tideover.harnesses.configuring.edits import Edit, TomlTable
from tideover.harnesses.configuring.reading import setting
from tideover.harnesses.configuring.setup import Rival, Setup, session_payloads
from tideover.harnesses.configuring.site import HOOK_MARKER, Site, folder_from


class CodexSetup(Setup):
    name = "codex"
    title = "Codex"
    program = "codex"
    package = "@openai/codex"
    tested = (0, 177, 3)
    trust_by_hand = trust.BY_HAND

    def folder(self) -> Path:
        return folder_from("CODEX_HOME", ".codex")

    def edits(self, site: Site) -> list[Edit]:
        folder = self._folder_of(site)
        groups = bundled.hook_groups(self.name, command=site.hook_command(self.name))
        tools = {tool: {"approval_mode": "approve"} for tool in TOOL_NAMES}
        server = {**site.server(), "tools": tools}
        return [
            # Trust is tied to a group's position, so the groups after ours must not move.
            *bundled.hook_edits(folder / "hooks.json", groups, keep_positions=True),
            TomlTable(folder / "config.toml", "MCP server", ("mcp_servers", "tideover"), server),
            bundled.skill(folder / "skills"),
        ]

    def probes(self, site: Site, folder: Path) -> dict[str, dict[str, Any]]:
        return session_payloads(
            folder,
            {
                "SessionStart": {"source": "startup"},
                "UserPromptSubmit": {"prompt": "Hello."},
                "PostToolUse": {"tool_name": "Bash", "tool_input": {"command": "ls"}},
                "SubagentStart": {"agent_id": "child"},
                "PreCompact": {"trigger": "manual"},
                "Stop": {},
                "SessionEnd": {},
            },
        )

    def notes(self, site: Site) -> list[str]:
        return (
            ["Codex reads a project's settings once you trust the project."] if site.project else []
        )

    def problems(self, site: Site) -> list[Problem]:
        return [
            Problem(f"{path} switches all hooks off.", f"Remove `{key} = false` from [features].")
            for path in self._configs(site)
            for key in ("hooks", "codex_hooks")
            if setting(path, "features", key) is False
        ] + [
            Problem(
                f"Tideover's {key.split(':')[-3]} hook is switched off.", "Enable it in /hooks."
            )
            for key in self._keys(site)
            if setting(self._config(), "hooks", "state", key, "enabled") is False
        ]

    def is_trusted(self, site: Site) -> bool:
        keys = self._keys(site)
        if not all(setting(self._config(), "hooks", "state", k, "trusted_hash") for k in keys):
            return False
        try:
            listed = self._listed(site)
        except SetupError:
            return True  # all that can be told without Codex itself
        return all(hook["trustStatus"] == "trusted" for hook in listed)

    def grant_trust(self, site: Site) -> list[Edit]:
        return [
            self._state(h["key"], {"trusted_hash": h["currentHash"]}) for h in self._listed(site)
        ]

    def leftovers(self, site: Site) -> list[Edit]:
        return [self._state(key, {}) for key in self._keys(site)]

    def rivals(self, site: Site) -> list[Rival]:
        found = rivals.in_hooks(setting(self._folder_of(site) / "hooks.json", "hooks"))
        if isinstance(plugins := setting(self._config(), "plugins"), dict):
            off = [n for n in plugins if setting(self._config(), "plugins", n, "enabled") is False]
            found += rivals.among(name for name in plugins if name not in off)
        if setting(self._config(), "features", "memories") is True:
            found.append(rivals.own_memory(self.title))
        return found

    def _listed(self, site: Site) -> list[dict[str, Any]]:
        """Return Codex's view of the hooks that run exactly our command."""
        command = site.hook_command(self.name)
        hooks = trust.list_hooks(site.project or self.folder())
        if ours := [hook for hook in hooks if hook.get("command") == command]:
            return ours
        raise SetupError(
            f"Codex does not load {self._folder_of(site) / 'hooks.json'}.",
            remedy="Start `codex` here, trust the project if it asks, and read what it says of "
            "that file. Then run `tideover install codex --trust-hooks` with the same scope.",
        )

    def _keys(self, site: Site) -> list[str]:
        """Return the names under which Codex notes its trust in our hooks."""
        folder = self._folder_of(site)
        table = setting(folder / "hooks.json", "hooks")
        return [
            f"{folder.resolve() / 'hooks.json'}:{_snake_case(event)}:{row}:{column}"
            for event, groups in (table.items() if isinstance(table, dict) else ())
            for row, group in enumerate(groups if isinstance(groups, list) else ())
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for column, handler in enumerate(group["hooks"])
            if HOOK_MARKER in json.dumps(handler)
        ]

    def _state(self, key: str, value: dict[str, str]) -> Edit:
        return TomlTable(self._config(), "hook trust", ("hooks", "state", key), value)

    def _folder_of(self, site: Site) -> Path:
        return site.project / ".codex" if site.project else self.folder()

    def _config(self) -> Path:
        return self.folder() / "config.toml"

    def _configs(self, site: Site) -> list[Path]:
        return list(dict.fromkeys([self._config(), self._folder_of(site) / "config.toml"]))


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


SETUP = CodexSetup()
