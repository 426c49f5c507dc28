"""Several pieces of work in one branch, pull request or commit."""

import pytest

import etl
from tests.ledger.test_outcomes import History
from tests.transcripts import store_of

FIXES = {"02-02": "vat", "02-09": "fees", "02-16": "rates"}


def go_on(history, name, day, prompt, branch):
    history.start(name, day, prompt).branch = branch
    history.git("switch", branch)


def play(history):
    history.git("branch", "next")
    for number, (day, name) in enumerate(FIXES.items(), 1):
        go_on(history, name, day, f"Correct the {name} table", "next")
        history.write(name)
        history.commit("wip")
        if name == "fees":
            go_on(history, "tolls", "02-10", "Correct the tolls table", "next")
            history.write("tolls")
            history.commit("wip")
        history.git("switch", "main")
        history.git("merge", "--no-ff", "next", "-m", f"Merge pull request #{number} from acme/next\n\nNext")
    go_on(history, "draft", "02-17", "Add a table of duties", "next")
    history.write("duties", is_kept=False)

    session = history.start("small", "03-01", "Add a shipping note to the cart")
    history.write("note", 4)
    session.say("Added a shipping note below the cart's total, which reads its text from the shop's own settings file.")
    history.start("large", "03-02", "yes")
    history.write("parcels", 40)
    history.commit(
        "Track parcels by carrier\n\nPoll each carrier once an hour, and keep the last state with the order."
    )

    session = history.start("sprawling", "03-02", "Rework the stock pages")
    history.write("shelves", 60, is_kept=False)
    session.prompt("and the footer")
    history.write("footer", 2, is_kept=False)
    session.say("Added the year to the footer of the stock pages, which takes it from the clock of the server.")

    history.start("touch-up", "03-03", "Rename the returns label", "returns")
    (history.root / "returns.py").write_text(
        "".join(f"by_hand_{number} = compute({number})\n" for number in range(300))
    )
    history.commit("Take returns")
    history.write("label")
    history.commit("wip")
    history.merge("returns", 4, "Take returns by post")


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared").resolve()
    history = History(folder / "shop")
    play(history)
    return store_of(folder, *history.sessions)


@pytest.fixture(scope="module")
def entries(db):
    return {entry.id: entry for entry in etl.ledger_entries(db=db, all_projects=True)}


def test_each_session_on_a_long_lived_branch_is_a_piece_of_work(entries):
    found = {
        id: (one.title, one.outcome, one.pull_request_number) for id, one in entries.items() if "next" in one.branches
    }
    assert found == {
        "vat": ("Correct the vat table", "merged", 1),
        "fees": ("Correct the fees table", "merged", 2),
        "tolls": ("Correct the tolls table", "merged", 2),
        "rates": ("Correct the rates table", "merged", 3),
        "draft": ("Add a table of duties", "unknown", None),
    }


def test_a_long_lived_branch_gives_the_sum_of_its_work(db, entries):
    whole = etl.ledger_entry("next", db=db)
    assert (whole.id, whole.kind, whole.title) == ("next", "branch", "5 pieces of work on next")
    assert whole.tokens_total == sum(entries[id].tokens_total for id in (*FIXES.values(), "tolls", "draft"))


def test_the_digest_keeps_apart_what_a_long_lived_branch_merged_at_once(db):
    merged = etl.digest(since="2026-02-09", until="2026-02-12", all_projects=True, db=db).merged
    assert sorted(piece.entries for piece in merged) == [["fees"], ["tolls"]]


def test_the_digest_leaves_out_an_approach_that_tells_of_a_small_part(db, entries):
    told = {one.entries[0]: one.approach_taken for one in etl.digest(since="2026-03", all_projects=True, db=db).pieces}
    assert entries["sprawling"].approach_taken.startswith("Added the year") and told["sprawling"] is None
    assert told["large"] == entries["large"].approach_taken


def test_a_commit_speaks_only_for_the_work_that_is_most_of_it(entries):
    assert (entries["large"].title, entries["large"].approach_taken[:9]) == ("Track parcels by carrier", "Poll each")
    small = entries["small"]
    assert (small.title, small.approach_taken[:21]) == ("Add a shipping note to the cart", "Added a shipping note")


def test_a_pull_request_does_not_name_a_small_part_of_it(entries):
    assert (entries["returns"].title, entries["returns"].pull_request_number) == ("Rename the returns label", 4)
