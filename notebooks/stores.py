"""Which store the notebooks open."""

from pathlib import Path

from platformdirs import user_cache_path

import etl
from etl.config import APP
from etl.store.paths import locate

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def own_or_example() -> Path:
    """The store that `etl run` fills, or else one made from the example transcripts and kept in the cache folder."""
    own = locate().db
    if own.exists():
        with etl.connect(own) as con:
            if con.execute("select 1 from sessions limit 1").fetchall():
                print(f"Using your store, {own}.")
                return own
    example = user_cache_path(APP, appauthor=False) / "example.duckdb"
    etl.run([EXAMPLES / "projects", EXAMPLES / "agents"], db=example)
    print("Using the example data. After `etl run`, this notebook shows your own.")
    return example
