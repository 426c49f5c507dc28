"""A failure's signature, which is the same wherever and whenever it occurs and differs from that of any other."""

import re
from typing import NamedTuple

from etl.tables import from_tables, pattern, table

MAX_SIGNATURES = 5
STEP = " > "
"""Between the parts of a test's name."""
DETAIL = " | "
"""Between the lines of a message."""

_LONGEST_PART = 240
_UNKNOWN_FOLDER = "…/"
_IS_FILE = re.compile(r"\S+\.\w+(?: |$)").match
_IS_ABSOLUTE = re.compile(r"[/~]|\w+:[/\\]").match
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
    """The file, line and column at which a test failed, and the values shown above that, the nearest first."""


def signed(line: str, message: str, subject: str = "", runner: str = "", place: str = "") -> Failure | None:
    """The failure with these parts, or None if its signature would have no word to tell it from others."""
    # A failed assertion is known by its values. An exception that names its cause is the same in every test.
    is_own = pattern("errors", "exception").match(_replaced(message, "lead_ins")) or not runner
    is_assertion = not is_own or pattern("errors", "assertion").search(message)
    message = reduced(message, keeps_numbers=bool(is_assertion))
    subject = subject[-_LONGEST_PART:]
    if runner and (is_assertion or needs_subject(message)):
        where = subject or ("" if message else place)
        signature = ": ".join(filter(None, [where and f"FAIL {where}", message]))
    else:
        signature = f"{subject}: {message}" if subject and needs_subject(message) else message
    signature = signature.replace(_UNKNOWN_FOLDER, "")
    return Failure(signature, line, message, subject, runner, place) if _HAS_WORD(signature) else None


def reduced(message: str, *, keeps_numbers: bool = False) -> str:
    """The message without what changes from one occurrence to the next."""
    message = _replaced(message, "lead_ins")
    is_about_file = pattern("errors", "about_a_file").search(message)
    message = _replaced(message, "varying")
    message = pattern("errors", "path").sub(_kept_path if is_about_file else "<path>", message)
    message = _replaced(message, "ids")
    if not keeps_numbers:
        message = pattern("errors", "number").sub("<n>", message)
    return " ".join(message.split())[:_LONGEST_PART]


def needs_subject(message: str) -> bool:
    """Whether it could be said of any code, as it has nothing quoted and no word that looks like a name."""
    if pattern("errors", "assertion", "names_nothing").search(message):
        return True
    return not pattern("errors", "names").search(pattern("errors", "no_names").sub("", message))


def short_path(path: str) -> str:
    """A relative path whole. Of any other only the name, since its folders differ between machines and checkouts."""
    path = path.replace("\\", "/").rstrip("/")
    return path.rpartition("/")[2] if _IS_ABSOLUTE(path) else re.sub(r"^(?:\.\.?/)+", "", path)


def matches(new: list[Failure], old: Failure, beside: list[str], *, is_whole: bool) -> list[tuple[Failure, str]]:
    """The failures among `new` that are the same as `old`, each with its `likeness`.

    `beside` has the signatures of all errors in the output of `old`. A tool prints some lines whatever went wrong, so a
    line that is not known to give a cause counts only if the other errors agree too: all of them if the new output
    `is_whole`, else those that it has.
    """
    shown = {failure.signature for failure in new}
    do_others_agree = shown == set(beside) if is_whole else shown <= set(beside)
    found = [(failure, how) for failure in new if (how := likeness(failure, old))]
    return [
        (failure, how) for failure, how in found if do_others_agree or len(new) == len(beside) == 1 or _is_cause(old)
    ]


def likeness(one: Failure, other: Failure) -> str | None:
    """How two failures are known to be one: by "signature", or by the "test", "place" or "message" that both show."""
    is_equal = one.signature == other.signature
    if is_equal and not one.signature.startswith("FAIL ") and not needs_subject(one.message):
        return "signature"
    if not (_agree(one.runner, other.runner) and same_message(one.message, other.message)):
        return None
    has_places = one.place and other.place
    if has_places and not same_test(one.place.partition(":")[0], other.place.partition(":")[0]):
        return None
    if one.subject and other.subject:
        how = "test" if same_test(one.subject, other.subject) else None
    elif has_places:
        how = "place" if same_message(one.place.partition(":")[2], other.place.partition(":")[2]) else None
    else:
        how = "message" if is_equal or (one.message and other.message) else None
    return "signature" if how and is_equal and one.message else how


def same_test(one: str, other: str) -> bool:
    """A runner names a test with its file and suite in one place, and without them, or its folders, in another."""
    steps = zip(one.split(STEP)[::-1], other.split(STEP)[::-1], strict=False)
    return all(a == b or (_IS_FILE(a) and (a.endswith(f"/{b}") or b.endswith(f"/{a}"))) for a, b in steps)


def same_message(one: str, other: str) -> bool:
    """Whether they agree as far as both go: a filter drops a message's later lines, and pytest cuts it with dots."""
    if _UNKNOWN_FOLDER in one + other:
        one, other = (re.sub(r"[^\s'\"`]*/", "", message) for message in (one, other))
    short, long = sorted((one, other), key=lambda message: len(message.removesuffix("...")))
    return not short or f"{long}{DETAIL}".startswith(short[:-3] if short.endswith("...") else f"{short}{DETAIL}")


def _is_cause(failure: Failure) -> bool:
    if failure.runner or pattern("errors", "verdict", "complaint").match(failure.line):
        return True
    has_form = pattern("errors", "exception", "about_a_file").search(failure.message)
    return bool(has_form and (failure.subject or not needs_subject(failure.message)))


def _agree(one: str, other: str) -> bool:
    return one == other or not one or not other


def _kept_path(found: re.Match[str]) -> str:
    path = re.sub(r"(?::\d+)+$", "", found[0])
    return _UNKNOWN_FOLDER * bool(_IS_ABSOLUTE(path)) + short_path(path)


@from_tables
def _replacements(name: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(old), new) for old, new in table("errors")[name]]


def _replaced(text: str, name: str) -> str:
    for old, new in _replacements(name):
        text = old.sub(new, text)
    return text
