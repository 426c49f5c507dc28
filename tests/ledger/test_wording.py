import pytest

import etl
from tests.transcripts import Transcript

CLAIMS = {
    "Done. All tests are now passing.": True,
    "The test suite is green": True,
    "I'll commit with all tests passing.": True,
    "It should hold. Tests pass!": True,
    "Do the tests pass?": False,
    "Once the tests pass, we merge.": False,
    "The test passes a list.": False,
    "The contest passed.": False,
}
SPECS = {
    "Read README.md, then follow docs/Plan-2.md and docs/specs/b.md.": "docs/Plan-2.md",
    "Meet requirements.md": "requirements.md",
    "Pin it in requirements.txt, as explanation.md says": None,
}


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wording")
    turns = {text: ("Tidy up", text) for text in CLAIMS} | {text: (text, "Done.") for text in SPECS}
    for number, (request, reply) in enumerate(turns.values()):
        session = Transcript(f"s{number}")
        session.prompt(request)
        session.say(reply)
        session.save(folder / "projects")
    etl.run([folder / "projects"], db=folder / "facts.duckdb")
    return {text: etl.ledger_entry(f"s{number}", db=folder / "facts.duckdb") for number, text in enumerate(turns)}


def test_only_a_plain_statement_claims_that_tests_pass(entries):
    assert {text: entries[text].has_unbacked_test_claim for text in CLAIMS} == CLAIMS


def test_the_first_plan_or_spec_of_a_request_is_its_spec(entries):
    assert {text: entries[text].spec_path for text in SPECS} == SPECS
