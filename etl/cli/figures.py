"""What the reports on cost and work print alike: aligned figures, fields, times and remarks."""

from datetime import UTC, datetime
from textwrap import shorten
from typing import Any

from etl.cli.output import print_rows, say

ESTIMATE = "Costs are an estimate at API list prices."


def print_fields(**fields: str | None) -> None:
    for name, value in fields.items():
        if value:
            say(f"{name:<10} {value}")


def print_aligned(lines: list[dict[str, Any]], *texts: str) -> None:
    """A table whose columns, but for `texts`, are figures."""
    for name in lines[0].keys() - texts:
        cells = [f"{line[name]:,}" if isinstance(line[name], int) else line[name] for line in lines]
        width = max(len(name), *map(len, cells))
        for line, cell in zip(lines, cells, strict=True):
            line[name] = cell.rjust(width)
    print_rows(lines, "table")


def nothing_found(what: str, project: str | None = None) -> str:
    return f"No {what} found{f' for {project}' if project else ''}. Widen the choice with --all-projects, or: etl run"


def shortened(text: str, width: int) -> str:
    short = shorten(text, width, placeholder="…")
    return short if short != "…" else text[: width - 1] + "…"


def local_time(moment: datetime | None) -> str:
    return f"{moment.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M %Z}" if moment else ""


def duration(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min" if minutes else f"{seconds} s"
