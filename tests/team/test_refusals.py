import hashlib
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import etl
from etl.team.bundle import MANIFEST


def file_of(bundle, table):
    return next((bundle / table).rglob("*.parquet"))


def tell(bundle, **fields):
    (bundle / MANIFEST).write_text(json.dumps(json.loads((bundle / MANIFEST).read_text()) | fields))


def vouch(bundle, table, **fields):
    """Make the manifest agree with a file that has been changed."""
    tables = json.loads((bundle / MANIFEST).read_text())["tables"]
    tables[table] |= {"sha256": hashlib.sha256(file_of(bundle, table).read_bytes()).hexdigest(), **fields}
    tell(bundle, tables=tables)


def put(bundle, table, column, value=None, *, drop=False):
    rows = pq.ParquetFile(file_of(bundle, table)).read().drop_columns(column)
    pq.write_table(rows if drop else rows.append_column(column, pa.array([value] * len(rows))), file_of(bundle, table))
    vouch(bundle, table)


def cut(bundle, table):
    file_of(bundle, table).write_bytes(file_of(bundle, table).read_bytes()[:-40])


DAMAGE = {
    "version 2, from a newer transcript-facts": lambda bundle: tell(bundle, version=2, tables="of a new kind"),
    "no valid version": lambda bundle: tell(bundle, version="1"),
    "it is not JSON": lambda bundle: (bundle / MANIFEST).write_text('{"format": "transcript-facts", "ver'),
    "store_id: String should match": lambda bundle: tell(bundle, store_id="../elsewhere"),
    "created_at": lambda bundle: tell(bundle, created_at="0001-01-01T00:00:00+05:00"),
    "lacks the table messages": lambda bundle: tell(bundle, with_text=True),
    "data.parquet is missing": lambda bundle: file_of(bundle, "knowledge").unlink(),
    "checksum": lambda bundle: cut(bundle, "facts"),
    "data.parquet is damaged": lambda bundle: (cut(bundle, "facts"), vouch(bundle, "facts")),
    "not the manifest's 1": lambda bundle: vouch(bundle, "usage", rows=1),
    "no column model": lambda bundle: put(bundle, "usage", "model", drop=True),
    "is damaged: .*lots": lambda bundle: put(bundle, "usage", "input_tokens", "lots"),
    "is damaged: .*null": lambda bundle: put(bundle, "usage", "response_id", None),
    "output_tokens is out of range": lambda bundle: put(bundle, "usage", "output_tokens", -5),
    "ts is out of range": lambda bundle: put(bundle, "usage", "ts", pa.scalar(2**62, pa.timestamp("us", "UTC"))),
    "no finite number": lambda bundle: put(bundle, "usage", "reported_cost_usd", float("nan")),
    "commits has a time out of range": lambda bundle: put(
        bundle, "ledger", "commits", [{"hash": "a", "message": "m", "timestamp": "infinity", "files": ["a"]}]
    ),
    "tags has a null": lambda bundle: put(bundle, "knowledge", "tags", ["a", None]),
    "hexadecimal": lambda bundle: put(bundle, "facts", "fact_id", "x"),
    "verification must be one of": lambda bundle: put(bundle, "ledger", "verification", "great"),
    "rows outside the project": lambda bundle: tell(bundle, project="/home/ann/lab"),
}


@pytest.mark.parametrize("reason", DAMAGE)
def test_a_bad_bundle_is_refused_whole_with_the_reason(team, tmp_path, reason):
    bundle = shutil.copytree(team.bundles / "ann", tmp_path / "bundle")
    DAMAGE[reason](bundle)
    with pytest.raises(etl.EtlError, match=f"refused the bundle .*{reason}"):
        etl.merge(bundle, db=tmp_path / "facts.duckdb")
    assert not (tmp_path / "facts.duckdb").exists()


def test_a_folder_without_bundles_is_an_error(cli, tmp_path):
    (tmp_path / MANIFEST).write_text('{"name": "a web app"}')
    assert "there is no bundle in" in cli("merge", tmp_path, code=1).stderr
    assert "there is no folder at" in cli("merge", tmp_path / "absent", code=1).stderr
