"""Running one of the packs' named questions."""

from pathlib import Path
from typing import Any

import duckdb

from etl.engine.packs import PackFile
from etl.engine.selects import parse_select
from etl.errors import EtlError
from etl.files import read_text


def answer(
    con: duckdb.DuckDBPyConnection, file: PackFile, project: str | None
) -> tuple[list[str], list[dict[str, Any]]]:
    """Its columns and rows."""
    select = parse_select(read_text(Path(file.path)), file.shown)
    if stray := [name for name in select.parameters if name != "project"]:
        raise EtlError(f"{file.shown}: a question has no ${stray[0]}; its one parameter is $project")
    try:
        result = con.execute(select.sql, dict.fromkeys(select.parameters, project))
        columns = [column[0] for column in result.description]
        rows = [dict(zip(columns, row, strict=True)) for row in result.fetchall()]
    except duckdb.Error as error:
        raise EtlError(f"{file.shown}: {error}") from error
    return columns, rows
