import json
import shutil
import subprocess
import sys

import duckdb
import pytest

import etl
from etl.drift import following, specs
from etl.drift.report import STATUSES
from tests.secrets import SECRETS
from tests.transcripts import Transcript

SPEC = "# Shop\n\n- Expired coupons are rejected\n- Invoices carry a barcode\n\n## Later\n\n- Gift wrap\n"
PLAN = """# Plan

1. Add an invoice footer
2. Add loyalty points
3. Replace the old block with:
   ```python
   total = subtotal + carriage
   ```
4. Keep the layout as it is
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loaded")
    march = Transcript("march")
    march.prompt("Work on shop-1.1")
    march.bash("bd update shop-1.1 --status in_progress", "✓ Updated issue: shop-1.1")
    march.write("coupons.py", "def reject_expired_coupon(): ...")
    march.bash("bd close shop-1.1", "✓ Closed shop-1.1")
    march.save(folder / "projects")
    may = Transcript("may", start="2026-05-04T09:00:00")
    may.prompt("Plan the invoices.")
    may.write("points.py", "loyalty_points = 0")
    may.reject("ExitPlanMode", {"plan": "- Add a fax line"})
    may.tool("ExitPlanMode", {"plan": PLAN}, "User has approved your plan.")
    may.prompt(f"Implement the following plan:\n\n{PLAN}")
    may.write("invoice.py", "def invoice_footer(): ...\ntotal = subtotal + carriage")
    may.save(folder / "projects")
    etl.run([folder / "projects"], db=folder / "store" / "facts.duckdb")
    return folder


@pytest.fixture
def db(loaded, tmp_path, monkeypatch):
    path = shutil.copytree(loaded / "store", tmp_path / "store") / "facts.duckdb"
    monkeypatch.setenv("ETL_DB", str(path))
    return path


@pytest.fixture
def spec(home):
    path = home / "spec.md"
    path.write_text(SPEC)
    return path


def viewed(db):
    with duckdb.connect(str(db), read_only=True) as con:
        return con.execute("select line, status from drift where origin = 'spec' order by line").fetchall()


def test_json_since_and_fail_under(cli, db, spec):
    spec.write_text(SPEC.replace("carry a barcode", "have a footer"))
    result = cli("drift", spec, "--json", "--since", "2026-04", "--fail-under", 51, code=1)
    report = json.loads(result.stdout)
    assert (report["total_requirements"], report["match_percentage"]) == (3, 50)
    assert [[item["line"] for item in report[name]] for name in STATUSES] == [[4], [], [], [3], [8]]
    assert "50% implemented as specified, which is under 51%" in result.stderr


def test_text_from_a_spec_stays_text(cli, db, spec):
    secret = SECRETS[0]
    spec.write_text(f"- Show <b>tax</b> `now` \x1b[31mloudly\n- Log in with {secret.text}\n", encoding="utf-16")
    markdown = cli("drift", spec, "--format", "markdown", "--fail-under", 0).stdout
    assert r"Line 1: Show \<b\>tax\</b\> `now` loudly" in markdown
    assert not any(part in markdown or part.encode() in db.read_bytes() for part in secret.parts)


def test_a_secret_of_many_lines_moves_no_line(spec):
    edge = "-----{} RSA PRIVATE" + " KEY-----\n"
    spec.write_text("```\n" + edge.format("BEGIN") + ("QUJD" * 16 + "\n") * 4 + edge.format("END") + "```\n- Add tax\n")
    text = specs.read_spec(str(spec))
    assert "QUJD" not in text
    assert [one.line for one in specs.requirements_of(text, "spec.md")] == [9]


def test_an_epic_narrows_the_evidence(cli, db, spec):
    spec.write_text(SPEC.replace("carry a barcode", "have a footer"))
    report = json.loads(cli("drift", spec, "--json", "--epic", "shop-1").stdout)
    assert [item["line"] for item in report["implemented_as_specified"]] == [3]


@pytest.mark.slow
def test_the_view_follows_new_work_and_the_spec_until_it_is_forgotten(cli, loaded, db, spec, tmp_path, monkeypatch):
    assert "1 of 2 implemented as specified (50%)" in cli("drift", spec).stdout
    june = Transcript("june", start="2026-06-01T09:00:00")
    spec.write_text("- Add `invoice_barcode`\n")
    etl.run([loaded / "projects"], db=db)
    # A large project is checked again only for work that bears on the spec.
    checks, check = [], following._check
    monkeypatch.setattr(following, "_check", lambda *given: checks.append(check(*given)))
    monkeypatch.setattr(following, "LARGE", 1)
    monkeypatch.setattr(following, "GROWTH", 10)
    for text, count, status in ("count_stock()", 0, STATUSES[3]), ("invoice_barcode()", 1, STATUSES[0]):
        june.write("labels.py", text)
        etl.run(june.save(tmp_path / "projects"), db=db)
        assert (len(checks), viewed(db)) == (count, [(1, status)])
    spec.unlink()
    etl.run([tmp_path / "projects"], db=db)
    assert viewed(db) == [(1, "implemented_as_specified")]
    cli("drift", spec, "--forget")
    assert viewed(db) == []


def test_an_approved_plan_counts_once_and_only_later_work_counts(cli, db):
    table = cli("drift", "--plans").stdout
    assert "Plan approved on 2026-05-04" in table
    assert "Add loyalty points" in table
    assert "Add an invoice footer" not in table
    assert "2 of 3 implemented as specified (66.7%). Unsure of 1: 1 perhaps not implemented.\n" in table
    assert table.endswith("1 plan: 0 of 3 steps drifted. Unsure of 1.\n")
    assert json.loads(cli("drift", "--plans", "--json", "--since", "2026-06-01").stdout) == []


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("# Shop\n\nIt sells books.\n", ("--fail-under", 80), "no requirements found"),
        ("\n" * (specs.MAX_LINES + 1), (), "more lines than the limit"),
        (">" * 100 + " It MUST work", (), "line 1 is nested deeper than the limit"),
        (SPEC, ("--since", "soon"), 'cannot read "soon" as a time'),
        ("a\0b", (), "is not text"),
        ("- Add tax\n" * (specs.MAX_REQUIREMENTS + 1), (), "the limit is 1,000"),
        ("x" * (specs.MAX_BYTES + 1), (), "larger than the limit"),
        (SPEC, ("--epic", "shop-9"), 'no work is recorded for the epic "shop-9"'),
        (SPEC, ("--project", "."), "the store has no sessions of"),
        (SPEC, ("--forget",), "is not remembered"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_say_why(cli, db, spec, content, options, message):
    spec.write_text(content)
    assert message in cli("drift", spec, *options, code=2 if "--since" in options else 1).stderr


def test_a_spec_with_no_requirements_says_so(cli, spec):
    spec.write_text("# Shop\n\nIt sells books.\n")
    result = cli("drift", spec, "--json")
    assert "no requirements found" in result.stderr
    assert (json.loads(result.stdout)["total_requirements"], json.loads(result.stdout)["match_percentage"]) == (0, None)


def test_a_run_imports_nothing_heavy_for_drift():
    code = "import sys, etl.drift.following; print({'markdown_it', 'etl.drift.report'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_usage(cli):
    assert "either a SPEC or --plans" in cli("drift", code=2).stderr


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "shop"
    subprocess.run(["git", "init", "-q", root], check=True)
    (root / "tax.py").write_text("import os\ndef old_rate(): ...\ndef round_cents(price): ...\n")
    (root / "spec.md").write_text(
        "- Remove `old_rate`\n- Delete `fax.py`\n- Prices go through `round_cents`\n- Add `new_rate`\n"
        "- Show the `price`\n"
    )
    (root / "notes.md").write_text("new_rate")
    return root


def test_the_checkout_is_further_evidence(db, checkout, tmp_path):
    t = Transcript("local", cwd=checkout.as_posix())
    t.edit("tax.py", "def old_rate(): ...", "")
    t.tool("Task", {"subagent_type": "general-purpose", "prompt": "Do the rest."}, "Done.")
    t.save(tmp_path / "projects")
    etl.run([tmp_path / "projects"], db=db)
    report = etl.check_drift(checkout / "spec.md", db=db, project=checkout)
    assert [(status, finding.is_unsure) for status, finding in report.findings()] == [
        ("not_implemented", True),
        ("implemented_as_specified", False),
        ("implemented_as_specified", True),
        ("not_implemented", False),
        ("implemented_as_specified", True),
    ]
    unused = report.implemented_as_specified[1]
    assert (unused.evidence[0].kind, unused.evidence[0].line) == ("checkout", 3)
    assert "declared and hardly used" in unused.reason
