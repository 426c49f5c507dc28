"""Events and details from the tools that track work: swarm_complete, hive_*, and the beads MCP server."""

import re
from typing import Any

import orjson

from etl.parse.beads.records import Details, Event, details_of, printed_issues, text

TOOL_NAMES = r"(?:^|_)(swarm_complete)$|(?:^|_)(?:hive|beads)_+(close|start|claim|update|create)$"
_EVENTS = {"swarm_complete": "closed", "close": "closed", "start": "claimed", "claim": "claimed", "create": "created"}
_REFUSED = re.compile(r'^\s*(?:\{\s*"success":\s*false|Error\b)')


def read_tool(tool: str, arguments: str | None, output: str) -> tuple[list[Event], list[Details]]:
    name, given = re.search(TOOL_NAMES, tool), orjson.loads(arguments or "{}")
    if name is None or not isinstance(given, dict):
        return [], []
    verb = name[1] or name[2]
    issues = list(printed_issues(output))
    bead = text(next((given[key] for key in ("bead_id", "issue_id", "cell_id", "id") if key in given), None))
    if bead is None and verb == "create" and issues:
        bead = issues[0]["id"]
    if bead is None:
        return [], []
    event = _EVENTS.get(verb) or {"in_progress": "claimed", "closed": "closed"}.get(str(given.get("status")), "updated")
    if given.get("success") in (False, "false") or _REFUSED.match(output):
        if event != "closed":
            return [], []
        event = "failed"
    files = given.get("files_touched")
    files = [path for path in map(text, files) if path] if isinstance(files, list) else None
    summary = text(given.get("summary") or given.get("reason"))
    details = [*map(details_of, issues), details_of({"issue_type": given.get("type"), **given, "id": bead})]
    proof = "printed" if output else "quiet"
    happened = Event(bead, event, proof, summary, _evaluation(given.get("evaluation")), files)
    return [happened], [one for one in details if one]


def _evaluation(value: Any) -> str | None:
    return text(orjson.dumps(value).decode() if isinstance(value, dict | list) else value)
