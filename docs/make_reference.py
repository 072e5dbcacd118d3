"""Writes reference.md from the code. Run it after changing a command, setting, tool or method."""

import inspect
import json
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path

import anyio
from typer.main import get_command

from tideover.api.project import Project
from tideover.base.settings_file import SettingsFile
from tideover.cli import app
from tideover.mcp.server import Server

PAGE = Path(__file__).with_name("reference.md")


def render():
    head = "# Reference\n\nGenerated from the code by `python docs/make_reference.py`."
    return "\n".join([head, *_commands(), *_settings(), *_tools(), *_python()]) + "\n"


def _table(*columns):
    return ["", f"| {' | '.join(columns)} |", "|" + "---|" * len(columns)]


def _row(*cells):
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _summary(text):
    return " ".join((text or "").split("\n\n")[0].split())


def leaf_commands(command=None, name="tideover"):
    command = command or get_command(app.build())
    for word, child in getattr(command, "commands", {}).items():
        if hasattr(child, "commands"):
            yield from leaf_commands(child, f"{name} {word}")
        elif not child.hidden:
            yield f"{name} {word}", child


def _commands():
    yield "\n## Commands\n\nEach has `--help`, with an example."
    yield from _table("Command", "Options", "Does")
    for name, command in leaf_commands():
        arguments = [_argument(p) for p in command.params if p.param_type_name == "argument"]
        options = [f"`{p.opts[0]}`" for p in command.params if p.param_type_name == "option"]
        yield _row(f"`{' '.join([name, *arguments])}`", " ".join(options), _summary(command.help))


def _argument(parameter):
    name = parameter.name.upper() + "…" * (parameter.nargs == -1)
    return name if parameter.required else f"[{name}]"


def _settings():
    yield "\n## Settings"
    yield from _table("Setting", "Default", "Meaning")
    for name, field in SettingsFile.model_fields.items():
        yield _row(f"`{name}`", f"`{json.dumps(field.default)}`", field.description)


def _tools():
    yield "\n## MCP tools"
    yield from _table("Tool", "Arguments")
    for tool in anyio.run(Server().list_tools):
        arguments = (
            f"`{name}`" + (f" ({', '.join(spec['enum'])})" if "enum" in spec else "")
            for name, spec in tool.input_schema["properties"].items()
        )
        yield _row(f"`{tool.name}`", ", ".join(arguments))


def _python():
    yield "\n## Python\n\n`project` is what `tideover.open(path)` returns."
    yield from _table("Name", "Does")
    yield from _members("project", Project)


def _members(prefix, owner):
    for name, member in vars(owner).items():
        if name.startswith("_"):
            continue
        if isinstance(member, cached_property):
            group = getattr(import_module(f"tideover.api.{name}"), name.title())
            yield from _members(f"{prefix}.{name}", group)
        elif isinstance(member, property):
            yield _row(f"`{prefix}.{name}`", _summary(member.__doc__))
        else:
            yield _row(f"`{prefix}.{name}{_parameters(member)}`", _summary(member.__doc__))


def _parameters(function):
    _, *parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return re.sub(r"<function .*? at 0x\w+>", "…", str(bare))


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
