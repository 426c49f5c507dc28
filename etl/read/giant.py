"""A line too long to hold: its long strings lose their middle as it streams by, and ijson builds the rest."""

import re
from collections.abc import Container, Iterator
from typing import Any

CHUNK = 1 << 19
MOST_KEPT = 128 << 20
COST_OF_A_VALUE = 100
# The last place where a string can be parted: before an escape that is no second half of a pair, or in plain text.
SAFE_END = re.compile(rb"(?s).*(?:(?=\\[^u]|\\u[^dD]|\\u[dD][0-9abAB])|(?<=[^\\]{6})(?=[^\x80-\xbf\\]))")
ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.")
GAP = re.compile(r" \[… (\d{1,15}) characters skipped …\] ")


def full_length(text: str) -> int:
    """The length that a string had before `clipped` took its middle."""
    gaps = GAP.finditer(text) if len(text) > CHUNK else ()
    return len(text) + sum(int(gap[1]) - len(gap[0]) for gap in gaps)


class TooLarge(Exception):
    pass


def clipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The chunks, less those that lie inside one string, other than its first and last."""
    carry, held, is_inside, run, skipped = b"", b"", False, 0, 0
    for more in chunks:
        chunk = carry + more.replace(b"\0", b"")
        probe = chunk.replace(b"\\\\", b"\\_").replace(b'\\"', b"\\_")
        safe = SAFE_END.match(probe, max(len(probe) - 64, 0))
        end = safe.end() if safe else max(len(chunk) - 64, 0)
        chunk, carry, quotes = chunk[:end], chunk[end:], probe.count(b'"', 0, end)
        run = run + 1 if is_inside and not quotes else 0
        is_inside ^= quotes % 2 == 1
        if run > 1:
            skipped += len(ESCAPE.sub("_", held.decode(errors="replace")))
            held = chunk
        elif chunk:
            gap = f" [… {skipped} characters skipped …] " if skipped else ""
            yield (gap + (held + chunk).decode(errors="replace")).encode()
            held, skipped = b"", 0
    yield held + carry


def giant_records(chunks: Iterator[bytes], dropped_keys: Container[str]) -> tuple[list[Any], tuple[str, str] | None]:
    """The whole records of the line, and the loss that ended the reading, if any. Consumes all the chunks."""
    import ijson

    records: list[Any] = []
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
    builder, depth, dropping_at, kept = ijson.ObjectBuilder(), 0, 0, 0

    def build() -> None:
        nonlocal builder, depth, dropping_at, kept
        for event, value in events:
            if dropping_at == depth and event in ("map_key", "end_map"):
                dropping_at = 0
            if event == "map_key" and not dropping_at and value in dropped_keys:
                dropping_at = depth
            depth += event.startswith("start") - event.startswith("end")
            kept += 0 if dropping_at else COST_OF_A_VALUE + (len(value) if event == "string" else 0)
            if kept > MOST_KEPT or depth > 1000:
                raise TooLarge
            if not dropping_at:
                builder.event(event, value)
                if depth == 0:
                    records.append(builder.value)
                    builder = ijson.ObjectBuilder()
        events.clear()

    loss = None
    try:
        try:
            for chunk in clipped(chunks):
                if chunk:
                    parser.send(chunk)
                    build()
            parser.close()
        finally:
            build()
    except TooLarge:
        loss = ("too_large", f"the line holds over {MOST_KEPT >> 20} MB of values, or nests too deeply")
    except (ijson.JSONError, ValueError, OverflowError):
        loss = ("bad_json", "a very long line is not valid JSON")
    for _ in chunks:
        pass
    return records, loss
