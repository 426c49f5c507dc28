"""Keeping users' text as text on the terminal, in JSON, in spreadsheets and in Markdown."""

import json
import re
import unicodedata
from typing import Any

ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# JSON itself escapes only the controls below the space.
CONTROL_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
MARKDOWN_MARK = re.compile(r"[\\`*\[\]<>|~&]|(?<!\w)_|_(?!\w)|^[#+=-]|#(?=#*$)")
LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufe00-\ufe0f\ufeff]")


def normalised(text: str) -> str:
    """One spelling for what reads the same: composed, of ordinary width, and without invisible characters."""
    return text if text.isascii() else unicodedata.normalize("NFKC", INVISIBLE.sub("", text))


def folded(text: str) -> str:
    """`normalised`, and in one case. Case folding turns İ into i with a combining dot, which is dropped."""
    if text.isascii():
        return text.lower()
    return normalised(normalised(text).casefold()).replace("i\u0307", "i")


def valid_text(text: str) -> str:
    """With "?" for each lone surrogate, which undecodable bytes leave behind and which DuckDB and UTF-8 refuse."""
    return text.encode(errors="replace").decode()


def one_line(text: str) -> str:
    """Each run of ASCII white space as one space. The ids of claims are made of such text, so this must not change."""
    return re.sub(r"[ \t\n\f\r]+", " ", text).strip()


def printable(text: str) -> str:
    """Text that cannot move the cursor, recolour the terminal or reverse the reading order."""
    return CONTROL.sub("\ufffd", ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n"))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unpriced"
    return f"${amount:,.2f}" if amount >= 0.01 or not amount else f"${amount:.4f}"


def spreadsheet_safe(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def markdown_line(text: str) -> str:
    """One line of Markdown that shows the text, with no markup, link or HTML of its own."""
    escaped = MARKDOWN_MARK.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return LIST_NUMBER.sub(r"\g<0>\\", escaped)


def markdown_prose(text: str) -> str:
    """Like `markdown_line`, but the text's code spans stay code spans."""
    text = " ".join(printable(text).split())
    pieces = re.split(r"(?<!`)(`[^`]+`)(?!`)", text)
    return "".join(
        piece if index % 2 else re.sub(r"\S(?:.*\S)?", lambda words: markdown_line(words[0]), piece)
        for index, piece in enumerate(pieces)
    )


def markdown_block(text: str, language: str = "") -> str:
    """A fenced block that the text cannot close."""
    text = printable(text)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def to_json(value: Any, *, indent: bool = False) -> str:
    """JSON with times in UTC and numbers as numbers."""
    import orjson  # Hooks have no time for it.

    options = orjson.OPT_NAIVE_UTC | orjson.OPT_UTC_Z | orjson.OPT_NON_STR_KEYS | (orjson.OPT_INDENT_2 * indent)
    try:
        text = orjson.dumps(value, _plain, options).decode()
    except orjson.JSONEncodeError:
        # orjson refuses integers past 64 bits, which DuckDB's sums can be.
        text = json.dumps(value, default=_plain, indent=2 if indent else None)
    return CONTROL_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _plain(value: Any) -> Any:
    from decimal import Decimal

    if hasattr(value, "model_dump"):
        return value.model_dump()
    if isinstance(value, Decimal):
        return float(value)
    return value.hex() if isinstance(value, bytes) else str(value)
