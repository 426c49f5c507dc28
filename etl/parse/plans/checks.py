"""A document's requirements against some work, as rows of claims and of evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from etl.parse.plans.claims import FAIR, FIRM, LOOSE, MAX_CLAIMS, Reading, is_english, read_claims
from etl.parse.plans.requirements import Requirement
from etl.parse.plans.search import Index, best_lines
from etl.parse.plans.sightings import sight
from etl.parse.plans.sightings.lookout import Lookout, Sighting
from etl.parse.plans.words import parts, rivals, terms
from etl.parse.plans.work import Passage, Work
from etl.read.redact import redact

MAX_EVIDENCE = 3_000
MAX_PIECE = 900
MAX_EXCERPT = 200

Rows = list[tuple[Any, ...]]


def readings_of(requirements: Sequence[Requirement], *, is_plan: bool) -> dict[int, Reading]:
    is_readable = is_english([one.text for one in requirements])
    readings = {
        one.line: replace(
            read_claims(one.text, one.lead, one.code, is_plan=is_plan, is_readable=is_readable), until=one.until
        )
        for one in requirements
        if one.is_in_scope
    }
    # A name that one step must create is also expected by the other steps that mention it.
    brought = {
        one.subject for reading in readings.values() for one in reading.claims if one.is_new and one.weight == FIRM
    }
    for reading in readings.values():
        if is_plan and reading.is_binding:
            reading.claims = [
                replace(one, weight=max(FAIR, one.weight)) if one.kind == "name" and one.subject in brought else one
                for one in reading.claims
            ]
    return readings


def check(readings: dict[int, Reading], work: Work) -> tuple[Rows, Rows]:
    """The rows of `plan_claim` and of `plan_evidence`, from `line` on."""
    texts = [f"{claim.subject} {claim.detail}" for reading in readings.values() for claim in reading.claims]
    texts += [other for text in texts for word in parts(text) for other in rivals(word)]
    index = Index(work.passages, terms(" ".join(texts)))
    claims: Rows = []
    evidence: Rows = []
    sighted: dict[int, list[Sighting]] = {}
    for line, reading in reversed(readings.items()):
        lookout = Lookout(work, index, reading)
        found, said = sight(lookout)
        sighted[line] = found
        if below := [one for at in range(line + 1, reading.until + 1) for one in sighted.get(at, ())]:
            found = _with_steps(found, below)
        pieces = list(_evidence(lookout, found, said))
        ranks = {passage: rank for rank, (passage, _) in enumerate(pieces, 1)}
        for position, one in enumerate(found):
            claim = one.claim
            what = (claim.kind, claim.subject[:MAX_EXCERPT], claim.is_new, claim.weight, one.state, one.found)
            claims.append((line, position, *what, ranks.get(one.passage) if one.passage else None))
        evidence += [(line, rank, *row) for rank, (_, row) in enumerate(pieces, 1)]
    return claims, evidence


def _with_steps(own: list[Sighting], below: list[Sighting]) -> list[Sighting]:
    """A step that only introduces others is met when they are, and surely missed only if none was started."""
    is_started = any(one.state not in ("absent", "close") for one in own + below if one.claim.kind != "home")
    named = [one for one in own if one.claim.kind != "words"]
    if any(one.state == "written" and one.claim.kind != "home" for one in own):
        return own
    return (named + [one.at_most(LOOSE) if is_started else one for one in below])[:MAX_CLAIMS]


def _evidence(
    lookout: Lookout, found: list[Sighting], said: Passage | None
) -> Iterator[tuple[Passage, tuple[Any, ...]]]:
    """A requirement's evidence: what its claims rest on, what was said, the closest work and what was taken out."""
    matches = lookout.matches
    by_weight = sorted(found, key=lambda one: (one.state in ("written", "existing"), one.claim.kind == "home"))
    cited = [one.passage for one in by_weight]
    closest = [match.passage for match in matches["lasting"][:3]]
    former = [m.passage for kind in ("undone", "removed") for m in matches[kind][:1] if m.share >= lookout.bar]
    passages = list(dict.fromkeys(filter(None, [*cited[:3], said, *closest[:1], *former, *closest[1:]])))[:6]
    room = min(MAX_PIECE, MAX_EVIDENCE // max(1, len(passages)))
    for passage in passages:
        named = [
            one.found or one.claim.subject for one in found if one.passage is passage and one.claim.kind != "words"
        ]
        weights = lookout.weights | dict.fromkeys(terms(" ".join(named)), 1.0)
        text = passage.text if terms(passage.text) & weights.keys() or not passage.around else passage.around
        # All else was redacted when it was archived.
        text = redact(text) if passage.kind == "checkout" else text
        _, at, excerpt = best_lines(text, weights)[0]
        start = max(0, len("\n".join(text.split("\n")[:at])) - room // 3)
        shown = text[min(start, max(0, len(text) - room)) :][:room]
        kind = "explanation" if passage is said else passage.kind
        disk_line = passage.line + at if passage.line else None
        yield passage, (kind, passage.path, passage.id, disk_line, excerpt.strip()[:MAX_EXCERPT], shown)
