"""Invented plans, each with the session that followed it, in one store."""

import pytest

import etl
from etl.parse.plans.claims import FIRM, read_claims
from tests.repository.checkouts import Checkout
from tests.transcripts import Transcript, store_of

DONE, EXPLAINED, MISSING = "implemented_as_specified", "diverged_documented", "not_implemented"
UNSURE = None
STEPS = {
    "absolute path": ("Update `/work/shop/cart/totals.py`", DONE),
    "file never edited": ("Update `docs/pricing.md`", MISSING),
    "new function": ("Add `apply_rebate` to `cart/totals.py`", DONE),
    "function never written": ("Add `split_payment`", MISSING),
    "spelled otherwise": ("Add `roundCents`", UNSURE),
    "only read": ("Add `legacy_total`", UNSURE),
    "optional": ("Optionally add `gift_note`", UNSURE),
    "example": ("Name the carriers, e.g. `fast_freight`", UNSURE),
    "written and deleted": ("Create `cart/draft.py`", MISSING),
    "renamed through the shell": ("Create `cart/tax.py`", DONE),
    "deleted": ("Delete `fax.py`", DONE),
    "not deleted": ("Delete `telex.py`", MISSING),
    "run": ("Run `pytest -q`", DONE),
    "never run": ("Run `ruff check .`", MISSING),
    "dropped by the person": ("Create `cart/loyalty.py`", EXPLAINED),
    "done in the next session": ("Add `print_receipt`", DONE),
    "changed later on the branch": ("Update `cart/labels.py`", DONE),
    "changed later elsewhere": ("Update `cart/stock.py`", MISSING),
    "changed by a script": ("Update `cart/rates.py`", DONE),
    "perhaps removed by a script": ("In `cart/rates.py`, remove `flat_rate`", UNSURE),
    "a file's name as data": ("Update the loader to accept `.cart.yaml`", UNSURE),
    "uses what was never written": ("Call `split_payment` at checkout", MISSING),
    "named otherwise": ("Add `load_price_list` for the suffix", "diverged_undocumented"),
    "says where": ("In `sum_lines`, call `apply_rebate`", DONE),
    "taken out again": ("Call `warm_cache` on start", MISSING),
    "a path with a gap": ("Update `cart/tot...py`", DONE),
    "a check after a label": ("Tests: `pytest -q`", DONE),
    "a hyphenated name is no verb": ("read-ahead: call `apply_rebate`", DONE),
    "rewritten in a file": ("Rewrite the intro at `docs/fees.md:3-5`", MISSING),
    "plain words in another language": ("在庫の表示を速くする", UNSURE),
    "name in another language": ("`apply_rebate` を追加する", DONE),
}
TALKED_ABOUT = """# Shipping
## Zones
**File**: `ship/zones.py` (new)

- Postal zones and parcel weights
## Files to modify
| Part | File |
|---|---|
| Couriers | `ship.toml` |
| Ideas | `notes/ideas.md` |
"""


def approved(session, plan, **options):
    t = Transcript(session, **options)
    t.prompt("Plan it.")
    t.tool("ExitPlanMode", {"plan": plan}, "User has approved your plan.")
    return t


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    t = approved(
        "first", "".join(f"- {text}\n" for text, _ in STEPS.values()), start="2026-03-02T09:00:00", branch="cart"
    )
    t.read("old.py", "def legacy_total(): ...")
    t.write("cart/totals.py", "def apply_rebate(total): ...\ndef round_cents(total): ...")
    t.write("cart/vat.py", "RATE = 20")
    t.write("cart/draft.py", "DRAFT = 1")
    t.bash("cd cart && mv vat.py tax.py && rm draft.py ../fax.py")
    t.bash("""python3 -c "p = 'cart/rates.py'; s = open(p).read(); open(p, 'w').write(s.replace('flat_rate', ''))" """)
    t.write("cart/load.py", "SUFFIX = '.cart.yaml'\ndef read_price_list(): ...\nwarm_cache()")
    t.edit("cart/load.py", "warm_cache()", "")
    t.prompt("Skip loyalty.py, we do not need it.")
    t.bash("pytest -q", "3 passed in 0.10s")
    second = Transcript("second", start="2026-03-05T09:00:00", branch="cart")
    second.prompt("Go on.")
    second.edit("cart/labels.py", "pass", "print_receipt()")
    other = Transcript("other", start="2026-03-06T09:00:00", branch="stock")
    other.prompt("Count the stock.")
    other.edit("cart/stock.py", "pass", "count()")
    idle = approved("idle", "- Create `a.py`\n- Create `b.py`\n- Add `c_d`\n", start="2026-06-01T09:00:00")
    hidden = approved("hidden", "- Create `e.py`\n", start="2026-07-01T09:00:00")
    hidden.tool("Task", {"subagent_type": "general-purpose", "prompt": "Do it."}, "Done.")
    talked = approved("talked", TALKED_ABOUT, start="2026-07-20T09:00:00")
    counts = {"toolStats": {"editFileCount": 0, "bashCount": 0, "readCount": 4}}
    talked.tool("Task", {"subagent_type": "librarian", "prompt": "Look it up."}, "Found.", details=counts)
    talked.write(
        "notes/ideas.md", "ship/zones.py would hold postal zones and parcel weights, and ship.toml the couriers."
    )
    till = Checkout(folder / "till", start="2026-08-01T09:00:00")
    till.commit("Start", {"main.py": "open_drawer()", "coins.py": "", "notes.py": ""})
    plan = "- Create `scan.py`\n- Add `read_barcode`\n- Delete `coins.py`\n- Create `card.py`\n- Delete `notes.py`\n"
    begun = approved("by hand", plan, cwd=till.folder.as_posix(), start="2026-08-01T09:30:00")
    begun.edit("main.py", "open_drawer()", "open_drawer(1)")
    till.commit("Scan", {"scan.py": "def read_barcode(): ...", "coins.py": None})
    return store_of(folder, t, second, other, idle, hidden, talked, begun)


@pytest.fixture(scope="module")
def reports(db):
    return {report.session_id: report for report in etl.check_plans(db=db, all_projects=True)}


@pytest.mark.parametrize("case", STEPS)
def test_class(reports, case):
    status, finding = dict(zip(STEPS, reports["first"].findings(), strict=True))[case]
    assert (UNSURE if finding.is_unsure else status) == STEPS[case][1]


def test_a_plan_that_was_never_started_is_one_row(reports):
    [(status, finding)] = reports["idle"].findings()
    assert (status, finding.is_unsure) == (MISSING, False)
    assert finding.reason == "The plan was approved and never started: no file was changed for its 3 steps."


def test_work_done_by_hand_is_found_in_the_repository(reports):
    found = [(status, finding.is_unsure) for status, finding in reports["by hand"].findings()]
    assert found == [(DONE, False)] * 3 + [(MISSING, False)] * 2


def test_a_subagent_without_a_transcript_may_have_done_it(reports):
    assert [finding.is_unsure for _, finding in reports["hidden"].findings()] == [True]
    assert reports["hidden"].action_items == []


def test_neither_notes_about_a_file_nor_a_subagent_that_only_read_have_written_it(reports):
    found = [(status, finding.is_unsure) for status, finding in reports["talked"].findings()]
    assert found == [(MISSING, False), (MISSING, False), (DONE, False)]


def test_unsure_rows_stand_apart_and_why_names_the_failed_claim(cli, db, reports):
    sure, _, unsure = cli("drift", "--plans", "--all-projects", "--db", db).stdout.partition("Could not tell:")
    assert "split_payment" in sure and "gift_note" not in sure and "gift_note" in unsure
    line = list(STEPS).index("function never written") + 1
    why = cli("why", f"{reports['first'].spec_path}:{line}", "--db", db).stdout
    assert "failed: name split_payment" in why and "by rule claim-failed" in why


@pytest.mark.parametrize(
    ("text", "lead", "firm"),
    [
        ("Add a `--dry-run` flag", "", [("name", "--dry-run")]),
        ("Call `send_mail` from the job", "", []),
        ("Add `send_mail` instead of `post_mail`", "", [("name", "send_mail")]),
        ("`jobs/mail.py` - send it", "Files to modify", [("file", "jobs/mail.py")]),
        ("`jobs/mail.py` - sends it", "Existing code to reuse", []),
        ("Send it twice", "**File**: `jobs/mail.py`", [("home", "jobs/mail.py")]),
        ("Send it twice", "Follow the pattern from `jobs/mail.py`", []),
        ("An empty address", "Tests", [("role", "tests")]),
        ("Update `jobs/mail.py` ✅ DONE", "", []),
    ],
)
def test_what_a_step_firmly_claims(text, lead, firm):
    claims = read_claims(text, lead, "", is_plan=True).claims
    assert [(claim.kind, claim.subject) for claim in claims if claim.weight == FIRM] == firm
