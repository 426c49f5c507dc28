"""Markdown as a tree of blocks."""

import re
from functools import cache
from typing import TYPE_CHECKING

from etl.errors import EtlError
from etl.parse.plans.plain import read_plain
from etl.parse.plans.tree import MAX_DEPTH, Block

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:).*?\n(?:---|\.\.\.)\n", re.S)
# Lists pasted from a word processor, or typed with a space that Markdown does not take for one.
_FOREIGN_BULLET = re.compile(r"(?m)^([ \t]*)[•◦▪‣–・][ \t]+")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\ufeff\u200b\xad]")


def read_blocks(markdown: str, is_plan: bool) -> list[Block]:
    markdown = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", markdown)).replace("\r\n", "\n").replace("\r", "\n")
    markdown = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    markdown = _FOREIGN_BULLET.sub(r"\1- ", markdown)
    return (read_plain(markdown) if is_plan else None) or _read_any(markdown)


def _read_any(markdown: str) -> list[Block]:
    opened = [Block("document", 1)]
    for token in _parser().parse(markdown):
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


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH}).enable("table").disable(["inline", "text_join"])
