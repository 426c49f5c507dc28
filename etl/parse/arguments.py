"""Tell a program's options from its operands, by rules/tables/programs.toml."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from etl.tables import from_tables, spellings, table


class Arguments(NamedTuple):
    """The operands, subcommands first, and each option with its values. A flag's value is empty."""

    operands: list[str]
    options: dict[str, list[str]]

    def values(self, *names: str) -> list[str]:
        return [value for name, values in self.options.items() if name in names for value in values]

    def value(self, *names: str) -> str | None:
        return next(reversed(self.values(*names)), None) or None

    def has(self, *names: str) -> bool:
        return not self.options.keys().isdisjoint(names)


def read_arguments(program: str, args: Sequence[str]) -> Arguments:
    found = Arguments([], {})
    for _, option, value in scan(program, args):
        (found.operands if option is None else found.options.setdefault(option, [])).append(value)
    return found


def scan(program: str, args: Sequence[str]) -> Iterator[tuple[int, str | None, str]]:
    """Each option as (index, option, its value or ""), and each operand as (index, None, operand).

    Reads `--name=value`, `--name value` and clusters such as `-qam value`.
    """
    path: tuple[str, ...] = (program,)
    valued = _valued_options().get(path, set())
    words = enumerate(args)
    for index, word in words:
        if word == "--":
            yield from ((later, None, operand) for later, operand in words)
        elif word[:1] == "+" and program == "cargo":
            yield index, word, ""
        elif word[:1] != "-" or word == "-":
            yield index, None, word
            if len(path) == 1:
                path = (program, word)
                valued = valued.union(_valued_options().get(path, ()))
        elif word in valued:
            yield index, word, next(words, (0, ""))[1]
        elif word[1] == "-" or len(word) == 2:
            option, _, value = word.partition("=")
            yield index, option, value
        else:
            yield index, word, ""
            for place, letter in enumerate(word[1:], start=2):
                if "-" + letter in valued:
                    yield index, "-" + letter, word[place:].removeprefix("=") or next(words, (0, ""))[1]
                    break
                if not letter.isalnum():
                    break
                yield index, "-" + letter, ""


@from_tables
def _valued_options() -> dict[tuple[str, ...], set[str]]:
    valued: dict[tuple[str, ...], set[str]] = {}
    for names, options in table("programs")["valued_options"].items():
        for path in spellings(names):
            valued.setdefault(path, set()).update(options)
    return valued
