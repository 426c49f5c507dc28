"""Every release must merge these bundles whole. The second has the columns that came with store format 2."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest

import etl

# Where each table's rows are to be found, and what tells them apart.
PLACES = {
    "sessions": ("sessions", "session_id"),
    "usage": ("usage", "response_id"),
    "ledger": ("ledger", "id"),
    "knowledge": ("knowledge", "key"),
    "facts": ("facts", "fact_id"),
    "messages": ("teammates.messages", "message_id"),
    "actions": ("teammates.actions", "action_id"),
}


@pytest.mark.parametrize("folder", ["bundle-v1", "bundle-of-format-2"])
def test_every_value_of_the_first_version_arrives(tmp_path, folder):
    bundle = Path(__file__).with_name(folder)
    etl.merge(bundle, db=tmp_path / "facts.duckdb")
    with etl.connect(tmp_path / "facts.duckdb") as con:
        for table, (relation, key) in PLACES.items():
            con.register("sent", pq.ParquetFile(next((bundle / table).rglob("*.parquet"))).read())
            kept = con.sql(f"from {relation}").columns
            # Dollars follow the prices of the store that merges.
            names = [f'"{name}"' for name in con.sql("from sent").columns if name in kept and name != "cost_usd"]
            names = [name for name in names if (table, name) != ("sessions", '"root"')]
            columns = ", ".join(names)
            assert len(names) >= 10
            [(count, lost)] = con.execute(
                f"select count({key}), (select count(*) from (select {columns} from sent except select {columns}"
                f" from {relation})) from {relation}"
            ).fetchall()
            assert (count, lost) == (con.sql("from sent").shape[0], 0), table
            assert count > 0
