"""Publishing the hook index at the end of each change to the store."""

import os

from etl.derive.change import Change
from etl.hooks.index import index_file, index_folder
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
    # Constants, unlike a parameter's list, reach the scans below the view, which then skip other projects.
    changed = "" if is_whole else f" where project in ({', '.join(map(literal, sorted(change.projects)))})"
    result = change.con.execute(f"select project, known from hook_index{changed}")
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
