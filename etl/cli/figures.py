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
    """Print a table with its columns aligned right, except those named in `texts`."""
    columns = {}
    for name in lines[0]:
        cells = [name, *(f"{line[name]:,}" if isinstance(line[name], int) else line[name] for line in lines)]
        if name not in texts:
            width = max(map(len, cells))
            cells = [cell.rjust(width) for cell in cells]
        columns[cells[0]] = cells[1:]
    print_rows([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)], "table")


def nothing_found(what: str, project: str | None = None) -> str:
    return f"No {what} found{f' for {project}' if project else ''}. Widen the choice with --all-projects, or: etl run"


def lower_bound(incomplete: int, responses: int, share: str = "") -> str:
    return (
        f"{incomplete:,} of {responses:,} responses{share} have incomplete usage records: "
        "their output tokens are a lower bound."
    )


def shortened(text: str, width: int) -> str:
    short = shorten(text, width, placeholder="…")
    return short if short != "…" else text[: width - 1] + "…"


def local_time(moment: datetime | None) -> str:
    return f"{moment.replace(tzinfo=UTC).astimezone():%Y-%m-%d %H:%M %Z}" if moment else ""


def duration(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min" if minutes else f"{seconds} s"
