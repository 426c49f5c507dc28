"""The lookup tables in rules/tables/, which hold what the shell and output parsers know about programs."""

import re
import tomllib
from functools import cache
from itertools import product
from typing import Any

from etl.resources import data_folder


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((data_folder("rules") / "tables" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def pattern(name: str, *lists: str) -> re.Pattern[str]:
    """Any of the regular expressions in these lists of a table."""
    return re.compile("|".join(each for key in lists for each in table(name)[key]), re.MULTILINE)


def spellings(pattern: str) -> list[tuple[str, ...]]:
    """Every sequence of words that a pattern such as "npm|pnpm add|i" stands for."""
    return list(product(*(word.split("|") for word in pattern.split())))
