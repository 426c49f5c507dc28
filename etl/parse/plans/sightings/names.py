"""Whether a name or a piece of code is in the work, or is gone."""

import re
from dataclasses import replace

from etl.parse.plans.claims import FAIR, FIRM, LIKELY, LOOSE, Claim
from etl.parse.plans.search import Match, exactly, is_same_file, likeness, role_of, spelled
from etl.parse.plans.sightings.lookout import PLAIN, Lookout, Sighting
from etl.parse.plans.words import identifiers, is_coined, is_filler, parts, wording
from etl.parse.plans.work import Passage


def name(look: Lookout, claim: Claim) -> Sighting:
    asked = claim.subject
    places = look.places(asked, exactly(asked))
    written, present = places.get("edit", []), places.get("checkout", [])
    top = [match.passage for match in look.matches["lasting"]]
    if len(parts(asked)) < 2 and not is_coined(asked) and not look.is_plan and look.work.checkout is None:
        # A plain word counts only in the work on this requirement.
        about = [match.passage for match in look.about(asked)]
        if about and not {*written, *places.get("command", ())} & {*top[:4], *about[:4]}:
            return Sighting(claim, "replaced", about[0])
    if look.is_plan and (taken_back := _taken_back(look, places)):
        return Sighting(claim, "undone", taken_back).at_least(FAIR if is_coined(asked) else LOOSE)
    if present and is_coined(asked) and (state := _decay(asked, present)):
        return Sighting(claim, state, present[0])
    if kept := present + [one for one in written if present or not look.is_outdated(one)]:
        return Sighting(claim, "written", next((one for one in top if one in kept), kept[-1 if present else 0]))
    alike = places if asked.startswith("--") else look.places(asked, spelled(asked))
    if similar := alike.get("checkout") or (not written and "output" not in places and alike.get("edit")):
        return Sighting(claim, "similar", similar[0])
    seen = alike.get("command") or alike.get("output")
    if look.is_plan and claim.detail == "changed" and "removed" in places and not _is_seen_since(places):
        return Sighting(claim, "undone", places["removed"][0]).weighing(FAIR if look.reading.is_binding else LOOSE)
    if undone := written or places.get("undone"):
        return Sighting(claim, "undone", undone[0])
    if look.work.checkout is None and (seen := seen or alike.get("removed")):
        return Sighting(claim, "existing", seen[0])
    return _missing(look, claim)


def _taken_back(look: Lookout, places: dict[str, list[Passage]]) -> Passage | None:
    """The session wrote it and took it out again, in the step's file or else everywhere."""
    if look.reading.is_prohibition or look.reading.is_removal:
        return None
    home = look.reading.home
    own = {
        kind: [one for one in found if not home or is_same_file(one.path or "", home)] for kind, found in places.items()
    }
    return None if own.get("edit") or own.get("output") else next(iter(own.get("undone", ())), None)


def _is_seen_since(places: dict[str, list[Passage]]) -> bool:
    removed_at = places["removed"][0].ts if "removed" in places else None
    return any(one.ts and removed_at and one.ts >= removed_at for one in places.get("output", ()))


def _decay(asked: str, present: list[Passage]) -> str | None:
    """A name that only comments still have, or that is declared and never used, proves nothing."""
    lines = {line for one in present if role_of(one) == "code" for line in one.text.split("\n") if asked in line}
    return "unused" if lines and sum(not wording("comment").match(line) for line in lines) < 2 else None


def _missing(look: Lookout, claim: Claim) -> Sighting:
    if claim.subject.startswith("--"):
        return Sighting(claim, "absent")
    about = look.about(claim.subject)
    if other := _stand_in(look, claim, about):
        is_owed = claim.is_new and not claim.subject.lower().startswith("test")
        return other.at_most(FIRM if not look.is_plan else FAIR if is_owed else LIKELY)
    share, weight = about[0].share if about else 0, FIRM if look.can_miss(claim) else LIKELY
    if share >= (PLAIN if look.work.checkout else look.bar) and not look.is_plan:
        return Sighting(claim, "replaced", about[0].passage).at_most(weight)
    # A test often gets another name than planned, so a closely matching one raises doubt sooner.
    enough = look.bar if claim.subject.lower().startswith("test") else PLAIN
    return Sighting(claim, "absent").at_most(LIKELY if share >= enough else weight)


def _stand_in(look: Lookout, claim: Claim, about: list[Match]) -> Sighting | None:
    """A name that shares most of its words, in the work on the requirement."""
    others = [
        (likeness(claim.subject, other), other, match.passage)
        for match in about[:4] or look.matches["lasting"][:3]
        for other in sorted(identifiers(match.passage.text))
        if other not in look.reading.text and other.isupper() == claim.subject.isupper()
    ]
    like, other, passage = max(others, key=lambda one: one[0], default=(0, "", None))
    return Sighting(claim, "replaced", passage, other) if like >= 0.5 else None


def no_name(look: Lookout, claim: Claim) -> Sighting:
    asked = claim.subject
    places = look.places(asked, exactly(asked))
    removed = places.get("removed") or places.get("undone") or places.get("deletion") or []
    defined = [one for one in removed if any(asked in found for found in wording("definition").findall(one.text))]
    if is_coined(asked) and look.work.checkout is not None:
        if present := places.get("checkout"):
            return Sighting(claim, "existing", present[0]).weighing(FIRM if claim.detail else claim.weight)
        return Sighting(claim, "removed", next(iter(defined or removed), None))
    if removed and (defined or look.is_plan or not (claim.detail or _is_seen_since(places))):
        return Sighting(claim, "removed", (defined or removed)[0])
    # A file that was deleted or written whole may have held the name, and the transcript would not show it.
    homes = [
        path for path in sorted(look.work.replaced) if not look.reading.home or is_same_file(path, look.reading.home)
    ]
    if homes and look.reading.home and not places.keys() & {"edit", "output"}:
        return Sighting(claim, "removed", look.index.files.get(homes[0]))
    if not removed and (homes or not is_coined(asked) or " " in asked):
        return Sighting(claim, "similar")
    found = Sighting(claim, "existing", next(iter(places.get("edit") or places.get("output") or ()), None))
    return found.weighing(FIRM) if look.is_plan and look.reading.is_binding and claim.weight > LOOSE else found


def code(look: Lookout, claim: Claim) -> Sighting:
    """Look for a piece of code by its words in their order, whatever a formatter put between them."""
    tokens = re.findall(r"\w+", re.sub(r"<[a-z_ -]+>|\{\w+\}|\\n", " ", claim.subject))[:40]
    places = look.places(" ".join(tokens), re.compile(".{0,60}?".join(map(re.escape, tokens[:4])), re.S))
    kept = places.get("edit", []) + places.get("checkout", []) + places.get("command", []) * (not look.reading.role)
    for passage in kept:
        if " " in claim.subject or _squeezed(claim.subject) in _squeezed(passage.text):
            return Sighting(claim, "written", passage)
    for passage in look.index.holding(claim.subject) if len(tokens) > 2 else ():
        if passage.kind == "edit" and set(tokens) <= set(re.findall(r"\w+", f"{passage.text} {passage.around}")):
            return Sighting(claim, "written" if look.is_plan else "similar", passage)
    if look.is_plan and len(tokens) > 2 and not kept and (taken_back := _taken_back(look, places)):
        return Sighting(claim, "undone", taken_back).at_least(FAIR)
    for state, passages in (("similar", kept), ("existing", places.get("output")), ("undone", places.get("undone"))):
        if passages:
            return Sighting(claim, state, passages[0])
    about = look.about(claim.subject)
    if about and about[0].share >= look.bar:
        return Sighting(claim, "replaced", about[0].passage).at_most(LOOSE if look.is_plan else LIKELY)
    return Sighting(claim, "similar" if about else "absent")


def sketch(look: Lookout, claim: Claim) -> Sighting:
    """A code block is seldom copied to the letter, so only its names and most of its words are asked for."""
    words = [word for word in parts(claim.detail) if not is_filler(word)]
    matches = look.index.ranked(replace(look.reading, role=None), words)
    undone = look.index.ranked(replace(look.reading, role=None), words, "undone")
    if undone and undone[0].share >= max(PLAIN, matches[0].share + 0.3 if matches else 0):
        return Sighting(claim, "undone", undone[0].passage).weighing(FAIR if look.is_plan else LIKELY)
    if not matches or matches[0].share < 0.3:
        return Sighting(claim, "absent")
    asked = identifiers(claim.detail)
    found = sum(bool(look.places(one, exactly(one)).keys() & {"edit", "checkout", "output"}) for one in asked)
    is_there = found >= 0.9 * len(asked) and matches[0].share >= 0.6
    return Sighting(claim, "written" if is_there else "similar", matches[0].passage)


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("'", '"')
