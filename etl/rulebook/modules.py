"""Rule modules: TOML files of [[rule]] and [[predicate]] tables."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from etl.config import describe_invalid, read_toml
from etl.datalog.syntax import Source
from etl.declarations import Declaration, declarations_in
from etl.errors import EtlError, did_you_mean
from etl.files import read_text
from etl.resources import data_folder

# The lowest and highest confidence of each tier's built-in rules. Other folders of rules/ hold the parsers' tables.
TIERS = {"observed": (1.0, 1.0), "inferred": (0.8, 0.9), "stated": (0.6, 0.7), "workflow": (0.5, 0.5)}

_TABLES = ("rule", "predicate")
_BEFORE_TABLE = re.compile(r"^(?=[ \t]*\[+[ \t]*(?:rule|predicate)s?[ \t]*\]*[ \t]*(?:#.*)?$)", re.MULTILINE)


class RuleTable(BaseModel):
    """One [[rule]]. Its examples are validated when they are run, so that a slip in one never stops `etl run`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    name: str = Field(pattern=r"^\w[\w.: /-]*$", max_length=100)
    about: str = ""
    confidence: float = Field(gt=0, le=1)
    datalog: str
    fires: list[dict[str, Any]] = []
    silent: list[dict[str, Any]] = []


@dataclass(frozen=True)
class WrittenRule:
    table: RuleTable
    source: Source
    file: str
    line: int
    # The tier folder of a built-in rule; None for a user's.
    folder: str | None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def tier(self) -> str:
        return next((tier for tier, (lowest, _) in TIERS.items() if self.table.confidence >= lowest), "workflow")


@dataclass(frozen=True)
class Module:
    file: str
    rules: list[WrittenRule]
    predicates: list[Declaration]


@dataclass(frozen=True)
class Fault:
    """What could not be read: a rule with this `datalog`, the declaration of this `predicate`, or something else."""

    message: str
    file: str = ""
    datalog: str = ""
    predicate: str = ""


def read_modules(folders: Sequence[Path]) -> list[Module]:
    """The built-in modules, then those under the users' folders. The faults of all files are raised together."""
    modules, faults = gather_modules(folders)
    if faults:
        raise EtlError("\n".join(fault.message for fault in faults))
    return modules


def gather_modules(folders: Sequence[Path]) -> tuple[list[Module], list[Fault]]:
    """The modules with all of them that can be read, and the faults of the rest."""
    modules, faults = [], list[Fault]()
    places: dict[str, WrittenRule] = {}
    for path, shown, tier in _module_files(folders, faults):
        module = Module(shown, [], [])
        modules.append(module)
        for data, document in _readable_parts(path, faults):
            module.predicates.extend(_predicates(data, path, faults))
            for rule in _rules(data, document, shown, tier, faults):
                if (first := places.setdefault(rule.table.name, rule)) is rule:
                    module.rules.append(rule)
                else:
                    message = f'there is already a rule "{rule.table.name}" at {first.place}; rename this one'
                    faults.append(Fault(f"{rule.place}: {message}", datalog=rule.table.datalog))
    return modules, faults


def _module_files(folders: Sequence[Path], faults: list[Fault]) -> Iterator[tuple[Path, str, str | None]]:
    builtin = data_folder("rules")
    for tier in TIERS:
        for path in sorted((builtin / tier).glob("*.toml")):
            yield path, f"rules/{tier}/{path.name}", tier
    seen = {os.path.realpath(path) for path in builtin.rglob("*.toml")}
    for folder in map(Path, folders):
        if not os.access(folder, os.R_OK):
            faults.append(
                Fault(f'no rule folder {folder}; create it, or correct --rules or "rules" in the config file')
            )
            continue
        for path in sorted(folder.rglob("*.[tT][oO][mM][lL]")) if folder.is_dir() else [folder]:
            is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
            if not is_hidden and not os.path.isdir(path) and os.path.realpath(path) not in seen:
                seen.add(os.path.realpath(path))
                yield path, os.fsencode(path).decode(errors="replace"), None


def _readable_parts(path: Path, faults: list[Fault]) -> list[tuple[dict[str, Any], str]]:
    """The file's data and text. If it cannot be read whole, those of each table that can, on its own lines."""
    try:
        return [(read_toml(path), read_text(path))]
    except EtlError as error:
        message = str(error)
    try:
        text = read_text(path, errors="surrogateescape")
    except EtlError:
        text = ""
    parts, lost, lines = [], [], 0
    for table in _BEFORE_TABLE.split(text):
        document = "\n" * lines + table
        lines += table.count("\n")
        try:
            parts.append((tomllib.loads(document.encode().decode()), document))
        except (ValueError, RecursionError):
            lost += re.findall(r"(?s)datalog\s*=\s*['\"]+(.*)", table)
    faults.append(Fault(message, datalog="\n.".join(lost)))
    return parts


def _predicates(data: dict[str, Any], path: Path, faults: list[Fault]) -> Iterator[Declaration]:
    tables = data.get("predicate", [])
    for table in tables if isinstance(tables, list) else [None]:
        try:
            yield from declarations_in({"predicate": [table]}, path)
        except EtlError as error:
            name = str(table.get("name")) if isinstance(table, dict) else ""
            faults.append(Fault(str(error), str(path), predicate=name))


def _rules(
    data: dict[str, Any], document: str, shown: str, tier: str | None, faults: list[Fault]
) -> Iterator[WrittenRule]:
    for key in data:
        if key not in _TABLES:
            advice = did_you_mean(key, _TABLES) or "; a rule module holds [[rule]] and [[predicate]] tables"
            faults.append(Fault(f'{shown}: unexpected "{key}"{advice}'))
    tables = data.get("rule", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        faults.append(Fault(f"{shown}: write each rule under [[rule]]"))
        return
    starts = [
        found.start() for found in re.finditer(r"\[\[[ \t]*rule[ \t]*\]\][ \t]*(?:#.*)?$", document, re.MULTILINE)
    ]
    if len(starts) != len(tables):
        starts = [0] * len(tables)
    for table, start in zip(tables, starts, strict=True):
        try:
            yield _written(table, document, start, shown, tier)
        except EtlError as error:
            faults.append(Fault(str(error), datalog=str(table.get("datalog", ""))))


def _written(fields: dict[str, Any], document: str, start: int, file: str, tier: str | None) -> WrittenRule:
    line = document.count("\n", 0, start) + 1
    for key in fields:
        if key not in RuleTable.model_fields:
            advice = did_you_mean(key, RuleTable.model_fields) or f"; the keys are {', '.join(RuleTable.model_fields)}"
            raise EtlError(f'{file}:{line}: a rule has no key "{key}"{advice}')
    try:
        table = RuleTable.model_validate(fields)
    except ValidationError as error:
        raise EtlError(f"{file}:{line}: {describe_invalid(error)}") from error
    offset = document.find(table.datalog, start)
    if offset >= 0:
        source = Source(file, table.datalog, document, offset)
    else:
        # TOML escapes changed the text, so its lines are counted from the start of the value.
        source = Source(f"{file}:{line}: datalog", table.datalog)
    return WrittenRule(table, source, file, line, tier)
