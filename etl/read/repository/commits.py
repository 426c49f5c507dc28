"""What a commit says of itself: who made it, and what it merges, reverts and closes."""

import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from etl.git import task_of
from etl.read.redact import redact
from etl.read.repository.objects import contents

LONGEST_SUBJECT = 1000
LONGEST_BODY = 8000

_PERSON = re.compile(r"(.*?) ?<(.*?)> (\d+)")
_BOT = re.compile(
    r"\[bot\]|(?:^|[-_. <])bot(?:$|@| <)|^(?:dependabot|renovate|github[- ]actions?|semantic-release)\b|<action@github",
    re.IGNORECASE,
)
_NUMBER = r"(?P<pr>\d{1,9})"
# The subjects of GitHub, Bitbucket Server, Gitea, Bitbucket Cloud, Azure DevOps, and git itself with GitLab.
_MERGES = [
    re.compile(pattern)
    for pattern in (
        rf"Merge pull request #{_NUMBER} (?:in \S+ )?from (?P<branch>\S+) to \S+$",
        rf"Merge pull request #{_NUMBER} from (?:[^/\s]+/)?(?P<branch>\S+)",
        rf"Merge pull request '(?P<title>.*)' \(#{_NUMBER}\) from (?:\S+:)?(?P<branch>\S+) into ",
        rf"Merged in (?P<branch>\S+) \(pull request #{_NUMBER}\)",
        rf"(?:Merged PR |Pull request #|Merge (?:PR|pull request) #){_NUMBER}(?:: (?P<title>.+))?",
        r"Merge remote-tracking branch '(?:refs/remotes/)?[^/']+/(?P<branch>[^']+)'",
        r"Merge branch '(?:origin/)?(?P<branch>[^']+)'",
        rf"(?P<title>.+?) \([#!]{_NUMBER}\)$",
    )
]
_MERGE_REQUEST = re.compile(r"^See merge request \S*!(\d{1,9})[ \t]*$", re.MULTILINE)
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)
_TICKET = (
    r"(?:[\w.-]{1,99}/[\w.-]{1,99})?#\d+|(?!UTF-|SHA-|ISO-)[A-Z][A-Z0-9]{1,9}-\d+|https://[^\s,]{1,200}/issues/\d+"
)
_KEYWORD = r"fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|references|issue|ticket|part[- ]of|relate[sd][- ]to"
_CLOSES = re.compile(rf"(?:\b(?i:{_KEYWORD}):?|(?<=\n)[A-Za-z-]+:)((?:(?:,| and)? +(?:{_TICKET})\b)+)")
_KEY = r"[A-Z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)+: "
# A squash joins several messages, so a trailer can stand anywhere in the body. A key of one word could be prose, so it
# counts only when tickets follow it.
_TRAILER = re.compile(
    rf"{_KEY}(?:\S+|[^<]*<\S*>)|[A-Za-z-]+-[Bb]y: .*|[A-Za-z]+:(?:,? +(?:{_TICKET}))+|\W*Generated with \[.*|-{{5,}}"
)


class Commit(NamedTuple):
    """A row of archived.repo_commits."""

    hash: str
    parents: list[str]
    authored_at: datetime | None
    committed_at: datetime | None
    author: str
    is_bot: bool
    subject: str
    body: str
    pr: int | None
    pr_title: str | None
    merged_branch: str | None
    reverts: str | None
    task: str | None
    tickets: list[str]
    is_partial: bool = False


def read_commits(root: Path, hashes: Collection[str]) -> Iterator[Commit]:
    return (commit_of(hash_, content) for hash_, content in contents(root, hashes))


def commit_of(hash_: str, content: bytes) -> Commit:
    head, _, message = _decoded(content).partition("\n\n")
    fields = [line.partition(" ")[::2] for line in head.split("\n")]
    parents = [value for name, value in fields if name == "parent"]
    author, address, authored_at = _person(dict(fields).get("author", ""))
    message = redact(message[: 8 * LONGEST_BODY].replace("\r\n", "\n").replace("\0", "")).strip()
    subject, _, rest = message.partition("\n")
    subject, body = subject.strip()[:LONGEST_SUBJECT], _without_trailers(rest)[:LONGEST_BODY]
    # A squash lists its commits, and one of them may have reverted another.
    reverted = _REVERTS.search(rest) if "revert" in subject.lower() or "\n* " not in rest else None
    tickets = [ticket for listed in _CLOSES.findall(message) for ticket in re.findall(_TICKET, listed)]
    return Commit(
        hash_,
        parents,
        authored_at,
        _person(dict(fields).get("committer", ""))[2],
        redact(author),
        bool(_BOT.search(f"{author} <{address}>")),
        subject,
        body,
        *_merged(subject, body, is_merge=len(parents) > 1),
        reverted[1] if reverted else None,
        task_of(message),
        list(dict.fromkeys(re.sub(r"https://.*/", "#", ticket) for ticket in tickets)),
    )


def moment(seconds: float) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None) if 0 <= seconds < 2**35 else None


def _decoded(content: bytes) -> str:
    named = re.search(rb"^encoding ([\w-]+)$", content.partition(b"\n\n")[0], re.MULTILINE)
    try:
        return content.decode(named[1].decode() if named else "utf-8", "replace")
    except (LookupError, UnicodeError):
        return content.decode(errors="replace")


def _person(line: str) -> tuple[str, str, datetime | None]:
    found = _PERSON.match(line[:1000])
    return (found[1], found[2], moment(int(found[3]))) if found else ("", "", None)


def _without_trailers(body: str) -> str:
    before, _, last = body.strip().rpartition("\n\n")
    is_block = all(re.match(_KEY, line) for line in re.split(r"\n(?![ \t])", last))
    lines = [line for line in (before if is_block else body).split("\n") if not _TRAILER.fullmatch(line.strip())]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _merged(subject: str, body: str, *, is_merge: bool) -> tuple[int | None, str | None, str | None]:
    """The number, title and branch of what a commit merges or squashes."""
    found = next((match.groupdict() for pattern in _MERGES if (match := pattern.match(subject))), {})
    request = _MERGE_REQUEST.search(body)
    number = request[1] if request else found.get("pr")
    if not number:
        return None, None, found.get("branch") if is_merge else None
    first = _MERGE_REQUEST.sub("", body).strip().partition("\n")[0]
    return int(number), found.get("title") or (first if found else subject) or None, found.get("branch")
