"""What a heading, a label or a status cell says about the text that it governs. By rules/tables/plans.toml."""

import re
from enum import Enum
from functools import partial

from etl.tables import listed_words, regex

wording = partial(regex, "plans")


class Section(Enum):
    PLAIN = "plain"
    REQUIREMENTS = "requirements"
    CHECKS = "checks"
    BACKGROUND = "background"
    EXCLUDED = "excluded"


_NUMBERING = re.compile(r"^(?:\W|_)*(?:(?:(?:step )?\d+|[a-z](?=[.)]))(?:\.\d+)*[.):]?\s+)?")


def section_of(title: str, *, is_plan: bool = False) -> Section:
    """Whole titles are compared, so that "Context menu" and "Load images later" stay ordinary sections."""
    title = _NUMBERING.sub("", _folded(title)[:200].replace("*", "")).rstrip(" :._?!")
    parts = [part for piece in re.split(r"[(),/&:]| and | [-–—] ", title) if (part := piece.strip())]
    if not parts:
        return Section.PLAIN
    if any(wording("requirements").fullmatch(part) and not wording("excluded").fullmatch(part) for part in parts):
        return Section.REQUIREMENTS
    if any(wording("excluded").fullmatch(part) for part in parts):
        # "Goals and non-goals" holds both, and its labels tell them apart.
        is_both = parts[0] in ("goals", "scope") and " and " in title.replace("&", "and")
        return Section.PLAIN if is_both else Section.EXCLUDED
    if wording("background").fullmatch(parts[0]) or (is_plan and wording("recap").fullmatch(parts[0])):
        return Section.BACKGROUND
    return Section.CHECKS if is_plan and wording("checks").fullmatch(parts[0]) else Section.PLAIN


def is_marked_excluded(text: str) -> bool:
    """Whether one item takes itself out of scope: "(deferred)", "Later: ...", or struck through."""
    folded = _folded(text)
    return any(cue in folded for cue in listed_words("plans", "cues")) and bool(wording("exclusion").search(folded))


def _folded(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
