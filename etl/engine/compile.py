"""Packs to a graph: their parts in order, less those of users that are faulty and all that depends on them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

import duckdb

from etl.config import Config
from etl.datalog.check import components
from etl.datalog.syntax import DatalogError
from etl.engine.contents import ALL_FACTS, Contents, ParsedRule, Query
from etl.engine.graph import Graph, Rule
from etl.engine.layout import create_archive
from etl.engine.nodes import Builder
from etl.engine.ordering import cycle_through, with_steps
from etl.engine.packs import PackFile
from etl.engine.resolve import resolve_version
from etl.engine.statements import DATED
from etl.errors import EtlError
from etl.store.migrations import migrate
from etl.store.opening import in_memory

Part = ParsedRule | Query


def compile_packs(config: Config, files: Sequence[PackFile], failed: Mapping[str, str] | None = None) -> Builder:
    """`failed` has the origins to leave out from the start, with the reasons."""
    with in_memory(enable_external_access="false", threads="1") as con:
        migrate(con, "the compiler")
        contents = Contents(files)
        contents.leave_out(failed or {})
        while True:
            graph = Graph(resolve_version(config), declarations=dict(contents.declarations), warnings=contents.warnings)
            for name, data in contents.additions.values():
                graph.tables.setdefault(name, []).append(data)
            create_archive(con)
            builder = Builder(con, config, contents, graph)
            _add_all(builder)
            if not graph.faults:
                break
            # What was added before a fault was found may rest on the faulty part, so all is done again without it.
            contents.leave_out(graph.faults)
    graph.faults = contents.faults
    graph.nodes = list(with_steps(graph, [builder.function(one) for one in contents.functions if one.kind == "step"]))
    for name, rule in contents.rules.items():
        about = (rule.table.about, rule.table.confidence, rule.tier, rule.table.datalog or "")
        graph.rules.append(Rule(name, *about, rule.file.shown, rule.line, rule.heads, builder.scopes[name][0]))
    return builder


def _add_all(builder: Builder) -> None:
    """A faulty part is noted in the graph's faults, and what reads it is passed over."""
    graph, contents = builder.graph, builder.contents
    parsers = {name: one for one in contents.functions if one.kind == "parser" for name in one.makes}
    rules: dict[str, list[ParsedRule]] = {name: [] for name in graph.predicates}
    for rule in contents.rules.values():
        for head in rule.heads:
            rules.setdefault(head, []).append(rule)
    reads: dict[str, Collection[str]] = {
        **{name: parser.reads for name, parser in parsers.items()},
        **{name: query.select.reads for name, query in contents.queries.items()},
        # A fact without a time of its own takes that of its action or message.
        **{name: {*DATED, *(read for rule in own for read in rule.reads(name))} for name, own in rules.items()},
        ALL_FACTS: list(rules),
    }
    for group in components(reads):
        name, own = group[0], list({rule.origin: rule for name in group for rule in rules.get(name, ())}.values())
        parts: list[tuple[Part, str]] = [(rule, head) for rule in own for head in rule.heads if head in group]
        parts += [(contents.queries[name], name) for name in group if name in contents.queries]
        is_datalog = all(name in rules for name in group) and not any(rule.select for rule in own)
        inputs = {read for name in group for read in reads[name] if read in reads}.difference(group)
        if not is_datalog and (len(group) > 1 or name in reads[name]):
            _refuse_cycle(builder, group, parts, reads)
        elif _refuse_incomplete(builder, parts) or name in graph.maker or not inputs <= graph.maker.keys():
            continue
        elif name in rules:
            _add_predicates(builder, group, own)
        elif name in parsers:
            builder.function(parsers[name])
        elif name == ALL_FACTS:
            builder.all_facts()
        else:
            with _trying(graph, [contents.queries[name]]):
                builder.query(contents.queries[name])


def _add_predicates(builder: Builder, group: Sequence[str], rules: Sequence[ParsedRule]) -> None:
    graph, known = builder.graph, len(builder.graph.faults)
    for rule in (rule for rule in rules if rule.select):
        with _trying(graph, [rule]):
            builder.sql_rule(rule)
    if datalog := [rule for rule in rules if rule.clauses]:
        with _trying(graph, datalog):
            builder.datalog_rules(group, datalog)
    for name in group if len(graph.faults) == known else ():
        origins = [origin for rule in rules for origin in rule.origins] or [f'predicate "{name}"']
        builder.predicate(name, [] if name in builder.contents.builtin else origins)


@contextmanager
def _trying(graph: Graph, parts: Sequence[Part]) -> Iterator[None]:
    try:
        yield
    except DatalogError as error:
        for fault in error.faults:
            pointed_at = [one for one in parts if isinstance(one, ParsedRule) and one.source is fault.source]
            _refuse(graph, [*parts, *pointed_at], str(fault))
    except (duckdb.Error, EtlError) as error:
        reason = str(error).partition("\n\nLINE ")[0].replace("\n", " ")
        _refuse(graph, parts, f"{parts[-1].place}: {reason}")


def _refuse(graph: Graph, parts: Sequence[Part], message: str) -> None:
    """Leave out the last of these parts that is a user's. If all are built in, raise."""
    if not (origins := [origin for part in parts for origin in part.origins]):
        raise EtlError(message)
    graph.faults.setdefault(origins[-1], message)


def _refuse_cycle(
    builder: Builder, group: Sequence[str], parts: Sequence[tuple[Part, str]], reads: Mapping[str, Collection[str]]
) -> None:
    """Leave out one part of a cycle. The likeliest cause is a user's rule that adds to a built-in predicate."""
    members = [(part, name) for part, name in parts if part.reads(name).intersection(group)]
    part, name = max(members, key=lambda pair: (bool(pair[0].origins), pair[1] in builder.contents.builtin))
    cycle = cycle_through(name, {**reads, name: part.reads(name)})
    advice = "only Datalog rules can be recursive among themselves; give the result a name of its own"
    _refuse(builder.graph, [part], f"{part.place}: it makes a cycle: {cycle}; {advice}")


def _refuse_incomplete(builder: Builder, parts: Sequence[tuple[Part, str]]) -> bool:
    """Leave out what reads a relation that lost a part, since it would take the gaps for the truth.

    A rule is also left out when the declaration of its head was.
    """
    contents = builder.contents
    losses = [
        (part, name)
        for part, own in parts
        for name in sorted((part.reads(own) | {own}) & contents.incomplete - contents.builtin)
        if name != own or (f'predicate "{name}"' in contents.faults and name not in contents.declarations)
    ]
    for part, name in losses:
        _refuse(builder.graph, [part], f'{part.place}: it needs "{name}", of which a part is left out')
    return bool(losses)
