"""Running the nodes that look beyond a session, and the steps: those whose inputs changed, for the projects touched."""

import pkgutil
from collections.abc import Collection
from dataclasses import replace

from etl import tables
from etl.engine import layout
from etl.engine.change import Change
from etl.engine.graph import Graph, Node
from etl.engine.sessions import run_parser, run_stage
from etl.files import file_stamp
from etl.sql import among, quoted

_SUM = "select count(*), sum(hash(one)) from ({}) as one"


def refresh_projects(change: Change, *, is_by_hand: bool, is_derived: bool) -> list[str]:
    """In the caller's transaction. Returns the names of the nodes that ran.

    `is_derived` says that transcripts have changed, and `is_by_hand` that a person's command has written.
    """
    con, graph, outdated = change.con, change.graph, layout.outdated(change.con)
    ran: list[str] = []
    _touch_stale(change)
    tables.use(graph.tables)
    changed = _changed_by_hand(graph) if is_by_hand else set()
    changed |= _changed_by_transcripts(graph) if is_derived else set()
    everywhere: set[str] = set()  # What has changed in other projects than the touched ones, too.
    nodes = [node for node in graph.nodes if node.scope in ("project", "whole")]
    waiting = list(nodes)
    while waiting:
        node = waiting.pop(0)
        inputs = graph.inputs(node)
        is_all = change.is_rebuild or node.name in outdated or bool(inputs & everywhere)
        if node.kind == "step":
            written, is_again = _step(replace(change, is_rebuild=is_all), node, waiting)
            if change.moved:  # What has run so far had them in their old projects.
                # To leave out a few sessions takes longer than to derive them too.
                [(sessions,)] = con.execute("select count(*) from derived.sessions").fetchall()
                is_all = bool(everywhere) or change.is_rebuild or 2 * len(change.moved) > sessions
                stale = [None] if is_all else sorted(change.projects)
                con.execute("insert into archived.stale_projects select unnest(?::text[])", [stale])
                return ran
            if is_again:
                waiting[:0] = [earlier for earlier in nodes[: nodes.index(node)] if earlier.is_kept] + [node]
        elif is_all or (inputs & changed and (change.projects or node.scope == "whole")):
            ran.append(node.name)
            is_all |= node.scope == "whole"
            written = _replace(change, node, None if is_all else change.projects)
        else:
            continue
        changed.update(written)
        everywhere.update(written if is_all else ())
    con.execute("delete from archived.stale_projects")
    if outdated:
        layout.set_outdated(con, set())
    _store_watched(change)
    return ran


def _changed_by_hand(graph: Graph) -> set[str]:
    """The store's own tables, less those that only transcripts fill."""
    own = {name for node in graph.nodes for name in node.reads if name not in graph.maker}
    return own - _changed_by_transcripts(graph)


def _changed_by_transcripts(graph: Graph) -> set[str]:
    archive = {name for node in graph.nodes for name in node.reads if name.startswith(("archived.", "derived."))}
    archive.difference_update(*(node.makes for node in graph.nodes if node.kind == "step"))
    return archive | {name for name, node in graph.maker.items() if node.scope == "session"}


def _step(change: Change, step: Node, later: Collection[Node]) -> tuple[list[str], bool]:
    """Run a step. Returns the tables that later nodes must take for changed, and whether it asks to run again."""
    read = set().union(*(change.graph.inputs(node) for node in later if node.is_kept))
    sums = {
        name: _SUM.format(f"from {step.witness or name}")
        for name in step.makes
        if name in read and not change.is_rebuild
    }
    before = {sql: change.con.execute(sql).fetchall() for sql in set(sums.values())}
    is_again = bool(pkgutil.resolve_name(step.function)(change))
    if is_again or change.is_rebuild:
        return list(step.makes), is_again
    different = {sql for sql, old in before.items() if change.con.execute(sql).fetchall() != old}
    return [name for name, sql in sums.items() if sql in different], False


def narrowed(graph: Graph, sql: str, reads: Collection[str], projects: Collection[str]) -> str:
    """The select, with each table below it standing for these projects' part of it.

    A filter on a view would not reach the tables that it joins by id, so the views are spelled out.
    """
    parts = []
    for name in graph.below(reads):
        if node := graph.maker.get(name):
            table = f'{"derived" if node.is_kept else "main"}."{name}"'
            rows = node.sql if node.scope == "view" else f"from {table} where {_within(node, name, projects)}"
            parts.append(f'"{name}" as not materialized ({rows})')
    return f"with {', '.join(parts)} from ({sql})" if parts else sql


def _within(node: Node, name: str, projects: Collection[str]) -> str:
    """The rows of a node's relation that belong to these projects. Those with no project belong to every one."""
    chosen, columns = among("project", projects), node.makes[name]
    if node.scope == "whole":
        return "true"
    if "project" in columns and node.scope != "session":
        return f"(project is null or {chosen})"
    return f"session_id in (select session_id from derived.sessions where {chosen})"


def _run(change: Change, node: Node, projects: Collection[str] | None) -> None:
    """Leave each of the node's relations in the temporary table "new NAME"."""
    con, graph, stage = change.con, change.graph, node.stage
    for name in (name for name in graph.below(node.reads) if name in graph.maker and graph.maker[name].origins):
        con.execute(f'drop table if exists temp."{name}"')  # One that a script has left would hide the user's.
    if stage is None:
        # A temporary view hides the store's view of the same name from the parser.
        hidden = [name for name in node.reads if projects and name in graph.maker]
        for name in hidden:
            con.execute(f'create temp view "{name}" as ' + narrowed(graph, f'from "{name}"', [name], projects or ()))
        run_parser(con, node, change.config.sections)
        for name in hidden:
            con.execute(f'drop view temp."{name}"')
        return
    if projects:
        stage = replace(
            stage, results={name: narrowed(graph, sql, node.reads, projects) for name, sql in stage.results.items()}
        )
    run_stage(con, node, stage, 'create or replace temp table "new {}" as {}'.format)


def _is_fed(change: Change, node: Node) -> bool:
    return any(all(_may_have_rows(change, name) for name in needed) for needed in node.needs)


def _may_have_rows(change: Change, name: str) -> bool:
    node = change.graph.maker.get(name)
    if node and not node.is_kept:
        return _is_fed(change, node)
    table = f'derived."{name}"' if node else name
    return bool(change.con.execute(f"select 1 from {table} limit 1").fetchall())


def _replace(change: Change, node: Node, projects: Collection[str] | None) -> list[str]:
    """Replace a node's rows in these projects, or in all. Returns the relations whose rows now differ."""
    con = change.con
    # Planning a statement takes longer than running it on a small project, so one that can change no row is skipped.
    if not _is_fed(change, node) and not any(_may_have_rows(change, name) for name in node.makes):
        return []
    _run(change, node, projects)
    different = []
    for name, columns in node.makes.items():
        own = _within(node, name, projects) if projects else "true"
        # A session may have left the store.
        gone = " or session_id not in (select session_id from derived.sessions)" * (own.startswith("session_id"))
        old = f'from derived."{name}" where {own}{gone}'
        new = f"""select {", ".join(map(quoted, columns))} from "new {name}" where {own}"""
        before, after = con.execute(f"{_SUM.format(old)} union all {_SUM.format(new)}").fetchall()
        if before != after:
            different.append(name)
            con.execute(f'delete {old}; insert into derived."{name}" {new}')
        con.execute(f'drop table "new {name}"')
    return different


def _touch_stale(change: Change) -> None:
    for (project,) in change.con.execute("select distinct project from archived.stale_projects").fetchall():
        change.touch(project)
    for path, project, stamp in change.con.execute("from archived.watched_files").fetchall():
        if file_stamp(path) != stamp:
            change.touch(project)
            change.watch(path, project)


def _store_watched(change: Change) -> None:
    if change.watched:
        columns = list(map(list, zip(*((*key, stamp) for key, stamp in change.watched.items()), strict=True)))
        change.con.execute(
            "create or replace temp table watched as select unnest(?) path, unnest(?::text[]) project, unnest(?) stamp",
            columns,
        )
        change.con.execute("""
            delete from archived.watched_files as old using watched as new
            where old.path = new.path and old.project is not distinct from new.project;
            insert into archived.watched_files from watched
        """)
