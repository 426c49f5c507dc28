from types import SimpleNamespace

import pytest

import etl
from tests.team.people import LESSON, chat, checkout, fork
from tests.transcripts import Transcript, store_of


@pytest.fixture(scope="session")
def team(tmp_path_factory):
    """Two stores and their bundles. One repository lies at two paths; a session, a fork and a bead are shared."""
    top = tmp_path_factory.mktemp("team")
    here, there = checkout(top / "ann" / "shop"), checkout(top / "bo" / "code", "https://example.com/acme/shop")

    begun = Transcript("ann-bead", here)
    begun.prompt("Start on the cart")
    begun.bash('bd create "Cart total"', "✓ Created issue: shop-a1")
    begun.bash("bd update shop-a1 --status in_progress", "✓ Updated issue: shop-a1")
    begun.edit("cart.py", "a", "b")
    begun.say(f"LEARNED: {LESSON}")
    finished = Transcript("bo-bead", there, "2026-03-03T09:00:00")
    finished.prompt("Finish the cart")
    finished.bash("bd update shop-a1 --status in_progress", "✓ Updated issue: shop-a1")
    finished.edit("tax.py", "a", "b")
    finished.say(f"LEARNED: {LESSON}")
    finished.say("DECISION: Keep prices as integer cents in the orders table.")
    finished.bash("pytest", "3 passed in 0.1s")
    finished.bash("bd close shop-a1", "✓ Closed shop-a1: Closed")

    original = chat("original", here, "2026-03-04T09:00:00", turns=2)
    original.read("README.md")
    branch = fork(original, "a-fork")
    branch.prompt("Try it another way")
    branch.say("Tried.")
    lab = chat("lab", "/home/ann/lab")

    ann = store_of(top / "ann", begun, original, chat("paired", here, turns=1), lab)
    bo = store_of(top / "bo", finished, branch, chat("paired", here, turns=3), chat("bo-lab", "/srv/lab"))
    etl.export_facts(top / "bundles" / "ann", db=ann, user="ann")
    etl.export_facts(top / "bundles" / "bo", db=bo, user="bo")
    return SimpleNamespace(ann=ann, bo=bo, bundles=top / "bundles", top=top, project="example.com/acme/shop")


@pytest.fixture(scope="session")
def merged_db(team):
    """A store with no transcripts of its own, and both bundles."""
    db = team.top / "merged" / "facts.duckdb"
    etl.merge([team.bundles / "ann", team.bundles / "bo"], db=db)
    return db
