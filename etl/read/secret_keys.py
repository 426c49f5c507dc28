"""The lines of a private key, however a listing or a string has broken them up."""

from collections.abc import Iterator
from typing import Any

from etl.read.secret_shapes import Span, compiled

# Between two lines of a key there may be line numbers, a file name from grep, or the headers of an encrypted key.
_KEY_LINE_GAP = 160
_LINE_BREAK = r"""(?:\\+[rn]|[\s"'+,>#]|\d+(?:→|\t|: ))+"""
_KEY_LINE_AFTER = rf"""{_LINE_BREAK}([A-Za-z0-9+/=]{{1,31}})(?:$|[\r\n\\"']| ?---)"""
_KEY_LINE_BEFORE = rf"""(?:(?:\\n|[\n\t"']|→|^)([A-Za-z0-9+/=]{{1,31}})| ([A-Za-z0-9+/=]{{14,31}})){_LINE_BREAK}$"""
_SHORT_KEY = r"(?:\\+[rn]|\s)+((?:[A-Za-z0-9+/=]+(?:\\+[rn]|\s)+)*?[A-Za-z0-9+/=]+)(?:\\+[rn]|\s)+-+END "


def private_keys(pattern: Any, data: bytes) -> Iterator[Span]:
    """Runs of base64 that follow a private key's BEGIN line or lead to its END line; either may have been cut off."""
    lines: list[tuple[int, int]] = []
    is_open = False
    last = 0
    for match in pattern.finditer(data):
        start, end = match.span()
        piece = match.group()
        is_armour = b" " in piece
        if not is_armour and not _is_key_line(piece):
            continue
        is_near = start - last <= _KEY_LINE_GAP
        if is_armour or not is_near:
            is_private = is_armour and b"PRIVATE" in piece.upper()
            is_end = piece.lstrip(b"- ").startswith(b"END")
            if is_open or (is_near and is_private and is_end):
                yield from _key_body(data, lines, is_open)
            lines = []
            is_open = is_private and not is_end
            if is_open and (short := compiled(_SHORT_KEY).match(data, end, end + 400)):
                yield short.start(1), short.end(1), "private-key"
        if not is_armour:
            lines.append((start + (data[start - 1 : start] == b"\\"), end))
        last = end
    if is_open:
        yield from _key_body(data, lines, is_open)


def _is_key_line(run: bytes) -> bool:
    """Base64 is about two fifths capitals; a path, a hash or a long identifier has far fewer."""
    return (len(run) - len(run.translate(None, bytes(range(65, 91))))) * 6 > len(run)


def _key_body(data: bytes, lines: list[tuple[int, int]], has_start: bool) -> Iterator[Span]:
    """One span for the body, but broken at quotes, so that code and shell keep theirs paired."""
    if not lines:
        return
    first, last = lines[0][0], lines[-1][1]
    before = max(0, first - 60)
    if not has_start and (cut := compiled(_KEY_LINE_BEFORE).search(data[before:first])):
        lines.insert(0, (before + cut.start(cut.lastindex), before + cut.end(cut.lastindex)))
    for _ in range(2):  # The short last line, and PGP's checksum.
        if short := compiled(_KEY_LINE_AFTER).match(data, last, last + 80):
            lines.append(short.span(1))
            last = short.end(1)
    start, end = lines[0]
    for line_start, line_end in lines[1:]:
        if any(quote in data[end:line_start] for quote in (b'"', b"'", b"`")):
            yield start, end, "private-key"
            start = line_start
        end = line_end
    yield start, end, "private-key"
