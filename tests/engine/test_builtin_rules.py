import pytest

from etl.engine.check import check_packs, examples_of
from etl.engine.contents import Contents
from etl.engine.packs import pack_files

EXAMPLES = [
    (rule.table.name, subject) for rule in Contents(pack_files([])).rules.values() for subject, _ in examples_of(rule)
]


@pytest.fixture(scope="module")
def findings():
    return check_packs()


@pytest.mark.parametrize(("rule", "subject"), EXAMPLES)
def test_example(findings, rule, subject):
    (finding,) = (found for found in findings if (found.rule, found.subject) == (rule, subject))
    assert finding.level == "ok", f"{finding.place}: {finding.message}"


def test_the_linter_finds_nothing(findings):
    assert [f"{found.place}: {found.message}" for found in findings if found.subject in ("lint", "file")] == []
