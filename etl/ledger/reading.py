"""Opening the store for a report, with current prices and the git hook's queued commits; and what has no price."""

import json
import os
from importlib.metadata import version
from pathlib import Path

import orjson
from duckdb import DuckDBPyConnection

from etl.config import Config, config_path, load_config
from etl.engine.reading import catch_up, connect
from etl.store.paths import PathLike, StorePaths, locate
from etl.store.reading import Row, ask
from etl.text import counted


def current_store(db: PathLike | None) -> DuckDBPyConnection:
    paths = locate(db)
    if not queued(paths):
        con = connect(paths.db)
        if has_version(con, "prices", prices_version(load_config())):
            return con
        con.close()
    # Someone else's store, or a backup, is reported on as it stands.
    if os.access(paths.db, os.W_OK) or not paths.db.exists():
        catch_up(paths)
    return connect(paths.db)


def prices_version(config: Config) -> str:
    own = orjson.dumps(config.sections.get("prices"), str).decode()
    return f"{version('genai-prices')} {own}"


def has_version(con: DuckDBPyConnection, source: str, version: str) -> bool:
    found = con.execute("select 1 from archived.ledger_sources where source = ? and version = ?", [source, version])
    return bool(found.fetchall())


def queued(paths: StorePaths) -> list[Path]:
    """The commits that the git hook has recorded since the last run."""
    return sorted((paths.queue / "commits").glob("*.json"))


def price_warnings(con: DuckDBPyConnection, project: str | None = None) -> list[str]:
    """The models without a price, if there are any: what became of their cost, and how to give them one."""
    found = ask(con, "ledger/unpriced", project=project)
    outcomes = {
        False: "costs leave these unpriced responses out",
        True: "their cost is the client's own figure, which is a guess if the client does not know the model either",
    }
    lines = []
    for is_client_priced, outcome in outcomes.items():
        if models := [row for row in found if row["is_client_priced"] == is_client_priced]:
            more = f" and {len(models) - 8} more" if len(models) > 8 else ""
            advice = next((_advice(row) for row in models if row["model"]), "")
            lines.append(f"no price is known for {', '.join(map(_named, models[:8]))}{more}; {outcome}{advice}")
    return lines


def _named(row: Row) -> str:
    name = (row["model"] or "(unnamed)") + " in fast mode" * row["is_fast"]
    return f"{name} ({counted(row['responses'], 'response')}, {row['tokens']:,} tokens)"


def _advice(row: Row) -> str:
    name = json.dumps(row["model"], ensure_ascii=False)
    rates = "input = IN, output = OUT" + ", fast_factor = TIMES" * row["is_fast"]
    return (
        f". To set a price, in dollars per million tokens, add `{name} = {{ {rates} }}` under [prices.models] in "
        f'{config_path()}; if it is another name of a known model, add `{name} = "MODEL"` under [prices.aliases]'
    )
