import pytest

from etl.parse.accounts import tickets, titles
from etl.parse.accounts.approaches import gist, of_description, of_plan, of_summary
from etl.parse.accounts.grades import FAIR, GOOD, POOR
from etl.parse.accounts.weights import Edit, weighed


@pytest.mark.parametrize(
    ("grade", "subjects"),
    [
        (GOOD, ["Round totals to cents", "fix(cart): keep coupons", "Fix the checkout", "合計の丸めを修正"]),
        (FAIR, ["coupons", "test: cover empty carts", "Fix typo in the receipt footer"]),
        (POOR, ["wip", "fix lint", "Initial commit", "address review comments", "Address PR feedback on coupons"]),
        (POOR, ["Merge branch 'main' into kim/coupons", "fixup! Round totals", "Plan", "Context", "1", "", None]),
    ],
)
def test_a_subject_is_graded_by_what_it_names(grade, subjects):
    assert [titles.of_subject(subject).grade for subject in subjects] == [grade] * len(subjects)


@pytest.mark.parametrize(
    ("plan", "title"),
    [
        ("# Plan: Stack coupons\n\n## Context\nText.", "Stack coupons"),
        ("\n# Coupon Stacking Implementation Plan\n", "Coupon Stacking"),
        ("Stack coupons at checkout\n\n```sh\n# Run the server\n```", "Stack coupons at checkout"),
        ("# Plan\n\n## Steps", None),
        ("## Current behaviour\nText.\n## Steps", None),
    ],
)
def test_a_plan_goes_by_its_own_heading(plan, title):
    assert titles.of_plan(plan).text == title


@pytest.mark.parametrize(
    ("branch", "title"),
    [
        ("kim/shop-31-stack-two-coupons", "Stack two coupons"),
        ("fix/empty_cart_crash", "Fix empty cart crash"),
        ("claude/stack-coupons-x7Kq2", "Stack coupons"),
        ("deps/image-tools-63a9076cf5", "Image tools"),
        ("kim/wip", None),
        ("worktree-quiet-red-fox", None),
        ("#12", None),
        ("-", None),
    ],
)
def test_a_branch_reads_as_words(branch, title):
    assert titles.of_branch(branch).text == title


@pytest.mark.parametrize(
    ("request_", "title", "grade"),
    [
        ("ok, can you add a coupon field to the cart?", "Add a coupon field to the cart", GOOD),
        ("Totals are off by a cent. Please round prices half up.", "Round prices half up", GOOD),
        ("The cart is slow so we should cache the price lookups", "Cache the price lookups", GOOD),
        ("/build create a coupon editor", "Create a coupon editor", GOOD),
        ("2026-03-02 09:00:01 ERROR pool closed\n\nThe importer stops at night", "The importer stops at night", FAIR),
        ("fix this in the receipt printer", "Fix this in the receipt printer", FAIR),
        ("yes", "yes", POOR),
        ("/review 12", "/review 12", POOR),
        ("commit the coupon changes and push", "commit the coupon changes and push", POOR),
    ],
)
def test_a_request_is_cut_to_what_it_asks(request_, title, grade):
    assert titles.of_request(request_) == (title, grade)


def test_a_release_is_named_with_what_is_in_it():
    told = of_description("Gift cards and a faster search. See the changelog.")
    assert (
        titles.of_commit("Bump version to 2.1.0", told)[0].text
        == "Bump version to 2.1.0: Gift cards and a faster search"
    )


def test_a_session_named_like_a_branch_reads_as_words():
    assert titles.of_session("stack-two-coupons") == ("Stack two coupons", GOOD)


def test_a_statement_is_not_cut_inside_code():
    said = "Moved the rounding of totals to `mode: half-up` in the settings: one place"
    assert titles.of_statement(said).text == said.rpartition(":")[0]


def test_the_gist_of_an_approach_is_its_first_deed():
    assert gist("Fixes the wrong totals. Floats drift apart. Keep the sum in cents.") == "Keep the sum in cents."
    assert gist("Totals were off by a cent. Floats drift apart.") == "Totals were off by a cent."


def test_upkeep_names_a_pull_request_of_nothing_else():
    assert titles.of_pull_request("test: cover empty carts") == ("test: cover empty carts", GOOD)


def test_a_text_that_only_states_the_problem_falls_behind():
    assert (
        of_description("Totals are off by a cent in large carts. Customers see it on the receipt and write in.").grade
        == FAIR
    )


FORM = """Totals are off by a cent. Large carts show it most. Customers write in.

This rounds the total once, after tax.

- [ ] New feature for the checkout

## Type of change
- [x] New feature (which adds functionality)

## Links
- This PR fixes or closes issue: n/a"""
SUMMARY = """Perfect! All 14 tests pass. Here's a summary of the changes:

## Changes
- `src/shop/cart.py:40-52` — Replaced the float total with a sum of integer cents
- The receipt now rounds once, after tax is applied

## Next steps
- Added caching would help with large carts

Want me to commit this?"""
PLAN = """# Stack coupons

## Context
Customers can use only one coupon.

## Approach
Keep coupons in an ordered list on the cart. Percentages apply before fixed amounts.

## Verification
Add two coupons and check the total."""
STEPS = """# Gift wrapping

## Context
Parcels go out bare. We want a wrapping option for each line of the cart.

## Root causes
### 1. The cart has no options

## Changes
### 1. Store the choice on the line (`cart/lines.py`)
### 2. `cart/totals.py`
Add the wrapping fee before tax.
### 3. Tests"""
BY_FILE = """All tests pass.

### `types.py`
- Added a `fee` field to the line's record

### `totals.py`
- Rewrote the total as a fold over the lines:
  - fees come before tax
  - rounding comes last
- Removed the cached subtotal, which went stale
  - Its two callers compute it

### `test_totals.py`
- Added three cases with fees"""
LONG = f"""Receipts of large carts are off by a cent. {"Each line is rounded on its own and the errors add up. " * 4}

The old sum ran over floats. Replace it with a sum of cents.

Update the docs to match."""


def of_report(text):
    return of_summary(text, {"types.py": 0.1, "totals.py": 1, "test_totals.py": 0.3})


@pytest.mark.parametrize(
    ("text", "read", "told"),
    [
        (
            SUMMARY,
            of_report,
            "Replaced the float total with a sum of integer cents (`cart.py`). "
            "The receipt now rounds once, after tax is applied.",
        ),
        (
            PLAN,
            of_plan,
            "Keep coupons in an ordered list on the cart. Percentages apply before fixed amounts.",
        ),
        (
            "| File | Change |\n|---|---|\n| `tax.py` | Rates come from the region table |\n",
            of_report,
            "Rates come from the region table (`tax.py`).",
        ),
        ("Done. I've moved the tax rates into a table.", of_report, "Moved the tax rates into a table."),
        (
            "税率をテーブルに移動し、丸め処理を修正しました。",
            of_report,
            "税率をテーブルに移動し、丸め処理を修正しました。",
        ),
        (FORM, of_description, FORM[: FORM.index("\n\n- [")].replace("\n\n", " ")),
        (
            LONG,
            of_description,
            "Receipts of large carts are off by a cent. The old sum ran over floats. Replace it with a sum of cents.",
        ),
        (
            STEPS,
            of_plan,
            "We want a wrapping option for each line of the cart. "
            "Steps: Store the choice on the line; Add the wrapping fee before tax.",
        ),
        (
            BY_FILE,
            of_report,
            "Rewrote the total as a fold over the lines: fees come before tax; rounding comes last. "
            "Removed the cached subtotal, which went stale.",
        ),
        (
            "Rejected two findings of the review.\n\nAdded a cap on coupons.",
            of_report,
            "Added a cap on coupons.",
        ),
        ("Committed and pushed to the branch. Run the server to see it.", of_report, None),
        ("## Test plan\n- [ ] Add a coupon and check the total", of_description, None),
    ],
)
def test_an_approach_says_how_and_nothing_else(text, read, told):
    assert read(text).text == told


def test_tickets_are_told_from_standards_and_list_items():
    text = "SHOP-31: use UTF-8 and SHA-256 (CVE-2026-1234), as in item #2. Closes #48; see OPS-7 and Chrome MV-3.1"
    assert list(tickets.in_text(text)) == [("SHOP-31", True), ("OPS-7", False), ("#48", True)]
    assert tickets.after_title("Round totals (#48)") == [("#48", True)]
    assert tickets.after_title("Follow #48 up") == []
    assert tickets.in_request("Take on issue #2") == [("#2", True)]
    assert tickets.in_request("Fix issue #2", is_reply=True) == tickets.in_request("Compare OPS-7 with OPS-9") == []


@pytest.mark.parametrize(
    ("branch", "found"),
    [
        ("kim/shop-31-coupons", [("SHOP-31", True)]),
        ("feature/BILLING-4_totals", [("BILLING-4", True)]),
        ("fix/issue-48", [("#48", True)]),
        ("48-empty-cart", [("#48", True)]),
        ("improve-search-2", [("SEARCH-2", False)]),
        ("blog-500-error", [("BLOG-500", False)]),
        ("404-page", []),
        ("issue-404", [("#404", True)]),
        ("fix/utf-8-names", []),
        ("release-1-4-2", []),
        ("20260302-coupons", []),
    ],
)
def test_tickets_in_branches(branch, found):
    assert list(tickets.in_branch(branch)) == found


def test_an_account_goes_to_the_work_with_most_of_its_edits():
    edits = [Edit(2, 5, "a"), Edit(4, 30, "b"), Edit(6, 30, "c"), Edit(9, 99, "c")]
    assert weighed(edits, 0, 0, 5) == (4, 30, False)
    assert weighed(edits, 0, 0, 7) == (4, 30, True)
    assert weighed(edits, 10, 10, 20) == (10, 0, False)
