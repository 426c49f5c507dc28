"""Whether a number or a choice is the one in the work, and whether a command was run."""

import re

from etl.parse.plans.claims import FIRM, LIKELY, LOOSE, Claim
from etl.parse.plans.search import best_lines
from etl.parse.plans.sightings.lookout import Lookout, Sighting
from etl.parse.plans.words import rivals, terms, wording
from etl.parse.plans.work import Passage

_NUMBER = re.compile(r"(?<![\w.])v?\d[\d_]*(?:\.\d+)*")
# By the start of a unit, what code multiplies it by.
_SCALES = {"s": (1000,), "sec": (1000,), "min": (60, 60_000), "hou": (60, 3600, 3_600_000), "day": (24, 86_400)}
_SCALES |= {"kb": (1000, 1024), "mb": (1024, 1 << 20, 10**6)}


def value(look: Lookout, claim: Claim) -> Sighting:
    asked = claim.subject.removeprefix("v")
    forms = {asked}
    if re.fullmatch(r"\d{1,12}", asked):
        forms |= {str(int(asked) * scale) for scale in _SCALES.get(claim.detail[:3], ())}
        forms |= {f"{int(asked) / scale:g}" for scale in (100, 1000)}
    about = look.about()[:4]
    for _, passage in about or look.matches["lasting"][:2]:
        # A single digit turns up anywhere, so it counts only on a line with a word of the requirement.
        lines = best_lines(f"{passage.text}\n{passage.around}", look.weights)
        if any(forms.intersection(_numbers(line)) for share, _, line in lines if share or len(asked) > 1):
            return Sighting(claim, "written", passage)
    for _, passage in about[:2]:
        for share, _, line in best_lines(passage.text, look.weights):
            others = [one for one in _numbers(line) if one not in look.reading.text and ("." in one) == ("." in asked)]
            if not others or (share < 0.3 and "." not in asked) or wording("comment").match(line):
                continue
            is_setting = share >= 0.6 and len(others) == 1 and re.search(r"[=:] *[\d._]+\W*$", line)
            weight = FIRM if is_setting and look.reading.is_binding else LOOSE if look.is_plan else claim.weight
            return Sighting(claim, "replaced", passage, others[0]).weighing(weight)
    if look.is_plan or look.work.checkout:
        return Sighting(claim, "absent").at_most(LOOSE)
    is_built = about and all(map(look.index.is_written, look.specific))
    return Sighting(claim, "replaced", about[0].passage) if is_built else Sighting(claim, "absent")


def _numbers(text: str) -> list[str]:
    return [number.removeprefix("v").replace("_", "") for number in _NUMBER.findall(text)]


def choice(look: Lookout, claim: Claim) -> Sighting:
    about, kept = [match.passage for match in look.about(claim.subject)[:3]], _kept(look, claim.subject)
    if kept and (not about or set(about) & set(kept)):
        return Sighting(claim, "written", kept[0])
    for passage in about:
        used = terms(passage.text) - terms(look.reading.text)
        if others := [other for other in rivals(claim.subject) if terms(other) <= used]:
            return Sighting(claim, "replaced", passage, others[0])
    if kept or look.is_plan:
        return Sighting(claim, "close", next(iter(kept), None))
    return Sighting(claim, "replaced", about[0]) if about else Sighting(claim, "absent")


def topic(look: Lookout, claim: Claim) -> Sighting:
    kept = _kept(look, claim.subject)
    return Sighting(claim, "existing", kept[0]) if kept else Sighting(claim, "absent")


def _kept(look: Lookout, word: str) -> list[Passage]:
    return [one for one in look.index.holding(word) if one.kind in ("edit", "checkout", "command")]


def run(look: Lookout, claim: Claim) -> Sighting:
    """Whether the command was run. For a test, lint, build or format, the claim's `detail` is that operation."""
    runs, is_any = look.work.runs, claim.subject == "the tests"
    asked = {word for word in claim.subject.split() if not word.startswith(("-", "./", "<"))}
    alike = [one for one in runs if one.operation == claim.detail]
    if same := alike if is_any else [one for one in runs if asked <= one.words]:
        found = Sighting(claim, "passed" if same[-1].has_passed else "failed", same[-1].passage)
        # What failed may have been broken before, or be another command of the same call.
        return found.at_most(FIRM if is_any else LOOSE if alike and alike[-1].has_passed else LIKELY)
    if claim.detail and (alike := alike or [one for one in runs if wording("runs_all").search(one.name)]):
        return Sighting(claim, "similar", alike[-1].passage, alike[-1].passage.text[:80])
    return Sighting(claim, "absent").at_most(FIRM if look.is_plan else LIKELY)
