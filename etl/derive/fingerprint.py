"""Hashes of all that derived tables depend on, other than the archive. When one changes, they are derived anew."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path

import orjson

from etl.config import Config
from etl.resources import PACKAGE, data_folder

DERIVING_CODE = ("datalog", "derive", "parse", "read", "rulebook")
DERIVING_SECTIONS = ("projects", "prose", "knowledge")


def _hash_of(folders: Iterable[Path], suffixes: tuple[str, ...]) -> str:
    hashed = blake2b(digest_size=16)
    for top in folders:
        for folder, inner, names in [(str(top.parent), [], [top.name])] if os.path.isfile(top) else os.walk(top):
            inner.sort()
            for name in sorted(name for name in names if name.lower().endswith(suffixes)):
                try:
                    with open(os.path.join(folder, name), "rb") as file:
                        hashed.update(os.fsencode(name) + file.read())
                except OSError:
                    hashed.update(os.fsencode(name))
    return hashed.hexdigest()


@cache
def builtin_fingerprint() -> str:
    data = [data_folder("facts"), data_folder("rules"), data_folder("queries")]
    return _hash_of([*data, *(PACKAGE / name for name in DERIVING_CODE)], (".toml", ".sql", ".py"))


def fingerprint(config: Config, rule_folders: Sequence[Path], sections: Iterable[str] = DERIVING_SECTIONS) -> str:
    settings = [config.sections.get(name) for name in sections]
    folders = [(ascii(folder), os.access(folder, os.R_OK)) for folder in rule_folders]
    parts = [builtin_fingerprint(), _hash_of(rule_folders, (".toml",)), folders, settings]
    return blake2b(orjson.dumps(parts, str), digest_size=16).hexdigest()
