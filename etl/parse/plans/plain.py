"""A quick reader for the plain Markdown that agents write their plans in.

Every run reads plans, and markdown-it takes longer to import than this takes to read them all. Whatever is unusual is
left to markdown-it, and a test holds the two to the same result.
"""

import re

from etl.parse.plans.tree import MAX_DEPTH, Block

_ITEM = re.compile(r"(?:([-*+])|(\d{1,9})([.)])) {1,4}(?=\S)")
_HEADING = re.compile(r"(#{1,6}) +(.*[^#])")
_FENCE = re.compile(r"(`{3,})([^`]*)")
_RULER = re.compile(r"\|(?: *:?-+:? *\|)+")
# Quotes, HTML, indented code, underlined headings, link definitions, empty items, and tables with no outer bars.
_UNUSUAL = re.compile(r" {4}| *(?:[><]|~~~|#+(?: |$)|\[[^\]]*(?:\]:|$)|[-=*_+|: ]+$|\d+[.)](?: |$)|[-*+] )")
_OTHER_SPACE = re.compile(r"[^\S \t\n]|\0")


class _Unusual(Exception):
    pass


def read_plain(markdown: str) -> list[Block] | None:
    """None if the text is not plain."""
    try:
        return None if _OTHER_SPACE.search(markdown) else _blocks(markdown.removesuffix("\n").split("\n"), 1, 1)
    except _Unusual:
        return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _blocks(lines: list[str], first: int, depth: int) -> list[Block]:
    """`first` is the number of the first line."""
    if depth >= MAX_DEPTH - 4:
        raise _Unusual
    blocks: list[Block] = []
    at, is_open = 0, False
    while at < len(lines):
        line, number = lines[at], first + at
        text, indent = line.strip(), _indent(line)
        was_open, is_open, end = is_open, False, at + 1
        if not text:
            pass
        elif indent > 3 or "\t" in line:
            raise _Unusual
        elif text == "---" and not was_open:
            blocks.append(Block("hr", number, "hr"))
        elif heading := _HEADING.fullmatch(text):
            blocks.append(Block("heading", number, f"h{len(heading[1])}", heading[2]))
        elif fence := _FENCE.fullmatch(text):
            end = _fence_end(lines, at, fence[1])
            code = "".join(f"{row[min(indent, _indent(row)) :]}\n" for row in lines[at + 1 : end - 1])
            blocks.append(Block("fence", number, fence[2].strip() or "code", code))
        elif text[0] == "|":
            end = next((row for row in range(at, len(lines)) if not lines[row].strip()), len(lines))
            blocks.append(_table(lines[at:end], number))
        elif (item := _ITEM.match(text)) and text.strip("-*+ ") and not (was_open and item[2] not in (None, "1")):
            end = _add_item(blocks, lines, at, item, number, depth)
        elif _UNUSUAL.match(line):
            raise _Unusual
        elif was_open:
            blocks[-1].content = f"{blocks[-1].content}\n{text}"
            is_open = True
        else:
            blocks.append(Block("paragraph", number, "p", text))
            is_open = True
        at = end
    return blocks


def _fence_end(lines: list[str], at: int, marks: str) -> int:
    for row in range(at + 1, len(lines)):
        if (text := lines[row].strip()).startswith(marks) and not text.strip("`") and _indent(lines[row]) < 4:
            if "\t" in lines[row]:
                break
            return row + 1
    raise _Unusual


def _add_item(blocks: list[Block], lines: list[str], at: int, item: re.Match[str], number: int, depth: int) -> int:
    width = _indent(lines[at]) + item.end()
    end = at + 1
    while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) >= width):
        end += 1
    # Text straight below an item may continue it, however far it is indented.
    below = lines[end] if end < len(lines) and lines[end - 1].strip() else ""
    if below and not (_ITEM.match(below.strip()) or _HEADING.fullmatch(below) or _FENCE.fullmatch(below)):
        raise _Unusual
    kind, mark = "ordered_list" if item[2] else "bullet_list", item[1] or item[3]
    if not (blocks and blocks[-1].type == kind and blocks[-1].tag == mark):
        blocks.append(Block(kind, number, mark))
    inside = _blocks([line[width:] for line in lines[at:end]], number, depth + 2)
    blocks[-1].children.append(Block("list_item", number, children=inside))
    return end


def _table(lines: list[str], first: int) -> Block:
    rows = [line.strip() for line in lines]
    if len(rows) < 2 or not _RULER.fullmatch(rows[1]) or any(_indent(line) > 3 or "\t" in line for line in lines):
        raise _Unusual
    found = []
    for number, row in enumerate(rows, first):
        parts = re.split(r"(?<!\\)\|", row)
        if parts[0] or parts[-1] or len(parts) != rows[1].count("|") + 1:
            raise _Unusual
        cells = [Block("td", number, content=cell.strip().replace("\\|", "|")) for cell in parts[1:-1]]
        found.append(Block("tr", number, children=cells))
    return Block("table", first, children=[Block("tbody", first, children=[found[0], *found[2:]])])
