"""Which repository a git command ran in: a throwaway one, or one that its output identifies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from etl.parse.git.calls import Call, Command
from etl.parse.git.commits import Commit
from etl.parse.shell.syntax import entered
from etl.projects import holds, plain_path, remote_name
from etl.tables import pattern, table

_FOLDERS = """
select action, position, coalesce(command.cwd, host || ':', ''), coalesce(root, '')
from command left join sessions using (session_id)
where program in ('git', 'gh', 'glab')
"""
_MOST_HASHES = 10
_LOGGED = re.compile(r"^(?:commit |[*|\\/ ]*)([0-9a-f]{7,40})\b", re.MULTILINE)
_ORIGIN = re.compile(r"^origin\s+(\S+) \((?:fetch|push)\)", re.MULTILINE)


class Where(NamedTuple):
    folder: str
    root: str  # the session's


Places = dict[tuple[str, int], Where]


def places_of(con: DuckDBPyConnection, calls: list[Call]) -> Places:
    """By call and position, after any `cd` and `git -C`."""
    found = {(action, at): Where(*rest) for action, at, *rest in con.execute(_FOLDERS).fetchall()}
    for call in calls:
        for command in call.commands:
            if command.program == "git" and (target := command.given.value("-C")):
                folder, root = found[call.action, command.position]
                found[call.action, command.position] = Where(entered(folder, plain_path(target)), root)
    return found


def without_scratch(made: list[Commit], calls: list[Call], places: Places, scripts: dict[str, str]) -> list[Commit]:
    """The commits that were not made in a throwaway repository.

    `scripts` has the output of each call that made a commit without running git itself.
    """
    copies: dict[str, list[str]] = defaultdict(list)
    scratch = set()
    for call in calls:
        for command in call.git("clone", "worktree"):
            start = places[call.action, command.position].folder
            copies[call.session_id] += [entered(start, operand) for operand in command.given.operands[1:]]
        for command in call.git("commit", "merge", *table("git")["committing"]):
            folder, root = places[call.action, command.position]
            is_throwaway = pattern("git", "scratch_folders").search(folder) or (folder[:1] == "$" and call.git("init"))
            if is_throwaway and not any(holds(top, folder) for top in (root, *copies[call.session_id]) if top):
                scratch.add(call.action)
    # A script that makes a repository's first commit is a test, so the session's other scripts count as tests too.
    scratch |= {action for action, output in scripts.items() if pattern("git", "first_commit").search(output)}
    testing = {commit.session_id for commit in made if commit.action in scratch and commit.proof == "summary"}
    return [
        commit
        for commit in made
        if commit.action not in scratch and not (commit.action in scripts and commit.session_id in testing)
    ]


def signs(call: Call, places: Places) -> Iterator[tuple[str, str, str]]:
    """(folder, kind, value) for what the call shows of the repository that it ran in."""
    folders = {places[call.action, command.position].folder for command in call.commands}
    folder = min(folders)
    if len(folders) > 1 or any(map(_looks_elsewhere, call.commands)):
        yield folder, "elsewhere", ""
        return
    if call.git("commit") or any(one.given.operands[1:2] == ["create"] for one in call.commands):
        yield folder, "work", ""
    if call.git("log", "show", "rev-parse", "reflog"):
        for hash_ in _LOGGED.findall(call.output)[:_MOST_HASHES]:
            yield folder, "commit", hash_[:7]
    urls = _ORIGIN.findall(call.output) if call.git("remote") else []
    if call.git("push", "pull", "fetch"):
        headings = "|".join(map(re.escape, ["To", *table("git")["fetched_from"]]))
        urls += re.findall(rf"(?m)^(?:{headings}) (\S+)\r?$", call.output)
    if any({"get-url", "origin"} <= {*one.given.operands} for one in call.git("remote")) or any(
        "remote.origin.url" in one.given.operands for one in call.git("config")
    ):
        urls += call.output.split()[:1]
    for remote in dict.fromkeys(filter(None, map(remote_name, urls))):
        yield folder, "remote", remote


def _looks_elsewhere(command: Command) -> bool:
    """Whether it names a repository, or a remote other than origin."""
    given = command.given
    if command.program != "git":
        return given.has("-R", "--repo") or any("://" in word for word in given.operands[:3])
    verb, target, *_ = [*given.operands, "", ""]
    if verb in ("push", "pull", "fetch"):
        return target not in ("", "origin") or given.has("--all")
    is_fetched = any(word.startswith(("FETCH_HEAD", "upstream/")) for word in given.operands)
    return verb == "clone" or is_fetched or given.has("--git-dir")
