"""Events and details from one shell call that ran `bd`."""

import re
from typing import Any

from etl.parse.beads.printed import confirmations, listed, shown, title_and_reason, title_in
from etl.parse.beads.records import BEAD, Details, Event, details_of, printed_issues, text
from etl.parse.git.calls import Call, Command

_REASONS = ("-r", "--reason", "--resolution", "-m", "--message", "--comment")
_EVENTS = {
    **dict.fromkeys(("create", "new", "q", "todo add"), "created"),
    **dict.fromkeys(("close", "done", "todo done", "duplicate", "supersede"), "closed"),
    **dict.fromkeys(("comment", "comments add"), "commented"),
    **dict.fromkeys(("update", "note"), "updated"),
    **dict.fromkeys(("show", "view"), "viewed"),
    "claim": "claimed",
    "reopen": "reopened",
}
_STATUS_EVENTS = {"in_progress": "claimed", "in-progress": "claimed", "closed": "closed"}
_ERROR = re.compile(r"^\W{0,4}(?:error\b|cannot |failed )|not found|^ *\"error\":", re.IGNORECASE | re.MULTILINE)


def read_call(call: Call) -> tuple[list[Event], list[Details]]:
    output = call.output.replace("\r\n", "\n")
    issues = list(printed_issues(output))
    printed = confirmations(output)
    commands = [_Command(command) for command in call.commands]
    if any(command.verb == "claim" for command in commands):
        printed["updated"] |= printed["claimed"]
    # What a list printed as JSON cannot be told from what `bd ready --claim` did.
    has_listing = any(command.given.has("--json") and not command.event for command in commands)
    commands = [command for command in commands if command.event]
    named = {(command.confirmed_as, name) for command in commands for name in command.names}
    went_well = call.outcome in ("ok", "pending") and not _ERROR.search(output)

    events: list[Event] = []
    details = [*listed(output), *shown(output), *filter(None, map(details_of, issues))]
    for command in commands:
        confirmed = printed.setdefault(command.confirmed_as, {})
        is_json = command.given.has("--json") and not (has_listing and command.verb == "ready")
        if not confirmed and command.event != "viewed" and is_json:
            confirmed |= _confirmed_by_json(command, issues)
        beads = {}
        for name in command.names:
            bead = next((bead for bead in confirmed if _is_named(bead, name)), None)
            if bead or (re.fullmatch(BEAD, name) and (went_well or command.event == "viewed")):
                beads[bead or name] = "printed" if bead else "quiet"
        if command.leaves_ids_open:
            others = [name for event, name in named if event == command.confirmed_as]
            spare = [bead for bead in confirmed if not any(_is_named(bead, name) for name in others)]
            if command.confirmed_as in ("created", "claimed"):
                later = commands[commands.index(command) + 1 :]
                spare = spare[:1] if any(other.confirmed_as == command.confirmed_as for other in later) else spare
                if not spare and went_well and re.fullmatch(BEAD, output.strip()):
                    spare = [output.strip()]
            named |= {(command.confirmed_as, bead) for bead in spare}
            beads |= dict.fromkeys(spare, "printed")
        for bead, proof in beads.items():
            title, reason = command.title_and_reason(bead, confirmed.get(bead, ""))
            events.append(Event(bead, command.event, proof, reason))
            details += [Details(bead, title)] * bool(title)
            details += filter(None, [command.details(bead)])
        if command.confirmed_as == "closed":
            following = {"closed": printed["completed"]}
            if command.given.has("--claim-next", "--continue"):
                following["claimed"] = printed["next"] | {issue["id"]: "" for issue in issues if issue.get("is_next")}
            for event, lines in following.items():
                events += [Event(bead, event, "printed") for bead in lines]
                details += [Details(bead, title) for bead, rest in lines.items() if (title := title_in(rest))]
    return events, details


class _Command:
    def __init__(self, command: Command) -> None:
        given = command.given
        verb, *operands = given.operands or [""]
        if verb in ("comments", "todo") and operands:
            verb += f" {operands.pop(0)}"
        self.given, self.verb = given, verb
        self.event = self.confirmed_as = _EVENTS.get(verb, "")
        if verb == "claim":
            self.confirmed_as = "updated"
        elif verb == "ready" and given.has("--claim"):
            self.event, self.confirmed_as, operands = "claimed", "claimed", []
        elif verb == "update":
            status = given.value("-s", "--status") or ""
            self.event = "claimed" if given.has("--claim") else _STATUS_EVENTS.get(status, "updated")
        if given.has("--help", "-h", "--dry-run"):
            self.event = ""
        self.reasons = given.values(*_REASONS)
        if given.has("--reason-file") and command.stdin:
            self.reasons = [command.stdin]
        elif verb == "done" and not self.reasons and len(operands) > 1:
            self.reasons = [operands.pop()]
        self.title = given.value("--title") or (operands[0] if self.event == "created" and operands else None)
        self.ids = operands[:1] if self.event == "commented" or verb == "note" else operands
        if self.event in ("created", "viewed"):
            self.ids = given.values("--id") + (operands if self.event == "viewed" else [])
        self.names = [name for name in self.ids if re.fullmatch(r"[\w.-]+", name)]
        self.leaves_ids_open = not self.ids or len(self.names) < len(self.ids)

    def title_and_reason(self, bead: str, rest: str) -> tuple[str | None, str | None]:
        if self.event != "closed":
            return title_in(rest), None
        paired = zip(self.ids, self.reasons, strict=False) if len(self.ids) == len(self.reasons) else ()
        reason = next(
            (one for name, one in paired if _is_named(bead, name)), self.reasons[-1] if self.reasons else None
        )
        title, reason = title_and_reason(rest, reason) if self.confirmed_as == "closed" else (title_in(rest), reason)
        return title, None if reason == "Closed" else text(reason)

    def details(self, bead: str) -> Details | None:
        if self.confirmed_as not in ("created", "updated"):
            return None
        value = self.given.value
        issue = {"id": bead, "title": self.title, "issue_type": value("-t", "--type"), "parent": value("--parent")}
        issue |= {"description": value("-d", "--description", "--body", "-m", "--message")}
        issue |= {"acceptance_criteria": value("--acceptance", "--acceptance-criteria"), "spec_id": value("--spec-id")}
        return details_of({key: given for key, given in issue.items() if given and not given.startswith("$")})


def _is_named(bead: str, name: str) -> bool:
    """`bd` accepts an id without its prefix."""
    return bead == name or bead.endswith(f"-{name}")


def _confirmed_by_json(command: _Command, issues: list[dict[str, Any]]) -> dict[str, str]:
    status = {"closed": "closed", "claimed": "in_progress"}.get(command.event)
    return {
        issue["id"]: f": {reason}" if (reason := text(issue.get("close_reason"))) else ""
        for issue in issues
        if status is None or issue.get("status", status) == status
    }
