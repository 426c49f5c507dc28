"""Which commits a shell call made. Asking for one proves nothing: hooks refuse them, and pipes hide the failure."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from etl.git import task_of
from etl.parse.git.calls import Call, joined_message
from etl.parse.git.merges import as_asked, merge_messages
from etl.parse.git.summary import Summary, summaries
from etl.tables import listed_words, pattern

# An output filter, such as rtk, leaves one line for each commit.
_FILTERED = re.compile(
    r"^(?:git commit: )?ok(?: ✓)? ([0-9a-f]{7,40})(?=\r?$| \d+ files? | \[)"
    r"|^ok \(nothing to commit\)|^FAILED: git commit",
    re.MULTILINE,
)
_LOGGED = re.compile(
    r"^(?:[*| ]{0,8}([0-9a-f]{7,40}) (?:\((?:HEAD|origin/|tag: )[^)\n]*\) )?"
    r"|commit ([0-9a-f]{40})\b.*\n(?:\w+: .*\n){1,5}\n {4})"
    r"(.+?)(?: \(\d[^()\n]+\) <[^<>\n]+>)?\r?$",
    re.MULTILINE,
)


class Asked(NamedTuple):
    position: int
    message: str
    files: list[str]

    @property
    def subject(self) -> str:
        """As git prints it: the first paragraph on one line."""
        return " ".join(self.message.split("\n\n")[0].split())


class Commit(NamedTuple):
    action: str
    session_id: str
    hash: str | None
    subject: str
    branch: str | None
    task: str | None
    files: list[str]
    file_count: int | None
    proof: str


def messages(call: Call) -> list[Asked]:
    """Each `git commit` of the call, with its message and the files staged by name before it."""
    asked: list[Asked] = []
    staged: list[str] = []
    for position, _, given, stdin in call.git("add", "rm", "commit"):
        if given.operands[0] != "commit":
            staged += [path for path in given.operands if re.fullmatch(r"\w[\w./@-]*\.\w+", path)]
        elif not given.has("--dry-run", "--help", "-h"):
            parts = given.values("-m", "--message")
            if given.has("-F", "--file") and stdin:
                parts.append(stdin)
            parts += [re.sub(r"^([\w-]+)=", r"\1: ", trailer) for trailer in given.values("--trailer")]
            asked.append(Asked(position, joined_message(parts), staged))
            staged = []
    return asked


def commits(calls: list[Call]) -> list[Commit]:
    found: list[Commit] = []
    for _, group in groupby(calls, lambda call: call.session_id):
        made: list[Commit] = []
        for call in group:
            made += [*_made_by(call), *_merged_by(call)]
            if any(commit.hash is None for commit in made):
                made = _named_by_log(made, call)
        found += [commit for commit in made if commit.proof != "none"]
    return found


def unasked_commits(outputs: Iterable[tuple[str, str, str]], known: set[str]) -> Iterator[Commit]:
    """Commits made by a script, an alias or the person's own `!` line: git's whole summary must be there."""
    for action, session_id, output in outputs:
        if action not in known:
            for summary in summaries(output):
                commit = _printed(action, session_id, summary, None)
                if commit.file_count is not None:
                    yield commit._replace(proof="summary")


def _made_by(call: Call) -> list[Commit]:
    asked = messages(call)
    if not asked and not call.git(*listed_words("git", "committing")):
        return []
    made = []
    for summary in summaries(call.output):
        subject = " ".join(summary.subject.split())
        request = next((one for one in asked if one.subject == subject), None)
        request = request or next((one for one in asked if not one.message or "$" in one.subject), None)
        if request is None and len(asked) == 1:
            request = asked[0]  # A commit-msg hook may have reworded it.
        if request:
            asked.remove(request)
        made.append(_printed(call.action, call.session_id, summary, request))
    reported = call.reported_commit
    if reported and any(reported[:7] == (commit.hash or "")[:7] for commit in made):
        reported = None
    went_well = call.outcome == "ok" and not pattern("git", "errors", "not_committed").search(call.output)
    filtered = _FILTERED.findall(call.output)
    if len(filtered) != len(asked) and call.outcome == "ok":
        filtered = []  # Some lines were cut away, so the others cannot be paired with their commands.
    for at, one in enumerate(asked):
        hash_ = "".join(filtered[at : at + 1]) or (reported if one is asked[-1] else None)
        proof = "printed" if hash_ else "quiet" if went_well else "none"
        if (hash_ or one.message) and call.outcome != "pending":
            subject = one.message.split("\n")[0]
            task = task_of(one.message)
            made.append(Commit(call.action, call.session_id, hash_, subject, None, task, one.files, None, proof))
    return made


def _merged_by(call: Call) -> Iterator[Commit]:
    for message in merge_messages(call):
        subject = message.split("\n")[0]
        yield Commit(call.action, call.session_id, None, subject, None, task_of(message), [], None, "quiet")


def _printed(action: str, session_id: str, summary: Summary, request: Asked | None) -> Commit:
    subject = summary.subject
    if request and request.subject == " ".join(subject.split()):
        subject = request.message.split("\n")[0]
    # Staged paths are relative to a folder that is not known here, so git's own names come first.
    files = [*summary.files]
    staged = request.files if request else []
    files += [path for path in staged if not any(name.endswith(path) for name in files)]
    task = task_of(request.message) if request else None
    return Commit(action, session_id, summary.hash, subject, summary.branch, task, files, summary.file_count, "printed")


def _named_by_log(made: list[Commit], call: Call) -> list[Commit]:
    """A quiet commit gets its hash from a `git log --oneline` that lists its subject, in this call or a later one."""
    if not call.git("log", "show", "reflog"):
        return made
    taken = {commit.hash[:7] for commit in made if commit.hash}
    lines = [(short or whole, subject.strip()) for short, whole, subject in reversed(_LOGGED.findall(call.output))]
    logged = {as_asked(subject): (hash_, subject) for hash_, subject in lines if hash_[:7] not in taken}
    named = []
    for commit in reversed(made):
        is_open = commit.hash is None and (commit.proof == "quiet" or commit.action == call.action)
        line = logged.pop(as_asked(commit.subject), None) if is_open else None
        named.append(commit._replace(hash=line[0], subject=line[1], proof="logged") if line else commit)
    return named[::-1]
