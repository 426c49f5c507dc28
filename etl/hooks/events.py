"""`etl hook EVENT`: answer one Claude Code event, given as JSON on stdin.

Exit status 2 would erase the user's prompt or keep the agent from finishing, and stray output would reach the
model. So whatever happens, this exits with 0 and prints either one JSON object or nothing.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from etl.config import load_config
from etl.hooks.told import Told
from etl.read.claude_code.hook_calls import file_read
from etl.store.paths import locate

# With the name under [hooks] in the config file that turns each off.
_JOBS = {
    "SessionStart": "start",
    "SubagentStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "fix",
    "PostToolUseFailure": "fix",
}
_LARGEST_EVENT = 32 << 20
_USAGE = "Usage: etl hook EVENT [--db PATH] < event.json. `etl hook --help` lists the events."


def main(argv: list[str]) -> None:
    """`argv` is what follows `etl hook`."""
    try:
        name, db = _arguments(argv)
        if sys.stdin.isatty():
            print(_USAGE, file=sys.stderr)
        else:
            event = json.loads(sys.stdin.buffer.read(_LARGEST_EVENT).decode("utf-8-sig", "replace").strip() or "{}")
            name = name or event.get("hook_event_name", "")
            if "--plugin" in argv:
                from etl.hooks.plugin import gives_way

                if gives_way(name):
                    return
            if context := answer(name, event, db):
                output = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}
                # Not through sys.stdout: what a closed pipe left in its buffer would change the exit status.
                with open(sys.stdout.fileno(), "w", closefd=False) as out:
                    print(json.dumps(output), file=out)
    except BaseException as error:
        print(f"etl hook: {type(error).__name__}: {error}", file=sys.stderr)


def _arguments(argv: list[str]) -> tuple[str, Path | None]:
    name, db = "", None
    words = iter(argv)
    for word in words:
        if word == "--db" or word.startswith("--db="):
            db = Path(word.partition("=")[2] or next(words))
        elif not name and not word.startswith("-"):
            name = word
    return name, db


def answer(name: str, event: dict[str, Any], db: Path | None) -> str:
    if name in ("SessionEnd", "SubagentStop"):
        _hand_over(event, db, name == "SessionEnd")
        return ""
    if name not in _JOBS:
        print(f'etl hook: there is nothing to do for "{name}".\n{_USAGE}', file=sys.stderr)
        return ""
    job = "read" if name == "PostToolUse" and file_read(event) else _JOBS[name]
    cwd = Path(event.get("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()).absolute()
    if job == "fix":
        return _fix(name, event, db, cwd)
    if not _is_on(job):
        return ""
    paths = locate(db)
    told = Told(paths, event.get("session_id"), event.get("agent_id") or (name == "SubagentStart" and "subagent"))
    if job == "read":
        from etl.hooks.files import about_file

        return about_file(paths, cwd, file_read(event), told)
    if job == "prompt":
        from etl.hooks.prompts import about_prompt

        return about_prompt(paths, cwd, str(event.get("prompt") or ""), told)
    from etl.hooks.briefing import briefing

    source = event.get("source")
    if source != "resume":  # Only a resumed conversation still holds what it was told.
        told.forget()
    text = briefing(paths, cwd, told, is_new=name == "SessionStart" and source not in ("resume", "fork", "compact"))
    return "" if source == "fork" else text  # A fork has its parent's copy, and now counts that as told.


def _is_on(job: str) -> bool:
    return bool(load_config().sections.get("hooks", {}).get(job, True))


def _fix(name: str, event: dict[str, Any], db: Path | None, cwd: Path) -> str:
    from etl import tables
    from etl.hooks.failures import hidden_failures, reported_failures

    with suppress(FileNotFoundError):
        tables.use(json.loads(locate(db).word_tables.read_bytes()))
    found = hidden_failures(event) if name == "PostToolUse" else reported_failures(event)
    if not (found and _is_on("fix")):
        return ""
    from etl.hooks.fixes import proven_fix

    return proven_fix(db, cwd, found)


def _hand_over(event: dict[str, Any], db: Path | None, has_ended: bool) -> None:
    from etl.hooks.launch import start_drain
    from etl.store.queue import enqueue

    paths = locate(db)
    named = [event.get("transcript_path"), event.get("agent_transcript_path")]
    transcripts = [Path(name).expanduser() for name in named if name and isinstance(name, str)]
    if len(transcripts) == 1:  # The session's folder has the subagents that the event does not name.
        transcripts.append(transcripts[0].with_suffix("") / "subagents")
    # A session that ends before its first prompt leaves no transcript.
    present = [transcript for transcript in transcripts if transcript.exists()]
    for transcript in present:
        enqueue(paths, transcript)
    if present:
        start_drain(paths.db, str(event.get("session_id") or "") if has_ended else "")
