"""What release 1 stored and a newer redaction finds is gone once the store has been opened."""

import lzma
from pathlib import Path

import duckdb
import pytest

import etl

SECRET = "Vq7m" + "Tz29xLpR4wKd"
TABLES = "select database_name, schema_name, table_name from duckdb_tables()"
# Placements that release 1 missed, and the keys that it made of their words.
PLANTED = {
    "archived.messages": "text = text || ' пароль: ' || $1",
    "archived.results": "output = output || chr(10) || 'db:5432:shop:app:' || $1",
    "archived.calls": "input = json_merge_patch(input, json_object('element', 'Password field', 'text', $1))",
    "added.notes": "content = content || ' Use app:' || $1 || '@tcp(db)/shop', tags = ['Pwd=' || $1]",
    "added.knowledge_reviews": "content = content || ' пароль: ' || $1",
    "added.specs": "markdown = markdown || chr(10) || '| Password | ' || $1 || ' |'",
    "added.knowledge_keys": "key = key || '-' || lower($1)",
    "added.feedback": "key = key || '-' || lower($1)",
    "derived.claims": "content = content || ' пароль: ' || $1",
}


def holders(con):
    names = [".".join(f'"{part}"' for part in table) for table in con.execute(TABLES).fetchall()]
    return [
        name for name in names if con.execute(f"from {name} as t where t::text ilike ?", [f"%{SECRET}%"]).fetchall()
    ]


@pytest.fixture
def db(tmp_path):
    db = tmp_path / "facts.duckdb"
    db.write_bytes(lzma.decompress((Path(__file__).parent / "formats" / "1.duckdb.xz").read_bytes()))
    with duckdb.connect(db) as con:
        for table, change in PLANTED.items():
            con.execute(f"update {table} set {change}", [SECRET])
        assert len(holders(con)) == len(PLANTED)
    return db


def test_a_store_of_release_1_loses_the_secrets_that_it_kept(db):
    with etl.connect(db) as con:
        assert holders(con) == []
        [(note,)] = con.execute("select content from knowledge where basis = 'manual'").fetchall()
        assert note.endswith(" Use app:[redacted:password]@tcp(db)/shop")
        assert con.execute("select count(*) from knowledge where status = 'rejected'").fetchall() == [(1,)]
        assert con.execute("select sum(helpful) from knowledge_feedback join knowledge using (key)").fetchall() == [
            (1,)
        ]
    files = [file for file in db.parent.rglob("*") if file.is_file()]
    assert [file.name for file in files if SECRET.lower().encode() in file.read_bytes().lower()] == []
