"""Requests about finished epics."""

from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from etl.distill.requests import Request, Selection, shortened, written
from etl.engine.extractors import Extractor
from etl.store.reading import ask, column

_ROOM = 16_000
_ANY_EPIC = "select id from ledger_spans where kind = 'bead' union all select id from entry_tickets limit 1"


def requests(con: DuckDBPyConnection, extractor: Extractor, selection: Selection) -> Iterator[Request]:
    """One request for each finished epic.

    Its id depends on which work the epic holds, and not on how the ledger words that work.
    """
    if not column(con, _ANY_EPIC):  # A cheap test first: `etl status` counts these, and the ledger is slow to read.
        return
    for row in ask(con, "distill/epics", **vars(selection)):
        each = max(min(_ROOM, selection.request_characters) // len(row["members"]), 120)
        told = [("epic", shortened("\n".join(filter(None, (row["id"], row["title"], row["description"]))), 1500))]
        for _, status, title, approach, decisions in row["members"]:
            told.append((f"{status} work", shortened("\n".join([title, approach or "", *decisions]), each)))
        asked = [[row["id"]], sorted(member[0] for member in row["members"]), row["sessions"]]
        prompt = written("The epic and its work:", told)
        yield Request(extractor, row["id"], row["project"], row["ended_at"], row["sessions"], asked, prompt=prompt)
