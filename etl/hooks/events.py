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

from etl.store.paths import locate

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
            if context := _answer(name, event, db):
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


def _answer(name: str, event: dict[str, Any], db: Path | None) -> str:
    if name in ("SessionEnd", "SubagentStop"):
        _hand_over(event, db)
        return ""
    cwd = Path(event.get("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()).absolute()
    if name in ("SessionStart", "SubagentStart"):
        from etl.hooks.briefing import notes

        return notes(locate(db), cwd)
    if name in ("PostToolUse", "PostToolUseFailure"):
        from etl import tables
        from etl.hooks.failures import hidden_failures, reported_failures

        with suppress(FileNotFoundError):
            tables.use(json.loads(locate(db).word_tables.read_bytes()))
        if not (found := hidden_failures(event) if name == "PostToolUse" else reported_failures(event)):
            return ""
        from etl.hooks.fixes import proven_fix

        return proven_fix(db, cwd, found)
    print(f'etl hook: there is nothing to do for "{name}".\n{_USAGE}', file=sys.stderr)
    return ""


def _hand_over(event: dict[str, Any], db: Path | None) -> None:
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
        start_drain(paths.db)
