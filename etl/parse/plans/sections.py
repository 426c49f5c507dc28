"""What a heading, a label or a status cell says about the text that it governs."""

import re
from enum import Enum


class Section(Enum):
    PLAIN = "plain"
    REQUIREMENTS = "requirements"
    CHECKS = "checks"
    BACKGROUND = "background"
    EXCLUDED = "excluded"


_PERIOD = r"(?:iteration|release|version|phase|milestone|sprint|round|pass|pr|change|spec|scope|time|mvp|v\d[\w.]*)"
_EXCLUDED = re.compile(
    r"non[- ]?(?:goals?|requirements?|objectives?|scope)\b.*|anti[- ]?goals?|no[- ]?gos?"
    r"|(?:.*\b)?(?:out[- ]of[- ]scope|outside (?:of )?(?:the |this )?scope|beyond (?:the )?scope|not in scope)\b.*"
    rf"|(?:explicitly |deliberately )?not (?:in|for|part of) (?:(?:this|the) \w+|{_PERIOD}|now)\b.*"
    r"|(?:explicitly |deliberately )?not (?:planned|included|doing|covered|now|yet|needed|required|addressed|goals?"
    r"|wanted|being (?:done|built)|this \w+)(?: (?:in|for|here|now|yet|this)\b.*)?"
    r"|(?:what|things) .*\b(?:not|won't) (?:be )?(?:do|doing|done|build|building|cover|covered|included?)\b.*"
    r"|(?:we )?(?:won't|will not) (?:do|have|fix|build|implement)\b.*|won't|wontfix"
    rf"|(?:(?:maybe|for|left for|ideas for|saved for) )?later(?: (?:work|on|ideas|{_PERIOD}s?))?|someday"
    r"|(?:possible |potential )?future(?: (?:work|ideas?|enhancements?|improvements?|considerations?|directions?"
    rf"|extensions?|plans?|features?|{_PERIOD}s?))?"
    r"|(?:explicitly |deliberately )?(?:deferred|postponed|parked|excluded|descoped|left out)"
    r"(?: (?:work|items?|ideas|features|(?:to|for|until|from|of|on) .*))?"
    r"|backlog|stretch(?: goals?)?"
    r"|exclusions|parking lot|icebox|follow[- ]?ups?(?: work)?|(?:post|after)[- ](?:mvp|launch|v\d\S*)"
)
_BACKGROUND = re.compile(
    r"background|context|motivation|overview|summary|abstract|intro(?:duction)?|purpose|rationale|history|about|status"
    r"|tl;?dr|why\b.*|(?:the )?problems?(?: statement)?|root causes?(?: analysis)?|symptoms?|findings|analysis"
    r"|(?:current|existing|today's) (?:state|behaviou?r|situation|issues?|problems?|implementation|flow|design|code)"
    r"|today|currently|where we are|status quo|how it works(?: today| now)?|pain points|steps to reproduce"
    r"|(?:open|unresolved) (?:questions?|issues?|discussion|points?)|questions?|discussion|faq"
    r"|(?:rejected )?alternatives?(?: considered)?|options considered|prior art|related(?: work| documents| issues)?"
    r"|risks?|mitigations?|trade-?offs?|pros|cons|benefits|advantages|drawbacks|assumptions|prerequisites"
    r"|references?|links|see also|further reading|resources|glossary|terminology|definitions|appendix\b.*"
    r"|(?:table of )?contents|(?:critical |important |implementation |technical )?notes?|examples?|stakeholders"
    r"|authors?|success metrics|kpis|decision log"
    r"|personas|timeline|revision history|acknowledge?ments|what stays the same|unchanged|no changes? (?:needed|to)\b.*"
)
# A plan repeats its steps under these headings.
_RECAP = re.compile(
    r"(?:critical|key|reference|relevant) files\b.*|expected (?:outcomes?|results?)|implementation order|\w+ summary"
    r"|(?:design|user|key) decisions\b.*|goals?|usage|installation|(?:key )?technical details"
    r"|issues(?: found| identified)?|\w+ (?:mapping|comparison)(?: from \w+)?|impact"
)
_CHECKS = re.compile(
    r"(?:manual |final )?(?:verification|validation|testing)(?: steps| plan| checklist)?|how to (?:test|verify)"
)
_REQUIREMENTS = re.compile(
    r"(?:[\w-]+ )?requirements?|acceptance(?: criteria| tests)?|success criteria|definition of done|done when"
    r"|in[- ]scope|deliverables|must[- ]haves?|tasks|to-?dos?|work items|(?:proposed |required )?changes"
)
_ASIDE = r"out[- ]of[- ]scope|not in scope|non-goal|deferred|postponed|later|future(?: work)?|won't (?:do|fix|have)"
_MARKED_EXCLUDED = re.compile(rf"^\W*(?:{_ASIDE})\W*[:\]]|[(\[](?:{_ASIDE})[)\]]|[-–—] (?:{_ASIDE})\.?$|^~~.*~~\.?$")
_SAID_EXCLUDED = re.compile(
    r"\b(?:is|are|remains?|stays?) (?:\w+ly )?(?:out of scope|not in scope|a non-goal|not planned|left for later)\b"
)
_CUES = ("scope", "non-goal", "deferred", "postponed", "later", "future", "not planned", "won't", "~~")
_NUMBERING = re.compile(r"^(?:\W|_)*(?:(?:(?:step )?\d+|[a-z](?=[.)]))(?:\.\d+)*[.):]?\s+)?")


def section_of(title: str, *, is_plan: bool = False) -> Section:
    """Whole titles are compared, so that "Context menu" and "Load images later" stay ordinary sections."""
    title = _NUMBERING.sub("", _folded(title)[:200].replace("*", "")).rstrip(" :._?!")
    parts = [part for piece in re.split(r"[(),/&:]| and | [-–—] ", title) if (part := piece.strip())]
    if not parts:
        return Section.PLAIN
    if any(_REQUIREMENTS.fullmatch(part) and not _EXCLUDED.fullmatch(part) for part in parts):
        return Section.REQUIREMENTS
    if any(_EXCLUDED.fullmatch(part) for part in parts):
        # "Goals and non-goals" holds both, and its labels tell them apart.
        return (
            Section.PLAIN
            if parts[0] in ("goals", "scope") and " and " in title.replace("&", "and")
            else Section.EXCLUDED
        )
    if _BACKGROUND.fullmatch(parts[0]) or (is_plan and _RECAP.fullmatch(parts[0])):
        return Section.BACKGROUND
    return Section.CHECKS if is_plan and _CHECKS.fullmatch(parts[0]) else Section.PLAIN


def is_marked_excluded(text: str) -> bool:
    """Whether one item takes itself out of scope: "(deferred)", "Later: ...", or struck through."""
    folded = _folded(text)
    return any(cue in folded for cue in _CUES) and bool(
        _MARKED_EXCLUDED.search(folded) or _SAID_EXCLUDED.search(folded)
    )


def _folded(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
