"""The node of a parser, view, rule or step. An empty store tells the columns of its SQL."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.datalog.catalog import described
from etl.datalog.check import check
from etl.datalog.compile import MOMENTS, Compiler
from etl.datalog.evaluate import Stage
from etl.datalog.plan import ID_TYPES, PROVENANCE, Scan, Signature, Stratum, relations_read
from etl.declarations import FACT_COLUMNS, NAME, Declaration
from etl.engine import statements
from etl.engine.contents import ALL_FACTS, Contents, ParsedRule, Query
from etl.engine.graph import WIDTHS, Columns, Graph, Node, Scope
from etl.engine.layout import create
from etl.engine.locality import why_not_local
from etl.engine.modules import Function
from etl.engine.packs import digest
from etl.engine.selects import Select
from etl.engine.versions import code_version
from etl.errors import EtlError
from etl.sql import quoted

# Binding a select is slow, and all is compiled again after each fault.
_described: dict[str, Columns] = {}


class Builder:
    """Adds nodes to a graph, each after what it reads. What is faulty raises.

    By rule, it notes the `scopes` with the reason for each, and the SQL of the `derivations` of its last head.
    """

    def __init__(self, con: DuckDBPyConnection, config: Config, contents: Contents, graph: Graph) -> None:
        self.con, self.config, self.contents, self.graph = con, config, contents, graph
        self.scopes: dict[str, tuple[Scope, str]] = {}
        self.derivations: dict[str, str] = {}
        self._views: dict[str, str] = {}
        self._created: set[str] = set()

    def function(self, one: Function) -> Node:
        """A step is not added: its place is known only when all else is there."""
        is_parser = one.kind == "parser"
        makes = {name: self.graph.declarations[name].sql_columns() if is_parser else {} for name in one.makes}
        node = Node(f"{one.kind} {one.name}", one.kind, one.scope if is_parser else "project", one.reads, makes)
        node.function, node.settings, node.witness = one.function, one.settings, one.witness
        node.origins = [origin for origin, (name, _) in self.contents.additions.items() if name in one.tables]
        tables = [(self.contents.tables[name], self.graph.tables.get(name)) for name in one.tables]
        settings = [self.config.sections.get(name) for name in one.settings]
        return self._add(node, one.function, code_version(one.function.partition(":")[0]), tables, settings)

    def query(self, query: Query) -> None:
        name, select, declared = query.name, query.select, self.graph.declarations.get(query.name)
        node = Node(name, "query", "view", select.reads, {name: {}}, origins=query.origins, needs=select.needs)
        # Binding is slow, so a built-in view is not checked here. The tests check it.
        columns = self._columns(select) if query.kept or query.origins else {}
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
            is_by_session = declared and "session" in declared.columns.values()
            if declared and is_by_session and not query.origins and any("." in read for read in select.reads):
                node.scope, node.makes = "archive", {name: declared.sql_columns()}
        self._add(node, select.version)

    def predicate(self, name: str, origins: list[str]) -> None:
        parts = {table: node for table, node in self.graph.maker.items() if table.startswith(f"{name} by ")}
        sql = statements.predicate_view(
            self.graph.declarations[name],
            {table: node.makes[table] for table, node in parts.items()},
            is_local=all(node.scope == "session" for node in parts.values()),
        )
        needs = [[table] for table in parts]
        self._add(Node(name, "predicate", "view", list(parts), {name: {}}, sql, origins=origins, needs=needs), sql)

    def all_facts(self) -> None:
        views = {name: self.graph.maker[name] for name in self.graph.predicates}
        sql = statements.all_facts(self.graph.predicates.values(), {name: view.sql for name, view in views.items()})
        parts = [part for view in views.values() for part in view.reads]
        self._add(Node(ALL_FACTS, "predicate", "view", parts, {ALL_FACTS: {}}, sql), sql)

    def sql_rule(self, rule: ParsedRule) -> None:
        assert rule.select
        (name,), table, select = rule.heads, rule.table, rule.select
        given = self._columns(select)
        if name not in self.graph.declarations:
            self._create(select.reads)
            types = described(self.con, name, f"({select.sql})")[0].columns
            own = {column.lower(): kind for column, kind in types.items() if column.lower() not in statements.OPTIONAL}
            if not own or any(column in FACT_COLUMNS or not NAME.match(column) for column in own):
                raise EtlError(
                    f'give each argument of "{name}" a plain name with "as", or declare it under [[predicate]]'
                )
            self.graph.declarations[name] = Declaration(name, table.about, own, "predicate")
        declared = self.graph.declarations[name]
        cited = [read for read in self.graph.below(select.reads) if read in self.graph.predicates]
        sql, more = statements.sql_facts(declared, table.name, table.confidence, select.sql, given, cited)
        scope, reason = self._scope(select.reads, table.scope, trusts_views=True)
        is_by_project = table.scope == "project" and "project" in declared.columns
        if scope != "whole" and not is_by_project and not ID_TYPES.intersection(declared.columns.values()):
            # Two sessions could state the same fact.
            scope, reason = "whole", f'"{name}" has no argument of type session, action, message or task'
        part = f"{name} by {table.name}"
        makes = {part: statements.fact_columns(declared, is_sql=True)}
        sql = statements.checked(declared, sql, makes[part])
        node = Node(part, "rule", scope, [*select.reads, *more], makes, origins=rule.origins, needs=select.needs)
        self._add(replace(node, stage=Stage({part: sql})), sql.replace(select.sql, select.version))
        self.scopes[table.name] = scope, reason or 'it does not say scope = "session" or "project"'
        self.derivations[table.name] = f'from derived."{part}"'

    def datalog_rules(self, group: Sequence[str], rules: Sequence[ParsedRule]) -> None:
        """Their clauses for these predicates: a node for each rule, or one for all if they are recursive."""
        known = {name: Signature(name, {}) for name in self.graph.maker if " " not in name}
        known |= {name: Signature.of(declared) for name, declared in self.graph.declarations.items()}
        for name in {name for rule in rules for head in group for name in rule.reads(head)} & self.graph.maker.keys():
            if name not in self.graph.declarations:
                self._create([name])
                known[name], self._views[name] = described(self.con, name, quoted(name))
        clauses = [clause for rule in rules for clause in rule.clauses if clause.head.name in group]
        [stratum] = check(clauses, known, PROVENANCE)
        for rule, name in [(one, head) for one in rules for head in one.heads if head in group]:
            signature = stratum.signatures[name]
            self.graph.declarations.setdefault(name, Declaration(name, rule.table.about, signature.args, "predicate"))
            plans = [plan for plan in stratum.plans[name] if plan.clause.rule == rule.table.name]
            if name == rule.last_head:
                ways = [(plan, self._table) for plan in plans]
                self.derivations[rule.table.name] = Compiler().derivations(signature, ways)
            if not stratum.is_recursive:
                self._stratum(replace(stratum, plans={name: plans}), rule.table.name, [rule])
        if stratum.is_recursive:
            self._stratum(stratum, "recursion", rules)

    def _table(self, scan: Scan) -> str:
        return self._views.get(scan.signature.name, quoted(scan.signature.name))

    def _stratum(self, stratum: Stratum, label: str, rules: Sequence[ParsedRule]) -> None:
        plans = [(plan, stratum.signatures[name]) for name, own in stratum.plans.items() for plan in own]
        reads = {name for plan, _ in plans for name in relations_read(plan.steps)} - stratum.plans.keys()
        scope, reason = self._scope(sorted(reads), "session", trusts_views=False)
        crossing = next(filter(None, (why_not_local(plan, signature) for plan, signature in plans)), "")
        if crossing or (stratum.is_recursive and scope != "session"):
            scope, reason = "whole", crossing or reason
        stage = Compiler(self._table).stage(stratum)
        if any(MOMENTS in sql for sql in (*stage.results.values(), *stage.seeds, *stage.rounds)):
            reads.update(statements.DATED)
        parts = {f"{name} by {label}": self.graph.declarations[name] for name in stage.results}
        makes = {part: statements.fact_columns(declared, is_sql=False) for part, declared in parts.items()}
        results = {
            part: statements.checked(declared, stage.results[declared.name], makes[part])
            for part, declared in parts.items()
        }
        node = Node(next(iter(parts)), "rule", scope, sorted(reads), makes, stage=replace(stage, results=results))
        node.origins = [origin for rule in rules for origin in rule.origins]
        node.needs = [[step.signature.name for step in plan.steps if isinstance(step, Scan)] for plan, _ in plans]
        self._add(node, node.stage, code_version("etl.datalog.check"), code_version("etl.datalog.parse"))
        for name in (rule.table.name for rule in rules):
            if name not in self.scopes or WIDTHS[scope] > WIDTHS[self.scopes[name][0]]:
                self.scopes[name] = scope, reason

    def _add(self, node: Node, *definition: object) -> Node:
        node.version = digest(node.scope, node.makes, definition, self._versions(node.reads))
        if node.kind != "step":
            self.graph.nodes.append(node)
            self.graph.maker.update(dict.fromkeys(node.makes, node))
        return node

    def _create(self, names: Iterable[str]) -> None:
        for name in self.graph.below(names, ("view", "archive")):
            if (node := self.graph.maker.get(name)) and node.name not in self._created:
                self._created.add(node.name)
                create(self.con, node)

    def _columns(self, select: Select) -> Columns:
        key = digest(select.version, self._versions(select.reads))
        if key not in _described:
            self._create(select.reads)
            rows = self.con.execute(f"describe from ({select.sql})").fetchall()
            _described[key] = {name.lower(): kind for name, kind, *_ in rows}
        return _described[key]

    def _versions(self, names: Iterable[str]) -> list[str]:
        return [self.graph.maker[name].version for name in names if name in self.graph.maker]

    def _scope(self, reads: Iterable[str], least: Scope, *, trusts_views: bool) -> tuple[Scope, str]:
        """The narrowest scope in which these relations can be read, and the reason if it is wider than `least`.

        The author of a select states its scope, and so vouches that the views in it keep sessions apart. A Datalog rule
        states none, so it can rely only on predicates and built-in relations. A project node can read anything: it is
        given all of a whole node's rows, and runs for every project when they change.
        """
        scope, reason = least, ""
        vouched = self.graph.predicates.keys() | (self.graph.declarations.keys() & self.contents.builtin)
        for name in self.graph.below(reads) if least != "project" else ():
            own = self.graph.maker[name].scope if name in self.graph.maker else "whole"
            if own == "view":
                own = "session" if trusts_views or name in vouched else "whole"
            if WIDTHS[own] > WIDTHS[scope]:
                scope, reason = own, f'it reads "{name.partition(" by ")[0]}", which is not kept session by session'
        return scope, reason
