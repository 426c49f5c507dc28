"""The scheduled job: extract, then refresh the files of the projects that opted in."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

import etl
from etl.config import load_config
from etl.distill.selecting import settings_with
from etl.distill.unattended import distill_chosen
from etl.errors import EtlError
from etl.knowledge.sharedfile import locate as locate_shared_file
from etl.projects import repository
from etl.read.redact import redact
from etl.retrieval.ranking import embed_entries
from etl.schedule.state import note_nightly, running
from etl.sections import Export, NightlySettings
from etl.store.paths import PathLike, StorePaths, locate


class Night(BaseModel):
    """The steps that a nightly run finished, and those that failed, with the reasons."""

    done: list[str] = []
    problems: list[str] = []

    @contextmanager
    def step(self, name: str, *, is_listed: bool = True) -> Iterator[None]:
        """Nobody is watching, so a failure of any kind is recorded and the other steps still run."""
        try:
            yield
        except Exception as error:
            reason = str(error) if isinstance(error, EtlError) else f"{type(error).__name__}: {error}"
            self.problems.append(redact(f"{name}: {reason}"))
        else:
            self.done += [name] if is_listed else []


def nightly(db: PathLike | None = None) -> Night:
    paths = locate(db)
    with running(paths):
        night = _work(paths)
        note_nightly(paths, night.problems)
    return night


def _work(paths: StorePaths) -> Night:
    night = Night()
    with night.step("extraction"):
        night.problems += [redact(fault) for fault in etl.run([], db=paths.db).rule_faults]
    # Exports of a store that is a day behind are still right, so only a missing store stops them.
    if paths.db.exists():
        with night.step("distill", is_listed=False):
            if "nightly" in settings_with().when:
                distill_chosen(paths.db)
                night.done.append("distill")
        with night.step("config", is_listed=False):
            config = load_config()
            settings = config.section("nightly", NightlySettings)
            for name in settings.projects:
                _refresh(night, config.path.parent / os.path.expanduser(name), settings, paths.db)
        with night.step("embeddings", is_listed=False):
            embed_entries(paths.db)
    return night


def _refresh(night: Night, folder: Path, settings: NightlySettings, db: Path) -> None:
    found = repository(folder)
    if not folder.is_dir():
        night.problems.append(f"{folder}: no such folder. Mend `projects` under [nightly] in the config file.")
    elif found and found.root != folder.resolve():
        # Exports go to a repository's root, which has not opted in.
        night.problems.append(f"{folder}: this is part of {found.root}. Name that under [nightly] in the config file.")
    else:
        exports: dict[Export, Callable[[], object]] = {
            "knowledge": lambda: _exchange_knowledge(folder, db),
            "ledger": lambda: etl.export_ledger(db=db, project=folder, with_cost=settings.cost),
            "context": lambda: etl.generate_context(db=db, project=folder),
        }
        for name, export in exports.items():
            if name in settings.exports:
                with night.step(f"{name} of {folder}"):
                    export()


def _exchange_knowledge(folder: Path, db: Path) -> None:
    shared = locate_shared_file(folder)
    if files := [file for file in (shared.path, shared.archive) if file.is_file()]:
        etl.import_knowledge(files, db=db, project=folder)
    etl.export_knowledge(db=db, project=folder)
