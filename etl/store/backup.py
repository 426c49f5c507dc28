"""A consistent copy of the store in one file."""

import os
from contextlib import suppress
from pathlib import Path

from etl.errors import EtlError
from etl.files import real_path
from etl.store.opening import exists
from etl.store.paths import PathLike, locate
from etl.store.writing import copy_store, locked


def backup(file: PathLike, db: PathLike | None = None, *, force: bool = False) -> Path:
    """Write the copy, which is itself a store: to restore it, put it in the store's place."""
    paths, target = locate(db), real_path(file)
    if not exists(paths.db):
        raise EtlError(f"there is no store at {paths.db} yet; make one with: etl run")
    if target == paths.db or target.is_dir():
        raise EtlError(f"{target} is {'a folder' if target.is_dir() else 'the store itself'}; name another file")
    if target.exists() and not force:
        raise EtlError(f"{target} exists; name another file, or replace it with --force")
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with locked(paths):
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.touch()
            draft.unlink()
            copy_store(paths, draft)
            Path(f"{target}.wal").unlink(missing_ok=True)
            os.replace(draft, target)
        except OSError as error:
            raise EtlError(f"cannot write {target}: {error.strerror}") from error
        finally:
            for leftover in (draft, Path(f"{draft}.wal")):
                with suppress(OSError):
                    leftover.unlink()
    return target
