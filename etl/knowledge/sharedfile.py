"""knowledge.jsonl and its archive as files that others write too.

Lines are bytes and keep their ends, so what is not ours passes through unchanged. Every write replaces a
whole file in one step, and a line reaches the archive before it leaves the main file.
"""

import codecs
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from etl.errors import EtlError
from etl.files import encoding_of, write_atomic

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_MOST_ATTEMPTS = 20
_LARGEST_FILE = 256 * 2**20

Lines = list[bytes]


@dataclass(frozen=True)
class SharedFile:
    path: Path
    most_lines: int
    lines_to_move: int

    @classmethod
    def at(cls, path: Path) -> "SharedFile":
        is_lavra = path.absolute().parts[-3:-1] == (".lavra", "memory")
        return cls(path, 5000, 2500) if is_lavra else cls(path, 1000, 500)

    @property
    def archive(self) -> Path:
        return self.path.with_name(f"{self.path.stem}.archive{self.path.suffix}")

    def rotate(self) -> int:
        """Move the oldest lines to the archive while the file is too long, and say how many moved."""
        lines = read_lines(self.path)
        batches = -(-(len(lines) - self.most_lines) // self.lines_to_move)
        if batches <= 0:
            return 0
        moved = lines[: batches * self.lines_to_move]
        rewrite(self.archive, lambda archived: appended(archived, moved[self._overlap(archived, moved) :]))
        rewrite(self.path, lambda now: now[len(moved) :] if now[: len(moved)] == moved else now)
        return len(moved)

    def _overlap(self, archived: Lines, moved: Lines) -> int:
        """How many of the lines an interrupted rotation has already put at the end of the archive."""
        for count in range(len(moved), 0, -self.lines_to_move):
            # A run of identical lines, such as blank ones, can match by chance.
            if archived[-count:] == moved[:count] and len(set(moved[:count])) > 1:
                return count
        return 0


def locate(root: Path) -> SharedFile:
    """The shared file of the project in `root`."""
    home = ".lavra" if (root / ".lavra" / "memory").is_dir() else ".beads"
    return SharedFile.at(root / home / "memory" / "knowledge.jsonl")


def read_lines(path: Path) -> Lines:
    return _split(_read(path))[1]


def appended(lines: Lines, more: Lines) -> Lines:
    """`lines` and then `more`, ending a last line that was left open."""
    if more and lines and not lines[-1].endswith(b"\n"):
        return [*lines[:-1], lines[-1] + b"\n", *more]
    return [*lines, *more]


def rewrite(path: Path, edit: Callable[[Lines], Lines]) -> None:
    """Replace the file's lines by `edit(lines)`, starting again if someone else writes meanwhile."""
    for _ in range(_MOST_ATTEMPTS):
        before = _read(path)
        mark, lines = _split(before)
        after = mark + b"".join(edit(lines))
        if after == before:
            return
        if _read(path) == before:
            _replace(path, after, len(before))
            return
    raise EtlError(f"another program keeps changing {path}; export again when it has finished")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise EtlError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > _LARGEST_FILE:
        raise EtlError(f"{path} is larger than the limit of {_LARGEST_FILE >> 20} MB; split it")
    return data


def _replace(path: Path, data: bytes, old_size: int) -> None:
    if os.name == "nt" or not path.exists():  # Windows cannot replace an open file.
        write_atomic(path, data)
        return
    # Other tools append without a lock. What they add to the old file at the last moment is carried over.
    with path.open("rb") as old:
        write_atomic(path, data)
        old.seek(old_size)
        if late := old.read():
            with path.open("ab") as new:
                new.write(late)


def _read(path: Path) -> bytes:
    if not os.path.exists(path):
        return b""
    if not path.is_file():
        raise EtlError(f"{path} is not a file; name one with --out, or print with --out -")
    data = read_bytes(path)
    if encoding_of(data) != "utf-8-sig":
        raise EtlError(f"{path} is not UTF-8, and new lines would damage it; save it as UTF-8 first")
    return data


def _split(data: bytes) -> tuple[bytes, Lines]:
    """The byte order mark, which belongs to the file and not to its first line, and the lines."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    return mark, _LINE.findall(data, len(mark))
