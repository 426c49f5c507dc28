"""Markdown text as its paragraphs and list items, each with the heading above it.

A line scanner rather than markdown-it: it reads every message of a history, and what people type is
rarely valid Markdown (logs are pasted without a fence, commit bodies are wrapped and indented).
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from etl.tables import from_tables, pattern

LONGEST_HEADING = 80

_LINE = r"""(?x)[ \t]*(?:
        (?P<fence>`{3,}(?!.*`)|~{3,})
      | (?P<heading>\#{1,6}[ \t]+|`?★\ )                              # "★ Insight ───" of the explanatory style
      | (?P<rule>`?[─━]{5,}`?\s*$)
      | (?P<item>(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?|[✅✓✔❌⚠]\W*?\ )
      | (?P<bold>(?=\*\*[^*]{0,79}[^*.]\*\*:?\s*$))                  # a line in bold is a heading too
      | (?P<label>(?=\*\*[^*]{1,80}(?::\*\*|\*\*(?::|\ [—–-]))))      # "**Fix:** ..." starts a paragraph
      | (?P<tag><(?P<name>[A-Za-z][\w-]*)[^<>]*>)
      | (?P<foreign>(?-x:%s))
    )?"""


class Block(NamedTuple):
    text: str
    heading: str
    is_item: bool


def blocks(text: str) -> Iterator[Block]:
    """Yield the prose of `text`, leaving out code, tables, quotations, tagged spans and pasted output."""
    section = heading = ""
    for kind, lines in _runs(text):
        joined = " ".join(lines)
        if kind in ("heading", "rule"):
            section = heading = _title(joined)
        elif kind == "bold":
            heading = _title(joined)
        else:
            yield Block(joined, heading, kind == "item")
            if kind == "paragraph":
                # "Root cause:" or "Changes made:" titles what follows as a heading would.
                is_lead_in = len(joined) <= LONGEST_HEADING and joined.rstrip("*").endswith(":")
                heading = _title(joined) if is_lead_in else section


def _title(line: str) -> str:
    return line.replace("**", "").strip(" #:`─")[:LONGEST_HEADING]


@from_tables
def _line() -> re.Pattern[str]:
    return re.compile(_LINE % pattern("prose", "pasted_lines").pattern)


def _runs(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the lines of each heading, paragraph and item."""
    kind, lines = "", list[str]()
    closer = ""
    in_output = False
    for line in text.split("\n"):
        if closer:
            if line.lstrip().startswith(closer) or (closer[0] == "<" and closer in line):
                closer = ""
            continue
        if not line:
            if lines:
                yield kind, lines
            lines, in_output = [], False
            continue
        start = _line().match(line)
        assert start is not None  # Every part of the pattern is optional.
        found, rest = start.lastgroup, line[start.end() :].strip()
        if lines and (found or not rest):
            yield kind, lines
            lines = []
        if found == "fence":
            closer = start["fence"]
        elif found == "tag":
            end = f"</{start['name']}>"
            closer = end if end not in line and end in text else ""
        elif found == "foreign":
            # Output runs on to the next empty line, whatever its later lines look like.
            in_output = start["foreign"] not in ("|", ">") and not start["foreign"].startswith(("--", "==", "**", "__"))
        elif found in ("heading", "bold", "rule"):
            in_output = False
            yield found, [rest]
        elif not rest:
            in_output = False
        elif in_output:
            continue
        elif lines:
            lines.append(rest)
        elif found == "item":
            kind, lines = "item", [rest]
        elif not line.startswith(("    ", "\t")):
            kind, lines = "paragraph", [rest]
    if lines:
        yield kind, lines
