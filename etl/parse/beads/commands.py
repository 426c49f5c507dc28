"""Events and details from one shell call that ran `bd`."""

import re
from collections.abc import Iterator
from typing import Any

from etl.parse.beads.records import BEAD, Details, Event, details_of, printed_issues, text
from etl.parse.git.calls import Arguments, Call, read_arguments

_VALUED = {
    *("--db", "--actor", "-s", "--status", "-r", "--reason", "-m", "--message", "--title", "-d", "--description"),
    *("--body", "-t", "--type", "-p", "--priority", "--parent", "--acceptance", "--design", "--notes", "--id"),
    *("--append-notes", "-a", "--assignee", "-l", "--labels", "--add-label", "--remove-label", "--set-labels"),
    *("--deps", "--external-ref", "--spec-id", "-e", "--estimate", "-f", "--file", "--body-file", "--session"),
    *("--due", "--defer", "--metadata", "--author", "--prefix", "--repo"),
}
_EVENTS = {
    **dict.fromkeys(("create", "new", "q"), "created"),
    **dict.fromkeys(("close", "done"), "closed"),
    **dict.fromkeys(("comment", "comments"), "commented"),
    "update": "updated",
    "claim": "claimed",
    "reopen": "reopened",
    "show": "viewed",
}
_STATUS_EVENTS = {"in_progress": "claimed", "in-progress": "claimed", "closed": "closed"}
_CONFIRMATION = re.compile(
    rf"^[^\w\n]{{0,4}}(Created|Updated|Claimed|Closed|Reopened|Comment added to)(?: issue)?:? ({BEAD})(?![\w-])(.*)",
    re.MULTILINE,
)
_CONFIRMS = {"Claimed": "updated", "Comment added to": "commented"}
_ERROR = re.compile(r"^\W{0,4}(?:error\b|cannot |failed )|not found|^ *\"error\":", re.IGNORECASE | re.MULTILINE)
_HEADING = re.compile(
    rf"^(?:[^\w\s] ({BEAD})(?: \[(\w+)\])? · (.+?) +\[[^\[\]\n]*\]|({BEAD}): (.+)(?=\nStatus: ))$", re.MULTILINE
)
_SECTION = re.compile(
    r"^(DESCRIPTION|DESIGN|NOTES|ACCEPTANCE CRITERIA|PARENT|CHILDREN|BLOCKS|DEPENDS ON|RELATED|COMMENTS|DISCOVERED.*"
    r"|LABELS.*|={3,}|-{3}$(?=\n*\Z)|(?:Description|Design|Notes|Acceptance Criteria|Labels)(?=:$)"
    r"|(?:Depends on|Blocks|Children|Comments)(?= \(\d+\):$))(?: \(\d+\))?:?$",
    re.MULTILINE,
)
_RELATIVE = re.compile(rf"^ +[↳↑] (?:\S )?({BEAD}): (?:\((EPIC)\) )?(.+?)(?: ● P\d| \[P\d.*\])?$", re.MULTILINE)
_LISTED = re.compile(
    rf"^(?:\d+\. \[[^\]\n]+\] (?:\[(\w+)\] )?({BEAD}): |(?:\S )?({BEAD}) \[[^\]\n]+\] \[(\w+)\][^\n-]{{0,60}}- )"
    r"(.+?)(?: \((?:blocked by|blocks): [^)\n]*\))?$",
    re.MULTILINE,
)


def read_call(call: Call) -> tuple[list[Event], list[Details]]:
    output = call.output.replace("\r\n", "\n")
    issues = list(printed_issues(output))
    printed: dict[str, dict[str, str]] = {}
    for verb, bead, rest in _CONFIRMATION.findall(output):
        printed.setdefault(_CONFIRMS.get(verb, verb.lower()), {})[bead] = rest.strip(":—- ")
    commands = [_Command(read_arguments(command.args, _VALUED)) for command in call.commands]
    commands = [command for command in commands if command.event]
    named = {(command.confirmed_as, name) for command in commands for name in command.names}
    went_well = call.outcome in ("ok", "pending") and not _ERROR.search(output)

    events: list[Event] = []
    details = [*_listed(output), *_shown(output), *filter(None, map(details_of, issues))]
    for command in commands:
        confirmed = printed.setdefault(command.confirmed_as, {})
        if not confirmed and command.event != "viewed" and command.given.has("--json") and issues:
            confirmed |= _confirmed_by_json(command, issues)
        beads = {}
        for name in command.names:
            bead = next((bead for bead in confirmed if _is_named(bead, name)), None)
            if bead or (re.fullmatch(BEAD, name) and (went_well or command.event == "viewed")):
                beads[bead or name] = "printed" if bead else "quiet"
        if command.leaves_ids_open:
            others = [name for event, name in named if event == command.confirmed_as]
            spare = [bead for bead in confirmed if not any(_is_named(bead, name) for name in others)]
            if command.event == "created":
                is_last = all(other.event != "created" for other in commands[commands.index(command) + 1 :])
                spare = spare if is_last else spare[:1]
                if not spare and went_well and re.fullmatch(BEAD, output.strip()):
                    spare = [output.strip()]
            named |= {(command.confirmed_as, bead) for bead in spare}
            beads |= dict.fromkeys(spare, "printed")
        for bead, proof in beads.items():
            events.append(Event(bead, command.event, proof, command.summary(confirmed.get(bead))))
            details += filter(None, [command.details(bead)])
    return events, details


class _Command:
    def __init__(self, given: Arguments) -> None:
        self.given = given
        verb, *operands = given.operands or [""]
        self.event = "" if given.has("--help", "-h", "--dry-run") else _EVENTS.get(verb, "")
        if verb == "comments":
            self.event = self.event if operands[:1] == ["add"] else ""
            operands = operands[1:]
        self.confirmed_as = "updated" if verb == "claim" else self.event
        if self.event == "updated":
            status = given.value("-s", "--status") or ""
            self.event = "claimed" if given.has("--claim") else _STATUS_EVENTS.get(status, "updated")
        self.title = given.value("--title") or (operands[0] if self.event == "created" and operands else None)
        ids = {"created": given.values("--id"), "commented": operands[:1]}.get(self.event, operands)
        self.names = [name for name in ids if re.fullmatch(r"[\w.-]+", name)]
        self.leaves_ids_open = not ids or len(self.names) < len(ids)

    def summary(self, printed: str | None) -> str | None:
        if self.event != "closed":
            return None
        reason = self.given.value("-r", "--reason", "-m", "--message")
        if reason is None and self.confirmed_as == "closed":
            reason = printed
        return None if reason == "Closed" else text(reason)

    def details(self, bead: str) -> Details | None:
        if self.confirmed_as not in ("created", "updated"):
            return None
        value = self.given.value
        issue = {"id": bead, "title": self.title, "issue_type": value("-t", "--type"), "parent": value("--parent")}
        issue |= {"description": value("-d", "--description", "--body"), "acceptance_criteria": value("--acceptance")}
        issue |= {"spec_id": value("--spec-id")}
        return details_of({key: given for key, given in issue.items() if given and not given.startswith("$")})


def _is_named(bead: str, name: str) -> bool:
    """`bd` accepts an id without its prefix."""
    return bead == name or bead.endswith(f"-{name}")


def _confirmed_by_json(command: _Command, issues: list[dict[str, Any]]) -> dict[str, str]:
    status = {"closed": "closed", "claimed": "in_progress"}.get(command.event)
    return {
        issue["id"]: text(issue.get("close_reason")) or ""
        for issue in issues
        if status is None or issue.get("status", status) == status
    }


def _listed(output: str) -> Iterator[Details]:
    for ready_type, ready_bead, bead, type_, title in _LISTED.findall(output):
        yield Details(ready_bead or bead, text(title), ready_type or type_ or None)


def _shown(output: str) -> Iterator[Details]:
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
        for parent, epic, title in _RELATIVE.findall(sections.get("parent", "")):
            issue["parent"] = parent
            yield Details(parent, text(title), epic.lower() or None)
        for child, epic, title in _RELATIVE.findall(sections.get("children", "")):
            yield Details(child, text(title), epic.lower() or None, bead)
        yield from filter(None, [details_of(issue)])
