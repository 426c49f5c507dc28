"""Where a store and its side files are. Imports no DuckDB."""

import os
from pathlib import Path
from typing import NamedTuple

from etl.config import APP, load_config
from etl.errors import EtlError
from etl.files import real_path

PathLike = str | os.PathLike[str]


class StorePaths(NamedTuple):
    db: Path

    @property
    def side(self) -> Path:
        """The folder of small files that are read without DuckDB."""
        return self.db.with_name(self.db.name + ".d")

    @property
    def queue(self) -> Path:
        return self.side / "queue"

    @property
    def word_tables(self) -> Path:
        """What users' packs add to the word tables, so that a hook reads an error as a run does."""
        return self.side / "hooks" / "tables.json"

    @property
    def wal(self) -> Path:
        return self.db.with_name(self.db.name + ".wal")

    @property
    def draft(self) -> Path:
        """A copy of the store that is being written."""
        return self.side / "draft.duckdb"

    @property
    def successor(self) -> Path:
        """A finished copy, about to take the store's place."""
        return self.side / "successor.duckdb"

    @property
    def finished(self) -> Path:
        """The store as it was before a write that has not finished."""
        return self.side / "finished.duckdb"

    @property
    def copy_request(self) -> Path:
        """Left by a reader who is waiting for that copy."""
        return self.side / "finished.duckdb.wanted"

    def make_side(self) -> Path:
        """Create the side folder, private to the user, and return it."""
        try:
            self.db.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.side.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise EtlError(f"cannot write in {self.db.parent}: {error.strerror}; choose another with --db") from error
        return self.side


def locate(db: PathLike | None = None) -> StorePaths:
    """The named store, else ETL_DB, else the config file's, else the one in the user's data folder."""
    chosen = db or os.environ.get("ETL_DB") or load_config().db
    if not chosen:
        from platformdirs import user_data_path

        chosen = user_data_path(APP, appauthor=False) / "facts.duckdb"
    path = real_path(chosen)
    if os.path.isdir(path):
        raise EtlError(f"{path} is a folder; the store is a file, such as {path / 'facts.duckdb'}")
    return StorePaths(path)
