"""What `etl why KEY` prints."""

from typing import TYPE_CHECKING, Any

from etl.knowledge.entries import look_up
from etl.store.reading import rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_EVIDENCE = 20
_LONGEST_STEP = 160
_ORIGINS = {"remember": "added with `etl remember`", "import": "imported", "review": "kept by a review"}


def explain_entry(con: "DuckDBPyConnection", key: str) -> str | None:
    """An entry with its history and its evidence down to file and line; None when no entry has the key."""
    entry = look_up(con, key)
    if entry is None:
        return None
    lines = [
        entry.key,
        f"  {entry.content}",
        f"  {entry.status} {entry.type} ({entry.kind}), {entry.basis}, confidence {entry.confidence:.2f}, "
        f"in {entry.project or 'every project'}",
    ]
    sent = con.execute('select "user" from teammates.knowledge where key = ?', [entry.key]).fetchall()
    lines += [f"  merged from {user}, whose store has the evidence" for (user,) in sent]
    lines += [f"  {row['event']}" for row in rows(con, _HISTORY, [entry.key])]
    evidence = rows(con, "select * from knowledge_evidence where key = ? order by ts, evidence_id", [entry.key])
    for piece in evidence[:_MOST_EVIDENCE]:
        lines += ["", *_describe(con, piece, entry.content)]
    if len(evidence) > _MOST_EVIDENCE:
        lines += ["", f"  {len(evidence) - _MOST_EVIDENCE} more pieces of evidence are in the view knowledge_evidence."]
    return "\n".join(lines)


_HISTORY = "select event from entry_history where key = ? order by ts nulls last, event"
_CORRECTED = """
select 'corrected' as role, path, coalesce(command, tool) as command, file, line from actions where action_id = ?
"""


def _describe(con: "DuckDBPyConnection", piece: dict[str, Any], content: str) -> list[str]:
    when = f"{piece['ts']:%Y-%m-%d %H:%M}" if piece["ts"] else "undated"
    origin = _ORIGINS.get(piece["rule"]) or f"rule {piece['rule']} ({piece['confidence']:.2f})"
    lines = [f"  {when}  {piece['source']}, {origin}"]
    if piece["is_echo"]:
        lines.append("    an echo of what the agent had been told, so not counted")
    if not content.startswith(piece["content"]):
        lines.append(f'    "{piece["content"]}"')
    if piece["reasons"]:
        lines.append(f"    weighed by: {'; '.join(piece['reasons'])}")
    if piece["file"]:
        lines.append(f"    {piece['file']}:{piece['line']}")
    if piece["session_id"]:
        lines.append(f"    session {piece['session_id']}")
    steps = []
    if piece["rule"] == "proven-fix":
        steps = rows(con, "select * from fix_steps where failure_id = ? order by seq", [piece["evidence_id"]])
    elif piece["corrected_action_id"]:
        steps = rows(con, _CORRECTED, [piece["corrected_action_id"]])
    for step in steps:
        what = " ".join((step["path"] or step["command"] or "").split())
        what = what if len(what) <= _LONGEST_STEP else what[:_LONGEST_STEP] + "…"
        lines.append(f"    {step['role']}: {what} ({step['file']}:{step['line']})")
    return list(dict.fromkeys(lines))
