"""Publishing the hook index at the end of each change to the store."""

import os
from collections import defaultdict

import orjson

from etl.engine.change import Change
from etl.engine.projects import narrowed
from etl.files import write_atomic
from etl.hooks.index import index_file, index_folder
from etl.hooks.told import sweep
from etl.sql import among
from etl.words import terms

# Present only while the index is whole, so that a run killed halfway is followed by a rebuild.
_SEAL = "format-2"


def publish(change: Change) -> None:
    """Rewrite the files of the changed projects; all of them after a rebuild or when the index is missing."""
    if change.paths is None:
        return
    sweep(change.paths)
    folder = index_folder(change.paths)
    seal = folder / _SEAL
    is_whole = change.is_rebuild or not seal.exists()
    if not (is_whole or change.projects):
        return
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    seal.unlink(missing_ok=True)

    stale = set(folder.iterdir()) if is_whole else {index_file(change.paths, project) for project in change.projects}
    result = change.con.execute("from hook_index" if is_whole else _changed_rows(change))
    draft = folder / "draft"
    while row := result.fetchone():
        file = index_file(change.paths, row[0])
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as out:
            out.write(b"\n".join(_lines(*row[1:])))
        draft.replace(file)
        stale.discard(file)
    for file in stale:
        file.unlink(missing_ok=True)
    if is_whole and change.graph.tables:
        write_atomic(change.paths.word_tables, orjson.dumps(change.graph.tables), private=True)
    seal.touch(mode=0o600)


def _lines(entries: str | None, others: str | None) -> list[bytes]:
    """A line for each entry, newest first, and a line that maps each term to its entries.

    Stemming is done here because a hook has no time for it.
    """
    found = sorted(orjson.loads(entries or "[]"), key=lambda entry: (-entry["epoch"], entry["key"]))
    holders = defaultdict(list)
    for position, entry in enumerate(found):
        for term in dict.fromkeys(terms(entry["content"])):
            holders[term].append(str(position))
    postings = orjson.dumps({term: " ".join(positions) for term, positions in holders.items()})
    return [*(b"entry " + orjson.dumps(entry) for entry in found), b"terms " + postings, (others or "").encode()]


def _changed_rows(change: Change) -> str:
    """The project "" is that of global entries."""
    changed = among("project", change.projects)
    changed += " or project is null" if "" in change.projects else ""
    return narrowed(change.graph, f"from hook_index where {changed}", ["hook_index"], change.projects)
