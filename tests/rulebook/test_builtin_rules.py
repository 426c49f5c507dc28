import pytest

from etl.rulebook.check import check_rules, examples_of
from etl.rulebook.modules import read_modules

EXAMPLES = [
    (rule.table.name, subject)
    for module in read_modules([])
    for rule in module.rules
    for subject, _ in examples_of(rule)
]


@pytest.fixture(scope="module")
def findings():
    return check_rules()


@pytest.mark.parametrize(("rule", "subject"), EXAMPLES)
def test_example(findings, rule, subject):
    (finding,) = (found for found in findings if (found.rule, found.subject) == (rule, subject))
    assert finding.level == "ok", f"{finding.place}: {finding.message}"


def test_the_linter_finds_nothing(findings):
    assert [f"{found.place}: {found.message}" for found in findings if found.subject == "lint"] == []
