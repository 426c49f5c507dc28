import pyarrow.parquet as pq

import etl
from etl.read.redact import redact
from etl.store.migrations import migrate, set_setting
from etl.store.opening import in_memory
from etl.store.scrubbing import scrub
from etl.team.bundle import SCHEMAS
from etl.team.redacting import redacted
from tests.secrets import SECRETS
from tests.transcripts import Transcript, store_of


def leaks(text):
    return [secret.name for secret in SECRETS if any(part in text for part in secret.parts)]


def text_of(path):
    files = [file for file in (path, *path.rglob("*")) if file.is_file()]
    return "".join(
        str(pq.ParquetFile(file).read().to_pylist()) if file.suffix == ".parquet" else file.read_text("utf-8")
        for file in files
    )


def test_no_export_holds_a_secret(cli, tmp_path):
    shop = tmp_path / "shop"
    shop.mkdir()
    (shop / "main.py").write_text("def main():\n    pass\n")
    sessions = []
    for number, secret in enumerate(SECRETS):
        session = Transcript(f"s{number}", shop.as_posix(), f"2026-03-02T09:{number % 60:02}:00")
        session.prompt(secret.text)
        session.say(f"LEARNED: Service {secret.name} works only with this:\n{secret.text}")
        session.bash(f"pytest\n{secret.text}", f"Error: rejected\n{secret.text}", error=True)
        session.edit("settings.toml", "old", secret.text)
        session.bash(f"pytest\n{secret.text}", "1 passed in 0.1s")
        session.bash("git commit -F message", f"[main {number:07x}] Set up\n{secret.text}\n 1 file changed")
        session.reject("Bash", {"command": f"rm -rf /srv\n{secret.text}"}, f"No, never do that.\n{secret.text}")
        sessions.append(session)
    db = store_of(tmp_path, *sessions)

    out = tmp_path / "out"
    cli("export", "facts", "--with-text", "--out", out / "bundle", "--db", db)
    cli("export", "knowledge", "--out", out / "knowledge.jsonl", "--db", db)
    cli("export", "ledger", "--out", out / "ledger", "--db", db)
    cli("report", "--out", out / "report.html", "--db", db)
    etl.generate_context(db=db, project=shop)
    for export in (*out.iterdir(), shop):
        text = text_of(export)
        assert "redacted:" in text, export
        assert leaks(text) == [], export


def test_rows_from_an_older_redaction_are_redacted():
    columns = [one for one in SCHEMAS["ledger"] if one.name in ("title", "key_decisions", "commits")]
    with in_memory() as con:
        con.execute(
            """create table sent as select title, [title] as key_decisions,
            [{hash: 'abc', message: title, "timestamp": timestamptz '2026-03-02', files: ['a.py']}] as commits
            from (select unnest(?) as title)""",
            [[one.text for one in SECRETS]],
        )
        assert len(leaks(str(con.sql("from sent").to_arrow_table().to_pylist()))) == len(SECRETS)
        rows = con.sql(redacted(con, "from sent", columns)).to_arrow_table().to_pylist()
    for one, row in zip(SECRETS, rows, strict=True):
        assert row["title"] == row["key_decisions"][0] == row["commits"][0]["message"] == redact(one.text)
        assert (row["commits"][0]["timestamp"].day, row["commits"][0]["files"]) == (2, ["a.py"])


def test_newer_patterns_scrub_the_lists_in_merged_rows():
    with in_memory() as con:
        migrate(con, "memory")
        set_setting(con, "redaction", "0")
        con.execute(
            """insert into teammates.ledger (bundle_id, store_id, "user", id, key_decisions, commits)
            values ('b', 's', 'ann', 'x', [$1], [{hash: 'abc', message: $1, "timestamp": '2026-03-02', files: []}])""",
            [SECRETS[0].text],
        )
        scrub(con)
        [(decisions, [commit])] = con.execute("select key_decisions, commits from teammates.ledger").fetchall()
    assert decisions == [commit["message"]] == [redact(SECRETS[0].text)]
    assert commit["timestamp"].day == 2
