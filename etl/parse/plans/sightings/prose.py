"""Whether the work has a requirement's words, and whether someone said why it does not."""

import re
from dataclasses import replace
from posixpath import basename

from etl.parse.plans.claims import FAIR, LOOSE, Claim
from etl.parse.plans.search import Match, best_lines, exactly
from etl.parse.plans.sightings.lookout import PLAIN, Lookout, Sighting
from etl.parse.plans.words import is_coined, terms, wording
from etl.parse.plans.work import Passage

SAME, SAME_IN_PLAN = 0.85, 0.75


def words(look: Lookout, claim: Claim) -> Sighting:
    matches, kept = look.matches, look.share("lasting")
    gone = max(("removed", "undone", "deletion"), key=look.share)
    if look.reading.is_removal and look.share(gone) >= look.bar:
        return Sighting(claim, "written" if look.share(gone) >= PLAIN else "close", matches[gone][0].passage)
    # A plan describes the old code as well as the new.
    former = "undone" if look.is_plan else max(("undone", "removed"), key=look.share)
    if look.share(former) >= max(look.bar, kept + 0.15) and kept < PLAIN:
        return Sighting(claim, "undone", matches[former][0].passage)
    said = " ".join(match.passage.text.lower() for match in matches["explanation"] if match.share >= look.bar / 2)
    if look.share("undone") >= max(look.bar, kept) and wording("reversal").search(said):
        return Sighting(claim, "undone", matches["undone"][0].passage)
    best = matches["lasting"][0].passage if matches["lasting"] else None
    # One word in common is chance.
    is_thin = sum(map(look.index.is_written, set(look.specific))) < min(2, len(set(look.specific)))
    if kept < look.bar or is_thin:
        return Sighting(_unheard_of(look, claim) or claim, "absent", best)
    is_same = not look.reading.is_prohibition and any(_says_the_same(look, match) for match in matches["lasting"][:3])
    return Sighting(claim, "written" if is_same else "close", best)


def _says_the_same(look: Lookout, match: Match) -> bool:
    """Whether three neighbouring lines hold most of the words. Scattered words may belong to different things."""
    if match.share < PLAIN or match.passage.kind not in ("edit", "checkout") or look.is_outdated(match.passage):
        return False
    lines = [terms(line[:600]) for line in match.passage.text.split("\n")]
    place = terms(match.passage.path or "") if look.reading.home else set()
    runs = (place.union(*lines[at : at + 3]) & look.weights.keys() for at in range(len(lines)))
    return max(sum(map(look.weights.__getitem__, sorted(run))) for run in runs) >= (
        SAME_IN_PLAN if look.is_plan else SAME
    )


def _unheard_of(look: Lookout, claim: Claim) -> Claim | None:
    """A surer claim for a planned feature, if most of its words are nowhere in the work.

    Whoever planned and then built it would have used them.
    """
    specific = list(dict.fromkeys(map(str.lower, look.specific)))
    unknown = [word for word in specific if not look.index.is_written(word)]
    is_unheard = look.is_plan and look.reading.is_feature and len(unknown) > max(1, len(specific) / 2)
    return Claim("topic", ", ".join(unknown), FAIR) if is_unheard and look.reading.is_binding else None


def beside_names(look: Lookout, found: Sighting, named: list[Sighting]) -> Sighting:
    """Lower the weight of a requirement's wording when the things that it names were found."""
    met = [one.claim for one in named if one.state in ("written", "removed")]
    is_near = look.share("lasting") >= 0.6 * look.bar
    is_shown = any(_shows(look, claim, is_near) for claim in met)
    if found.state == "absent" and (is_shown or (is_near and any(claim.kind in ("name", "code") for claim in met))):
        found = replace(found, state="close")
    is_begun = look.is_plan and found.state == "absent" and any(claim.kind == "file" for claim in met)
    is_minor = is_shown or is_begun or any(one.state == "replaced" for one in named)
    return found.at_most(LOOSE) if is_minor and found.claim.kind == "words" else found


def _shows(look: Lookout, claim: Claim, is_near: bool) -> bool:
    """Whether this met claim is most of what the requirement asks for.

    A plan's step is mostly about its names. A spec also says what they must do.
    """
    if claim.kind in ("sketch", "no name", "no file"):
        return True
    if claim.kind == "file":
        return look.is_plan and (claim.is_new or is_near or len(look.specific) < 3)
    is_bare = look.work.checkout is not None and len(set(look.specific) - set(look.reading.named)) < 2
    return claim.kind in ("name", "code") and (look.is_plan or claim.is_new or (is_bare and is_coined(claim.subject)))


def explanation(look: Lookout, one: Sighting) -> Passage | None:
    """Where someone says why a claim is not met."""
    is_named = one.claim.kind not in ("words", "sketch", "topic", "role")
    # A remark about the number or library that was used instead explains it. One about another name does not.
    chosen = one.found if one.claim.kind in ("value", "choice") else None
    names = [basename(name) for name in (one.claim.subject, chosen) if name and is_named]
    shares = {passage: share for share, passage in look.matches["explanation"] + look.matches["lasting"]}
    naming = [one for name in names for one in look.index.holding(name) or shares if exactly(name).search(one.text)]
    is_telling = any(is_coined(name) or len(name) > 5 for name in names)
    for said in dict.fromkeys([*naming, *shares]):
        if said.kind not in ("explanation", "commit") or look.reading.text in said.text:
            continue
        share = shares.get(said, 0)
        is_ample = len(terms(" ".join(look.specific)) & terms(said.text)) >= min(2, len(look.specific))
        by_words = share >= look.bar and is_ample and (said.is_human or one.claim.kind in ("words", "choice", "code"))
        if by_words or (said in naming and (is_telling or share >= look.bar / 2)):
            text = _sentences_about(said, look.weights | dict.fromkeys(terms(" ".join(names)), 1.0))
            if said.is_human:
                cue = "dropping"
            elif one.state == "absent" and one.claim.kind in ("words", "code"):
                continue
            else:
                cue = "turn" if one.state == "absent" else "reason"
            if wording(cue).search(text):
                return said
    return None


def _sentences_about(said: Passage, weights: dict[str, float]) -> str:
    sentences = [" ".join(one.split()) for one in re.split(r"(?<=[.!?])\s+|\n(?=[-*\d])", said.text)]
    _, at, _ = best_lines("\n".join(sentences), weights)[0]
    return " ".join(sentences[at : at + 2]).lower().replace("’", "'")
