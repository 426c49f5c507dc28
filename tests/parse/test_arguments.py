import shlex

import pytest

from etl.parse.arguments import read_arguments


def read(command):
    program, *args = shlex.split(command)
    return read_arguments(program, args)


@pytest.mark.parametrize(
    ("command", "operands"),
    [
        ("git -C app commit --author Ada -qam Tidy src", ["commit", "src"]),
        ("git tag --author v1", ["tag", "v1"]),
        ("bd close -f a-1", ["close", "a-1"]),
        ("bd create -f plan.md", ["create"]),
        ("rm -r -- -odd", ["-odd"]),
    ],
)
def test_a_subcommand_decides_which_options_take_a_value(command, operands):
    assert read(command).operands == operands


def test_values_are_read_in_every_spelling():
    assert read("git commit -m a -mb -qm=c --message=d --message e").values("-m", "--message") == list("abcde")


def test_a_value_is_never_taken_for_an_option():
    given = read("gh pr create --title --body")
    assert (given.value("--title"), given.has("--body")) == ("--body", False)
