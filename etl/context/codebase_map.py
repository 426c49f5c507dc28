"""A map of a checkout that fits a budget, with most room for the files that sessions worked on."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

from etl.context.definitions import definitions, is_source
from etl.context.entry_points import entry_points
from etl.context.history import Activity
from etl.context.tree import text_of
from etl.read.redact import redact
from etl.text import counted, markdown_block, markdown_line, printable

MOST_ENTRY_POINTS = 15
MOST_DEFINITIONS = 14
# The search for one more file that still fits ends after this many that do not.
MOST_MISSES = 20
SECONDARY = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|testdata|fixtures|examples?|benchmarks?|vendor|third_party|dist|migrations)/"
    r"|(?:^|/)(?:test_|conftest)[^/]*$|[._](?:test|spec|min|pb|d)\.\w+$"
)


def render_map(root: Path, files: list[str], activity: Mapping[str, Activity], budget: int) -> str:
    ranked = sorted(files, key=lambda path: _rank(path, activity.get(path, Activity())))
    is_used = any(path in activity for path in files)
    order = "Those that sessions read and changed most come first." if is_used else "No session has used them yet."
    text = f"# Codebase map: {markdown_line(root.name[:80])}\n\n{counted(len(files), 'file')}. {order}\n"
    starts = entry_points(root, [path for path in ranked if not SECONDARY.search(path)])
    lines = (f"{_plain(path)}: {_plain(what)[:160]}" for path, what in islice(starts, MOST_ENTRY_POINTS))
    text += _section("Entry points", _within(lines, budget // 8))

    # The tree has a third of the room, and whatever the definitions leave.
    room = budget - _size(text)
    reserved = _size(_section("Structure", _tree(ranked, room // 3)))
    outlines = (_outline(root, path, activity.get(path)) for path in ranked if is_source(path))
    main = _section("Main definitions", _within(filter(None, outlines), room - reserved - 80))
    return text + _section("Structure", _tree(ranked, max(room // 3, room - _size(main) - 80))) + main


def _rank(path: str, used: Activity) -> tuple[float, bool, int, str]:
    """Logarithms keep one long session on one file from outweighing a file that many sessions needed."""
    score = math.log1p(used.reads) + 2 * math.log1p(used.changes) + 2 * math.log1p(used.sessions)
    is_secondary = SECONDARY.search(path) is not None
    return -round(score / (2 if is_secondary else 1), 6), is_secondary, path.count("/"), path


def _size(text: str) -> int:
    return len(text.encode())


def _plain(text: str) -> str:
    """Redacted, and safe on one line of a fenced block. Done before sizes are counted, since it changes them."""
    return redact(printable(text).replace("\n", " ").replace("```", "'''"))


def _section(title: str, lines: list[str]) -> str:
    body = "\n".join(lines)
    return f"\n## {title}\n\n{markdown_block(body, 'text')}\n" if lines else ""


def _within(pieces: Iterable[str], room: int) -> list[str]:
    kept = []
    misses = 0
    for piece in pieces:
        if _size(piece) < room:
            kept.append(piece)
            room -= _size(piece) + 1
        elif (misses := misses + 1) == MOST_MISSES:
            break
    return kept


def _outline(root: Path, path: str, used: Activity | None) -> str:
    found = definitions(path, text_of(root / path))
    if not found:
        return ""
    # A Rust trait's methods are public without saying so. A script exports nothing, so all of it is shown.
    main = [item for item in found if item.is_public or (item.is_member and path.endswith(".rs"))]
    main = main if any(not item.is_member for item in main) else found
    chosen = set(sorted(main, key=lambda item: item.is_member)[:MOST_DEFINITIONS])
    has_owner = False
    lines = [_plain(path) + (f"  (read {used.reads}, changed {used.changes})" if used else "")]
    for item in found:
        has_owner = has_owner if item.is_member else item in chosen
        if has_owner and item in chosen:
            lines.append(f"{item.line:>6}  {'  ' * item.is_member}{_plain(item.signature)}")
    left_out = len(found) - len(lines) + 1
    return "\n".join(lines + [f"{'':8}… {left_out} more"] * (left_out > 0))


def _folders_of(path: str) -> list[str]:
    return [path[: slash.end()] for slash in re.finditer("/", path)]


def _tree(ranked: list[str], room: int) -> list[str]:
    """The lines of the tree.

    The largest folders of the top two levels take up to half the room, and files fill the rest in order of rank, each
    with its folders.
    """
    sizes = Counter(folder for path in ranked for folder in _folders_of(path))
    shown: dict[str, str] = {}

    def line(path: str) -> str:
        *parents, name = path.removesuffix("/").split("/")
        return "  " * len(parents) + _plain(name) + (f"/  ({counted(sizes[path], 'file')})" if path in sizes else "")

    def add(paths: list[str], room: int) -> int:
        used = 0
        for path in paths:
            new = {part: line(part) for part in (*_folders_of(path), path) if part not in shown}
            used += sum(_size(text) + 1 for text in new.values())
            if used > room:
                break
            shown.update(new)
        return sum(_size(text) + 1 for text in shown.values())

    top = sorted((name for name in sizes if name.count("/") <= 2), key=lambda f: (f.count("/"), -sizes[f], f))
    add(ranked, room - 40 - add(top, room // 2))
    left_out = sum(path not in shown for path in ranked)
    lines = [shown[path] for path in sorted(shown, key=lambda path: path.split("/"))]
    return lines + [f"… {counted(left_out, 'file')} not listed"] * (left_out > 0)
