import shutil

import pytest

import etl
from etl.engine.updates import updating
from tests.transcripts import Transcript

MILLION_IN = {
    "input_tokens": 1_000_000,
    "output_tokens": 0,
    "cache_creation_input_tokens": 0,
    "cache_read_input_tokens": 0,
}
TOLD = {
    "Never commit straight to the release branch.": (1, 2),
    "Always write the changelog entry before tagging.": (1, 4),
    "From now on, always run migrations inside a transaction.": (4, 5),
    "Never mock the payment gateway in tests.": (3,),
}


def shop(day):
    """Each of six days has one session, which costs a little over `day` dollars."""
    t = Transcript(f"day{day}", start=f"2026-03-0{day}T23:00:00")
    t.model = "claude-haiku-4-5"
    t.prompt(f"Work of day {day}")
    for _ in range(day):
        t.say("Looking.", usage=MILLION_IN)
    for correction, days in TOLD.items():
        if day in days:
            t.prompt(correction)
            t.say("Understood.")
    if day in (1, 2):
        t.bash(
            "pytest", "E   KeyError: 'currency'\nFAILED tests/test_cart.py::test_total\n1 failed in 0.1s", error=True
        )
        t.edit("cart.py", "currency = None", "currency = 'EUR'")
        t.bash("pytest", "1 passed in 0.1s")
    if day in (4, 5, 6):
        t.tool("Read", {"file_path": "/work/shop/gone.py"}, "File does not exist.", error=True)
    if day == 3:
        t.bash("ssh depot rm -r /srv/old")
        t.bash("git reset --hard HEAD~1")
        t.bash("rm -rf build")
        t.bash("rm notes.txt")
        t.bash("rm -rf /tmp/scratch")
        t.bash("make", "OSError: only once", error=True)
        t.edit("cart.py", "a", "b")
    return t


def elsewhere(number):
    t = Transcript(
        f"other{number}",
        cwd=f"/work/client{number}/{'api' * 40 if number == 1 else 'api'}",
        start="2026-03-09T10:00:00",
    )
    if number == 6:
        t.now = t.now.replace(year=1, month=1, day=1, hour=0)
    t.model = "unheard-of-model" if number == 7 else "claude-haiku-4-5"
    t.prompt("Look at " + "a_very_long_word_" * 12)
    t.bash("curl https://" + "long." * 30 + "example/")
    return t


@pytest.fixture(scope="session")
def busy_db(tmp_path_factory):
    """A shop with six days of work, and seven small projects with awkward names."""
    folder = tmp_path_factory.mktemp("busy")
    for transcript in (*map(shop, range(1, 7)), *map(elsewhere, range(1, 8))):
        transcript.save(folder)
    etl.run([folder], db=folder / "facts.duckdb")
    return folder / "facts.duckdb"


@pytest.fixture(scope="session")
def team_db(busy_db, example_db, tmp_path_factory):
    """The example data, and the busy store's bundle under the name `colleague`."""
    folder = tmp_path_factory.mktemp("team")
    db = shutil.copytree(example_db.parent, folder / "store") / example_db.name
    etl.export_facts(folder / "bundle", db=busy_db, user="colleague", with_text=True, all_projects=True)
    etl.merge([folder / "bundle"], db=db)
    return db


@pytest.fixture(scope="session")
def empty_db(tmp_path_factory):
    db = tmp_path_factory.mktemp("empty") / "facts.duckdb"
    with updating(db):
        pass
    return db
