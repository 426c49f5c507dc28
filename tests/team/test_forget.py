import json
import re
import shutil
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
import zstandard

import etl
from etl.engine.updates import updating
from etl.store import writing
from tests.team.people import ask, chat, checkout, copy_of, fork
from tests.transcripts import Transcript, store_of

WORD = 'Zanzibar "C:\\x" pläns'
ZSTD_FRAME = re.compile(rb"\x28\xb5\x2f\xfd")


@pytest.fixture(scope="module", autouse=True)
def plain_columns():
    """No column is packed, but for those that the schema puts in zstd, which `bytes_of` unpacks."""
    plain = writing.in_memory
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writing, "in_memory", lambda **settings: plain(**settings, force_compression="uncompressed"))
        yield


def bytes_of(db):
    """Every byte of the store and its side files, live or not, in lower case."""
    data = b"".join(file.read_bytes() for file in db.parent.rglob("*") if file.is_file())
    parts = [data]
    for frame in ZSTD_FRAME.finditer(data):
        with suppress(zstandard.ZstdError):
            parts.append(
                zstandard.ZstdDecompressor().decompressobj().decompress(data[frame.start() : frame.start() + 65536])
            )
    return b"".join(parts).lower()


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    top = tmp_path_factory.mktemp("forget")
    shop = checkout(top / "shop")
    (top / "shop" / ".beads").mkdir()
    (top / "shop" / ".beads" / "issues.jsonl").write_text(json.dumps({"id": "shop-z9", "title": WORD}) + "\n")

    original = Transcript("original", shop, "2026-03-02T09:00:00")
    original.prompt("Look into the quokka matter. " + "It is long enough to be packed. " * 20)
    original.record("ai-title", aiTitle="The quokka matter")
    original.bash("cat quokka.txt", "quokka output")
    original.say("LEARNED: The quokka service needs a warm cache before its tests.")
    original.record("queue-operation", operation="enqueue", content="and the quokka too")
    branch = fork(original, "branch")
    branch.prompt("Go on with the wombat")
    branch.say("The wombat is done.")
    summary = Transcript("later", shop, "2026-03-10T09:00:00")
    summary.records.append({"type": "summary", "summary": "Of a quokka", "leafUuid": original.records[0]["uuid"]})
    summary.prompt(f"Write up the {WORD}")
    summary.edit("notes.md", "old", WORD.replace(" ", "\n"))
    summary.bash("make", f"built {WORD.upper()}")
    summary.say(f"DECISION: We keep the {WORD} out of the gazette.")
    summary.record("queue-operation", operation="enqueue", content=f"more on the {WORD}")
    summary.wait(days=30)
    summary.prompt("Now the numbat")
    summary.say("The numbat is done.")
    client = chat("client", "/work/platypus", "2026-05-01T09:00:00")
    client.say("LEARNED: The platypus build needs Java 21 on the path.")

    db = store_of(top, original, branch, summary, client)
    (top / "knowledge.jsonl").write_text(json.dumps({"key": "fact-z", "type": "fact", "content": f"See the {WORD}."}))
    etl.import_knowledge([top / "knowledge.jsonl"], db=db, project=shop)
    etl.remember("Ask before deploying the platypus.", db=db, project="/work/platypus")
    etl.export_facts(top / "bundle", db=db, user="ann", with_text=True)
    return SimpleNamespace(db=db, top=top, shop=shop, original=original)


@pytest.fixture
def db(made, tmp_path):
    return copy_of(made.db, tmp_path / "store")


def read_anew(made, db, folder, *more):
    """Run on copies of the transcripts under other names, which are read from their start."""
    folder.mkdir()
    for number, file in enumerate((made.top / "projects").rglob("*.jsonl")):
        shutil.copy(file, folder / f"copy-{number}.jsonl")
    for session in more:
        session.save(folder)
    assert etl.run([folder], db=db).files_read >= 4


@pytest.mark.slow
def test_deleting_alone_leaves_the_bytes(db):
    """What the other tests would see, if the file were not written anew."""
    with updating(db) as change:
        change.con.execute("delete from archived.messages where session_id in ('original', 'branch')")
    assert b"it is long enough to be packed. " * 19 in bytes_of(db)


def test_a_session_leaves_its_forks_the_side_files_and_the_bytes_and_stays_out(made, db, tmp_path):
    [(key,)] = ask(db, "select key from knowledge where content like '%quokka%'")
    with updating(db) as change:
        change.con.execute("insert into added.feedback values (?, null, 'helpful', now())", [key])
    side = Path(f"{db}.d")
    for name in ("embeddings.sqlite", "nightly.out"):
        (side / name).write_text("quokka")
    with open(side / "runs.jsonl", "a") as log:
        log.write('{"started_at": "2026-03-02T09:00:00Z", "seconds": 1, "error": "quokka"}\n')

    with etl.connect(db):
        done = etl.forget(session="orig", db=db)
    assert [(one.session_id, one.is_whole) for one in done.sessions if one.messages] == [
        ("original", True),
        ("branch", False),
    ]
    assert b"quokka" not in bytes_of(db)
    assert ask(db, "select text from messages where session_id = 'branch' order by seq") == [
        ("Go on with the wombat",),
        ("The wombat is done.",),
    ]
    assert etl.forget(session="original", dry_run=True, db=db).is_empty
    kept = ask(db, "select response_id from usage order by all")
    assert [name for (name,) in kept if "original" in name] == []

    late = fork(made.original, "late-fork")
    late.prompt("Go on with the emu")
    read_anew(made, db, tmp_path / "again", late)
    assert ask(db, "select text from messages where session_id = 'late-fork'") == [("Go on with the emu",)]
    assert b"quokka" not in bytes_of(db)
    assert ask(db, "select response_id from usage order by all") == kept
    assert ask(db, "select count(*) - count(distinct row_id) from archived.messages") == [(0,)]


def test_a_forgotten_fork_leaves_the_original_whole(made):
    found = etl.forget(session="branch", dry_run=True, db=made.db)
    assert [one.session_id for one in found.sessions] == ["branch"]
    assert (found.kept_in, found.knowledge) == (["original"], [])


def test_a_text_goes_wherever_and_however_it_is_written(made, db, tmp_path):
    spent = ask(db, "select count(*) from usage")
    etl.export_knowledge(tmp_path / "knowledge.jsonl", db=db)
    assert "Zanzibar" in (tmp_path / "knowledge.jsonl").read_text("utf-8")
    assert b"zanzibar" in bytes_of(db)
    etl.forget(matching=WORD.lower(), db=db)
    assert b"zanzibar" not in bytes_of(db)
    assert ask(db, "select count(*) from usage") == spent
    assert ask(db, "select title from sessions where session_id = 'later'") == [("Now the numbat",)]

    with open(Path(made.shop, ".beads", "issues.jsonl"), "a") as beads:
        beads.write("\n")
    read_anew(made, db, tmp_path / "again")
    etl.import_knowledge([made.top / "knowledge.jsonl", tmp_path / "knowledge.jsonl"], db=db, project=made.shop)
    etl.export_knowledge(tmp_path / "knowledge.jsonl", db=db)
    assert b"zanzibar" not in bytes_of(db)
    assert "Zanzibar" not in (tmp_path / "knowledge.jsonl").read_text("utf-8")


def test_before_cuts_a_session_that_went_on(cli, db):
    cli("forget", "--before", "2026-04-01", "--db", db, input="y\n")
    assert ask(db, "select session_id, title from sessions order by all") == [
        ("client", "Look at part 0 of client"),
        ("later", "Now the numbat"),
    ]
    assert ask(db, "select count(*) from usage where ts < '2026-04-01'") == [(0,)]
    assert not re.search(b"quokka|wombat|gazette", bytes_of(db))


def test_a_project_goes_with_its_name_once_its_files_are_gone(made, db):
    done = etl.forget(project="/work/platypus", db=db)
    assert len(done.knowledge) == 2
    assert b"java 21" not in bytes_of(db)
    [file] = map(Path, done.transcripts)
    file.rename(made.top / "aside")
    try:
        etl.run([made.top / "projects"], db=db)
    finally:
        (made.top / "aside").rename(file)
    assert ask(db, "select count(*) from sessions") == [(3,)]
    assert b"platypus" not in bytes_of(db)


@pytest.mark.slow
def test_merged_rows_go_and_a_newer_bundle_does_not_bring_them_back(made, tmp_path):
    db = tmp_path / "store" / "facts.duckdb"
    etl.merge(made.top / "bundle", db=db)
    assert all(word in bytes_of(db) for word in (b"quokka", b"zanzibar"))
    etl.forget(session="original", db=db)
    etl.forget(matching="zanzibar", db=db)
    assert not re.search(b"quokka|zanzibar", bytes_of(db))

    assert etl.forget(before="2026-04-01", dry_run=True, db=db).rows["teammates.facts"] > 0

    etl.export_facts(tmp_path / "newer", db=made.db, user="ann", with_text=True)
    etl.merge([made.top / "bundle", tmp_path / "newer"], db=db)
    assert not re.search(b"quokka|zanzibar", bytes_of(db))
    assert ask(db, "select count(*) from teammates.messages where text like '%numbat%'") == [(2,)]
    assert ask(db, "select sum(tokens_total) from ledger") == ask(db, "select sum(tokens_total) from usage")


def test_nothing_goes_unasked(cli, made):
    before = made.db.read_bytes()
    refused = cli("forget", "--project", made.shop, "--db", made.db, input="", code=1)
    assert "The quokka service needs" in refused.stdout
    assert "confirms with --yes" in refused.stderr
    assert "nothing to forget" in cli("forget", "--matching", "a.*z", "--db", made.db).stdout
    assert "no session" in cli("forget", "--session", "nobody", "--yes", "--db", made.db, code=1).stderr
    for option in ("--session", "--project", "--matching", "--before"):
        cli("forget", option, "", "--yes", "--db", made.db, code=2 if option == "--before" else 1)
    cli("forget", "--yes", "--db", made.db, code=2)
    cli("forget", "--session", "branch", "--before", "2026-04", "--db", made.db, code=2)
    assert made.db.read_bytes() == before
