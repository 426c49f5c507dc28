"""What is derived and when, compiled once and kept in the store; and the tables and views that it calls for."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb
import orjson
from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.declarations import Declaration, builtin_declarations
from etl.derive.fingerprint import builtin_fingerprint, fingerprint
from etl.derive.queries import Query, load_queries
from etl.errors import EtlError
from etl.resources import data_folder
from etl.rulebook.program import Program, RuleError
from etl.store.migrations import set_setting, setting
from etl.store.opening import literal

BASE = ("sessions", "messages", "actions", "tasks", "responses", "subagents", "session_events")
REPETITIVE = ("session_id", "project", "rule", "kind", "type", "status", "tool", "program", "operation", "thread")


@dataclass
class Plan:
    """`faults` says which of the users' rules are left out. Those in `failed` compile, but failed while they ran."""

    program: Program
    queries: list[Query]
    relations: dict[str, Declaration]
    rule_folders: list[str]
    faults: list[str]
    failed: dict[str, str]

    @property
    def parsed(self) -> list[str]:
        """The relations that Python parsers make."""
        defined = {query.name for query in self.queries}
        return [name for name in self.relations if name not in defined and name not in BASE]

    @property
    def session_tables(self) -> list[str]:
        return [*self.parsed, *self.program.session_predicates, *(query.name for query in self.kept("session"))]

    def kept(self, how: str) -> list[Query]:
        return [query for query in self.queries if query.kept == how]

    def to_json(self) -> str:
        relations = [asdict(relation) for relation in self.relations.values()]
        parts = [self.program.to_json(), self.queries, relations, self.rule_folders, self.faults, self.failed]
        return orjson.dumps(parts).decode()

    @classmethod
    def from_json(cls, text: str) -> "Plan":
        program, queries, relations, *rest = orjson.loads(text)
        declared = {fields["name"]: Declaration(**fields) for fields in relations}
        return cls(Program.from_json(program), [Query(**fields) for fields in queries], declared, *rest)


_compiled: dict[tuple[str, ...], str] = {}


def stored_program(con: DuckDBPyConnection) -> Program:
    """The rules that the store's facts came from."""
    return Program.from_json(orjson.loads(setting(con, "plan") or "")[0])


def rule_faults(con: DuckDBPyConnection) -> list[str]:
    """What was left out of those rules, and why."""
    return list(orjson.loads(setting(con, "rule_faults") or "[]"))


def retry_failed_rules(con: DuckDBPyConnection) -> None:
    """Have the rules that failed while they ran tried again, which also drops the values that their errors quote."""
    if Plan.from_json(setting(con, "plan") or "").failed:
        con.execute("delete from archived.settings where name = 'fingerprint'")


def stored_rule_folders(con: DuckDBPyConnection) -> list[Path]:
    return [Path(name) for name in orjson.loads(setting(con, "rule_folders") or "[]")]


def current_plan(
    con: DuckDBPyConnection, config: Config, rule_folders: Sequence[Path], failed: Mapping[str, str] | None = None
) -> Plan:
    """The plan for these rules. If the store was derived by another, its derived part is emptied and marked stale.

    The `failed` rules are left out. By default they are those that have failed since the rules last changed.
    """
    mark = fingerprint(config, rule_folders)
    if setting(con, "fingerprint") == mark:
        stored = Plan.from_json(setting(con, "plan") or "")
        if failed is None or failed == stored.failed:
            return stored
    key = (mark, repr(failed or {}))
    if key not in _compiled:
        _compiled[key] = _compile(rule_folders, failed or {}).to_json()
    plan = Plan.from_json(_compiled[key])
    con.begin()
    _lay_out(con, plan)
    con.execute("insert into archived.stale_sessions select distinct session_id, false from archived.session_sources")
    con.execute("insert into archived.stale_projects values (null)")
    settings = {"fingerprint": mark, "builtin": builtin_fingerprint(), "plan": _compiled[key]}
    settings["rule_faults"] = orjson.dumps(plan.faults).decode()
    for name, value in (settings | {"rule_folders": orjson.dumps(plan.rule_folders).decode()}).items():
        set_setting(con, name, value)
    con.commit()
    return plan


def _compile(rule_folders: Sequence[Path], failed: Mapping[str, str]) -> Plan:
    from etl.rulebook.usable import usable_rules

    program, faults = usable_rules(rule_folders, failed)
    queries = load_queries()
    relations = {name: declared for name, declared in builtin_declarations().items() if declared.kind == "relation"}
    plan = Plan(program, queries, relations, [str(folder) for folder in rule_folders], faults, dict(failed))
    local = {*BASE, *plan.parsed, *program.session_predicates}
    for query in queries:
        if query.kept in ("view", "session") and local.issuperset(query.needs):
            local.add(query.name)
        elif query.kept == "session":
            query.kept = "whole"
    return plan


def table_columns(declared: Declaration) -> str:
    return ", ".join(f'"{name}" {kind}' for name, kind in declared.sql_columns().items())


def _create_table(con: DuckDBPyConnection, name: str, columns: Mapping[str, str]) -> None:
    """Left to choose, DuckDB builds a dictionary for every text column, which for ids takes twice as long as zstd."""
    parts = [
        f'"{column}" {kind}' + " using compression zstd" * (kind.lower() == "varchar" and column not in REPETITIVE)
        for column, kind in columns.items()
    ]
    con.execute(f'create table derived."{name}" ({", ".join(parts)})')


def _lay_out(con: DuckDBPyConnection, plan: Plan) -> None:
    # Only what an earlier plan made is dropped: people may keep views of their own beside it.
    for name in orjson.loads(setting(con, "views") or "[]"):
        con.execute(f'drop view if exists main."{name}"')
    con.execute("drop schema if exists derived cascade; create schema derived")
    con.execute("delete from archived.settings where name = 'derived_rows'")
    con.execute((data_folder("queries") / "resolve" / "tables.sql").read_text("utf-8"))

    views = {name: f'from derived."{name}"' for name in plan.parsed}
    for name, declared in ({name: plan.relations[name] for name in plan.parsed} | plan.program.predicates).items():
        _create_table(con, name, declared.sql_columns())
    for name in plan.program.predicates:
        views[name] = f"select * exclude (round) replace (printf('%016x', fact_id) as fact_id) from derived.\"{name}\""
    views["local_facts"] = "\nunion all\n".join(map(_as_facts, plan.program.predicates.values()))
    for name, sql in views.items():
        try:
            con.execute(f'create or replace view main."{name}" as {sql}')
        except duckdb.CatalogException as error:
            message = f'the store has a table of its own called "{name}"; rename one of them'
            raise RuleError(message, plan.program.users_rules([name])) from error
    for query in plan.queries:
        try:
            if query.kept == "macro":
                con.execute(query.sql.replace("create macro", "create or replace macro"))
                continue
            views[query.name] = query.sql
            if query.kept != "view":
                described = con.execute(f"describe from ({query.sql})").fetchall()
                _create_table(con, query.name, {column: kind for column, kind, *_ in described})
                views[query.name] = f'from derived."{query.name}"'
            # Binding a view binds anew every view below it. Deferred, that is paid by whoever reads it.
            con.execute(f'create or replace view main."{query.name}" with (defer_binding) as {views[query.name]}')
        except (duckdb.ProgrammingError, duckdb.NotSupportedError) as error:
            raise EtlError(f"queries/**/{query.name}.sql: {error}") from error
    set_setting(con, "views", orjson.dumps(list(views)).decode())


def _as_facts(predicate: Declaration) -> str:
    """A predicate's rows in the shape of `facts`: the first argument is the subject, the second the object."""
    arguments = [f'"{name}"::varchar' for name in predicate.columns]
    subject, object = [*arguments, "null::varchar"][:2]
    return (
        f"select printf('%016x', fact_id) as fact_id, {literal(predicate.name)} as predicate, {subject} as subject,"
        f" {object} as object, confidence, rule, session_id, ts, [{', '.join(arguments)}] as arguments"
        f' from derived."{predicate.name}"'
    )
