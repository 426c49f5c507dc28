"""Text as paragraphs of whole sentences, without Markdown emphasis."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from etl.parse.prose.blocks import blocks

# A code span is matched first so that nothing inside it is cut or changed.
_MARKUP = re.compile(r"(`[^`]*`)|\*\*|\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_MAY_END = re.compile(r"""[.!?。！？](?:["”')*_]* |(?<=[。！？]))""")
_BOUNDARY = re.compile(
    r"""`[^`]*`
      | (?P<end>[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bcf\.)(?<!\.\.)(?<!\ \.)["”')*_]{0,3}\ +|[。！？]\ *)""",
    re.VERBOSE,
)


class Paragraph(NamedTuple):
    position: int  # Of its first sentence in the whole text, from 1.
    heading: str
    sentences: list[str]
    is_item: bool


def paragraphs(text: str) -> list[Paragraph]:
    """Return the paragraphs and list items of `text` that hold prose."""
    found, position = [], 1
    for block in blocks(text):
        if whole := sentences(block.text):
            found.append(Paragraph(position, block.heading, whole, block.is_item))
            position += len(whole)
    return found


def lines(found: Sequence[Paragraph]) -> str:
    """Return all the sentences, one a line: one pass over them can show that none needs a look of its own."""
    return "\n".join([sentence for paragraph in found for sentence in paragraph.sentences])


def sentences(paragraph: str) -> list[str]:
    """Split at full stops that stand outside code spans, parentheses and abbreviations."""
    if "**" in paragraph or "](" in paragraph:
        paragraph = _MARKUP.sub(lambda found: found[1] or found[2] or "", paragraph)
    if not _MAY_END.search(paragraph):
        return [paragraph.strip()] if paragraph.strip() else []
    whole, start = [], 0
    for boundary in _BOUNDARY.finditer(paragraph):
        if boundary["end"] and not _inside_parentheses(paragraph, start, boundary.end()):
            whole.append(paragraph[start : boundary.end()].strip())
            start = boundary.end()
    if rest := paragraph[start:].strip():
        whole.append(rest)
    return whole


def _inside_parentheses(paragraph: str, start: int, end: int) -> bool:
    # Bounded, so that one stray bracket cannot swallow a paragraph or make the scan quadratic.
    opened = paragraph.rfind("(", max(start, end - 200), end)
    return opened >= 0 and end <= paragraph.find(")", opened, opened + 300)
