"""Secrets that stand apart from their names: in an indented block, a table's cell, or another field of a record."""

import re
from collections.abc import Iterator
from typing import Any

from etl.read.secret_keys import private_keys
from etl.read.secret_names import Secrecy, secrecy
from etl.read.secret_shapes import Span, compiled, decoded, known, unquote
from etl.read.secret_values import field_secrecy, is_secret_literal, is_secret_word, looks_generated, stands_out

_INDENT = r"(?:.*\\n)?{margin}([ \t-]*)"
_ENTRY = re.compile(rb"[\w.-]+: +(\S+)")
_LONGEST_ROW = 2000
_RULE = re.compile(r"[\s|:+=\u2500-\u257f-]+")
_HEADING = re.compile(r"(?:[\w./()-]+ ){0,3}[^\s$=]+")
_SQL_VALUE = r"\s*('[^'\n]*'|[\w.$?:-]+(?:\([^()]*\))?)\s*(?:,|\)\s*,\s*\(|\))"


def _line_start(data: bytes, position: int) -> int:
    earliest = max(0, position - _LONGEST_ROW)
    return data.rfind(b"\n", earliest, position) + 1 or earliest


def _indented(data: bytes, name_start: int, position: int) -> Iterator[tuple[int, int]]:
    """The lines after `position` that are further in than the name that heads them."""
    head = compiled(_INDENT).match(data, _line_start(data, name_start), name_start)
    depth = len(head[1]) if head else 0
    while (line := compiled("{next_line}").match(data, position)) and (len(line.group(1)) > depth or not line.group(2)):
        position = line.end()
        if text := line.group(2).rstrip():
            yield line.start(2), line.start(2) + len(text)


def _blocks(pattern: Any, data: bytes) -> Iterator[Span]:
    """YAML's block scalars, a value on the line after its name, and here-documents."""
    for head in pattern.finditer(data):
        level, is_found = secrecy(decoded(head.group(1))), False
        if not level:
            continue
        if head.group(3):
            line = compiled("{next_line}").match(data, head.end())
            lines = iter([line.span(2)] if line and line.group(2) else [])
        else:
            lines = _indented(data, head.start(), head.end())
        for start, end in lines:
            start, end, _ = unquote(data, start + 2 * (data[start:end].startswith(b"- ") and not head.group(2)), end)
            text = decoded(data[start:end].rstrip(b"\"',"))
            if head.group(2) or head.group(3):
                is_found = (is_found and " " not in text and "[redacted:" not in text) or is_secret_literal(level, text)
            else:
                is_found = not any(mark in text.rstrip("=") for mark in ":(=") and stands_out(level, text)
            if not is_found or not text or text.startswith("-----"):
                break
            yield start, start + len(data[start:end].rstrip(b"\"',")), level.kind


def _kubernetes(pattern: Any, data: bytes) -> Iterator[Span]:
    """The data of a Secret, under whatever name."""
    start = 0
    for document in data.split(b"\n---"):
        end = start + len(document)
        for head in pattern.finditer(data, start, end) if compiled(r"kind: Secret\b").search(document) else ():
            for line in _indented(data, head.start(), head.end()):
                if entry := _ENTRY.fullmatch(data, *line):
                    first, last, _ = unquote(data, *entry.span(1))
                    if is_secret_literal(Secrecy.WEAK, decoded(data[first:last])):
                        yield first, last, "secret"
        start = end + 4


def _cells(data: bytes, start: int, end: int, bar: bytes) -> list[tuple[int, int, str]]:
    if bar != b"\t":
        start = compiled("{margin}").match(data, start, end).end()
    cells = []
    for cell in data[start:end].split(bar):
        text = cell.strip(b" \t\r*`\"'")
        first = start + cell.find(text)
        if text or bar != b"  ":
            cells.append((first, first + len(text), decoded(text)))
        start += len(cell) + len(bar)
    return cells


def _rows(data: bytes, position: int, bar: bytes) -> Iterator[tuple[int, list[tuple[int, int, str]]]]:
    """Where each row ends, and its cells, for as long as lines have the bar."""
    while position < len(data):
        end = data.find(b"\n", position)
        end = len(data) if end < 0 else end
        if not _RULE.fullmatch(decoded(data[position:end])):
            if data.find(bar, position, end) < 0 or end - position > _LONGEST_ROW:
                return
            yield end, _cells(data, position, end, bar)
        position = end + 1


def _heading(text: str) -> Secrecy:
    return secrecy(text) if len(text) < 80 and _HEADING.fullmatch(text) and not looks_generated(text) else Secrecy.NONE


def _tables(pattern: Any, data: bytes) -> Iterator[Span]:
    """The cells beside a secret's name, and those under it when it is in the first row."""
    position = 0
    while found := pattern.search(data, position):
        bar, position = found.group(found.lastindex), found.end()
        start = _line_start(data, found.start())
        above = _line_start(data, max(start - 1, 0))
        is_top = (
            start == 0
            or bar == b"  "
            or data.count(bar, above, start) != data.count(bar, start, data.find(b"\n", start) + 1)
        )
        columns: list[Secrecy] = []
        lists_accounts = False
        for number, (end, cells) in enumerate(_rows(data, start, bar)):
            position = max(position, end)
            levels = [_heading(text) for _, _, text in cells]
            beside, has_value = Secrecy.NONE, False
            for index, (first, last, text) in enumerate(cells):
                under = columns[index] if len(columns) == len(cells) else Secrecy.NONE
                level = max(under, beside if index and (levels[index - 1] or looks_generated(text)) else Secrecy.NONE)
                is_plain = lists_accounts and under is Secrecy.PASSWORD and text.islower() and " " not in text
                if level and (stands_out(level, text) or (is_plain and is_secret_word(level, text, ends_line=True))):
                    has_value = True
                    yield first, last, level.kind
                elif index < 3:
                    beside = max(beside, levels[index])
            if number == 0 and is_top and not has_value and not any("[redacted:" in text for _, _, text in cells):
                columns = levels
                lists_accounts = any(known("account_column").search(text) for _, _, text in cells)


def _inserts(pattern: Any, data: bytes) -> Iterator[Span]:
    """The values that an SQL statement gives to columns with a secret's name."""
    for head in pattern.finditer(data):
        levels = [secrecy(name.strip()) for name in decoded(head.group(1)).split(",")]
        position, column = head.end(), 0
        while cell := compiled(_SQL_VALUE).match(data, position):
            start, end, is_quoted = unquote(data, *cell.span(1))
            level = levels[column % len(levels)]
            if is_quoted and is_secret_literal(level, decoded(data[start:end])):
                yield start, end, level.kind
            position, column = cell.end(), column + 1


def _records(pattern: Any, data: bytes) -> Iterator[Span]:
    """Records in JSON, YAML, HCL, XML attributes or code, whose name and value are two fields in any order."""
    position = 0
    while label := pattern.search(data, position):
        start, position = max(position, _line_start(data, max(0, label.start() - 500))), label.end() + 1000
        end = data.find(b"\n", position)
        position = len(data) if end < 0 else end
        if compiled("{value_field}").search(data, start, position):
            for fields in _fields(data, start, position):
                yield from _record_values(data, fields)
        position = min(position, max(label.end(), position - 500)) if end >= 0 else position


def _fields(data: bytes, start: int, end: int) -> Iterator[dict[str, tuple[int, int]]]:
    records: list[dict[str, tuple[int, int]]] = [{}]
    for piece in compiled("{record_field}").finditer(data, start, end):
        key = decoded(piece.group(1) or b"")
        if piece.group() == b"{":
            records.append({})
        elif not key or key in records[-1]:
            yield records.pop()
            if piece.group() != b"}" or not records:
                records.append({})
        if key:
            records[-1][key] = piece.span(2)
    yield from records


def _record_values(data: bytes, fields: dict[str, tuple[int, int]]) -> Iterator[Span]:
    spans = {key: unquote(data, *span) for key, span in fields.items()}
    texts = {key: decoded(data[start:end]) for key, (start, end, _) in spans.items()}
    for key, (start, end, is_quoted) in spans.items():
        if (level := field_secrecy(texts, key)) and b"(" not in data[end - 1 : end + 1]:
            text = texts[key]
            is_last = data[end : end + 1] in b"\r\n"
            if is_secret_literal(level, text) if is_quoted else is_secret_word(level, text, ends_line=is_last):
                yield start, end, level.kind


# By the `check` of a shape. Each is given the shape's pattern and the text.
LAYOUTS = {
    "blocks": _blocks,
    "inserts": _inserts,
    "kubernetes": _kubernetes,
    "private_keys": private_keys,
    "records": _records,
    "tables": _tables,
}
