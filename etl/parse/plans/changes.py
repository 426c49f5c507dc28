"""What each session did to files, by tools and through the shell, less what it took back with git."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from duckdb import DuckDBPyConnection

from etl.parse.plans.words import identifiers, wording
from etl.parse.shell.commands import Command, commands_of
from etl.parse.shell.syntax import entered
from etl.resources import script

MAX_NAMES = 200

_SUBSTITUTION = re.compile(r"(?:^|[\d/$;] ?)s([/|#])(.*?[^\\])\1(.*?)\1\w*(?=;|$)")
_WRITES_FILE = re.compile(r"\.write(?:_text|FileSync)?\(")
_QUOTED_FILE = re.compile(r"""["']([\w./-]+\.[a-z]{1,5})["']""")


@dataclass(slots=True)
class _Change:
    operation: str
    path: str
    old_text: str = ""
    new_text: str = ""
    hunk: int | None = None
    action: str = ""
    seq: int = 0
    ts: datetime | None = None
    is_undone: bool = False


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    rows = []
    for session, calls in groupby(con.execute(script("drift/calls")).fetchall(), itemgetter(0)):
        for position, one in enumerate(_lasting(list(_changes(calls)))):
            added = sorted(identifiers(one.new_text) - identifiers(one.old_text))[:MAX_NAMES]
            # A tool's text is in `action_hunks` already.
            texts = (one.old_text, one.new_text) if one.hunk is None else (None, None)
            what = (one.operation, one.path, one.hunk, *texts, added, one.is_undone)
            rows.append((one.action, session, one.seq, one.ts, position, *what))
    return {"file_change": rows}


def _changes(calls: Iterator[tuple[Any, ...]]) -> Iterator[_Change]:
    for _, action, seq, ts, root, cwd, kind, path, hunk, old, new, dialect, typed, commit in calls:
        if kind == "shell":
            found = [
                (entered(cwd, command.written.directory), change)
                for command in commands_of(dialect, typed)
                if command.host is None
                for change in (_by_git(command, commit) if command.program == "git" else _by_program(command))
            ]
        else:
            found = [(root, _Change(kind, path or "", old, new, hunk))]
        for folder, change in found:
            change.action, change.seq, change.ts = action, seq, ts
            change.path = _placed(change.path, folder, root)
            if change.operation in ("move", "copy"):
                change.old_text = _placed(change.old_text, folder, root)
            if change.operation == "move" or not wording("scratch").search(change.path):
                yield change


def _placed(path: str, folder: str, root: str) -> str:
    """A path from the top of the checkout. The top itself is the empty path."""
    path = path.replace("\\", "/")
    if path:
        path = posixpath.normpath(path if re.match(r"[/~$]|\w:", path) else posixpath.join(folder or root, path))
    return "" if path == root else path.removeprefix(root + "/")


def _by_program(command: Command) -> list[_Change]:
    program, operands, written = command.program, [one for one in command.operands if one], command.written
    if program in ("rm", "rmdir"):
        return [_Change("delete", path) for path in operands]
    if program in ("mv", "cp"):
        return _moves("move" if program == "mv" else "copy", operands)
    if program in ("sed", "perl") and any(option.startswith(("-i", "--in-place")) for option in command.options):
        pairs = [found.group(2, 3) for arg in command.args for found in _SUBSTITUTION.finditer(arg[:2000])]
        paths = [one for one in operands if re.fullmatch(r"(?!s/.*/.*/)[\w./@~*-]*[./][\w*-]+", one)]
        return [
            _Change("edit", path, old.replace("\\", ""), new.replace("\\", ""))
            for path in paths
            for old, new in pairs or [("", "")]
        ]
    if program in ("cat", "echo", "printf", "tee", "touch"):
        is_target = program in ("tee", "touch")
        text = written.stdin or ("" if is_target or program == "cat" else " ".join(operands))
        return [_Change("edit", path, "", text) for path in (operands if is_target else written.writes)]
    code = written.stdin or "\n".join(command.args)
    if program.startswith(("python", "node", "ruby")) and _WRITES_FILE.search(code):
        return [_Change("edit", path, "", code) for path in list(dict.fromkeys(_QUOTED_FILE.findall(code)))[:10]]
    return []


def _by_git(command: Command, commit: str | None) -> list[_Change]:
    verb, *operands = [one for one in command.operands if one] or [""]
    options = command.options.keys()
    if verb == "rm" and "--cached" not in options:
        return [_Change("delete", path) for path in operands]
    if verb == "mv":
        return _moves("move", operands)
    if verb == "reset" and "--hard" in options:
        steps_back = bool(operands and re.fullmatch(r"HEAD(~1?|\^)", operands[0]))
        return [_Change("restore", "")] + [_Change("revert", "", new_text="HEAD")] * steps_back
    is_staged_only = options & {"--staged", "-S"} and not options & {"--worktree", "-W"}
    if (verb == "restore" and not is_staged_only) or (verb == "checkout" and not options & {"-b", "-B"}):
        return [_Change("restore", path) for path in operands]
    if verb == "commit":
        return [_Change(verb, "", new_text=commit or "")]
    if verb == "revert":
        return [_Change(verb, "", new_text=one) for one in operands]
    if verb == "stash" and operands[:1] in (["pop"], ["apply"], ["branch"]):
        return [_Change("unstash", "")]
    is_put_away = (operands[:1] in ([], ["push"], ["save"]) or "-m" in options) and "--" not in command.args
    return [_Change("stash", "")] if verb == "stash" and is_put_away else []


def _moves(operation: str, operands: Sequence[str]) -> list[_Change]:
    """`old_text` is where the file was."""
    if len(operands) < 2:
        return []
    *sources, target = operands
    is_folder = len(sources) > 1 or target.endswith(("/", ".")) or ("." in sources[0][1:] and "." not in target[1:])
    return [
        _Change(operation, posixpath.join(target, posixpath.basename(one.rstrip("/"))) if is_folder else target, one)
        for one in sources
    ]


def _lasting(changes: list[_Change]) -> list[_Change]:
    """The changes to files. Those that git reverted, restored or stashed are marked `is_undone`."""
    uncommitted: list[_Change] = []
    stashes: list[list[_Change]] = []
    commits: list[tuple[str, list[_Change]]] = []
    kept = []
    for change in changes:
        lost: list[_Change] = []
        if change.operation == "commit":
            commits.append((change.new_text, uncommitted))
            uncommitted = []
        elif change.operation == "revert":
            named = [one for one in commits if len(one[0]) >= 7 and one[0][:7] == change.new_text[:7]]
            lost = [one for _, made in (commits[-1:] if change.new_text == "HEAD" else named) for one in made]
        elif change.operation == "restore":
            lost = [one for one in uncommitted if is_within(one.path, change.path)]
        elif change.operation == "stash":
            lost, uncommitted = uncommitted, []
            stashes.append(lost)
        elif change.operation == "unstash":
            for one in stashes.pop() if stashes else ():
                one.is_undone = False
                uncommitted.append(one)
        elif change.path:
            kept.append(change)
            uncommitted.append(change)
        for one in lost:
            one.is_undone = True
    return kept


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")
