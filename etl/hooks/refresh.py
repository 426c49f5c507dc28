"""Publishing the hook index at the end of each change to the store."""

import os

from etl.derive.change import Change
from etl.derive.plan import Plan
from etl.hooks.index import index_file, index_folder
from etl.store.migrations import setting
from etl.store.opening import literal

# Present only while the index is whole, so that a run killed halfway is followed by a rebuild.
_SEAL = "format-1"


def publish(change: Change) -> None:
    """Rewrite the files of the changed projects; all of them after a rebuild or when the index is missing."""
    if change.paths is None:
        return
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
            out.write(row[1].encode())
        draft.replace(file)
        stale.discard(file)
    for file in stale:
        file.unlink(missing_ok=True)
    seal.touch(mode=0o600)


def _changed_rows(change: Change) -> str:
    """SQL for the changed projects' rows of `hook_index`, which reads no other project's entries.

    A filter on the view would not reach the tables that it joins by id. So each view below it is spelled out, and
    each table that is kept by project stands for the changed part of it. The project "" is that of global entries.
    """
    changed = f"project in ({', '.join(map(literal, sorted(change.projects)))})"
    changed += " or project is null" if "" in change.projects else ""
    needed, parts = {"hook_index"}, []
    for query in reversed(Plan.from_json(setting(change.con, "plan") or "").queries):
        if query.name in needed and query.kept == "view":
            needed.update(query.needs)
            parts.append(f'"{query.name}" as ({query.sql})')
        elif query.name in needed and query.kept == "project":
            parts.append(f'"{query.name}" as (from derived."{query.name}" where {changed})')
    return f"with {', '.join(reversed(parts))} from hook_index where {changed}"
