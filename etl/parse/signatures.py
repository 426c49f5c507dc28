"""A failure's signature, which is the same wherever and whenever it occurs and differs from that of any other."""

import re
from typing import NamedTuple

from etl.parse.tables import from_tables, pattern, table

MAX_SIGNATURES = 5
STEP = " > "
"""Between the parts of a test's name."""
DETAIL = " | "
"""Between the lines of a message."""

_LONGEST_PART = 240
_HAS_WORD = re.compile(r"(?<![<\w])[^\W\d]{3}").search


class Failure(NamedTuple):
    """One error. A filter may have cut any of the parts from the output, which leaves them empty."""

    signature: str
    line: str
    message: str = ""
    subject: str = ""
    """The test that failed; else the file, function or host that the error is about."""
    runner: str = ""
    place: str = ""
    """The file name, line and column at which a test failed."""


def signed(line: str, message: str, subject: str = "", runner: str = "", place: str = "") -> Failure | None:
    """The failure with these parts, unless they could be those of any other."""
    # What a test says is told apart by its values. An exception that names its cause is the same in every test.
    is_own = pattern("errors", "exception").match(_replaced(message, "lead_ins")) or not runner
    is_assertion = not is_own or pattern("errors", "assertion").search(message)
    message = reduced(message, keeps_numbers=bool(is_assertion))
    subject = subject[-_LONGEST_PART:]
    if runner and (is_assertion or needs_subject(message)):
        where = subject or ("" if message else place)
        signature = ": ".join(filter(None, [where and f"FAIL {where}", message]))
    else:
        signature = f"{subject}: {message}" if subject and needs_subject(message) else message
    return Failure(signature, line, message, subject, runner, place) if _HAS_WORD(signature) else None


def reduced(message: str, *, keeps_numbers: bool = False) -> str:
    """The message without what changes from one occurrence to the next."""
    message = _replaced(message, "lead_ins")
    is_about_file = pattern("errors", "about_a_file").search(message)
    message = _replaced(message, "varying")
    message = pattern("errors", "path").sub(_last_name if is_about_file else "<path>", message)
    message = _replaced(message, "ids")
    if not keeps_numbers:
        message = pattern("errors", "number").sub("<n>", message)
    return " ".join(message.split())[:_LONGEST_PART]


def needs_subject(message: str) -> bool:
    return bool(pattern("errors", "assertion", "names_nothing").search(message))


def file_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def likeness(one: Failure, other: Failure) -> str | None:
    """How two failures are known to be one: by "signature", or by the "test" or the "message" that both show."""
    if one.signature == other.signature:
        return "signature" if _agree(one.runner, other.runner) or not needs_subject(one.message) else None
    if not (_agree(one.runner, other.runner) and same_message(one.message, other.message)):
        return None
    if one.subject and other.subject:
        return "test" if one.runner and other.runner and same_test(one.subject, other.subject) else None
    if one.place and other.place:
        return "test" if one.place == other.place else None
    return "message" if one.message and other.message else None


def same_test(one: str, other: str) -> bool:
    """A runner names a test with its file and suite in one place, and without them in another."""
    short, long = sorted((one, other), key=len)
    return f"{STEP}{long}".endswith(f"{STEP}{short}")


def same_message(one: str, other: str) -> bool:
    """Whether they agree as far as both go: a filter drops a message's later lines, and pytest cuts it with dots."""
    short, long = sorted((one, other), key=lambda message: len(message.removesuffix("...")))
    return not short or f"{long}{DETAIL}".startswith(short[:-3] if short.endswith("...") else f"{short}{DETAIL}")


def _agree(one: str, other: str) -> bool:
    return one == other or not one or not other


def _last_name(path: re.Match[str]) -> str:
    return file_name(re.sub(r"(?::\d+)+$", "", path[0]))


@from_tables
def _replacements(name: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(old), new) for old, new in table("errors")[name]]


def _replaced(text: str, name: str) -> str:
    for old, new in _replacements(name):
        text = old.sub(new, text)
    return text
