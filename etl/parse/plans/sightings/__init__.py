"""What the work shows of each claim. Whether a claim then holds is for the rules to say."""

from collections.abc import Callable

from etl.parse.plans.claims import FAIR, LIKELY, LOOSE, Claim
from etl.parse.plans.sightings import files, names, prose, values
from etl.parse.plans.sightings.lookout import Lookout, Sighting
from etl.parse.plans.words import is_coined
from etl.parse.plans.work import Passage

_WAYS: dict[str, Callable[[Lookout, Claim], Sighting]] = {
    "file": files.file,
    "home": files.file,
    "no file": files.no_file,
    "role": files.role,
    "name": names.name,
    "no name": names.no_name,
    "code": names.code,
    "sketch": names.sketch,
    "value": values.value,
    "choice": values.choice,
    "topic": values.topic,
    "run": values.run,
    "words": prose.words,
}


def sight(look: Lookout) -> tuple[list[Sighting], Passage | None]:
    """What the work shows of each claim, and the passage that explains the first unmet one, if any does."""
    found = [_WAYS[claim.kind](look, claim) for claim in look.reading.claims]
    if look.reading.words:
        found[-1] = prose.beside_names(look, found[-1], found[:-1])
    if look.is_plan and look.reading.is_binding and look.reading.is_order and _is_traceless(found):
        found = [one.at_least(FAIR) if _is_coined(one) else one for one in found]
    found = [one for one in found if not (look.is_plan and _is_idle(one))]
    if look.work.is_partial and look.work.checkout is None:
        found = [one.at_most(LIKELY) if one.state == "absent" else one for one in found]
    if look.work.checkout:
        found = [_by_chance(look, one) for one in found]
    for at, one in enumerate(found):
        if one.state in ("absent", "replaced", "undone", "similar") and (said := prose.explanation(look, one)):
            # The alarm is surer when the work lacks it and someone also says so.
            is_changed = one.claim.kind in ("name", "file") and bool(one.found or one.state == "undone")
            is_borne_out = one.claim.weight >= LIKELY and (is_changed or (said.is_human and look.reading.is_order))
            found[at] = one.at_least(FAIR) if is_borne_out else one
            return found, said
    return found, None


def _is_idle(one: Sighting) -> bool:
    """Whether a missing claim means nothing, and is dropped.

    An edit need not show the function that it is in, nor spell out a count such as `add 2 buttons`.
    """
    is_count = one.claim.kind == "value" and len(one.claim.subject) == 1
    return one.state == "absent" and one.claim.weight == LOOSE and (is_count or one.claim.detail == "place")


def _by_chance(look: Lookout, one: Sighting) -> Sighting:
    """Weaken a match on a few plain words to `similar`, since a whole repository has those somewhere anyway."""
    kind, is_short = one.claim.kind, len(set(look.specific)) < 5
    is_plain = kind == "choice" or (kind == "name" and not _is_coined(one))
    is_alone = all(claim.kind in ("words", "choice") for claim in look.reading.claims)
    is_chance = one.state == "written" and is_short and (is_plain or (kind == "words" and is_alone))
    return Sighting(one.claim, "similar", one.passage) if is_chance else one


def _is_traceless(found: list[Sighting]) -> bool:
    """Whether the work has neither the step's names nor its other words. Missing names alone would prove less."""
    return all(one.state == "absent" for one in found if one.claim.kind not in ("home", "role"))


def _is_coined(one: Sighting) -> bool:
    return one.claim.kind == "name" and (is_coined(one.claim.subject) or "-" in one.claim.subject)
