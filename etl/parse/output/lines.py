"""Output as lines, and the lines that carry a message on."""

import re
from typing import NamedTuple

from etl.parse.signatures import DETAIL
from etl.tables import pattern

MAX_LINE_CHARACTERS = 400
MAX_TEXT_CHARACTERS = 200_000

_REACH = 12
_MOST_DETAILS = 4
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Lines(NamedTuple):
    """Each line that is not blank: trimmed, and then without its log prefix too, and with relative paths."""

    printed: list[str]
    bare: list[str]


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def lines_of(text: str, folder: str = "") -> Lines:
    """`folder` is where the call ran."""
    if len(text) > MAX_TEXT_CHARACTERS:
        text = text[: MAX_TEXT_CHARACTERS // 2] + "\n" + text[-MAX_TEXT_CHARACTERS // 2 :]
    prefix_of = pattern("errors", "prefix").match
    printed = [line[:MAX_LINE_CHARACTERS] for line in map(str.strip, without_colour(text).splitlines()) if line]
    bare = [line[prefix.end() :] if (prefix := prefix_of(line)) else line for line in printed]
    if folder := folder.replace("\\", "/").rstrip("/"):
        inside = re.compile(r"(?<![\w./-])(?:file:///?)?" + re.escape(f"{folder}/").replace("/", r"[/\\]"))
        bare = [inside.sub("./", line) for line in bare]
    return Lines(printed, bare)


def with_details(first: str, lines: list[str], start: int, end: int) -> str:
    """A message's first line, and those of `lines[start:end]` that give the values or the name it is about."""
    parts = [first] if first else []
    is_open = not first or bool(pattern("errors", "goes_on").search(first))
    takes_details = pattern("errors", "assertion", "has_details").search(first)
    for line in lines[start : min(end, start + _REACH)] if is_open or takes_details else []:
        if len(parts) > _MOST_DETAILS or pattern("errors", "ends_details", "verdict").match(line):
            break
        if pattern("errors", "no_detail").match(line):
            continue
        if detail := pattern("errors", "detail").match(line):
            parts.append(line[detail.end() :])
        elif is_open and (takes_details or not pattern("errors", "noise").match(line)):
            parts.append(line)
        is_open = False
    return DETAIL.join(" ".join(part.split()) for part in parts)
