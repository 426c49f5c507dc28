"""A bead's events and details, and the JSON form that `bd --json`, tools and issues.jsonl share."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from etl.parse.shell.requests import named_spec
from etl.text import valid_text

BEAD = r"[A-Za-z0-9_][\w-]{0,80}-[A-Za-z0-9]{1,20}(?:\.\d{1,6}){0,8}"
_TEXT_LIMIT = 6000
_CRITERIA = re.compile(
    r"^(?:#{1,6} +|\*\*)?(?:acceptance criteria|definition of done|done when|success criteria)[:* ]*\n"
    r"(.+?)(?=^#{1,6} |^\*\*[^*\n]+\*\*:?$|\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_JSON_START = re.compile(r"^[\[{]", re.MULTILINE)


class Event(NamedTuple):
    bead: str
    event: str
    proof: str
    summary: str | None = None
    evaluation: str | None = None
    files: list[str] | None = None


class Details(NamedTuple):
    bead: str
    title: str | None = None
    type: str | None = None
    parent: str | None = None
    description: str | None = None
    acceptance_criteria: str | None = None
    spec_path: str | None = None

    def over(self, earlier: "Details") -> "Details":
        """These details, filled in from earlier ones.

        The earlier description wins, since the ledger wants the original.
        """
        merged = Details._make(new or old for new, old in zip(self, earlier, strict=True))
        return merged._replace(description=earlier.description or self.description)

    def with_spec(self) -> "Details":
        """Where the tracker holds no spec for the bead, the one that its description names."""
        return self._replace(spec_path=self.spec_path or named_spec(self.description or ""))


def text(value: Any) -> str | None:
    if not isinstance(value, str):
        return None
    # JSON escapes can spell NULs and lone surrogates, which the store refuses.
    return valid_text(value.strip()[:_TEXT_LIMIT].replace("\0", "")) or None


def details_of(issue: dict[str, Any]) -> Details | None:
    bead = text(issue.get("id"))
    if bead is None:
        return None
    parent = text(issue.get("parent")) or text(issue.get("parent_id"))
    links = issue.get("dependencies")
    for link in links if isinstance(links, list) else ():
        if isinstance(link, dict) and "parent-child" in (link.get("type"), link.get("dependency_type")):
            parent = parent or text(link.get("depends_on_id") or link.get("id"))
    description = issue.get("description")
    criteria = text(issue.get("acceptance_criteria"))
    if criteria is None and isinstance(description, str) and (section := _CRITERIA.search(description)):
        criteria = text(section[1])
    title, type_, spec = (text(issue.get(key)) for key in ("title", "issue_type", "spec_id"))
    return Details(bead, title, type_, parent, text(description), criteria, spec)


def printed_issues(output: str) -> Iterator[dict[str, Any]]:
    """The issues in any JSON that starts a line of the output."""
    decoder, at = json.JSONDecoder(), 0
    while start := _JSON_START.search(output, at):
        try:
            value, at = decoder.raw_decode(output, start.start())
        except (ValueError, RecursionError):
            at = start.end()
            continue
        for issue in _unwrapped(value):
            if isinstance(issue, dict) and isinstance(issue.get("id"), str) and re.fullmatch(BEAD, issue["id"]):
                yield issue


def _unwrapped(value: Any) -> list[Any]:
    """The issues inside bd's JSON envelope. The bead that a `bd close` goes on to claim is marked `is_next`."""
    if isinstance(value, dict) and "schema_version" in value:
        value = value.get("data", value)
    if not isinstance(value, dict) or not isinstance(value.get("closed"), list):
        return value if isinstance(value, list) else [value]
    step = value.get("continue")
    taken = step.get("next_step") if isinstance(step, dict) and step.get("auto_advanced") else value.get("claimed")
    return [*value["closed"], taken | {"is_next": True} if isinstance(taken, dict) else None]
