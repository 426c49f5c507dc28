"""Whether a file was changed, or is gone."""

import re
from posixpath import basename, dirname

from etl.parse.plans.claims import FIRM, LIKELY, Claim
from etl.parse.plans.search import is_same_file, likeness, role_of
from etl.parse.plans.sightings.lookout import PLAIN, Lookout, Sighting
from etl.parse.plans.words import wording
from etl.parse.plans.work import Passage


def file(look: Lookout, claim: Claim) -> Sighting:
    named, on_disk = claim.subject, _on_disk(look, claim.subject)
    changed = [passage for path, passage in look.index.files.items() if is_same_file(path, named)]
    if changed and (on_disk or not look.is_outdated(changed[-1])):
        return Sighting(claim, "written", changed[-1])
    if on_disk:
        return Sighting(claim, "written" if claim.is_new else "existing", on_disk)
    if undone := [one for one in look.index.lost if is_same_file(one.path or "", named)]:
        return Sighting(claim, "undone", undone[0]).at_most(FIRM if claim.is_new else LIKELY)
    return _mentioned(look, claim) or _elsewhere(look, claim) or _missing(look, claim)


def _mentioned(look: Lookout, claim: Claim) -> Sighting | None:
    """A file that no edit changed, but that the work names.

    A command may have made it, the program may write it, or it may only have been read or written about.
    """
    last = basename(claim.subject.rstrip("/"))
    for passage in (one for one in look.index.holding(last) if last in one.text):
        is_code = passage.kind in ("edit", "checkout") and role_of(passage) == "code"
        if (
            is_code
            and wording("data_file").search(last)
            and re.search(rf"""["'/]{re.escape(last)}["']""", passage.text)
        ):
            return Sighting(claim, "similar", passage)
        is_bare = look.is_plan and last == claim.subject and not claim.is_new
        is_subject = not look.index.has_code or (is_bare and wording("data_file").search(last))
        # Writing about a file is not what a plan means by creating it, or by listing it among those to change.
        is_owed = look.is_plan and claim.detail == "outright" and role_of(passage) == "docs"
        if passage.kind == "edit" and is_subject and not is_owed:
            return Sighting(claim, "similar", passage)
        if passage.kind == "command" and claim.is_new:
            return Sighting(claim, "written" if passage.text.startswith("mkdir") else "similar", passage)
        if passage.kind == "output" and not look.can_miss(claim) and not look.reading.role:
            return Sighting(claim, "existing", passage)
        statuses = wording("file_status").findall(passage.text) if passage.kind == "output" and claim.is_new else []
        if any(is_same_file(path, claim.subject) for path in statuses):
            return Sighting(claim, "similar", passage)
    return None


def _elsewhere(look: Lookout, claim: Claim) -> Sighting | None:
    """The same name in another folder, a like name in the same folder, or the same work in another file."""
    folder, last = dirname(claim.subject.rstrip("/")), basename(claim.subject.rstrip("/"))
    stem = last.partition(".")[0]
    for path in [*look.index.files, *(look.work.checkout or ())]:
        is_beside = folder and dirname(path).endswith(folder) and (claim.is_new or not look.is_plan)
        is_alike = is_beside and likeness(stem, basename(path).partition(".")[0]) > 0.5
        if is_alike or basename(path) == last or (stem and basename(dirname(path)) == stem and path[-3:] == last[-3:]):
            stand_in = look.index.files.get(path) or Passage("checkout", path, path)
            return Sighting(claim, "replaced", stand_in, path).at_most(LIKELY)
    about = [match for match in look.about(claim.subject) if _could_hold(look, match.passage, claim)]
    is_movable = claim.is_new or claim.kind == "home"
    if about and look.work.checkout is None and (not look.is_plan or (is_movable and about[0].share >= PLAIN)):
        return Sighting(claim, "replaced", about[0].passage, about[0].passage.path).at_most(LIKELY)
    return None


def _could_hold(look: Lookout, passage: Passage, claim: Claim) -> bool:
    """Whether the passage's file could be the claimed one under another name. Docs cannot stand in for code."""
    is_talk = look.is_plan and role_of(passage) in ("docs", "plan") and not wording("prose_file").search(claim.subject)
    return bool(passage.path) and not is_talk


def _missing(look: Lookout, claim: Claim) -> Sighting:
    near = [one.passage for one in look.matches["lasting"] if one.share >= look.bar]
    # Closely matching work in another file may be this step. Matching docs do not excuse a missing new file.
    is_moved = any(role_of(one) != "docs" or (not claim.is_new and _could_hold(look, one, claim)) for one in near)
    is_unsure = not look.can_miss(claim) or (claim.kind == "home" and is_moved)
    return Sighting(claim, "absent").at_most(LIKELY if is_unsure else FIRM)


def no_file(look: Lookout, claim: Claim) -> Sighting:
    named = claim.subject
    if on_disk := _on_disk(look, named):
        return Sighting(claim, "existing", on_disk)
    for passage in look.index.lost:
        path = passage.path or ""
        if passage.kind == "deletion" and (is_same_file(path, named) or is_same_file(named, path + "/")):
            return Sighting(claim, "removed", passage)
    if look.work.checkout is not None:
        return Sighting(claim, "removed")
    is_edited = any(is_same_file(path, named) for path in look.index.files)
    return Sighting(claim, "existing").at_most(LIKELY if is_edited or look.work.is_partial else FIRM)


def role(look: Lookout, claim: Claim) -> Sighting:
    """Whether any file of the asked kind, tests or docs, was changed. Words play no part in this."""
    for passage in look.index.files.values():
        if role_of(passage) == claim.subject:
            return Sighting(claim, "existing")
    # Some languages keep tests and docs in the code.
    inline = wording(f"inline_{claim.subject}")
    is_inline = any(one.kind == "edit" and inline.search(one.text) for one in look.index.passages)
    return Sighting(claim, "similar" if is_inline else "absent")


def _on_disk(look: Lookout, named: str) -> Passage | None:
    paths = (path for path in look.work.checkout or () if is_same_file(path, named))
    return next((Passage("checkout", path, path) for path in paths), None)
