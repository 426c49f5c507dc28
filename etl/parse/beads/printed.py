"""What `bd` prints for people: confirmations, the rows of its lists, and the pages of `bd show`."""

import re
from collections.abc import Iterator

from etl.parse.beads.records import BEAD, Details, details_of, text

_CONFIRMS = {
    "Created": "created",
    "Updated": "updated",
    "Note added to": "updated",
    "Comment added to": "commented",
    "Claimed": "claimed",
    "Auto-claimed next ready": "next",
    "Closed": "closed",
    "Marked": "closed",
    "Auto-closed completed molecule": "completed",
    "Reopened": "reopened",
}
_CONFIRMATION = re.compile(rf"^[^\w\n]{{0,4}}({'|'.join(_CONFIRMS)})(?: issue)?:? ({BEAD})(?![\w-])(.*)", re.MULTILINE)
_NEXT_STEP = re.compile(rf"^Next ready in molecule:\n +({BEAD}): (.+)\n+\S+ Marked in_progress", re.MULTILINE)
_BATCH = re.compile(r"^\S+ Created \d+ issues from .+\n((?:  .+\n?)+)", re.MULTILINE)
_BATCH_ROW = re.compile(rf"^  ({BEAD}): (.+) \[P\d, \w+\]$", re.MULTILINE)
_HEADING = re.compile(
    rf"^(?:[^\w\s] ({BEAD})(?: \[(\w+)\])? · (.+?) +\[[^\[\]\n]*\]|({BEAD}): (.+)(?=\nStatus: ))$", re.MULTILINE
)
_SECTION = re.compile(
    r"^(DESCRIPTION|DESIGN|NOTES|ACCEPTANCE CRITERIA|PARENT|CHILDREN|BLOCKS|DEPENDS ON|RELATED|COMMENTS|DISCOVERED.*"
    r"|LABELS.*|={3,}|-{3}$(?=\n*\Z)|(?:Description|Design|Notes|Acceptance Criteria|Labels)(?=:$)"
    r"|(?:Depends on|Blocks|Children|Comments)(?= \(\d+\):$))(?: \(\d+\))?:?$",
    re.MULTILINE,
)
_RELATIVE = re.compile(rf"^ +[↳↑] (?:\S )?({BEAD}): (?:\((EPIC|BUG)\) )?(.+?)(?: ● P\d| \[P\d.*\])?$", re.MULTILINE)
_ID, _TYPE = f"(?P<bead>{BEAD})", r"\[(?P<type>\w+)\]"
_ROWS = [
    re.compile(rf"^{start}(?P<title>.+?)(?: \((?:parent|blocked by|blocks): [^)\n]*\)| ← .+)?$", re.MULTILINE)
    for start in (
        rf"(?:\d+\. )?\[(?:\S )?P\d\] (?:{_TYPE} )?{_ID}: ",
        rf"(?:\S )?(?:📌 )?{_ID} \[[^\]\n]+\] {_TYPE}[^\n]{{0,120}}? - ",
        rf"[│├└─ ]{{0,40}}[^\w\s✓] {_ID} (?:● )?P\d (?:\[(?P<type>epic|bug)\] )?",
        rf"[│├└─ ]{{0,40}}✓ {_ID} (?:● )?P\d (?P<type>\w+) ",
    )
]


def confirmations(output: str) -> dict[str, dict[str, str]]:
    """By what happened, each bead and the rest of its line: ` — title`, and on closing `: reason`."""
    found: dict[str, dict[str, str]] = {kind: {} for kind in _CONFIRMS.values()}
    for verb, bead, rest in _CONFIRMATION.findall(output):
        kind = _CONFIRMS[verb]
        found[kind][bead] = re.sub(r" \(P\d\)$", "", rest) if kind == "next" else rest
    found["next"] |= {bead: f" — {title}" for bead, title in _NEXT_STEP.findall(output)}
    found["created"] |= {bead: f" — {title}" for bead, title in _BATCH_ROW.findall("".join(_BATCH.findall(output)))}
    return found


def title_in(rest: str) -> str | None:
    """A long title is printed cut short, and must not replace the whole one."""
    return text(rest[3:]) if rest.startswith(" — ") and not rest.endswith(("…", "...")) else None


def title_and_reason(rest: str, given: str | None) -> tuple[str | None, str | None]:
    """Both halves of ` — title: reason` may hold colons, so the reason that was given shows where they meet."""
    ending = ": " + (given or "Closed").split("\n")[0].rstrip()
    rest = rest.rstrip()
    if rest.endswith(ending):
        return title_in(rest.removesuffix(ending)), given
    title, _, reason = rest.partition(": ")
    if title and ": " in reason:
        return None, given
    is_unexpanded = given is None or (given.startswith("$") and bool(reason))
    return title_in(title), reason if is_unexpanded else given


def listed(output: str) -> Iterator[Details]:
    for row in sorted((row for form in _ROWS for row in form.finditer(output)), key=re.Match.start):
        yield Details(row["bead"], text(row["title"]), row["type"])


def shown(output: str) -> Iterator[Details]:
    headings = list(_HEADING.finditer(output))
    for heading, end in zip(headings, [*(later.start() for later in headings[1:]), len(output)], strict=False):
        bead = heading[1] or heading[4]
        head, *parts = _SECTION.split(output[heading.end() : end])
        sections = {name.lower(): body for name, body in zip(parts[::2], parts[1::2], strict=True)}
        type_ = re.search(r"\bType: (\w+)", head)
        spec = re.search(r"^Spec: (\S+)", head, re.MULTILINE)
        issue = {
            "id": bead,
            "title": heading[3] or heading[5],
            "issue_type": type_[1] if type_ else (heading[2] or "").lower(),
            "description": sections.get("description"),
            "acceptance_criteria": sections.get("acceptance criteria"),
            "spec_id": spec and spec[1],
        }
        for parent, kind, title in _RELATIVE.findall(sections.get("parent", "")):
            issue["parent"] = parent
            yield Details(parent, text(title), kind.lower() or None)
        for child, kind, title in _RELATIVE.findall(sections.get("children", "")):
            yield Details(child, text(title), kind.lower() or None, bead)
        yield from filter(None, [details_of(issue)])
