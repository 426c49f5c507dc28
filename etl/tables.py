"""The word tables in rules/tables/, which hold what is known about words, with the additions of users' packs."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, TypeVar, cast

from etl.errors import EtlError, did_you_mean
from etl.resources import DATA

Table = dict[str, Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_KINDS = {dict: "a table", list: "a list", str: "text", int: "a whole number", bool: "true or false"}
_REFERENCE = re.compile(r"\{([a-z][a-z_0-9]+)\}")
_NO_GROUP = r"\\.|\[(?:\\.|[^]\\])*]|[^()[\\]"
_LOOKAROUND = re.compile(rf"(?<!\\)\(\?<?[=!](?:{_NO_GROUP}|\((?:{_NO_GROUP})*\))*\)")
_additions: dict[str, Sequence[Table]] = {}
_caches: list[Callable[[], None]] = []


def from_tables(function: Function, most: int = 1 << 15) -> Function:
    """Cache a function whose result depends on the tables, until other additions are used."""
    cached = lru_cache(maxsize=most)(function)
    _caches.append(cached.cache_clear)
    return cast(Function, cached)


def use(additions: Mapping[str, Sequence[Table]]) -> None:
    """Have this process read the tables with these additions, by the name of the table."""
    if additions != _additions:
        _additions.clear()
        _additions.update(additions)
        for clear in _caches:
            clear()


@from_tables
def table(name: str) -> Table:
    import tomllib  # Most hooks need no table.

    data = tomllib.loads((DATA / "rules" / "tables" / f"{name}.toml").read_text(encoding="utf-8"))
    for addition in _additions.get(name, ()):
        data = merged(data, addition)
    return data


def merged(known: Table, added: Table, place: str = "") -> Table:
    """Lists gain the added items at their start, tables merge, and any other value is replaced."""
    result = dict(known)
    fields = {field for value in known.values() if isinstance(value, dict) for field in value}
    for key, value in added.items():
        if key not in known:
            # A new top-level key must be a table like the existing ones, such as one more test runner.
            if not place and not (isinstance(value, dict) and value.keys() <= fields):
                advice = did_you_mean(key, known) or f"; write it like one of {', '.join(known)}"
                raise EtlError(f'the table cannot take "{key}"{advice}')
            result = {key: value, **result}
        elif type(value) is not type(known[key]) and {type(value), type(known[key])} != {int, float}:
            raise EtlError(f'"{place}{key}" must be {_KINDS.get(type(known[key]), "a number")}')
        elif isinstance(value, dict):
            result[key] = merged(known[key], value, f"{place}{key}.")
        else:
            result[key] = [*value, *known[key]] if isinstance(value, list) else value
    return result


@from_tables
def pattern(name: str, *lists: str) -> re.Pattern[str]:
    """Any of the regular expressions in these lists of a table."""
    return re.compile("|".join(each for key in lists for each in table(name)[key]), re.MULTILINE)


@from_tables
def screen(name: str, *lists: str) -> Callable[[str], object]:
    """A quick test that is true wherever `pattern` matches, and seldom elsewhere.

    RE2 tries all alternatives in one pass, where `re` tries each at every character. It has no lookarounds, and leaving
    them out only lets more through. Its classes such as \\w are ASCII, so it may miss a match that
    rests on other letters.
    """
    if any(key in addition for addition in _additions.get(name, ()) for key in lists):
        return lambda text: True  # A pack may write what RE2 refuses or reads otherwise, such as {,3}.
    import re2

    loose, count = pattern(name, *lists).pattern, 1
    while count:
        loose, count = _LOOKAROUND.subn("", loose)
    search = re2.compile(f"(?m){loose}".encode()).search
    return lambda text: search(text.encode("utf-8", "replace"))


@from_tables
def expression(name: str, key: str) -> str:
    """The regular expression under a key of a table, with the {key} references in it filled in."""
    written = table(name)[key]
    return filled(name, written if isinstance(written, str) else "|".join(written))


def filled(name: str, written: str, /, **own: str) -> str:
    """An expression without its line breaks, and with each {key} replaced: from `own`, or else from the table."""
    return _REFERENCE.sub(
        lambda key: filled(name, own[key[1]]) if key[1] in own else expression(name, key[1]), written.replace("\n", "")
    )


@from_tables
def regex(name: str, key: str) -> re.Pattern[str]:
    return re.compile(expression(name, key))


@from_tables
def listed_words(name: str, key: str) -> frozenset[str]:
    return frozenset(table(name)[key])


def spellings(pattern: str) -> list[tuple[str, ...]]:
    """Every sequence of words that a pattern such as "npm|pnpm add|i" stands for."""
    return list(product(*(word.split("|") for word in pattern.split())))
