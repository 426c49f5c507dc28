import duckdb
import pytest

import etl
from etl.engine.layout import stored_graph
from etl.engine.selects import parse_select


def parsed(sql):
    return parse_select(sql, "v.sql")


@pytest.mark.parametrize(
    ("sql", "reads"),
    [
        ('from a, b join added.c using (x) where y in (from "D")', ["a", "added.c", "b", "d"]),
        ("select extract(year from ts), 'from b' /* from c */ from main.a", ["a"]),
        ("with a as (from a), b as (from a) from b", ["a"]),
        ("with a as (from b), b as (select 1) from a, b", ["b"]),
        ("with recursive r as (from a union from r) from r", ["a"]),
        ("select (with a as (select 1) from a) from a", ["a"]),
        ("from unnest([1]), range(2)", []),
    ],
)
def test_what_a_select_reads(sql, reads):
    assert parsed(sql).reads == reads


def test_comments_and_layout_are_no_new_version():
    plain = parsed("select 'é;' as a from t")
    commented = parsed("-- Été; hiver.\nSELECT 'é;' AS a\n  FROM t; -- The end.")
    assert commented.version == plain.version != parsed("select 'e;' as a from t").version
    assert duckdb.execute(f"with t as (select 1) from ({commented.sql})").fetchall() == [("é;",)]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select 1,\n2 from where", "v.sql:2: syntax"),
        ("drop table a", "one select"),
        ("from a; from b", "one select"),
        ("", "one select"),
    ],
)
def test_refusals(sql, message):
    with pytest.raises(etl.EtlError, match=message):
        parsed(sql)


def test_every_view_can_be_read_from_plain_duckdb(example_db):
    """Views are bound when read, so a mistake in one shows nowhere else."""
    with duckdb.connect(example_db, read_only=True) as plain:
        views = [name for name, node in stored_graph(plain).maker.items() if node.kind != "rule"]
        assert [name for name in views if not plain.execute(f'describe "{name}"').fetchall()] == []
        sessions = plain.execute("from sessions").fetchall()
    assert len(sessions) == etl.status(example_db)["totals"]["sessions"]
