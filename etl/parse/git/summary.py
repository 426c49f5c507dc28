"""The summary that git prints for a new commit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from etl.tables import listed_words

_SUMMARY = re.compile(
    r"^(?:<bash-stdout>)?\[(?P<branch>[^\s\]（]+|[^\]\n(]{0,20}HEAD[^\]\n(]{0,20}?)(?: \([^)\n]+\)|（[^）\n]+）)?"
    r" (?P<hash>[0-9a-f]{7,40})\] (?P<subject>.*)(?P<changes>(?:\n .*)*)",
    re.MULTILINE,
)
_FILE_COUNT = re.compile(r"^ (\d{1,9}) (?:files? changed|[^\n,]+, \d+ [^\n,]+\([+-]\))", re.MULTILINE)
_CHANGE = re.compile(r"^ (?:(?:create|delete) mode \d+|mode change \d+ => \d+) (.+)|^ rename (.+) \(\d+%\)", re.M)
_RENAME = re.compile(r"(.*/|)\{.* => (.*)\}(/.*|)")
_QUOTED = re.compile(r'"((?:[^"\\]|\\[abtnvfr"\\]|\\(?!000)[0-3][0-7]{2})*)"')


class Summary(NamedTuple):
    hash: str
    subject: str
    branch: str | None
    files: list[str]
    file_count: int | None


def summaries(output: str) -> Iterator[Summary]:
    for match in _SUMMARY.finditer(output):
        is_detached = " " in match["branch"] or match["branch"] in listed_words("git", "detached_head")
        branch = None if is_detached else match["branch"]
        changes = _CHANGE.findall(match["changes"])
        files = [_unquoted(name.strip() or _new_name(rename)) for name, rename in changes]
        count = _FILE_COUNT.search(match["changes"])
        yield Summary(match["hash"], match["subject"].strip(), branch, files, int(count[1]) if count else None)


def _new_name(rename: str) -> str:
    if parts := _RENAME.fullmatch(rename):
        return "".join(parts.groups()).replace("//", "/").removeprefix("/")
    return rename.rpartition(" => ")[2]


def _unquoted(name: str) -> str:
    """Git quotes an unusual name as C would, with each byte beyond ASCII in octal."""
    quoted = _QUOTED.fullmatch(name)
    return quoted[1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace") if quoted else name
