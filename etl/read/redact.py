"""Replace secrets in text with markers such as `[redacted:password]`, by rules/tables/secrets.toml.

Every string that enters the store passes through here, so text with no secret costs a single RE2 scan.
"""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import orjson

from etl.read.secret_layouts import LAYOUTS
from etl.read.secret_names import Secrecy, foreign_word, label_secrecy, secrecy
from etl.read.secret_shapes import Shape, Span, compiled, compiled_set, decoded, part, shapes, unquote
from etl.read.secret_values import (
    field_secrecy,
    is_caption,
    is_placeholder,
    is_secret_literal,
    is_secret_word,
    looks_generated,
    stands_out,
)
from etl.tables import listed_words

# Raise it when more is found than before: stores of an earlier version are then scrubbed again.
VERSION = 2

_MAX_DEPTH = 200
_MAX_PASSES = 8
_COOKIE = r"([\w.-]+)=([^;\s]+)"
_REST_OF_WORD = r"""(?:&[^\s"'`\\;&|<>()=]+)+(?:$|[\s"'])"""


def redact(text: str) -> str:
    """The text with each secret replaced by a marker. Redacting the result changes nothing."""
    data = original = text.encode("utf-8", "surrogatepass")
    # A marker can uncover a neighbour that the secret's own characters hid.
    for _ in range(_MAX_PASSES):
        spans = [span for shape in _worth_trying(data) for span in _spans(shape, data)]
        if not spans:
            break
        data = _replace(data, spans)
    return text if data is original else data.decode("utf-8", "surrogatepass")


def redact_json(value: Any) -> str:
    """A parsed JSON value as compact JSON text, without secrets in its strings or under secret-named keys."""
    try:
        dumped = orjson.dumps(value)
        if _first_triggers().Match(dumped):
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
        texts = {str(key): item for key, item in value.items() if isinstance(item, str)}
        label = value.get("name") or value.get("key")
        fields = {
            redact(str(key)): _redact_value(item, str(label if key == "value" and label else key), depth + 1)
            for key, item in value.items()
        }
        for key in texts:
            if (level := field_secrecy(texts, key)) and is_secret_literal(level, str(fields[key])):
                fields[key] = f"[redacted:{level.kind}]"
        return fields
    if isinstance(value, list | tuple):
        if len(value) == 2 and all(isinstance(item, str) for item in value):
            if name.lower().endswith(("auth", "credentials")):
                return [redact(value[0]), _redact_value(value[1], "password", depth + 1)]
            if stands_out(secrecy(value[0][-80:]), value[1]) and " " not in value[0]:
                return [redact(value[0]), _redact_value(value[1], value[0], depth + 1)]
        flags = [
            item if isinstance(item, str) and item.startswith("--") and "=" not in item else name for item in value
        ]
        return [_redact_value(item, flag, depth + 1) for item, flag in zip(value, [name, *flags], strict=False)]
    if type(value) is int and value > 999 and secrecy(name) is Secrecy.PASSWORD:
        return "[redacted:password]"
    return value


def _redact_field(name: str, value: str) -> str:
    if name.lower().endswith(("authorization", "cookie")):
        is_header = name.isascii() and ":" not in name
        return redact(f"header-{name[-13:]}: {value}").partition(": ")[2] if is_header else value
    level = secrecy(name[-80:])
    is_secret = not value.startswith("--") and is_secret_literal(level, value, name)
    return f"[redacted:{level.kind}]" if is_secret else value


def _worth_trying(data: bytes) -> list[Shape]:
    if not (matched := _first_triggers().Match(data)):
        return []
    by_place = shapes("by_place")
    found = [by_place[index] for index in sorted(matched) if index < len(by_place)]
    is_mentioned, is_foreign = len(by_place) in matched, len(by_place) + 1 in matched
    if is_foreign:
        data = compiled(foreign_word()).sub(b"password", data)
    if is_mentioned or is_foreign:
        by_name = _by_foreign_name() if is_foreign else shapes("by_name")
        found += [by_name[index] for index in sorted(_named_triggers().Match(data) or ())]
    # The last two shapes have no trigger: a sentence in another language, and a value straight after the word.
    return found + _by_foreign_name()[-2:] if is_foreign else found


@cache
def _by_foreign_name() -> list[Shape]:
    """These are larger and slower, so they are tried only where a foreign word for a secret occurs."""
    english, foreign = part("secret_word"), foreign_word()
    either = f"(?:{english}|{foreign})"
    named = [shape._replace(pattern=shape.pattern.replace(english, either)) for shape in shapes("by_name")]
    return [*named, Shape("secret", foreign, f"({foreign})( ?){part('ascii_value')}", "near")]


@cache
def _first_triggers() -> Any:
    return compiled_set([*(shape.trigger for shape in shapes("by_place")), part("mention"), foreign_word()])


@cache
def _named_triggers() -> Any:
    return compiled_set([shape.trigger for shape in shapes("by_name")])


def _replace(data: bytes, spans: list[Span]) -> bytes:
    pieces: list[bytes] = []
    done = 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            pieces += (data[done:start], f"[redacted:{kind}]".encode())
        done = max(done, end)
    return b"".join((*pieces, data[done:]))


def _spans(shape: Shape, data: bytes) -> Iterator[Span]:
    pattern = compiled(shape.pattern)
    if shape.check in LAYOUTS:
        yield from LAYOUTS[shape.check](pattern, data)
        return
    groups = range(1, pattern.groups + 1)
    position = 0
    while match := pattern.search(data, position):
        *context, (start, end) = (span for span in map(match.span, groups) if span[0] >= 0)
        position = match.end()
        if data.endswith(b"[redacted:", 0, start):
            continue
        if context:
            name, link = (decoded(data[first:last]) for first, last in context)
            is_in_arn = name == "secret" and link == ":" and data.endswith(b":", 0, context[0][0])
            if not is_in_arn and (span := _named(shape, name, link, data, start, end)):
                yield span
            elif end - start < 1000:
                position = start  # What was no secret may hold one: `auth: "password=..."`.
        elif shape.check == "cookie":
            yield from _cookies(data, start, end)
        elif shape.check == "pairs":
            yield from _pairs(data, start, end)
        else:
            start, end, _ = unquote(data, start, end)
            if _is_secret(shape, decoded(data[start:end])):
                yield start, end, shape.kind


def _is_secret(shape: Shape, value: str) -> bool:
    if is_placeholder(value):
        return False
    if shape.check == "format":
        return looks_generated(value) or not value.islower() or value[-20:].isalnum()
    if shape.check == "header":
        is_word = value.replace("-", "").isalpha() and len(value) < 20
        is_parameter = value.endswith("=") and value[:-1].islower() and len(value) < 12
        is_other = is_word or is_parameter or value.startswith("AWS4-") or value.endswith("(")
        return not is_other and is_secret_word(Secrecy.KEY, value, ends_line=True)
    if shape.check == "literal":
        return is_secret_literal(Secrecy.PASSWORD, value)
    if shape.check == "unusual":
        return stands_out(Secrecy.PASSWORD, value)
    return not value.startswith("-")


def _named(shape: Shape, name: str, link: str, data: bytes, start: int, end: int) -> Span | None:
    level = label_secrecy(name) if shape.check == "field" else secrecy(name)
    if not level:
        return None
    start, end, is_quoted = unquote(data, start, end)
    if not is_quoted:
        # An argument, the message of `${NAME:?why}`, or a call.
        if link.rstrip().endswith(",") or (link == ":" and data[start] == ord("?")) or b"(" in data[end - 1 : end + 1]:
            return None
        if shape.check == "named" and (rest := compiled(_REST_OF_WORD).match(data, end)):
            end += len(rest.group().rstrip(b" \t\r\n\"'"))
        end = start + len(data[start:end].rstrip(b",.:?}])*" if shape.check in ("prose", "near") else b",.:}]"))
    if shape.check == "field" and data.endswith(b"{enter}", start, end):
        end -= len("{enter}")
    value = decoded(data[start:end])
    if link.strip("\\\"'* \xa0") in (":", "：") and is_caption(name, value, is_quoted=is_quoted):
        return None
    if shape.check == "prose":
        found = _is_spoken_secret(level, link, value, is_quoted, data[end : end + 2])
    elif shape.check == "near":
        found = stands_out(level, value) and bool(link or not name.isascii())
    elif is_quoted:
        # In `"Password: " + name + "!"` the quote after the name closes a string.
        found = is_secret_literal(level, value, name) and value[0] not in " ,);+"
    elif shape.check == "field" or link == ">" or (link == "=" and (name.isupper() or name.startswith("-"))):
        found = is_secret_literal(level, value, name) and not value.startswith(("=", "os.", "process.", "settings."))
    else:
        after = data[end : end + 2]
        is_last = after[:1] in b"\r\n" or after in (b" #", b"\\n") or after[:1] >= b"\x80"
        is_setting = link == "=" and after[:1] in b" ;&\"'"
        is_option = link.isspace() and (after in (b" -", b" \\", b" &", b" |") or after[:1] in b"\"';")
        if link.isspace() and name.isalpha() and name.islower():  # A sentence: "set password rules".
            is_last = is_option = False
        is_code = link == " = " and name.startswith(("self.", "this."))
        found = is_secret_word(level, value, ends_line=(is_last or is_setting or is_option) and not is_code)
    return (start, end, level.kind) if found else None


def _is_spoken_secret(level: Secrecy, link: str, value: str, is_quoted: bool, after: bytes) -> bool:
    """Most words after "the password is" are "wrong", "stored" and the like, so a secret must stand out."""
    if level is not Secrecy.PASSWORD:
        return len(value) >= 16 and looks_generated(value) and stands_out(level, value)
    if is_quoted and not link.isspace():
        return is_secret_literal(level, value) and "(" not in value
    if value.isalpha() and not link.isspace() and not link.endswith(" to "):
        is_state = value.endswith(tuple(listed_words("secrets", "endings_of_states")))
        return len(value) >= 8 and not is_state and after.strip() in (b"", b".") and is_secret_literal(level, value)
    return stands_out(level, value) or (len(value) == 5 and value.isdigit())


def _cookies(data: bytes, start: int, end: int) -> Iterator[Span]:
    for cookie in compiled(_COOKIE).finditer(data, start, end):
        name, value = map(decoded, cookie.groups())
        is_attribute = name.lower() in listed_words("secrets", "cookie_attributes")
        if not is_attribute and len(value) >= 6 and not is_placeholder(value):
            yield cookie.start(2), cookie.end(2), "cookie"


def _pairs(data: bytes, start: int, end: int) -> Iterator[Span]:
    """What a command puts into a store of secrets, under whatever name."""
    for pair in compiled("{pair}").finditer(data, start, end):
        first, last, _ = unquote(data, *pair.span(1))
        if stands_out(Secrecy.KEY, decoded(data[first:last])):
            yield first, last, "secret"
