"""Part of the step to format 2: old rows are decoded as the reader decodes new ones, even if their file is gone."""

from duckdb import DuckDBPyConnection

from etl.read.claude_code import decoding
from etl.store import bulk

PAGE = 5000
DECODERS = (
    ("calls", "tool, input", decoding.call),
    ("results", "outcome, output, result", decoding.result),
    ("events", "kind, value", decoding.event),
)


def decode_archive(con: DuckDBPyConnection) -> None:
    for table, columns, decode in DECODERS:
        rows, found = con.execute(f"select rowid, {columns} from archived.{table}"), []
        while page := rows.fetchmany(PAGE):
            found += [{"place": place, "new": new} for place, *stored in page if (new := decode(*stored))]
        if found:
            with bulk.staged(con, "found", found):
                con.execute(f"update archived.{table} as old set decoded = new from found where old.rowid = place")
