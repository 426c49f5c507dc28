"""One repository's history from January to March, and the sessions behind it."""

import json

import pytest

import etl
from etl.resources import script
from tests.repository.checkouts import Checkout
from tests.transcripts import Transcript, store_of

PULLS = "https://github.com/acme/shop/pull"
PLAN = """Implement the following plan:

# Plan: Stack coupons at checkout

## Approach
Keep coupons in an ordered list on the cart. Percentages apply before any of the fixed amounts."""


class History:
    def __init__(self, root):
        self.root, self.sessions = root, []
        self.session = Transcript(start="2026-01-01T09:00:00")
        self.checkout = Checkout(root)
        self.git("remote", "add", "origin", "https://github.com/acme/shop.git")
        (root / "tax.py").write_text("")
        self.commit("Begin")

    def git(self, *arguments):
        self.checkout.now = self.session.now
        self.checkout.git(*arguments)
        self.session.now = self.checkout.now

    def start(self, name, day, prompt, branch="main"):
        self.session = Transcript(name, cwd=self.root.as_posix(), start=f"2026-{day}T09:00:00", branch=branch)
        self.sessions.append(self.session)
        self.git("switch", "main")
        if branch != "main":
            self.git("switch", "-c", branch)
        self.session.prompt(prompt)
        return self.session

    def write(self, name, lines=4, is_kept=True):
        content = "".join(f"{name}_setting_{number} = compute({number})\n" for number in range(lines))
        self.session.write(f"{name}.py", content)
        if is_kept:
            (self.root / f"{name}.py").write_text(content)

    def commit(self, message):
        self.git("add", "-A")
        self.git("commit", "-m", message)

    def merge(self, branch, number, title):
        self.git("switch", "main")
        self.git("merge", "--no-ff", branch, "-m", f"Merge pull request #{number} from acme/{branch}\n\n{title}")
        self.git("branch", "-D", branch)


def play(history):
    history.start("lost", "01-05", "yes", "kim/flat-tax-rates")
    history.write("tax", is_kept=False)
    history.start("stale", "01-06", "Add a wish list", "wishes")
    history.write("wishes")
    history.commit("Keep a wish list for each customer")

    session = history.start("merged", "03-02", "1", "kim/pay-31-search")
    history.write("search")
    session.tool("TodoWrite", {"todos": [{"content": "Rank the hits", "status": "in_progress"}]})
    history.commit("wip")
    history.merge("kim/pay-31-search", 12, "Search by <b>name</b> | *fast*")

    session = history.start("squashed", "03-03", "Go on with PAY-31, in UTF-8", "filters")
    history.write("filters")
    session.say("Done! I've added a price filter that narrows the query before the hits are ranked. Want me to commit?")
    history.commit("wip")
    history.git("switch", "main")
    history.git("merge", "--squash", "filters")
    history.commit("Filter hits by price (#13)")

    session = history.start("direct", "03-04", "Why is it so?")
    history.write("footer", 3)
    history.commit("Show the year in the footer")
    session.prompt("ok do that")
    for name in ("ledger", "invoice", "credit", "refund"):
        history.write(name, 20)
    history.commit("Issue credit notes for refunds\n\nCloses #48")
    session.bash("pytest -q", "1 failed in 0.1s", error=True)

    history.start("undone", "03-05", "Add a banner")
    history.write("banner")
    history.commit("Show a sale banner")
    history.git("revert", "--no-edit", "HEAD")

    session = history.start("planning", "03-05", "How could coupons stack?")
    session.reject("ExitPlanMode", {"plan": PLAN.partition("\n\n")[2]})
    session.prompt("[Request interrupted by user for tool use]")
    session = history.start("planned", "03-06", PLAN, "coupons")
    history.write("coupons")
    session.tool("TodoWrite", {"todos": [{"content": todo, "status": "pending"} for todo in ("Expiry", "Limits")]})
    history.commit("fix lint")

    history.start("elsewhere", "03-07", "Lower the tax on books", "books")
    history.write("tax", 5, is_kept=False)
    history.git("switch", "main")
    history.git("branch", "-D", "books", "kim/flat-tax-rates")

    session = history.start("closed", "03-08", "Try gift cards", "gifts")
    history.write("gifts", is_kept=False)
    body = "## Summary\n- Store gift cards as negative cart lines\n\n## Test plan\n- [ ] Add a card to the cart"
    session.bash(f"gh pr create --title 'Sell gift cards' --body '{body}'", f"{PULLS}/14")
    session.bash("gh pr close 14", "✓ Closed pull request acme/shop#14")

    session = history.start("helped", "03-08", "Why is it red?", "bot/lxml")
    session.bash("git commit -am 'Pin the parser to strict mode'", "[bot/lxml 1a2b3c4] Pin the parser to strict mode")
    session.bash("gh pr create -R lxml/lxml -t 'Allow strict mode' -b .", "https://github.com/lxml/lxml/pull/900")
    session.prompt("commit this")
    session.prompt("[Request interrupted by user]")
    history.git("switch", "main")
    history.git("branch", "-D", "bot/lxml")
    session.wait(hours=1)
    history.git("commit", "--allow-empty", "-m", "Bump lxml (#15)\n\n* Bump lxml\n\n* Pin the parser to strict mode")

    session = history.start("designed", "03-09", "sure")
    session.write("docs/plans/loyalty.md", "# Loyalty points design\n")

    session = history.start("asked", "03-09", "What does the importer do?")
    session.tool("TodoWrite", {"todos": [{"content": "Expiry", "status": "completed"}]})
    session.bash("pytest -q", "3 passed in 0.1s")
    session.wait(days=1)
    history.git("commit", "--allow-empty", "-m", "Release")


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outcomes").resolve()
    history = History(folder / "shop")
    play(history)
    return store_of(folder, *history.sessions)


@pytest.fixture(scope="module")
def entries(db):
    return {entry.id: entry for entry in etl.ledger_entries(db=db, all_projects=True)}


def test_outcomes(entries):
    assert {id: (entry.outcome, entry.status, entry.pull_request_number) for id, entry in entries.items()} == {
        "kim/flat-tax-rates": ("abandoned", "failed", None),
        "wishes": ("abandoned", "failed", None),
        "kim/pay-31-search": ("merged", "done", 12),
        "filters": ("merged", "done", 13),
        "direct": ("merged", "done", None),
        "undone": ("reverted", "failed", None),
        "coupons": ("open", "open", None),
        "books": ("unknown", "done", None),
        "gifts": ("abandoned", "failed", 14),
        "bot/lxml": ("merged", "done", 15),
        "designed": ("unknown", "done", None),
        "asked": ("unknown", "done", None),
        "planning": ("unknown", "done", None),
    }


def test_titles_come_from_the_best_witness(entries):
    assert {id: entry.title for id, entry in entries.items()} == {
        "kim/flat-tax-rates": "Flat tax rates",
        "wishes": "Keep a wish list for each customer",
        "kim/pay-31-search": "Search by <b>name</b> | *fast*",
        "filters": "Filter hits by price",
        "direct": "Issue credit notes for refunds",
        "undone": "Show a sale banner",
        "coupons": "Stack coupons at checkout",
        "books": "Lower the tax on books",
        "gifts": "Sell gift cards",
        "planning": "Stack coupons at checkout",
        "bot/lxml": "Allow strict mode",
        "designed": "Loyalty points design",
        "asked": "What does the importer do?",
    }


def test_approaches(entries):
    assert {id: entry.approach_taken for id, entry in entries.items() if entry.approach_taken} == {
        "filters": "Added a price filter that narrows the query before the hits are ranked.",
        **dict.fromkeys(("coupons", "planning"), PLAN.rpartition("\n")[2]),
        "bot/lxml": "Pin the parser to strict mode.",
        "gifts": "Store gift cards as negative cart lines.",
    }


def test_a_squash_is_not_listed_beside_its_commits(entries):
    assert [commit.message for commit in entries["filters"].commits] == ["wip"]


def test_a_ticket_groups_its_branches_and_counts_each_once(db, entries):
    tickets = {id: entry.ticket for id, entry in entries.items() if entry.ticket}
    assert tickets == {"kim/pay-31-search": "PAY-31", "filters": "PAY-31", "direct": "#48"}
    whole = etl.ledger_entry("pay-31", db=db)
    assert (whole.id, whole.kind, whole.branches) == ("PAY-31", "ticket", ["kim/pay-31-search", "filters"])
    assert whole.tokens_total == entries["filters"].tokens_total + entries["kim/pay-31-search"].tokens_total
    stats = etl.ledger_stats(db=db, all_projects=True)
    assert {one.epic_id: one.entries for one in stats.by_epic} == {"PAY-31": 2, "#48": 1}
    assert [(one.outcome, one.entries) for one in stats.by_outcome][:2] == [("merged", 4), ("open", 1)]
    with etl.connect(db) as con:
        [(used,)] = con.execute("select sum(tokens_total) from usage").fetchall()
    assert sum(one.tokens_total for one in stats.by_outcome) == used


def test_drift_takes_a_ticket_for_an_epic(db):
    with etl.connect(db) as con:
        scope = con.execute(script("drift/scope"), {"epic": "PAY-31", "project": None, "since": None}).fetchall()
    assert {session for session, *_ in scope} == {"merged", "squashed"}


def test_why_names_the_witnesses_of_an_entry_found_by_its_pull_request(db, cli):
    proof = cli("why", "#13", "--db", db).stdout
    for words in ("filters", "title from the pull request", "approach from the summary", "squashed.jsonl:4", "merged"):
        assert words in proof


def test_unfinished_leaves_out_what_later_work_finished(db, cli):
    rows = json.loads(cli("ask", "unfinished", "--all-projects", "--json", "--db", db).stdout)
    assert [(row["session_id"], row["detail"]) for row in rows] == [("planned", "Limits")]


def test_digest(db, cli):
    page = cli("digest", "--since", "2026-03-01", "--until", "2026-03-31", "--all-projects", "--db", db).stdout
    headings = [line.partition(",")[0] for line in page.splitlines() if line.startswith("## ")]
    assert headings[:4] == ["## Shipped (4", "## Open (1", "## Abandoned (1", "## Reverted (1"]
    assert r"- **Search by \<b\>name\</b\> \| \*fast\*** (#12, PAY-31, $" in page
    assert "- **Issue credit notes for refunds** (issue #48, $" in page
    assert "2 pieces of work that changed no file" in page
    february = etl.digest(since="2026-02", until="2026-02", all_projects=True, db=db)
    assert ({piece.entries[0] for piece in february.pieces}, february.cost_usd) == ({"wishes", "kim/flat-tax-rates"}, 0)
