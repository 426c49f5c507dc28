"""The entries of one ticket or long-lived branch, added up to one."""

from math import fsum

from etl.store.reading import Row, grouped

# The sum takes the first of these states that any entry has. For example, the work is open while one branch is open.
_STATES = {
    "outcome": ("open", "merged", "reverted", "abandoned", "unknown"),
    "status": ("open", "done", "failed"),
    "verification": ("fail", "stale", "pass", "none"),
}


def as_one(entries: list[Row], **own: str | None) -> Row:
    """The sum of the entries.

    `own` sets some of its fields; other texts come from the costliest entry that changed a file.
    """
    main = max(entries, key=lambda row: (bool(row["files_changed"]), row["cost_usd"] or 0, row["tokens_total"]))
    whole: Row = main | {"epic_id": None, "booked_under": None, **own}
    for name, value in main.items():
        values = [row[name] for row in entries]
        if isinstance(value, list):
            whole[name] = list({repr(item): item for items in values for item in items}.values())
        elif name.endswith(("_tokens", "responses")) or name in ("tokens_total", "iterations", "active_seconds"):
            whole[name] = sum(values)
        elif name in _STATES:
            whole[name] = min(values, key=_STATES[name].index)
        elif name.endswith("_at"):
            whole[name] = (min if name == "started_at" else max)(filter(None, values), default=None)
    costs = [row["cost_usd"] for row in entries if row["cost_usd"] is not None]
    first, last = whole["started_at"], whole["last_active_at"]
    return whole | {
        "cost_usd": fsum(costs) if costs else None,
        "completed_at": whole["completed_at"] if whole["status"] == "done" else None,
        "duration_seconds": round((last - first).total_seconds()) if first and last else 0,
        "has_unbacked_test_claim": any(row["has_unbacked_test_claim"] for row in entries),
        "outcome_reason": "; ".join(
            f"{', '.join(row['id'] for row in same) if len(same) < 4 else len(same)} {outcome}"
            for outcome, same in grouped(entries, lambda row: row["outcome"]).items()
        ),
    }
