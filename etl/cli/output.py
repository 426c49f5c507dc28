"""Printing: data to stdout, remarks to stderr, and users' text as text in every format."""

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from shutil import get_terminal_size
from typing import Any

import click

from etl.text import printable, spreadsheet_safe, to_json

LONGEST_CELL = 600
PIPED_WIDTH = 200


def say(text: str = "") -> None:
    """A command's result, on stdout."""
    click.echo(printable(text))


def note(text: str) -> None:
    """A remark about the result, on stderr."""
    click.echo(printable(text), err=True)


def warn(text: str) -> None:
    note(f"Warning: {text}")


def print_json(value: Any) -> None:
    click.echo(to_json(value, indent=True))


def print_rows(rows: Iterable[Any], format: str, columns: Sequence[str] | None = None) -> None:
    """Print dicts or pydantic models. `columns` picks and orders the fields, and heads an empty CSV."""
    found: list[Mapping[str, Any]] = [row if isinstance(row, Mapping) else row.model_dump() for row in rows]
    names = list(columns if columns is not None else found[0] if found else ())
    if format == "json":
        print_json([{name: row[name] for name in names} for row in found])
    elif format == "jsonl":
        for row in found:
            click.echo(to_json({name: row[name] for name in names}))
    elif format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        if names:
            writer.writerow(map(_csv_cell, names))
        writer.writerows([_csv_cell(row[name]) for name in names] for row in found)
    elif found:
        _print_table(found, names)
    else:
        note("No rows.")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return to_json(value)
    if isinstance(value, datetime):
        return to_json(value).strip('"')
    return spreadsheet_safe(printable(value)) if isinstance(value, str) else value


def _table_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, float):
        return repr(round(value, 6))
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    text = printable(to_json(value) if isinstance(value, list | tuple | dict) else str(value)).expandtabs(4)
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…"


def _print_table(rows: Sequence[Mapping[str, Any]], names: Sequence[str]) -> None:
    """This uses tabulate, since rich takes 8 s for 5,000 rows of long text where it takes 3 s."""

    import tabulate
    from wcwidth import wcswidth

    grid = [[printable(name) for name in names], *([_table_cell(row[name]) for name in names] for row in rows)]
    widths = [max(wcswidth(line) for cell in column for line in cell.split("\n")) for column in zip(*grid, strict=True)]
    room = (get_terminal_size().columns if sys.stdout.isatty() else PIPED_WIDTH) - 2 * (len(names) - 1)
    # Ids stay whole, so that they can be copied, even when the table then overflows.
    floors = [100 if name in ("id", "key") or name.endswith("_id") else 20 for name in names]
    while sum(widths) > room and (wide := [i for i, width in enumerate(widths) if width > floors[i]]):
        widths[max(wide, key=widths.__getitem__)] -= 1
    is_number = [all(row[name] is None or type(row[name]) in (int, float) for row in rows) for name in names]
    limits = [width if width >= floor else None for width, floor in zip(widths, floors, strict=True)]
    tabulate.MIN_PADDING = 0  # Or each column is wider than its name.
    table = tabulate.tabulate(
        grid,
        "firstrow",
        colalign=["right" if right else "left" for right in is_number],
        maxcolwidths=limits,
        maxheadercolwidths=limits,
        disable_numparse=True,
        preserve_whitespace=True,
        break_on_hyphens=False,
    )
    click.echo(table)
