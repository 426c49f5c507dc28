"""The [[rule]] tables of a pack's TOML files, and the built-in pack's [[parser]] and [[step]] tables."""

from __future__ import annotations

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from etl.config import describe_invalid
from etl.datalog.syntax import Source
from etl.engine.packs import PackFile
from etl.errors import EtlError, did_you_mean
from etl.files import read_text

# The lowest and highest confidence of each tier's built-in rules.
TIERS = {"observed": (1.0, 1.0), "inferred": (0.8, 0.9), "stated": (0.6, 0.7), "workflow": (0.5, 0.5)}

_RULE_START = re.compile(r"\[\[[ \t]*rule[ \t]*\]\][ \t]*(?:#.*)?$", re.MULTILINE)
_BEFORE_TABLE = re.compile(r"^(?=[ \t]*\[+[ \t]*(?:rule|predicate)s?[ \t]*\]*[ \t]*(?:#.*)?$)", re.MULTILINE)


class RuleTable(BaseModel):
    """One [[rule]]. Its examples are validated when they are run, so that a slip in one never stops `etl run`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    name: str = Field(pattern=r"^\w[\w.: /-]*$", max_length=100)
    about: str = ""
    confidence: float = Field(gt=0, le=1)
    datalog: str | None = None
    sql: str | None = None
    predicate: str | None = Field(None, pattern=r"^[a-z][a-z0-9_]*$")
    scope: Literal["session", "project", "whole"] = "whole"
    fires: list[dict[str, Any]] = []
    silent: list[dict[str, Any]] = []


class Function(BaseModel):
    """One [[parser]], which makes relations of those that it reads, or one [[step]], which writes the store's tables.

    `function` is "module:name". `tables` are the word tables that it uses, and `settings` the config file's sections.
    A parser is given whole sessions, whole projects or everything, as its `scope` says. A step's `witness` is a small
    table that changes whenever any of its others does, so that they need not be compared.
    """

    model_config = ConfigDict(extra="forbid", strict=True)

    kind: Literal["parser", "step"]
    name: str
    about: str = ""
    function: str
    scope: Literal["session", "project", "whole"] = "session"
    reads: list[str] = []
    makes: list[str] = []
    witness: str = ""
    tables: list[str] = []
    settings: list[str] = []


@dataclass(frozen=True)
class WrittenRule:
    """`source` is its body, in Datalog or SQL."""

    table: RuleTable
    source: Source
    file: PackFile
    line: int

    @property
    def place(self) -> str:
        return f"{self.file.shown}:{self.line}"

    @property
    def origin(self) -> str:
        return f'rule "{self.table.name}"'

    @property
    def origins(self) -> list[str]:
        return [] if self.file.is_builtin else [self.origin]

    @property
    def tier(self) -> str:
        return next((tier for tier, (lowest, _) in TIERS.items() if self.table.confidence >= lowest), "workflow")


def readable_parts(path: Path) -> tuple[list[tuple[dict[str, Any], str]], str]:
    """For a file with a TOML error: the data and text of each table that parses alone, and the text of the rest."""
    parts, lost, lines = [], "", 0
    with suppress(EtlError):
        for table in _BEFORE_TABLE.split(read_text(path, errors="surrogateescape")):
            document = "\n" * lines + table
            lines += table.count("\n")
            try:
                parts.append((tomllib.loads(document.encode().decode()), document))
            except (ValueError, RecursionError):
                lost += table
    return parts, lost


def rule_starts(document: str, count: int) -> list[int]:
    starts = [found.start() for found in _RULE_START.finditer(document)]
    return starts if len(starts) == count else [0] * count


def written_rule(fields: dict[str, Any], document: str, start: int, file: PackFile) -> WrittenRule:
    line = document.count("\n", 0, start) + 1
    place = f"{file.shown}:{line}"
    for key in fields:
        if key not in RuleTable.model_fields:
            advice = did_you_mean(key, RuleTable.model_fields) or f"; the keys are {', '.join(RuleTable.model_fields)}"
            raise EtlError(f'{place}: a rule has no key "{key}"{advice}')
    try:
        table = RuleTable.model_validate(fields)
    except ValidationError as error:
        raise EtlError(f"{place}: {describe_invalid(error)}") from error
    if (table.datalog is None) == (table.sql is None):
        raise EtlError(f'{place}: a rule needs one body: "datalog" or "sql"')
    if table.sql is not None and table.predicate is None:
        raise EtlError(f'{place}: a rule in SQL names what it derives: predicate = "..."')
    if table.sql is None and (stray := sorted(fields.keys() & {"predicate", "scope"})):
        raise EtlError(f'{place}: "{stray[0]}" is for a rule in SQL; in Datalog it follows from the clauses')
    body = table.datalog or table.sql or ""
    offset = document.find(body, start)
    # Where TOML escapes changed the text, its lines are counted from the start of the value.
    source = Source(file.shown, body, document, offset) if offset >= 0 else Source(f"{place}: body", body)
    return WrittenRule(table, source, file, line)
