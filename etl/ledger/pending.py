"""Whether prices or commits wait to enter the store. Every run and report asks, so this imports next to nothing."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

import orjson

from etl.config import Config
from etl.resources import data_folder
from etl.store.paths import StorePaths

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_CARD_FORMAT = 1  # Raise it when prices.py would make other cards of the same input.


def prices_version(config: Config) -> str:
    supplement = crc32((data_folder("rules") / "tables" / "prices.toml").read_bytes())
    own = orjson.dumps(config.sections.get("prices"), str).decode()
    return f"{_CARD_FORMAT} {version('genai-prices')} {supplement} {own}"


def has_version(con: "DuckDBPyConnection", source: str, version: str) -> bool:
    found = con.execute("select 1 from archived.ledger_sources where source = ? and version = ?", [source, version])
    return bool(found.fetchall())


def queued(paths: StorePaths) -> list[Path]:
    """The commits that the git hook has recorded since the last run."""
    return sorted((paths.queue / "commits").glob("*.json"))
