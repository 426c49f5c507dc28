"""The files that commits changed, with the hashes of the lines that came and went."""

import codecs
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from etl.errors import EtlError
from etl.git import streamed
from etl.read.redact import redact
from etl.read.repository.files import LARGEST_FILE, kind, names_of
from etl.read.repository.lines import line_hashes
from etl.read.repository.objects import SECONDS

MOST_FILES = 5000
MOST_BYTES = 4 << 20  # of one commit's lines
_AT_ONCE = 500
_MOST_FAILURES = 40
_KINDS = {"A": "added", "D": "deleted", "R": "renamed"}
_SETTINGS = ("-c", f"core.bigFileThreshold={LARGEST_FILE}", "-c", "core.attributesFile=", "-c", "core.quotePath=true")
_DIFF = ("--no-replace-objects", "diff-tree", "--stdin", "--always", "--root", "-r", "--raw", "--no-abbrev")
_LINES = ("-p", "-U0", "-M", "-l1000", "--full-index", "--no-ext-diff", "--no-textconv", "--indent-heuristic")

Lines = dict[bytes, list[bytes]]  # by sign


class FileChange(NamedTuple):
    """A row of archived.repo_changes."""

    hash: str
    path: str
    old_path: str | None
    change: str
    added: list[int]
    removed: list[int]
    dropped_names: list[str]


def changes_in_lots(root: Path, hashes: list[str]) -> Iterator[tuple[list[str], list[FileChange], bool]]:
    """Lots of commits, each with its changes and whether git had all their lines.

    Git stops at a missing object, as in a partial clone. A lot that fails is halved to find the commits that are
    complete. After too many failures the rest are read without their lines.
    """
    lots, patience = [hashes[at : at + _AT_ONCE] for at in range(0, len(hashes), _AT_ONCE)], _MOST_FAILURES
    while lots:
        lot, start = lots.pop(0), time.monotonic()
        changes = _attempt(root, lot, has_blobs=True) if patience > 0 else None
        if changes is not None:
            yield lot, changes, True
            continue
        patience -= 1 + int(time.monotonic() - start)
        if len(lot) > 1 and patience > 0:
            lots[:0] = lot[: len(lot) // 2], lot[len(lot) // 2 :]
        else:
            yield lot, _attempt(root, lot, has_blobs=False) or [], False


def _attempt(root: Path, hashes: list[str], *, has_blobs: bool) -> list[FileChange] | None:
    try:
        return list(read_changes(root, hashes, has_blobs=has_blobs))
    except EtlError:
        return None


def read_changes(root: Path, hashes: Collection[str], *, has_blobs: bool = True) -> Iterator[FileChange]:
    """The changes of these commits; a merge has none.

    Without blobs, as in a partial clone, git can tell neither lines nor renames.
    """
    asked, unread = "".join(f"{one}\n" for one in hashes), kind("unread")
    no_code = kind("prose"), kind("data")
    with streamed(root, *_SETTINGS, *_DIFF, *_LINES * has_blobs, stdin=asked, seconds=SECONDS) as output:
        for hash_, files, patches in _commits(output):
            for blobs, status, paths in files:
                lines = {} if unread.search(paths[-1]) else patches.get(blobs, {})
                new, old = (_text(lines.get(sign, [])) for sign in (b"+", b"-"))
                is_code = old and not any(each.search(paths[-1]) for each in no_code)
                yield FileChange(
                    hash_,
                    redact(paths[-1]),
                    redact(paths[0]) if len(paths) > 1 else None,
                    _KINDS.get(status, "modified"),
                    line_hashes(new),
                    line_hashes(old),
                    sorted(names_of(old) - names_of(new)) if is_code else [],
                )


def _commits(output: IO[bytes]) -> Iterator[tuple[str, list[tuple[bytes, str, list[str]]], dict[bytes, Lines]]]:
    """Each commit of git's output, with its files and their patches.

    A patch is matched to its file by the ids of its two blobs, since its header is ambiguous for odd file names.
    """
    hash_, size = "", 0
    files: list[tuple[bytes, str, list[str]]] = []
    patches: dict[bytes, Lines] = {}
    lines: Lines = {}
    blobs = b""
    for line in output:
        sign = line[:1]
        if sign in lines:
            if (size := size + len(line)) <= MOST_BYTES:
                lines[sign].append(line[1:])
        elif line.startswith(b"diff --git "):
            lines, blobs = {}, b""
        elif line.startswith(b"index "):
            blobs = line.split()[1]
        elif sign == b"@" and not lines and blobs not in patches:
            lines = patches[blobs] = {b"+": [], b"-": []}
        elif sign == b":" and len(files) < MOST_FILES:
            about, *paths = line[:-1].split(b"\t")
            _, _, old, new, status = about.split()
            files.append((old + b".." + new, status[:1].decode(), [unquoted(path) for path in paths]))
        elif line[:-1].isalnum():
            yield hash_, files, patches
            hash_, size, files, patches, lines = line[:-1].decode(), 0, [], {}, {}
    yield hash_, files, patches


def _text(lines: list[bytes]) -> str:
    """Redacted even where it is only hashed: a hash would let a weak password be guessed."""
    return redact(b"".join(lines).decode(errors="replace")) if lines else ""


def unquoted(path: bytes) -> str:
    """A path as git prints it, which may be in quotes with escapes."""
    if path.startswith(b'"'):
        path = codecs.decode(path[1:-1], "unicode_escape").encode("latin-1")
    return path.decode(errors="replace")
