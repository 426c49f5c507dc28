"""Keeping remembered specs current: their requirements, and what the checkout holds of their names."""

from contextlib import suppress

from etl.engine.change import Change
from etl.errors import EtlError
from etl.files import file_stamp
from etl.resources import script


def follow_specs(change: Change) -> None:
    """With no spec remembered this is one look at an empty table, and imports nothing."""
    if not change.con.execute("select 1 from added.specs").fetchall():
        return
    for path, project, is_whole, stamp, is_new in change.con.execute(script("drift/specs")).fetchall():
        is_stale = is_new or change.is_rebuild or stamp != file_stamp(path)
        if is_stale:
            # Watching for no project would refresh them all, and a spec feeds no project's tables.
            change.watch(path, "")
            change.touch("")
            _read_again(change, path, project)
        # The checkout does not say when a thing was done, or for which epic.
        if is_whole and (is_stale or project in change.projects or (project is None and change.projects)):
            from etl.drift.sightings import look_at_checkout

            look_at_checkout(change.con, path, project)


def _read_again(change: Change, path: str, project: str | None) -> None:
    from etl.drift.specs import read_spec, store_requirements

    [(markdown,)] = change.con.execute("select markdown from added.specs where spec_path = ?", [path]).fetchall()
    # A spec that is gone, unreadable or too large stays as it last was, like a deleted transcript.
    with suppress(EtlError):
        markdown = read_spec(path)
    with suppress(EtlError):
        store_requirements(change.con, path, project, markdown)
