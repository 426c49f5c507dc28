"""What each conversation has been told, so that no entry comes twice.

A conversation, which is a session or one of its subagents, has a file with a line for each entry: a hash of its key
and the process that gave it. Hooks run side by side, so each appends its claims, and the first line of an entry wins.
"""

import os
import time
from contextlib import suppress
from typing import Any
from zlib import crc32

from etl.store.paths import StorePaths

_KEPT_SECONDS = 30 * 86_400  # As long as Claude Code keeps a session that can be resumed.


class Told:
    def __init__(self, paths: StorePaths, session: object, agent: object) -> None:
        """Without a session, as when a hook is tried by hand, nothing is kept."""
        self._file = paths.side / "told" / f"{_hashed(session)}-{_hashed(agent or '')}" if session else None

    def forget(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.unlink()

    def unheard(self, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
        heard = self._tellers()
        return [entry for entry in entries if _hashed(entry["key"]) not in heard]

    def claim(self, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Those of the entries that this process is the first to tell."""
        entries, own = self.unheard(entries), str(os.getpid())
        if self._file and entries:
            with suppress(OSError):  # If this cannot be recorded, telling an entry twice is better than never.
                self._file.parent.mkdir(mode=0o700, exist_ok=True)
                with self._file.open("a") as file:
                    file.write("".join(f"{_hashed(entry['key'])} {own}\n" for entry in entries))
        tellers = self._tellers()
        return [entry for entry in entries if tellers.get(_hashed(entry["key"]), own) == own]

    def _tellers(self) -> dict[str, str]:
        try:
            lines = self._file.read_text(errors="replace").splitlines() if self._file else []
        except OSError:
            return {}
        return dict(line.partition(" ")[::2] for line in reversed(lines))


def sweep(paths: StorePaths) -> None:
    for file in (paths.side / "told").glob("*"):
        with suppress(OSError):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()


def _hashed(name: object) -> str:
    return f"{crc32(str(name).encode(errors='replace')):08x}"
