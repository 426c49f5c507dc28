import pytest

import etl
from tests.secrets import secrets
from tests.transcripts import Transcript

PLACES = {
    "prompt": lambda session, text: session.prompt(text),
    "reply": lambda session, text: session.say(f"LEARNED: the setting that works is this one.\n{text}"),
    "command": lambda session, text: session.bash(text),
    "output": lambda session, text: session.bash("cat settings", text),
    "long output": lambda session, text: session.bash("make", "\n".join(["step"] * 590 + [text] + ["step"] * 900)),
    "error": lambda session, text: session.bash("make", f"Error: {text}", error=True),
    "edit": lambda session, text: session.edit("settings", "old", text),
    "write": lambda session, text: session.write("settings", text),
    "read": lambda session, text: session.read("settings", text),
    "rejection": lambda session, text: session.reject("Bash", {"command": "make"}, text),
    "answer": lambda session, text: session.answer("Which setting?", text),
    "title": lambda session, text: session.record("ai-title", aiTitle=text),
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    for seed, (place, put) in enumerate(PLACES.items()):
        session = Transcript(place.replace(" ", "-"))
        session.prompt("Set up the service")
        for secret in secrets(seed):
            put(session, secret.text)
        with open(session.save(folder / "projects"), "a", encoding="utf-8") as file:
            file.writelines(f'{{"type": "user", "torn": {secret.text!r}\n' for secret in secrets(seed))
    etl.run([folder / "projects"], db=folder / "store" / "facts.duckdb")
    return folder / "store" / "facts.duckdb"


def leaks(text):
    return [
        (place, secret.name)
        for seed, place in enumerate(PLACES)
        for secret in secrets(seed)
        if any(part in text for part in secret.parts)
    ]


def test_no_row_holds_a_secret(store):
    """DuckDB compresses text, so a search of the file's bytes alone would prove little."""
    with etl.connect(db=store) as con:
        tables = con.execute("select database_name, schema_name, table_name from duckdb_tables()").fetchall()
        names = [".".join(f'"{part}"' for part in table) for table in tables]
        rows = {row for name in names for (row,) in con.execute(f"select t::text from {name} as t").fetchall()}
    text = "\n".join(rows)
    assert text.count("[redacted:") > 500
    assert leaks(text) == []


def test_no_file_holds_a_secret(store):
    files = [file for file in store.parent.rglob("*") if file.is_file()]
    assert len(files) > 1
    assert leaks("".join(file.read_bytes().replace(b"\0", b"").decode("latin-1") for file in files)) == []
