"""Our hooks in a Claude Code settings.json: find them, add them and take them out, leaving all else as it is."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from etl.errors import EtlError
from etl.hooks.launch import command_of, etl_command
from etl.json_file import LEFT_ALONE, JsonFile
from etl.read.claude_code.hook_calls import READER, SHELLS

EVENTS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStop",
    "SessionEnd",
)
_MATCHERS = {"PostToolUse": "|".join([*SHELLS, READER])}
_TIMEOUT_SECONDS = 5
_OURS = re.compile(rf" -P -m etl hook (?:{'|'.join(EVENTS)}) --db ")

Settings = dict[str, Any]


class Hook(NamedTuple):
    """One of ours, as a file has it."""

    event: str
    group: Settings
    handler: Settings

    @property
    def command(self) -> list[str]:
        if "args" in self.handler:
            return command_of(self.handler)
        try:
            return shlex.split(str(self.handler.get("command")))  # Release 1 wrote a line for the shell.
        except ValueError:
            return []


def config_folder() -> Path | None:
    """Where the user has moved Claude Code's files, if anywhere."""
    named = os.environ.get("CLAUDE_CONFIG_DIR", "").split(",")[0].strip()
    return Path(named).expanduser().absolute() if named else None


def settings_file(project: Path | None) -> Path:
    """The settings of a project, or else the user's."""
    if project is not None:
        return project.absolute() / ".claude" / "settings.json"
    return (config_folder() or Path.home() / ".claude") / "settings.json"


def load(file: Path) -> JsonFile:
    settings = JsonFile(file)
    hooks = settings.value.get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in EVENTS):
        raise EtlError(f'In {file}, "hooks" should map events to lists. {LEFT_ALONE}')
    return settings


def ours(settings: Settings) -> Iterator[Hook]:
    for event in EVENTS:
        for group in settings.get("hooks", {}).get(event, []):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            if isinstance(handlers, list):
                yield from (Hook(event, group, handler) for handler in handlers if _is_ours(handler))


def are_current(hooks: list[Hook]) -> bool:
    """Whether these have the events and the form that `install` gives them, whatever Python and store they name."""
    found = [(hook.event, hook.group.get("matcher"), "args" in hook.handler) for hook in hooks]
    return found == [(event, _MATCHERS.get(event), True) for event in EVENTS]


def install(file: Path, db: Path) -> bool:
    """Add the hooks, in place of those of an earlier installation. Returns whether the file changed."""
    settings = load(file)
    earlier = {hook.event: hook.handler for hook in ours(settings.value)}  # The user may have set a timeout.
    _drop_ours(settings.value)
    for event in EVENTS:
        # With `args` the client starts no shell, so a path needs no quoting on any system.
        program, *args = etl_command("hook", event, db=db)
        launch = {"type": "command", "command": program, "args": args}
        handler = launch | {"timeout": _TIMEOUT_SECONDS} | earlier.get(event, {}) | launch
        matcher = {"matcher": _MATCHERS[event]} if event in _MATCHERS else {}
        settings.value.setdefault("hooks", {}).setdefault(event, []).append({**matcher, "hooks": [handler]})
    return settings.save()


def remove(file: Path) -> bool:
    """Take the hooks out. Returns whether there were any."""
    settings = load(file)
    _drop_ours(settings.value)
    return settings.save()


def _drop_ours(settings: Settings) -> None:
    """Remove our handlers, and with them only the containers that this leaves empty."""
    for event, group, handler in list(ours(settings)):
        group["hooks"].remove(handler)
        if not group["hooks"]:
            settings["hooks"][event].remove(group)
        if not settings["hooks"][event]:
            del settings["hooks"][event]
        if not settings["hooks"]:
            del settings["hooks"]


def _is_ours(handler: object) -> bool:
    return isinstance(handler, dict) and _OURS.search(" ".join(command_of(handler))) is not None
