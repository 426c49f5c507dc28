"""The tickets that a branch or a text names: `ENT-221` of a tracker, or `#123` of the repository's host."""

import re
from collections.abc import Iterator

from etl.tables import listed_words, pattern

_KEY = re.compile(r"(?<![\w.-])([A-Z][A-Z0-9]{1,9})-([1-9]\d{0,5})(?!\w|[.-]\d)")
_NUMBER = re.compile(r"(?:(?<![\w&])#|(?<=/issues/))([1-9]\d{0,5})\b")
_AFTER_TITLE = re.compile(r"\((#[1-9]\d{0,5})(?:, #\d+)*\)$")
_BRANCH_KEY = re.compile(r"(?:^|[/_-])([A-Za-z][A-Za-z0-9]{1,9})-([1-9]\d{0,5})(?=$|[/_]|-\D)")
_BRANCH_NUMBER = re.compile(
    r"(?i)(?:^|[/_-])(?:issues?|gh)[-_/]?([1-9]\d{0,5})(?!\w)|(?:^|/)#?([1-9]\d{1,4})[-_][a-z]{2}"
)


def in_text(text: str) -> Iterator[tuple[str, bool]]:
    """Each ticket, and whether it is sure: a word such as `fixes` precedes it, or it stands as a label."""
    for found in _KEY.finditer(text):
        if found[1].lower() not in listed_words("accounts", "no_tickets"):
            is_label = text[: found.start()][-1:] in ("", "[", "(") and text[found.end() :][:1] in ":])"
            yield found[0], is_label or _is_announced(text, found.start())
    for found in _NUMBER.finditer(text):
        if _is_announced(text, found.start()):
            yield f"#{found[1]}", True


def in_message(subject: str, body: str) -> Iterator[tuple[str, bool]]:
    """The tickets of a commit or pull request. A body mentions other work in passing, so only its sure ones count."""
    yield from in_text(subject)
    yield from (found for found in in_text(body[:4000]) if found[1])


def after_title(title: str) -> list[tuple[str, bool]]:
    """A pull request has no number yet when its title is written, so "(#12)" at its end is its issue."""
    return [(found[1], True)] if (found := _AFTER_TITLE.search(title)) else []


def in_request(request: str, *, is_reply: bool = False) -> list[tuple[str, bool]]:
    """A request's ticket, if it names just one. In a reply, `issue #2` is an item of the agent's list."""
    found = [one for one in in_text(request[:400]) if not (is_reply and len(one[0]) == 2)]
    return found if len(dict(found)) == 1 else []


def in_branch(branch: str) -> Iterator[tuple[str, bool]]:
    """The tickets in a branch's name.

    A lower-case key could be any word and number, so it is sure only at the start of the name or after a slash.
    """
    is_common = pattern("accounts", "common_numbers").fullmatch
    for found in _BRANCH_KEY.finditer(branch):
        if found[1].lower() not in listed_words("accounts", "no_tickets"):
            is_first = not found[0].startswith(("-", "_"))
            is_likely = is_first and len(found[1]) <= 4 and not is_common(found[2])
            yield f"{found[1].upper()}-{found[2]}", found[1].isupper() or is_likely
    number = None if branch.startswith("#") else _BRANCH_NUMBER.search(branch)
    if number and (number[1] or not is_common(number[2])):
        yield f"#{number[1] or number[2]}", True


def tracker(ticket: str) -> str:
    return ticket.rpartition("-")[0] or "#"


def _is_announced(text: str, at: int) -> bool:
    before = text[max(at - 20, 0) : at]
    return any(cue.end() == len(before) for cue in pattern("accounts", "ticket_cues").finditer(before))
