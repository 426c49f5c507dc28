"""From observations to things: each counted once, in its owner's session, and each session in its project."""

from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.derive.placement import place_sessions
from etl.resources import data_folder

# As many rows of the archive as can be sorted in the writer's memory.
ROWS_AT_ONCE = 350_000
NEXT_SESSIONS = """
create or replace temp table touched as
select session_id
from (select distinct session_id from archived.stale_sessions where not is_resolved)
left join archived.session_sources using (session_id)
group by session_id
qualify coalesce(sum(sum(row_count)) over (order by min(source_id), session_id) - sum(row_count), 0) < ?
"""
NEIGHBOURS = """
insert into touched
select distinct session_id from archived.occurrences
where thing in (
    select thing from archived.occurrences semi join touched using (session_id)
    where source_id in (select source_id from archived.session_sources semi join touched using (session_id))
) and session_id not in (from touched)
"""


def resolve(con: DuckDBPyConnection, config: Config) -> None:
    """Resolve the stale sessions, and all that share a record with them, since an owner may have changed."""
    while con.execute(NEXT_SESSIONS, [ROWS_AT_ONCE]).fetchall()[0][0]:
        while con.execute(NEIGHBOURS).fetchall()[0][0]:
            pass
        con.begin()
        for script in ("choose.sql", "rewinds.sql", "sessions.sql"):
            con.execute((data_folder("queries") / "resolve" / script).read_text("utf-8"))
        place_sessions(con, config)
        con.commit()
