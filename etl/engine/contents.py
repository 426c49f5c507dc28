"""Reading packs. What is faulty in a user's pack is noted and left out; in the built-in one it is an error."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from etl.config import parse_toml
from etl.datalog.builtins import ATOM_NAMES
from etl.datalog.parse import parse_clauses
from etl.datalog.syntax import Clause, DatalogError, atoms
from etl.declarations import FACT_COLUMNS, NAME, Declaration, declaration_of
from etl.engine.extractors import Extractor, read_extractor
from etl.engine.graph import Scope
from etl.engine.modules import Function, WrittenRule, readable_parts, rule_starts, written_rule
from etl.engine.packs import PackFile
from etl.engine.selects import Select, parse_select
from etl.errors import EtlError, did_you_mean
from etl.files import read_text
from etl.tables import merged
from etl.text import valid_text

ALL_FACTS = "local_facts"

_OWN_NAMES = (ALL_FACTS, "message_places", "action_places", "changed_projects")
_KEPT = re.compile(r"^--\s*kept:\s*(\S*)", re.MULTILINE)
# A rule that cannot be read has dependants too, so its heads are taken from its text.
_HEAD = re.compile(r"""(\w+)\s*\((?:[^():]|:(?!-)|\([^()]*\))*\)\s*:-|predicate\W+(\w+)""")


@dataclass(frozen=True)
class Query:
    """`kept` is session, project or whole, or None for a plain view."""

    name: str
    select: Select
    kept: Scope | None
    file: PackFile

    @property
    def origin(self) -> str:
        return f'view "{self.name}"'

    @property
    def origins(self) -> list[str]:
        return [] if self.file.is_builtin else [self.origin]

    @property
    def place(self) -> str:
        return self.file.shown

    def reads(self, _: str) -> set[str]:
        return set(self.select.reads)


@dataclass(frozen=True)
class ParsedRule(WrittenRule):
    """It has either `clauses` or a `select`."""

    clauses: list[Clause]
    select: Select | None

    @property
    def heads(self) -> list[str]:
        return list(dict.fromkeys(clause.head.name for clause in self.clauses)) or [str(self.table.predicate)]

    @property
    def last_head(self) -> str:
        """Examples speak of the head of the last clause; those before it may only prepare the way."""
        return self.clauses[-1].head.name if self.clauses else self.heads[0]

    def reads(self, head: str) -> set[str]:
        """In Datalog, tests and functions are among the names."""
        bodies = (clause.body for clause in self.clauses if clause.head.name == head)
        return set(self.select.reads) if self.select else {atom.name for body in bodies for atom, _ in atoms(body)}


class Contents:
    """All that the packs define. `incomplete` are the names that lost a rule, a declaration or their query."""

    def __init__(self, files: Sequence[PackFile]) -> None:
        self.declarations: dict[str, Declaration] = {}
        self.functions: list[Function] = []
        self.extractors: list[Extractor] = []
        self.rules: dict[str, ParsedRule] = {}
        self.queries: dict[str, Query] = {}
        self.tables: dict[str, dict[str, Any]] = {}
        self.additions: dict[str, tuple[str, dict[str, Any]]] = {}
        self.faults: dict[str, str] = {}
        self.incomplete: set[str] = set()
        self.builtin = {*ATOM_NAMES, *_OWN_NAMES}
        self.files = files
        self._taken = dict.fromkeys(ATOM_NAMES, "a built-in") | dict.fromkeys(_OWN_NAMES, "a view of the store")
        # Views claim their names before rules are read.
        for file in sorted(self.files, key=lambda file: (not file.is_builtin, file.role != "view")):
            with self._trying(file, f"what is faulty in {file.shown}"):
                self._read(file)
            if file.is_builtin:
                self.builtin.update(self.declarations, self.queries)

    @property
    def warnings(self) -> list[str]:
        advice = "a pack holds .toml files, queries/NAME.sql and queries/questions/NAME.sql, and no linked folder"
        return [f"{file.shown} is not used; {advice}" for file in self.files if file.role == "unused"]

    def leave_out(self, faults: Mapping[str, str]) -> None:
        """Drop the parts with these origins."""
        parts: list[ParsedRule | Query] = [*self.rules.values(), *self.queries.values()]
        places = {
            part.origin: f"{part.place}: " for part in parts if part.file.shown not in faults.get(part.origin, "")
        }
        self.faults |= {origin: places.get(origin, "") + message for origin, message in faults.items()}
        for name in [name for name, rule in self.rules.items() if rule.origin in faults]:
            self.incomplete.update(self.rules.pop(name).heads)
        for name in [name for name, query in self.queries.items() if query.origin in faults]:
            self.incomplete.add(self.queries.pop(name).name)
        for name in [
            name for name in self.declarations if f'predicate "{name}"' in faults and name not in self.builtin
        ]:
            self.incomplete.add(self.declarations.pop(name).name)
        self.additions = {origin: added for origin, added in self.additions.items() if origin not in faults}

    @contextmanager
    def _trying(self, file: PackFile, origin: str, *names: str) -> Iterator[None]:
        try:
            yield
        except EtlError as error:
            if file.is_builtin:
                raise
            message = valid_text(str(error))
            message = message.removeprefix(f"{file.shown}: ") if file.shown in origin else message
            self.faults[origin] = "\n".join(filter(None, (self.faults.get(origin), message)))
            self.incomplete.update(names)

    def _read(self, file: PackFile) -> None:
        if file.role == "missing":
            raise EtlError(f'no rule folder {file.shown}; create it, or correct --rules or "rules" in the config file')
        if file.role == "view":
            name = file.name.lower()
            with self._trying(file, f'view "{name}"{" again" * (name in self.queries)}', name):
                self._query(file)
        elif file.role == "extractor":
            self.extractors.append(read_extractor(file, self.extractors))
        elif file.role in ("module", "table"):
            try:
                document = read_text(Path(file.path))
                data = parse_toml(document, file.path)
            except EtlError:
                parts, lost = readable_parts(Path(file.path))
                self.incomplete.update(_heads_in(lost))
                for data, document in parts if file.role == "module" else ():
                    self._module(file, data, document)
                raise
            if file.role == "table" and not {"rule", "predicate"} & data.keys():
                self._table(file, data)
            else:
                self._module(file, data, document)

    def _query(self, file: PackFile) -> None:
        name, text = file.name.lower(), read_text(Path(file.path))
        if not NAME.match(name):
            raise EtlError(f"{file.shown}: name a view's file with letters a-z, digits and _")
        if owner := self._taken.get(name) or ("declared" if name in self.builtin and not file.is_builtin else None):
            raise EtlError(f'{file.shown}: "{name}" is already {owner}; rename the file')
        kept = _KEPT.search(text)
        if kept and kept[1] not in ("session", "project", "whole"):
            raise EtlError(f'{file.shown}: after "-- kept:" write session, project or whole')
        self.queries[name] = Query(name, parse_select(text, file.shown), cast(Scope, kept[1]) if kept else None, file)
        self._taken[name] = "a view of the store"

    def _table(self, file: PackFile, data: dict[str, Any]) -> None:
        name = file.name.lower()
        if file.is_builtin:
            self.tables[name] = data
            return
        if name not in self.tables:
            advice = did_you_mean(name, self.tables) or f"; the tables are {', '.join(self.tables)}"
            raise EtlError(f'{file.shown}: there is no word table "{name}"{advice}')
        from etl.parse.table_forms import FIXED, check_table  # It brings RE2, and most packs add to no table.

        if name in FIXED:
            raise EtlError(f'{file.shown}: a pack cannot add to the table "{name}": {FIXED[name]}')
        try:
            check_table(name, merged(self.tables[name], data))
        except EtlError as error:
            raise EtlError(f"{file.shown}: {error}") from error
        self.additions[f"the table {file.shown}"] = name, data

    def _module(self, file: PackFile, data: dict[str, Any], document: str) -> None:
        kinds = ["relation", "predicate", "rule", *(["parser", "step"] if file.is_builtin else [])]
        for kind, tables in sorted(data.items(), key=lambda item: item[0] == "rule"):
            with self._trying(
                file, f"what is faulty in {file.shown}", *_heads_in(str(tables)) if kind not in kinds else ()
            ):
                if kind not in kinds:
                    advice = did_you_mean(kind, kinds) or "; a rule file holds [[rule]] and [[predicate]] tables"
                    raise EtlError(f'{file.shown}: unexpected "{kind}"{advice}')
                if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
                    raise EtlError(f"{file.shown}: write each {kind} under [[{kind}]]")
                for table, start in zip(tables, rule_starts(document, len(tables)), strict=True):
                    name = str(table.get("name", ""))
                    if kind in ("parser", "step"):
                        self.functions.append(Function(kind=kind, **table))  # type: ignore[arg-type]
                    elif kind == "rule":
                        heads = _heads_in(f"{table.get('datalog')} predicate {table.get('predicate')}")
                        with self._trying(file, f'rule "{name}"{" again" * (name in self.rules)}', *heads):
                            self._rule(written_rule(table, document, start, file))
                    else:
                        with self._trying(file, f'{kind} "{name}"', name):
                            self._declare(declaration_of(kind, table, file.shown), file)

    def _declare(self, declared: Declaration, file: PackFile) -> None:
        """A relation's declaration gives its types to the view of that name."""
        name = declared.name
        owner = "declared" if name in self.declarations else self._taken.get(name)
        is_own_view = name in self.queries and self.queries[name].file.is_builtin == file.is_builtin
        if declared.kind == "relation" and name not in self.declarations and is_own_view:
            owner = None
        elif declared.kind == "relation" and not owner and not file.is_builtin:
            raise EtlError(f'{file.shown}: the relation "{name}" has no queries/{name}.sql to make it')
        if owner:
            raise EtlError(f'{file.shown}: "{name}" is already {owner}; rename or drop this [[{declared.kind}]]')
        self.declarations[name] = declared
        if declared.kind == "relation":
            self._taken[name] = "a relation of the archive"

    def _rule(self, rule: WrittenRule) -> None:
        table, source = rule.table, rule.source
        if first := next((one for name, one in self.rules.items() if name.lower() == table.name.lower()), None):
            raise EtlError(f'{rule.place}: there is already a rule "{table.name}" at {first.place}; rename this one')
        if table.predicate:
            if owner := self._taken.get(table.predicate):
                raise EtlError(f'{rule.place}: "{table.predicate}" is {owner}; give the predicate another name')
            clauses, select = [], parse_select(source.text, source.name, source.place(0)[0])
        else:
            clauses, select = parse_clauses(source, table.name, table.confidence), None
            if faults := [source.describe(*fault) for clause in clauses for fault in self._head_faults(clause)]:
                raise DatalogError("\n".join(faults))
        self.rules[table.name] = ParsedRule(table, source, rule.file, rule.line, clauses, select)

    def _head_faults(self, clause: Clause) -> Iterator[tuple[int, str]]:
        head = clause.head
        if owner := self._taken.get(head.name):
            yield head.at, f'"{head.name}" is {owner}; give the head another name'
        declared = self.declarations.get(head.name) if head.name in self.builtin else None
        if declared and declared.kind == "predicate" and not head.named and len(head.args) != len(declared.columns):
            built_in = f'"{head.name}" is built in, and takes {len(declared.columns)} arguments'
            yield head.at, f"{built_in} ({', '.join(declared.columns)}); if you mean one of your own, rename it"
        if not head.args and not head.named:
            yield head.at, "a stored predicate needs an argument; add one"
        for at, name in ((head.at, head.name), *((named.at, named.name) for named in head.named)):
            if not NAME.match(name):
                yield at, f'write stored names in lower case: "{name.lower()}"'
        for named in head.named:
            if named.name in FACT_COLUMNS:
                yield named.at, f'every fact has a "{named.name}"; choose another name'


def _heads_in(text: str) -> list[str]:
    return [datalog or sql for datalog, sql in _HEAD.findall(text)]
