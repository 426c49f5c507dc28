"""Replace secrets in text with markers such as `[redacted:password]`.

Every string that enters the store passes through here, so text with no secret costs a single RE2 scan.
"""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import orjson
import re2

from etl.read.secret_patterns import SHAPES, Shape
from etl.read.secret_values import (
    Secrecy,
    is_placeholder,
    is_secret_literal,
    is_secret_word,
    looks_generated,
    secrecy,
)

# Raise it when more is found than before: stores of an earlier version are then scrubbed again.
VERSION = 1

_MAX_DEPTH = 200
_MAX_PASSES = 8
# Between two lines of a key there may be line numbers, a file name from grep, or the headers of an encrypted key.
_KEY_LINE_GAP = 160
_LINE_BREAK = r"""(?:\\+[rn]|[\s"'+,>#]|\d+(?:→|\t|: ))+"""
_KEY_LINE_AFTER = rf"""{_LINE_BREAK}([A-Za-z0-9+/=]{{1,31}})(?:$|[\r\n\\"']| ?---)"""
_KEY_LINE_BEFORE = rf"""(?:(?:\\n|[\n\t"']|→|^)([A-Za-z0-9+/=]{{1,31}})| ([A-Za-z0-9+/=]{{14,31}})){_LINE_BREAK}$"""
_SHORT_KEY = r"(?:\\+[rn]|\s)+((?:[A-Za-z0-9+/=]+(?:\\+[rn]|\s)+)*?[A-Za-z0-9+/=]+)(?:\\+[rn]|\s)+-+END "
_COOKIE = r"([\w.-]+)=([^;\s]+)"
_COOKIE_ATTRIBUTES = {b"path", b"domain", b"expires", b"max-age", b"samesite"}
_REST_OF_WORD = r"""(?:&[^\s"'`\\;&|<>()=]+)+(?:$|[\s"'])"""

Span = tuple[int, int, str]


def redact(text: str) -> str:
    """The text with each secret replaced by a marker. Redacting the result changes nothing."""
    data = original = text.encode("utf-8", "surrogatepass")
    # A marker can uncover a neighbour that the secret's own characters hid.
    for _ in range(_MAX_PASSES):
        triggered = _triggers().Match(data)
        spans = triggered and [span for index in sorted(triggered) for span in _spans(SHAPES[index], data)]
        if not spans:
            break
        data = _replace(data, spans)
    return text if data is original else data.decode("utf-8", "surrogatepass")


def redact_json(value: Any) -> str:
    """A parsed JSON value as compact JSON text, without secrets in its strings or under secret-named keys."""
    try:
        dumped = orjson.dumps(value)
        if _triggers().Match(dumped):
            dumped = orjson.dumps(_redact_value(value, "", 0))
    except orjson.JSONEncodeError:  # A lone surrogate, a huge integer or very deep nesting.
        text = json.dumps(_redact_value(value, "", 0), ensure_ascii=False, separators=(",", ":"), default=str)
        dumped = text.encode("utf-8", "replace")
    return dumped.decode()


def _redact_value(value: Any, name: str, depth: int) -> Any:
    if isinstance(value, str):
        value = redact(value)
        return _redact_field(name, value) if name else value
    if isinstance(value, dict | list | tuple) and depth >= _MAX_DEPTH:
        return "[nested too deeply]"
    if isinstance(value, dict):
        label = value.get("name") or value.get("key")
        return {
            redact(str(key)): _redact_value(item, str(label if key == "value" and label else key), depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        flags = [
            item if isinstance(item, str) and item.startswith("--") and "=" not in item else name for item in value
        ]
        return [_redact_value(item, flag, depth + 1) for item, flag in zip(value, [name, *flags], strict=False)]
    if type(value) is int and value > 999 and secrecy(name) is Secrecy.PASSWORD:
        return "[redacted:password]"
    return value


def _redact_field(name: str, value: str) -> str:
    if name.lower().endswith(("authorization", "cookie")):
        return (
            redact(f"header-{name[-13:]}: {value}").partition(": ")[2] if name.isascii() and ":" not in name else value
        )
    level = secrecy(name[-80:])
    return (
        f"[redacted:{_kind(level)}]"
        if level and not value.startswith("--") and is_secret_literal(level, value)
        else value
    )


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = 32 << 20
    return options


@cache
def _triggers() -> Any:
    triggers = re2.Set.SearchSet(_options())
    for shape in SHAPES:
        triggers.Add(shape.trigger.encode())
    triggers.Compile()
    return triggers


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def _replace(data: bytes, spans: list[Span]) -> bytes:
    pieces: list[bytes] = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += (data[done:start], f"[redacted:{kind}]".encode())
        done = max(done, end)
    return b"".join((*pieces, data[done:]))


def _kind(level: Secrecy) -> str:
    return "password" if level is Secrecy.PASSWORD else "secret"


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")


def _spans(shape: Shape, data: bytes) -> Iterator[Span]:
    pattern = _compiled(shape.pattern)
    if shape.check == "armour":
        yield from _private_keys(pattern, data)
        return
    groups = range(1, pattern.groups + 1)
    position = 0
    while match := pattern.search(data, position):
        *context, (start, end) = (span for span in map(match.span, groups) if span[0] >= 0)
        position = match.end()
        if context:
            name, link = (_text(data[first:last]) for first, last in context)
            if span := _named(shape, name, link, data, start, end):
                yield span
            elif end - start < 1000:
                position = start  # What was no secret may hold one: `auth: "password=..."`.
        elif shape.check == "cookie":
            yield from _cookies(data, start, end)
        else:
            start, end, _ = _unquote(data, start, end)
            if _is_secret(shape, _text(data[start:end])):
                yield start, end, shape.kind


def _is_secret(shape: Shape, value: str) -> bool:
    if is_placeholder(value):
        return False
    if shape.check == "format":
        return looks_generated(value) or not value.islower() or value[-20:].isalnum()
    if shape.check == "header":
        is_word = value.replace("-", "").isalpha() and len(value) < 20
        return not value.endswith("(") and not is_word and is_secret_word(Secrecy.KEY, value, ends_line=True)
    return not value.startswith("-")


def _unquote(data: bytes, start: int, end: int) -> tuple[int, int, bool]:
    """The span inside a value's quotes, and whether it had any."""
    opening = start
    while opening < end - 1 and data[opening] == ord("\\"):
        opening += 1
    if data[opening] not in b"\"'`":
        return start, end, False
    if end - 1 > opening and data[end - 1] == data[opening]:
        end -= 1
        while opening > start and end > opening + 1 and data[end - 1] == ord("\\"):
            end -= 1
    return opening + 1, end, True


def _named(shape: Shape, name: str, link: str, data: bytes, start: int, end: int) -> Span | None:
    level = secrecy(name)
    if not level:
        return None
    start, end, is_quoted = _unquote(data, start, end)
    if not is_quoted:
        if data[end : end + 1] == b"(" or data[end - 1] == ord("("):
            return None
        if shape.check == "named" and (rest := _compiled(_REST_OF_WORD).match(data, end)):
            end += len(rest.group().rstrip(b" \t\r\n\"'"))
        end = start + len(data[start:end].rstrip(b",.:?}]*" if shape.check == "prose" else b",.:}]"))
    value = _text(data[start:end])
    if shape.check == "prose":
        found = _is_spoken_secret(level, link, value, is_quoted, data[end : end + 2])
    elif is_quoted:
        # In `"Password: " + name + "!"` the quote after the name closes a string.
        found = is_secret_literal(level, value) and value[0] not in " ,);+"
    elif link == ">" or (link == "=" and (name.isupper() or name.startswith("-"))):
        found = is_secret_literal(level, value) and not value.startswith(("=", "os.", "process.", "settings."))
    else:
        after = data[end : end + 2]
        is_last = after[:1] in b"\r\n" or after in (b" #", b"\\n")
        is_setting = link == "=" and after[:1] in b" ;&\"'"
        is_option = link.isspace() and (after in (b" -", b" \\", b" &", b" |") or after[:1] in b"\"';")
        is_code = link == " = " and name.startswith(("self.", "this."))
        found = is_secret_word(level, value, ends_line=(is_last or is_setting or is_option) and not is_code)
    return (start, end, _kind(level)) if found else None


def _is_spoken_secret(level: Secrecy, link: str, value: str, is_quoted: bool, after: bytes) -> bool:
    """Most words after "the password is" are "wrong", "stored" and the like, so a secret must stand out."""
    if level is not Secrecy.PASSWORD:
        return len(value) >= 16 and looks_generated(value) and is_secret_word(level, value, ends_line=False)
    if is_quoted and not link.isspace():
        return is_secret_literal(level, value) and "(" not in value
    if value.isalpha() and not link.isspace() and not link.endswith(" to "):
        is_state = value.endswith(("ed", "ing", "ly", "ble", "ect", "id", "ory", "ent", "ive", "ure", "ten", "own"))
        return len(value) >= 8 and not is_state and after.strip() in (b"", b".") and is_secret_literal(level, value)
    return len(value) >= 5 and not value.rstrip("!").isalpha() and is_secret_word(level, value, ends_line=False)


def _cookies(data: bytes, start: int, end: int) -> Iterator[Span]:
    for cookie in _compiled(_COOKIE).finditer(data, start, end):
        value = _text(cookie.group(2))
        if cookie.group(1).lower() not in _COOKIE_ATTRIBUTES and len(value) >= 6 and not is_placeholder(value):
            yield cookie.start(2), cookie.end(2), "cookie"


def _private_keys(pattern: Any, data: bytes) -> Iterator[Span]:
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
            if is_open and (short := _compiled(_SHORT_KEY).match(data, end, end + 400)):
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
    if not has_start and (cut := _compiled(_KEY_LINE_BEFORE).search(data[before:first])):
        lines.insert(0, (before + cut.start(cut.lastindex), before + cut.end(cut.lastindex)))
    for _ in range(2):  # The short last line, and PGP's checksum.
        if short := _compiled(_KEY_LINE_AFTER).match(data, last, last + 80):
            lines.append(short.span(1))
            last = short.end(1)
    start, end = lines[0]
    for line_start, line_end in lines[1:]:
        if any(quote in data[end:line_start] for quote in (b'"', b"'", b"`")):
            yield start, end, "private-key"
            start = line_start
        end = line_end
    yield start, end, "private-key"
