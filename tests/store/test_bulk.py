from datetime import datetime

import duckdb
import pytest

from etl import packing
from etl.store import bulk

ROWS = [
    (
        'a "quoted"\nline\\ \x00 é 字',
        ["it's", 'a,"b"', "NULL", ""],
        -(2**63),
        0.1 + 0.2,
        True,
        datetime(2026, 3, 2, 9, 0, 0, 7),
        b"\x00\\x\xff",
        '{"a": [1]}',
    ),
    ("", [], 2**63 - 1, 1e-300, False, datetime(9999, 1, 1), b"", '"text"'),
    ("null", None, None, None, None, None, None, None),
]


@pytest.mark.parametrize("few", [0, 100])
def test_values_arrive_unchanged_as_json_and_as_arrow(monkeypatch, few):
    monkeypatch.setattr(packing, "FEW_ROWS", few)
    con = duckdb.connect()
    con.execute("create table t (a text, b text[], c bigint, d double, e bool, f timestamp, g blob, h json)")
    bulk.insert(con, "t", ROWS)
    bulk.insert(con, "t", [{"c": 1, "a": "by name"}])
    assert con.execute("from t").fetchall() == [*ROWS, ("by name", None, 1, None, None, None, None, None)]


def test_selected_rows_arrive_unchanged_whatever_their_types():
    con = duckdb.connect()
    con.execute(
        """create table sent as select 'b'::enum('a', 'b') as "the size", ['a'::enum('a', 'b')] as sizes,
        '101'::bit as flags, '12:00:00+02'::timetz as noon, uuid() as id, 1.5 as share, {'at': [1]} as nested"""
    )
    con.execute("create table arrived as from sent limit 0")
    bulk.insert_packed(con, "arrived", packing.Stream.selected(con.sql("from sent")))
    assert con.execute("from arrived").fetchall() == con.execute("from sent").fetchall()
