"""Markdown as a tree of blocks."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from etl.errors import EtlError

# A list and its item are two levels.
MAX_DEPTH = 40

_PARSER = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).enable("table").disable(["inline", "text_join"])
_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:).*?\n(?:---|\.\.\.)\n", re.S)
# Lists pasted from a word processor, or typed with a space that Markdown does not take for one.
_FOREIGN_BULLET = re.compile(r"(?m)^([ \t]*)[•◦▪‣–・][ \t]+")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\ufeff\u200b\xad]")


@dataclass(slots=True)
class Block:
    type: str
    line: int
    tag: str = ""
    """A heading's level, as h1 to h6, or a fence's language."""
    content: str = ""
    """Inline markup stays as written: the matching needs the backticks."""
    children: list["Block"] = field(default_factory=list)

    @property
    def is_list(self) -> bool:
        return self.type in ("bullet_list", "ordered_list")


def read_blocks(markdown: str) -> list[Block]:
    markdown = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", markdown)).replace("\r\n", "\n").replace("\r", "\n")
    markdown = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    markdown = _FOREIGN_BULLET.sub(r"\1- ", markdown)
    opened = [Block("document", 1)]
    for token in _PARSER.parse(markdown):
        if token.nesting < 0:
            opened.pop()
        elif token.type == "inline":
            opened[-1].content = token.content
        else:
            line = token.map[0] + 1 if token.map else opened[-1].line
            block = Block(token.type.removesuffix("_open"), line, token.info.strip() or token.tag, token.content)
            if len(opened) >= MAX_DEPTH:
                raise EtlError(f"line {line} is nested deeper than the limit of {MAX_DEPTH // 2 - 1} lists")
            opened[-1].children.append(block)
            if token.nesting:
                opened.append(block)
    return opened[0].children
