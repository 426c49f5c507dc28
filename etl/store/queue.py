"""The durable queue of transcripts that hooks hand to the next run: one small file an item."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from etl.store.paths import StorePaths

_MISSING_SECONDS = 7 * 86_400


class Item(NamedTuple):
    """A transcript, or a session's folder of them, that waits to be stored."""

    transcript: Path
    ticket: Path

    def done(self) -> None:
        self.ticket.unlink(missing_ok=True)


def enqueue(paths: StorePaths, transcript: Path) -> None:
    """Every call makes its own item, so that a run under way cannot tick off lines that it has not read."""
    folder = paths.queue / "transcripts"
    paths.make_side()
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{time.time_ns()}-{os.getpid()}-{os.urandom(4).hex()}.draft"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(os.fsencode(transcript.absolute()))
    draft.rename(draft.with_suffix(".item"))


def waiting(paths: StorePaths) -> list[Item]:
    """The items, oldest first. One whose transcript cannot be read is held back; if it is gone, for a week."""
    items = []
    for ticket in sorted((paths.queue / "transcripts").glob("*.*")):
        try:
            name = os.fsdecode(ticket.read_bytes())
            if ticket.suffix == ".item" and os.path.exists(name):
                items += [Item(Path(name), ticket)] if os.access(name, os.R_OK) else []
            elif time.time() - ticket.stat().st_mtime > _MISSING_SECONDS:
                ticket.unlink()
        except FileNotFoundError:
            continue  # Another run has just stored it.
    return items
