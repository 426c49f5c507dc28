"""Running someone's SQL, read-only."""

import re
import threading
from collections import Counter

import duckdb

from etl.engine.reading import connect
from etl.errors import EtlError
from etl.store.paths import PathLike
from etl.store.reading import Row


def run_sql(
    sql: str,
    db: PathLike | None = None,
    *,
    limit: int | None = None,
    seconds: float | None = None,
    sandboxed: bool = False,
) -> tuple[list[str], list[Row]]:
    """The column names and at most `limit` rows of one query. Equal names are numbered, so that none is lost."""
    with connect(db, sandboxed=sandboxed) as con:
        timer = threading.Timer(seconds or 0, con.interrupt)
        try:
            statements = con.extract_statements(sql)
            if len(statements) != 1:
                raise EtlError("give one SQL statement, such as: select * from sessions")
            if not _only_reads(con, statements[0], sql):
                raise EtlError("the store is read-only here: give a query, such as select, describe or summarize")
            if seconds is not None:
                timer.start()
            result = con.execute(sql)
            found = result.fetchall() if limit is None else result.fetchmany(limit)
        except duckdb.InterruptException as error:
            if seconds is None:
                raise
            raise EtlError(f"the query took longer than the limit of {seconds:g} seconds; narrow it") from error
        except (duckdb.Error, UnicodeError, OverflowError) as error:
            raise EtlError(str(error)) from error
        finally:
            timer.cancel()
        seen: Counter[str] = Counter()
        names = []
        for name, *_ in result.description:
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
        return names, [dict(zip(names, row, strict=True)) for row in found]


def _only_reads(con: duckdb.DuckDBPyConnection, statement: duckdb.Statement, sql: str) -> bool:
    if statement.type == duckdb.StatementType.EXPLAIN:  # EXPLAIN ANALYZE runs the statement that it explains.
        statement = con.extract_statements(re.sub(r"(?is)^\s*explain\s+(analy[sz]e\s+)?", "", sql))[0]
    return statement.type == duckdb.StatementType.SELECT
