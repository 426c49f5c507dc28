"""Tell a program's options from its operands, by rules/tables/programs.toml."""

from collections.abc import Iterator, Sequence

from etl.parse.tables import from_tables, table


@from_tables
def _valued_options() -> dict[str, set[str]]:
    valued: dict[str, set[str]] = {}
    for names, options in table("programs")["valued_options"].items():
        for program in names.split("|"):
            valued.setdefault(program, set()).update(options)
    return valued


def scan(program: str, args: Sequence[str]) -> Iterator[tuple[int, str | None, str]]:
    """Each option as (index, option, its value or ""), and each operand as (index, None, operand)."""
    valued = _valued_options().get(program, frozenset())
    words = enumerate(args)
    for index, word in words:
        if word == "--":
            yield from ((later, None, operand) for later, operand in words)
        elif word[:1] == "+" and program == "cargo":
            yield index, word, ""
        elif word[:1] != "-" or word == "-":
            yield index, None, word
        elif word in valued:
            yield index, word, next(words, (0, ""))[1]
        elif word[1] == "-" or len(word) == 2:
            option, _, value = word.partition("=")
            yield index, option, value
        else:
            yield index, word, ""
            for place, letter in enumerate(word[1:], start=2):
                if "-" + letter in valued:
                    yield index, "-" + letter, word[place:] or next(words, (0, ""))[1]
                    break
                if not letter.isalpha():
                    break
                yield index, "-" + letter, ""


def split(program: str, args: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The operands, and the options with their values."""
    operands, options = [], {}
    for _, option, value in scan(program, args):
        if option is None:
            operands.append(value)
        else:
            options[option] = value
    return operands, options
