"""What stays active in a long history: the reasons of commits, and the remarks that the repository bears out."""

import pytest

import etl
from etl.parse.prose.commits import reason, squashed
from etl.store.reading import rows
from tests.repository.checkouts import Checkout
from tests.transcripts import Transcript

FEED = (
    "The supplier doesn't answer until its export is built, so `fetch_feed` failed every night because of the default"
    " timeout of ten seconds, and the shop showed the prices of the day before."
)
TAX = (
    "The ledger cannot store fractions of a cent, so the yearly report was wrong because each line was rounded alone"
    " and the differences added up over thousands of invoices, which the tax office does not accept in a return."
)
MENDED = (
    "The problem is that `{0}()` reads {1}, so {2}. `{0}()` cannot tell, because the library never checks its input"
    " and by default returns no error for it. The fix is to read {3}, which is the only value that holds everywhere."
)
REMARKS = {
    "kept": MENDED.format("sign", "the local clock", "tokens expire at midnight in Lisbon", "UTC"),
    "lost": MENDED.format("ship", "the billing address", "parcels go to head offices abroad", "the delivery form"),
    "passing": "`export()` doesn't support dates before 1970, so older invoices are silently left out of the report.",
}
RULE = "Always run the linter before you commit."


def code(name):
    return "".join(f"{name}_setting_{number} = load({number})\n" for number in range(4))


def work(checkout, name, said=None, message=None, prompt=None):
    made = Transcript(name, cwd=str(checkout.folder), branch="main", start=checkout.now.isoformat())
    made.prompt(prompt or f"Work on the {name}")
    if said:
        made.say(said)
    made.edit(f"{name}.py", "", code(name))
    made.say("Done.")
    made.save(checkout.folder.parent / "projects")
    if message:
        checkout.commit(message, {f"{name}.py": code(name)})


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("lasting") / "shop", start="2026-03-02T06:00:00")
    shop = checkout.folder
    checkout.commit("Start", {"README": "A shop.\n"})

    work(checkout, "feed", f"{FEED} The fix is to wait longer.", f"Fix the nightly import\n\n{FEED}", RULE)
    work(checkout, "tax", message=f"Fix rounding\n\n{TAX}")
    work(
        checkout,
        "list",
        message="Sort the list\n\n- Add a `name` key to the rows\n- Sort the rows by it\n- Update the page",
    )
    for name, said in REMARKS.items():
        work(checkout, name, said, f"Change {name}")
    checkout.commit("Begin again", {"tax.py": code("levy"), "lost.py": code("found")})
    checkout.commit(f"Fix the till\n\n{TAX.replace('ledger', 'till')}", {"till.py": code("till")}, author="Colleague")
    for number in range(8):
        work(checkout, f"later{number}")
    etl.run([shop.parent / "projects"], db=shop.parent / "facts.duckdb", workers=1)
    with etl.connect(shop.parent / "facts.duckdb") as con:
        found = rows(con, "select k.*, d.reason from knowledge as k left join knowledge_doubts as d using (key)")
    return lambda words: [entry for entry in found if words in entry["content"]]


def test_a_commits_reason_is_one_entry_with_what_the_agent_said(entries):
    (entry,) = entries("supplier")
    assert (entry["content"], entry["quote"]) == (f"Fix the nightly import. {FEED}", FEED)
    assert (entry["status"], entry["type"], entry["basis"]) == ("active", "learned", "composed")
    assert (entry["evidence_count"], entry["paths"]) == (2, ["feed.py"])


def test_a_rewritten_commit_is_stale(entries):
    (entry,) = entries("Fix rounding")
    assert entry["status"] == "stale"
    assert entry["reason"].startswith("of the 4 lines that its commit")


def test_a_list_of_changes_and_a_commit_of_no_session_give_nothing(entries):
    assert entries("Sort the") == entries("The till") == []


def test_a_remark_fades_unless_it_tells_a_fix_that_lasted(entries):
    statuses = {name: entries(said)[0]["status"] for name, said in REMARKS.items()}
    assert statuses == {"kept": "active", "lost": "candidate", "passing": "candidate"}
    assert entries(RULE)[0]["status"] == "active"


@pytest.mark.slow
def test_remarks_give_way_where_commits_explain_the_work(tmp_path):
    checkout = Checkout(tmp_path / "shop", start="2026-03-02T06:00:00")
    checkout.commit("Start", {"README": "A shop.\n"})
    work(checkout, "kept", REMARKS["kept"], "Change kept")

    def status_after(names):
        for name in names:
            work(checkout, name, message=f"Fix the {name}\n\n{TAX.replace('ledger', name)}")
        etl.run([tmp_path / "projects"], db=tmp_path / "facts.duckdb", workers=1)
        with etl.connect(tmp_path / "facts.duckdb") as con:
            return con.execute("select status from knowledge where contains(content, 'Lisbon')").fetchall()

    assert status_after(f"table{number}" for number in range(19)) == [("active",)]
    assert status_after(["till"]) == [("candidate",)]


def test_forgetting_an_entrys_words_forgets_its_commit(tmp_path):
    checkout, db = Checkout(tmp_path / "shop", start="2026-03-02T06:00:00"), tmp_path / "facts.duckdb"
    checkout.commit("Start", {"README": "A shop.\n"})
    work(checkout, "feed", message=f"Fix the nightly import\n\n{FEED}")
    work(checkout, "tax", message=f"Fix rounding\n\n{TAX}")
    checkout.commit("Copy the settings", {"copy.py": code("tax")})
    checkout.commit("Drop the copy", {"copy.py": ""})
    etl.run([tmp_path / "projects"], db=db, workers=1)
    etl.forget(matching="nightly import. The supplier", db=db)
    with etl.connect(db) as con:
        assert con.execute("select text from commit_reason").fetchall() == [(f"Fix rounding. {TAX}",)]
        assert con.execute("select status from knowledge").fetchall() == [("active",)]  # Its lines are still in tax.py.


def test_a_subject_that_says_nothing_is_left_out_with_the_other_items():
    assert reason("Address review comments", f"- Rename a variable\n- {TAX}\n- Sort imports to avoid churn").text == TAX


def test_the_passage_ends_before_the_tests_and_a_lead_in():
    for rest in ("Add tests for it.", "Three changes:\n- Wait\n- Retry"):
        assert reason("Fix the import", f"{FEED}\n\n{rest}").text == f"Fix the import. {FEED}"


def test_a_wrapped_line_is_prose_whatever_it_starts_with():
    body = FEED.replace("its export", "its\n<export> file")
    assert "its <export> file is built" in reason("Fix the import", body).text


def test_a_squash_is_read_as_its_messages():
    body = f"* Add a page\n\n* Fix rounding\n\n{TAX}"
    assert [(subject, rest.strip()) for subject, rest in squashed("Reports (#4)", body)] == [
        ("Add a page", ""),
        ("Fix rounding", TAX),
    ]
    assert squashed("Tidy", "* one\n* two") == [("Tidy", "* one\n* two")]
