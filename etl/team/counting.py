"""The team steps of a run: which of the teammates' rows count, and which are copies of rows that are known."""

import getpass

from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.engine.change import Change
from etl.projects import folder_key, mapped_project
from etl.resources import script
from etl.store.migrations import set_setting, setting
from etl.store.reading import column

# For each table of teammates' rows with ids: the id's column, and where this store keeps its own such rows.
IDENTIFIED = {
    "sessions": ("session_id", "derived.sessions"),
    "usage": ("response_id", "derived.responses"),
    "facts": ("fact_id", "(select ('0x' || fact_id)::ubigint as fact_id, session_id from local_facts)"),
    "messages": ("message_id", "messages"),
    "actions": ("action_id", "actions"),
}
_IS_CHANGED = "project in (from changed_projects)"
_TEAM_PROJECTS = " union ".join(f"select project from teammates.{table}" for table in ("sessions", "ledger", "work"))


def own_name(config: Config) -> str:
    """The config file's `user`, else the login name."""
    try:
        return (config.user or "").strip() or getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"


def settle(change: Change) -> None:
    """The setting `team_basis` exists once a bundle was merged. It holds the user and prices of the last count."""
    con, name = change.con, own_name(change.config)
    known = dict(con.execute("from archived.settings where name in ('user', 'team_basis')").fetchall())
    if known.get("user") != name:
        set_setting(con, "user", name)
    if "team_basis" not in known:
        return
    prices = con.execute("select version from archived.ledger_sources where source = 'prices'").fetchall()
    basis = repr((name, prices))
    is_whole = change.is_rebuild or known["team_basis"] != basis
    if not (is_whole or change.projects):
        return
    _list_projects(change)
    _name_projects(change)
    for table in IDENTIFIED.keys() - {"facts", "usage"}:
        _mark_local(con, table, is_whole)
    # A teammate may hold one of our responses under another project, so any change to the marks of `usage` has every
    # project's work added up again.
    is_whole |= _mark_local(con, "usage", is_whole)
    con.execute(script("team/keys"))
    change.projects.update(project or "" for project in column(con, "select project from rekeyed"))
    con.execute(
        f"create or replace temp table reworked as from ({_TEAM_PROJECTS}) where ? or {_IS_CHANGED}", [is_whole]
    )
    if con.execute("from reworked limit 1").fetchall():
        con.execute(script("team/work"))
    set_setting(con, "team_basis", basis)


def mark_facts(change: Change) -> None:
    """A step of its own, since it needs every rule to have run, and a rule may read what `settle` writes."""
    con = change.con
    if setting(con, "team_basis") is None:
        return
    is_whole = change.is_rebuild or setting(con, "team_facts") == "unmarked"
    if is_whole or change.projects:
        _list_projects(change)
        _mark_local(con, "facts", is_whole)
        set_setting(con, "team_facts", "marked")


def _list_projects(change: Change) -> None:
    listing = "create or replace temp table changed_projects as select unnest(?::text[]) as project"
    change.con.execute(listing, [sorted(change.projects)])


def _mark_local(con: DuckDBPyConnection, table: str, is_whole: bool) -> bool:
    """Set `is_local` on the teammates' rows that this store has too. Returns whether any mark changed."""
    key, own = IDENTIFIED[table]
    if not con.execute(f"select 1 from teammates.{table} limit 1").fetchall():
        return False
    if is_whole:
        is_wrong = f"is_local <> ({key} in (select {key} from {own}))"
    else:
        sessions = f"select session_id from derived.sessions where {_IS_CHANGED}"
        is_wrong = f"not is_local and {key} in (select {key} from {own} where session_id in ({sessions}))"
    return bool(con.execute(f"update teammates.{table} set is_local = not is_local where {is_wrong}").fetchall()[0][0])


def recount(con: DuckDBPyConnection) -> None:
    """Call this after teammates' rows were added or removed.

    It picks one copy of each row, and has the next `settle` look at every project.
    """
    con.execute(script("team/claims"))
    for table, (key, _) in IDENTIFIED.items():
        first = "output_tokens desc, " if table == "usage" else ""
        con.execute(script("team/repeats").format(table=table, key=key, first=first))
    set_setting(con, "team_basis", "")
    set_setting(con, "team_facts", "unmarked")


def _name_projects(change: Change) -> None:
    """Name each project that was sent by this store's [projects], else by the remote that anyone knows for it."""
    con, mapping = change.con, change.config.sections.get("projects", {})
    remotes = dict(con.execute(script("team/remotes")).fetchall())
    renamed = dict(con.execute(script("team/renamed")).fetchall())
    sent = con.execute(script("team/names")).fetchall()
    own = column(con, "select distinct project from derived.sessions where project is not null")
    spellings = {folder_key(project): project for project in own}
    moves = {}
    for name, old in sent:
        if name is not None:
            remote = remotes.get(name, name)
            new = mapped_project(name, mapping) or mapped_project(remote, mapping) or renamed.get(remote, remote)
            new = spellings.get(folder_key(new), new)
            if new != old:
                moves[name] = new
                change.projects |= {old, new}
    if not moves:
        return
    for table in ("sessions", "usage", "ledger", "knowledge"):
        con.execute(
            f"update teammates.{table} set project = new from (select unnest(?) as sent, unnest(?) as new)"
            " where sent_project = sent",
            [list(moves), list(moves.values())],
        )
    _list_projects(change)
