"""A store outlives the version that wrote it."""

import lzma
import shutil
from pathlib import Path

import duckdb
import pytest

import etl
from etl.read import redact
from etl.store import loading, migrations
from etl.store.opening import in_memory
from tests.transcripts import Transcript

FORMATS = Path(__file__).parent / "formats"


def scalar(db, sql):
    with etl.connect(db) as con:
        return con.execute(sql).fetchall()[0][0]


KEPT_TABLES = """
select schema_name || '.' || table_name, string_agg('"' || column_name || '"', ', ')
from duckdb_columns() semi join duckdb_tables() using (table_oid)
where schema_name in ('archived', 'added', 'teammates') and table_name not in (
    'settings', 'prices', 'ledger_sources', 'watched_files', 'stale_sessions', 'stale_projects',
    'spec_checks', 'spec_claims', 'spec_evidence'
)
-- This one is worked out from the store's own entries. `sent_key` is what the teammate sent.
and (schema_name, table_name, column_name) <> ('teammates', 'knowledge', 'key')
group by all
"""
PUBLIC = (
    "select session_id, title, started_at from sessions",
    "select message_id, session_id, author, text, ts from messages",
    "select action_id, session_id, tool, input::text, outcome, output from actions",
    "select response_id, model, input_tokens, output_tokens, cache_write_tokens, cache_read_tokens from usage",
    "select key, content, status from knowledge where basis = 'manual' or status = 'rejected'",
    "select key, helpful, harmful from knowledge_feedback",
    "select spec_path, line, requirement from drift_requirements where origin <> 'plan'",
)
SINCE_FORMAT_2 = {
    "select count(distinct harness) from sessions": 4,
    "select count(*) from commit_sessions where session_id = 'labels'": 1,
    "select count(*) from knowledge where basis = 'distilled' and status = 'active'": 1,
    "select count(*) > 0 from added.sealed_verdicts": True,
    "select count(*) from sessions where session_id = 'aside'": 0,
}
COLUMNS = """
select schema_name, table_name, column_name, data_type from duckdb_columns()
where schema_name in ('archived', 'added', 'teammates') order by all
"""


@pytest.mark.parametrize("number", sorted(file.name.partition(".")[0] for file in FORMATS.glob("*.xz")))
def test_a_store_of_every_released_format_opens_whole(cli, tmp_path, number):
    """Each holds examples/, with a note, a review, feedback and a spec. formats/make.py makes the newest."""
    db = tmp_path / "facts.duckdb"
    db.write_bytes(lzma.decompress((FORMATS / f"{number}.duckdb.xz").read_bytes()))
    with duckdb.connect(db) as con:
        queries = [*PUBLIC, *(f"select {columns} from {table}" for table, columns in con.sql(KEPT_TABLES).fetchall())]
        before = [set(map(repr, con.execute(query).fetchall())) for query in queries]
        con.execute("delete from archived.settings where name in ('builtin', 'fingerprint')")
    assert all(before[: len(PUBLIC)])
    with etl.connect(db) as con:
        for query, rows in zip(queries, before, strict=True):
            assert rows <= set(map(repr, con.execute(query).fetchall())), query
    assert etl.status(db)["totals"]["facts"] > 400
    assert "shop-k3f.1" in cli("ledger", "list", "--db", db).stdout
    for query, value in SINCE_FORMAT_2.items() if int(number) >= 2 else ():
        assert scalar(db, query) == value, query


def test_the_newest_fixture_has_the_tables_of_todays_migrations(tmp_path):
    """If a migration that is not released has changed, make the fixture again: python -m tests.store.formats.make"""
    db = tmp_path / "facts.duckdb"
    db.write_bytes(lzma.decompress((FORMATS / f"{len(migrations.steps())}.duckdb.xz").read_bytes()))
    with duckdb.connect(db) as kept, in_memory() as new:
        migrations.migrate(new, "a new store")
        assert kept.sql(COLUMNS).fetchall() == new.sql(COLUMNS).fetchall()


@pytest.mark.slow
def test_results_of_format_1_get_their_size_from_what_was_cut(tmp_path):
    db = tmp_path / "facts.duckdb"
    db.write_bytes(lzma.decompress((FORMATS / "1.duckdb.xz").read_bytes()))
    with duckdb.connect(db) as con:
        cut = "head\n[… 9000 characters cut …]\ntail"
        con.execute("update archived.results set output = if(outcome = 'ok', ?, 'whole')", [cut])
    sizes = "select list(distinct output_size order by output_size) from actions where output is not null"
    assert scalar(db, sizes) == [5, 9008]


@pytest.mark.slow
def test_a_migration_runs_once_and_a_failing_one_changes_nothing(own_example_db, tmp_path, monkeypatch):
    from etl.engine import reading

    steps, step = migrations.steps(), tmp_path / "step"
    step.mkdir()
    for module in (migrations, reading):
        monkeypatch.setattr(module, "steps", lambda: [*steps, step])
    (step / "more.sql").write_text("create table added.more as select 1 as n; select error('broken')")
    with pytest.raises(etl.EtlError, match="broken"):
        etl.connect(own_example_db)
    (step / "more.sql").write_text("create table added.more as select 1 as n")
    assert [scalar(own_example_db, "select n from added.more") for _ in range(2)] == [1, 1]
    assert etl.status(own_example_db)["format"] == len(steps) + 1


def test_a_newer_redaction_scrubs_the_archive_and_a_newer_reader_reads_again(tmp_path, monkeypatch):
    secret = "ghp" + "_" + "aB3dE6" * 6
    session, db = Transcript(), tmp_path / "facts.duckdb"
    session.prompt("Use SECRET to push")
    session.bash("deploy SECRET")
    file = session.save(tmp_path / "projects")
    etl.run(file, db)
    with duckdb.connect(db) as con:
        con.execute("update archived.messages set text = replace(text, 'SECRET', ?)", [secret])
        con.execute("update archived.calls set input = replace(input::text, 'SECRET', ?)", [secret])

    monkeypatch.setattr(redact, "VERSION", redact.VERSION + 1)
    etl.run(file, db)
    assert scalar(db, "select text from messages") == "Use [redacted:github-token] to push"
    assert scalar(db, "select command from executed_command") == "deploy [redacted:github-token]"
    assert secret.encode() not in db.read_bytes()

    for module in (loading, etl.read.files):
        monkeypatch.setattr(module, "READER_VERSION", module.READER_VERSION + 1)
    shutil.rmtree(f"{db}.d")
    etl.run(file, db)
    assert scalar(db, "select list(text) from messages") == ["Use SECRET to push"]
