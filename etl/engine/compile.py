"""Packs to a graph. Each part is tried in an empty store, in order, which gives the columns for the next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import duckdb

from etl.config import Config
from etl.datalog.catalog import described
from etl.datalog.check import check, components
from etl.datalog.compile import MOMENTS, Compiler
from etl.datalog.evaluate import Stage
from etl.datalog.plan import PROVENANCE, Plan, Scan, Signature, Stratum, relations_read
from etl.datalog.syntax import DatalogError
from etl.declarations import FACT_COLUMNS, NAME, Declaration
from etl.engine import statements
from etl.engine.contents import ALL_FACTS, Contents, ParsedRule, Query
from etl.engine.graph import Columns, Graph, Node, Rule, Scope
from etl.engine.layout import create, create_archive
from etl.engine.locality import why_not_local
from etl.engine.modules import Function
from etl.engine.ordering import cycle_through, with_steps
from etl.engine.packs import PackFile, digest
from etl.engine.resolve import resolve_version
from etl.engine.selects import Select
from etl.engine.versions import code_version
from etl.errors import EtlError
from etl.sql import quoted
from etl.store.migrations import migrate
from etl.store.opening import in_memory

_WIDTH: dict[Scope, int] = {"archive": 0, "session": 0, "project": 1, "whole": 2}


def compile_packs(config: Config, files: Sequence[PackFile], failed: Mapping[str, str] | None = None) -> Compilation:
    """`failed` has the origins to leave out from the start, with the reasons."""
    with in_memory(enable_external_access="false", threads="1") as con:
        migrate(con, "the compiler")
        contents = Contents(con, files)
        faults = {**contents.faults, **(failed or {})}
        while True:
            # What was tried before a fault was found may rest on the faulty part, so all is tried again without it.
            compilation = Compilation(con, config, contents, faults)
            if compilation.graph.faults == faults:
                return compilation
            faults = compilation.graph.faults


class Compilation:
    """Beside the `graph`, for checking rules: why a rule is not local (`reasons`), and the SQL of its `derivations`."""

    def __init__(self, con: duckdb.DuckDBPyConnection, config: Config, contents: Contents, faults: Mapping[str, str]):
        self.con, self.config, self.contents = con, config, contents
        self.graph = graph = Graph(resolve_version(config), faults=dict(faults), warnings=contents.warnings)
        self.rules = [rule for rule in contents.rules.values() if rule.origin not in faults]
        self.queries = {name: query for name, query in contents.queries.items() if query.origin not in faults}
        self.additions = {origin: added for origin, added in contents.additions.items() if origin not in faults}
        self.reasons: dict[str, str] = {}
        self.derivations: dict[str, dict[str, str]] = defaultdict(dict)
        self._scopes: dict[str, list[Scope]] = defaultdict(list)
        self._described: dict[str, tuple[Signature, str]] = {}
        graph.declarations = dict(contents.declarations)
        for name, data in self.additions.values():
            graph.tables.setdefault(name, []).append(data)
        self._incomplete = contents.incomplete | (contents.queries.keys() - self.queries.keys())
        self._incomplete.update(*(rule.heads for rule in contents.rules.values() if rule.origin in faults))
        create_archive(con)
        self._add_all()
        graph.rules = [self._listed(rule) for rule in self.rules]
        steps = [self._versioned(*self._function(step)) for step in contents.functions if step.kind == "step"]
        graph.nodes = list(with_steps(graph, steps))

    def _add_all(self) -> None:
        parsers = {name: one for one in self.contents.functions if one.kind == "parser" for name in one.makes}
        rules: dict[str, list[ParsedRule]] = {name: [] for name in self.graph.predicates}
        for rule in self.rules:
            for head in rule.heads:
                rules.setdefault(head, []).append(rule)
        reads: dict[str, Collection[str]] = {
            **{name: parser.reads for name, parser in parsers.items()},
            **{name: query.select.reads for name, query in self.queries.items()},
            **{name: {read for rule in own for read in rule.reads(name)} for name, own in rules.items()},
            ALL_FACTS: list(rules),
        }
        # A fact without a time of its own takes that of its action or message.
        for group in components(reads | {name: [*reads[name], *statements.DATED] for name in rules}):
            name, own = group[0], list({rule.origin: rule for name in group for rule in rules.get(name, ())}.values())
            needs = [(rule, rule.reads(head)) for rule in own for head in rule.heads if head in group]
            needs += [(self.queries[name], set(reads[name])) for name in group if name in self.queries]  # type: ignore[misc]
            is_datalog = all(name in rules for name in group) and not any(rule.select for rule in own)
            if not is_datalog and (len(group) > 1 or name in reads[name]):
                self._refuse_cycle(group, needs, reads)
            elif name in self.graph.maker or not self._are_ready(needs, reads.keys() - set(group)):
                continue
            elif name in rules:
                self._add_predicates(group, own)
            elif name in self.queries:
                self._add_query(self.queries[name])
            elif name in parsers and all(read in self.graph.maker or "." in read for read in reads[name]):
                self._add(*self._function(parsers[name]))
            elif name == ALL_FACTS and all(read in self.graph.maker for read in rules):
                sql = statements.all_facts(self.graph.predicates.values())
                self._add(Node(name, "query", "view", list(rules), {name: {}}, sql), sql)

    def _refuse(self, parts: Iterable[ParsedRule | Query], message: str) -> None:
        """Leave out the last of these that is a user's."""
        users = [part.origin for part in parts if not part.file.is_builtin]
        if not users:
            raise EtlError(message)
        self.graph.faults.setdefault(users[-1], message)

    def _refuse_cycle(
        self,
        group: Sequence[str],
        needs: Sequence[tuple[ParsedRule | Query, set[str]]],
        reads: Mapping[str, Collection[str]],
    ) -> None:
        """A user's rule that adds to a built-in predicate is what closes a cycle through the built-in pack."""
        members = [(part, _made(part, group)) for part, read in needs if read.intersection(group)]
        part, name = max(members, key=lambda pair: (not pair[0].file.is_builtin, pair[1] in self.contents.builtin))
        own = {**reads, name: next(read for other, read in needs if other is part)}
        cycle = cycle_through(name, own) or f'"{name}" reads itself'
        advice = "only Datalog rules can be recursive among themselves; give the result a name of its own"
        self._refuse([part], f"{_place(part)}: it makes a cycle: {cycle}; {advice}")

    def _are_ready(self, needs: Sequence[tuple[ParsedRule | Query, set[str]]], defined: Collection[str]) -> bool:
        """What reads an incomplete relation would take its gaps for the truth, and is left out too."""
        incomplete = self._incomplete - self.contents.builtin
        losses = [
            (part, name) for part, read in needs for name in sorted(read & incomplete) if name != _made(part, [name])
        ]
        losses += [
            (part, head)
            for part, _ in needs
            for head in (part.heads if isinstance(part, ParsedRule) else ())
            if f'predicate "{head}"' in self.graph.faults and head not in self.graph.declarations
        ]
        for part, name in losses:
            self._refuse([part], f'{_place(part)}: it needs "{name}", of which a part is left out')
        return not losses and all(name in self.graph.maker for _, read in needs for name in read if name in defined)

    @contextmanager
    def _trying(self, part: ParsedRule | Query) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, EtlError) as error:
            reason = str(error).partition("\n\nLINE ")[0].replace("\n", " ")
            self._refuse([part], f"{_place(part)}: {reason}")

    def _versioned(self, node: Node, *definition: object) -> Node:
        below = [self.graph.maker[name].version for name in node.reads if name in self.graph.maker]
        node.version = digest(node.scope, node.makes, definition, below)
        return node

    def _add(self, node: Node, *definition: object) -> None:
        create(self.con, node)
        self.graph.nodes.append(self._versioned(node, *definition))
        self.graph.maker.update(dict.fromkeys(node.makes, node))

    def _function(self, one: Function) -> tuple[Node, object]:
        is_parser = one.kind == "parser"
        makes = {name: self.graph.declarations[name].sql_columns() if is_parser else {} for name in one.makes}
        origins = [origin for origin, (name, _) in self.additions.items() if name in one.tables]
        scope: Scope = one.scope if is_parser else "project"
        node = Node(
            f"{one.kind} {one.name}", one.kind, scope, one.reads, makes, "", None, one.function, one.settings, origins
        )
        tables = [(self.contents.tables[name], self.graph.tables.get(name)) for name in one.tables]
        settings = [self.config.sections.get(name) for name in one.settings]
        return node, (one.function, code_version(one.function.partition(":")[0]), tables, settings)

    def _columns(self, sql: str) -> Columns:
        return {name: kind for name, kind, *_ in self.con.execute(f"describe from ({sql})").fetchall()}

    def _scope(self, reads: Iterable[str], least: Scope, *, trusts_views: bool) -> tuple[Scope, str]:
        """The narrowest scope in which these relations can be read, and the reason if it is wider than the least.

        The author of a select vouches that the views in it keep sessions apart. A Datalog rule has no such word.
        """
        scope, reason, vouched = least, "", {*self.graph.predicates, *self.contents.builtin}
        for name in self.graph.below(reads) if least != "project" else ():
            node = self.graph.maker.get(name)
            if node and node.scope == "view" and (trusts_views or name in self.graph.declarations.keys() & vouched):
                continue
            own = node.scope if node and node.scope != "view" else "whole"
            if _WIDTH[own] > _WIDTH[scope]:
                scope, reason = own, f'it reads "{name.partition(" by ")[0]}", which is not kept session by session'
        return scope, reason

    def _add_query(self, query: Query) -> None:
        name, select, declared = query.name, query.select, self.graph.declarations.get(query.name)
        node = Node(name, "query", "view", select.reads, {name: {}}, origins=_origins([query]), needs=_needs(select))
        with self._trying(query):
            # Binding is slow, so a built-in view is left to the tests.
            columns = self._columns(select.sql) if query.kept or not query.file.is_builtin else {}
            if declared and columns and (missing := [column for column in declared.columns if column not in columns]):
                raise EtlError(f'it has no column "{missing[0]}", which its [[relation]] declares')
            if query.kept:
                key = {"session": ["session_id"], "project": ["project", "session_id"]}.get(query.kept, [])
                if key and not columns.keys() & key:
                    raise EtlError(f'to be kept by {query.kept}, it needs a column "{key[0]}"')
                node.scope, _ = self._scope(select.reads, query.kept, trusts_views=True)
                node.makes, node.stage = {name: columns}, Stage({name: f"from ({select.sql})"})
            else:
                node.sql = select.sql
                if declared and query.file.is_builtin and any("." in read for read in select.reads):
                    node.scope, node.makes = "archive", {name: declared.sql_columns()}
            self._add(node, select.version)

    def _add_predicates(self, group: Sequence[str], rules: Sequence[ParsedRule]) -> None:
        known = len(self.graph.faults)
        for rule in (rule for rule in rules if rule.select):
            with self._trying(rule):
                self._add_sql_rule(rule)
        if datalog := [rule for rule in rules if rule.clauses]:
            self._add_datalog(group, datalog)
        for name in group if len(self.graph.faults) == known else ():
            nodes = {table: node for table, node in self.graph.maker.items() if table.startswith(f"{name} by ")}
            sql = statements.predicate_view(
                self.graph.declarations[name],
                {table: node.makes[table] for table, node in nodes.items()},
                is_local=all(node.scope == "session" for node in nodes.values()),
            )
            origins = [] if name in self.contents.builtin else _origins(rules) or [f'predicate "{name}"']
            needs = [[table] for table in nodes]
            self._add(Node(name, "predicate", "view", list(nodes), {name: {}}, sql, origins=origins, needs=needs), sql)

    def _add_sql_rule(self, rule: ParsedRule) -> None:
        assert rule.select
        (name,), table, select = rule.heads, rule.table, rule.select
        given = self._columns(select.sql)
        if name not in self.graph.declarations:
            types = described(self.con, name, f"({select.sql})")[0].columns
            own = {column: kind for column, kind in types.items() if column not in statements.OPTIONAL}
            if not own or any(column in FACT_COLUMNS or not NAME.match(column) for column in own):
                raise EtlError(f'name each argument of "{name}" in lower case, or declare it under [[predicate]]')
            self.graph.declarations[name] = Declaration(name, table.about, own, "predicate")
        declared = self.graph.declarations[name]
        cited = [read for read in self.graph.below(select.reads) if read in self.graph.predicates]
        sql, more = statements.sql_facts(declared, table.name, table.confidence, select.sql, given, cited)
        scope, reason = self._scope(select.reads, table.scope, trusts_views=True)
        if scope != "whole" and "session_id" not in given and not more and "session" not in declared.columns.values():
            raise EtlError(f'with scope = "{table.scope}", its select needs a column "session_id"')
        self.reasons[table.name] = reason or 'it does not say scope = "session" or "project"'
        own_table = f"{name} by {table.name}"
        self.derivations[table.name][name] = f'from derived."{own_table}"'
        stage = Stage({own_table: statements.checked(declared, sql)})
        makes = {own_table: statements.fact_columns(declared, is_sql=True)}
        node = Node(own_table, "rule", scope, [*select.reads, *more], makes, stage=stage, origins=_origins([rule]))
        node.needs = _needs(select)
        self._add(node, stage.results[own_table].replace(select.sql, select.version))
        self._scopes[table.name].append(scope)

    def _add_datalog(self, group: Sequence[str], rules: Sequence[ParsedRule]) -> None:
        clauses = [clause for rule in rules for clause in rule.clauses if clause.head.name in group]
        known = {name: Signature(name, {}) for name in self.graph.maker if " " not in name}
        known |= {name: Signature.of(declared) for name, declared in self.graph.declarations.items()}
        for name in {name for rule in rules for head in group for name in rule.reads(head)} & self.graph.maker.keys():
            if name not in self.graph.declarations:
                self._described[name] = self._described.get(name) or described(self.con, name, quoted(name))
                known[name] = self._described[name][0]
        try:
            [stratum] = check(clauses, known, PROVENANCE)
        except DatalogError as error:
            for fault in error.faults:
                pointed_at = [rule for rule in rules if rule.source is fault.source and not rule.file.is_builtin]
                self._refuse(pointed_at or rules, str(fault))
            return
        for name, signature in stratum.signatures.items():
            about = next(rule.table.about for rule in rules if name in rule.heads)
            self.graph.declarations.setdefault(name, Declaration(name, about, signature.args, "predicate"))
        compiler = Compiler(self._table)
        for rule in rules:
            for name in set(rule.heads).intersection(group):
                plans = [plan for plan in stratum.plans[name] if plan.clause.rule == rule.table.name]
                ways = [(plan, self._table) for plan in plans]
                self.derivations[rule.table.name][name] = compiler.derivations(stratum.signatures[name], ways)
                if not stratum.is_recursive:
                    self._add_stratum(replace(stratum, plans={name: plans}), rule.table.name, [rule])
        if stratum.is_recursive:
            self._add_stratum(stratum, "recursion", rules)

    def _table(self, scan: Scan) -> str:
        name = scan.signature.name
        return self._described[name][1] if name in self._described else quoted(name)

    def _add_stratum(self, stratum: Stratum, label: str, rules: Sequence[ParsedRule]) -> None:
        plans: list[tuple[Plan, Signature]] = [
            (plan, stratum.signatures[name]) for name, own in stratum.plans.items() for plan in own
        ]
        reads = sorted({name for plan, _ in plans for name in relations_read(plan.steps)} - stratum.plans.keys())
        scope, reason = self._scope(reads, "session", trusts_views=False)
        crossing = next(filter(None, (why_not_local(plan, signature) for plan, signature in plans)), "")
        if crossing or (stratum.is_recursive and scope != "session"):
            scope, reason = "whole", crossing or reason
        stage, declared = Compiler(self._table).stage(stratum), self.graph.declarations
        results = {f"{name} by {label}": statements.checked(declared[name], sql) for name, sql in stage.results.items()}
        makes = {f"{name} by {label}": statements.fact_columns(declared[name], is_sql=False) for name in stage.results}
        stage = replace(stage, results=results)
        dated = (
            statements.DATED if any(MOMENTS in sql for sql in (*results.values(), *stage.seeds, *stage.rounds)) else ()
        )
        node = Node(
            next(iter(results)), "rule", scope, sorted({*reads, *dated}), makes, stage=stage, origins=_origins(rules)
        )
        node.needs = [[step.signature.name for step in plan.steps if isinstance(step, Scan)] for plan, _ in plans]
        with self._trying(rules[-1]):
            self._add(node, stage, code_version("etl.datalog.check"), code_version("etl.datalog.parse"))
        for rule in rules:
            self._scopes[rule.table.name].append(scope)
            self.reasons[rule.table.name] = reason or self.reasons.get(rule.table.name, "")

    def _listed(self, rule: ParsedRule) -> Rule:
        table = rule.table
        scope = max(self._scopes[table.name] or ["whole"], key=_WIDTH.__getitem__)
        place = (rule.file.shown, rule.line)
        return Rule(
            table.name, table.about, table.confidence, rule.tier, table.datalog or "", *place, rule.heads, scope
        )


def _needs(select: Select) -> list[list[str]]:
    return [[name] for name in select.drivers] or [[]]


def _origins(parts: Iterable[ParsedRule | Query]) -> list[str]:
    return [part.origin for part in parts if not part.file.is_builtin]


def _place(part: ParsedRule | Query) -> str:
    return part.place if isinstance(part, ParsedRule) else part.file.shown


def _made(part: ParsedRule | Query, among: Collection[str]) -> str:
    """The first relation that a rule or query makes of these, or else nothing."""
    return next((name for name in (part.heads if isinstance(part, ParsedRule) else [part.name]) if name in among), "")
