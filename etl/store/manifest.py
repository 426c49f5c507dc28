"""A side file that says what the store has read, so that a run with nothing new need not open it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import orjson

from etl.files import file_stamp, write_atomic
from etl.store.paths import StorePaths


def _store_stamp(paths: StorePaths) -> list[str]:
    return [file_stamp(paths.db), file_stamp(paths.wal), file_stamp(paths.successor)]


def publish(paths: StorePaths, contents: Mapping[str, Any]) -> None:
    """`contents` has settings, files (path: stamp), watched (path: stamp), totals and warnings."""
    write_atomic(paths.side / "manifest.json", orjson.dumps({**contents, "store": _store_stamp(paths)}), private=True)


def load(paths: StorePaths) -> dict[str, Any] | None:
    """The manifest, if it describes the store as it now is."""
    try:
        manifest: dict[str, Any] = orjson.loads((paths.side / "manifest.json").read_bytes())
        return manifest if manifest["store"] == _store_stamp(paths) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def vanished(known: Iterable[str], found: Mapping[str, str], roots: Iterable[Path]) -> list[str]:
    """The known files under these roots that a scan no longer finds."""
    folders = tuple(os.path.join(os.path.realpath(root), "") for root in roots)
    return [path for path in known if path not in found and path.startswith(folders) and not os.path.exists(path)]


def is_up_to_date(
    manifest: Mapping[str, Any], paths: StorePaths, settings: str, found: Mapping[str, str], roots: Iterable[Path]
) -> bool:
    return (
        manifest["settings"] == settings
        and found.items() <= manifest["files"].items()
        and not vanished(manifest["files"], found, roots)
        and all(file_stamp(path) == stamp for path, stamp in manifest["watched"].items())
        and not any(files for _, _, files in os.walk(paths.queue))
    )
