"""One line of knowledge.jsonl: writing ours, and reading anybody's."""

import hashlib
import json
import re
from datetime import UTC
from typing import Any

from etl.knowledge.entries import Entry
from etl.read.redact import redact

_KEY_FIELD = re.compile(rb'\\*"key\\*"\s*:\s*\\*"([^"\\]+)')
_MOST_ENCODINGS = 4
# Legal in JSON, but line ends to many readers and commands to some terminals.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def format_line(entry: Entry) -> bytes:
    """The entry as one compact JSON object, without a line end."""
    fields = {
        "key": entry.key,
        "type": entry.type,
        "content": redact(entry.content),
        "source": entry.source,
        "tags": entry.tags,
        "ts": int(entry.ts.replace(tzinfo=UTC).timestamp()) if entry.ts else 0,
        "bead": entry.bead,
    }
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()


def line_hash(line: bytes) -> str:
    """What identifies a line, whichever line end git has given it since."""
    return hashlib.sha256(line.rstrip(b"\r\n")).hexdigest()[:20]


def parse_line(line: str | bytes) -> dict[str, Any] | None:
    """The object on a line, also when some tool encoded it twice; None when there is none."""
    value: Any = line
    for _ in range(_MOST_ENCODINGS):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return None
        if not isinstance(value, str):
            break
    return value if isinstance(value, dict) else None


def key_of(line: bytes) -> str | None:
    """The key on a line. An invalid line can have one too, since other tools only grep for it."""
    fields = parse_line(line)
    if fields is not None:
        key = fields.get("key")
        return key if isinstance(key, str) else None
    match = _KEY_FIELD.search(line)
    return match[1].decode(errors="replace") if match else None
