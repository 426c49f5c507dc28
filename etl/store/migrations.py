"""The store's format version, and the steps from each version to the next."""

from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from etl.errors import EtlError
from etl.resources import DATA


def steps() -> list[Path]:
    """Folder N holds the SQL that takes a store from format N - 1 to N."""
    return sorted(folder for folder in (DATA / "facts" / "migrations").iterdir() if folder.name.isdigit())


def setting(con: DuckDBPyConnection, name: str) -> str | None:
    found = con.execute("select value from archived.settings where name = ?", [name]).fetchall()
    return str(found[0][0]) if found else None


def set_setting(con: DuckDBPyConnection, name: str, value: str) -> None:
    con.execute("delete from archived.settings where name = ?", [name])
    con.execute("insert into archived.settings values (?, ?)", [name, value])


def format_of(con: DuckDBPyConnection, file: Path | str) -> int:
    """0 for an empty database. Refuses one that is newer, or someone else's."""
    try:
        version = int(setting(con, "format") or 0)
    except (duckdb.CatalogException, duckdb.BinderException):
        if con.execute("from duckdb_tables() where database_name = current_database()").fetchone():
            raise EtlError(f"{file} is a DuckDB file of something else; choose another with --db") from None
        return 0
    if version > len(steps()):
        raise EtlError(
            f"{file} has format {version}, from a newer version of transcript-facts; this one reads up to"
            f" {len(steps())}. Upgrade to open it"
        )
    return version


def migrate(con: DuckDBPyConnection, file: Path | str) -> None:
    version = format_of(con, file)
    for number, folder in list(enumerate(steps(), 1))[version:]:
        con.begin()
        for script in sorted(folder.glob("*.sql"), key=lambda script: (script.stem != "archive", script.stem)):
            con.execute(script.read_text("utf-8"))
        if (version, number) == (1, 2):
            from etl.store.upgrading import carry_entries, decode_archive, reattribute  # It brings the readers.

            carry_entries(con)
            reattribute(con)
            decode_archive(con)
        set_setting(con, "format", str(number))
        con.execute("delete from archived.settings where name in ('fingerprint', 'plan')")  # All is derived anew.
        con.commit()
