"""What the repository's commits and merges say of the work in them."""

from collections.abc import Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from etl.parse.accounts import tickets, titles
from etl.parse.accounts.approaches import of_description


def parse(con: DuckDBPyConnection, settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    accounts, named = [], set()
    for project, hash_, subject, request, branch, body, trailed in con.execute("from entry_commit_texts").fetchall():
        # A merge's body opens with the title of its pull request.
        told = of_description((body or "").removeprefix(request or ""))
        title, told = (titles.of_pull_request(request, branch), told) if request else titles.of_commit(subject, told)
        accounts.append((project, hash_, *title, *told))
        found = [*tickets.in_message(title.text or "", body or ""), *tickets.in_text(" ".join(trailed or ()))]
        found += [(ticket, True) for ticket in trailed or () if ticket.startswith("#")]
        named |= {(project, hash_, ticket, tickets.tracker(ticket), is_sure) for ticket, is_sure in found}
    return {"commit_account": accounts, "commit_ticket": sorted(named)}
