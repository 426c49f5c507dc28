"""The config file. Hooks read it too, so pydantic is imported only for a section that is asked for."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from etl.errors import EtlError, did_you_mean
from etl.files import read_text

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

APP = "transcript-facts"
SECTIONS = ("projects", "prices", "prose", "knowledge", "recall", "hooks", "nightly", "distill")
HOOKS = ("start", "prompt", "read", "fix")
KEYS = ("db", "roots", "clients", "rules", "user")

Model = TypeVar("Model", bound="BaseModel")


class Config(NamedTuple):
    path: Path
    db: Path | None = None
    roots: tuple[Path, ...] = ()
    rules: tuple[Path, ...] = ()
    user: str | None = None
    sections: Mapping[str, dict[str, Any]] = {}
    clients: tuple[str, ...] = ()

    def section(self, name: str, model: type[Model]) -> Model:
        from pydantic import ValidationError

        try:
            return model.model_validate(self.sections.get(name, {}))
        except ValidationError as error:
            raise EtlError(f"{self.path}: [{name}] {describe_invalid(error)}") from error


def describe_invalid(error: "ValidationError") -> str:
    return "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())


def config_path() -> Path:
    if named := os.environ.get("ETL_CONFIG"):
        return Path(named).expanduser().absolute()
    if sys.platform == "linux":  # The same answer as platformdirs, whose import would take a seventh of a hook's time.
        folder = os.environ.get("XDG_CONFIG_HOME", "").strip()
        return Path(folder if os.path.isabs(folder) else os.path.expanduser("~/.config"), APP, "config.toml")
    from platformdirs import user_config_path

    return user_config_path(APP, appauthor=False) / "config.toml"


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: str | Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise EtlError(f"{path}: not valid TOML: {error}") from error


def load_config() -> Config:
    path = config_path()
    if not os.path.exists(path):
        return Config(path)
    data = read_toml(path)
    for key, value in data.items():
        if key not in KEYS + SECTIONS:
            raise EtlError(f'{path}: no setting "{key}"{did_you_mean(key, KEYS + SECTIONS)}')
        if key in SECTIONS and not isinstance(value, dict):
            raise EtlError(f'{path}: "{key}" must be a table, written [{key}]')
        if key in ("db", "user") and not isinstance(value, str):
            raise EtlError(f'{path}: "{key}" must be text in quotes')
    if not all(isinstance(name, str) for name in data.get("projects", {}).values()):
        raise EtlError(f'{path}: each line under [projects] must read "folder" = "project"')
    if not all(name in HOOKS and isinstance(is_on, bool) for name, is_on in data.get("hooks", {}).items()):
        raise EtlError(f"{path}: [hooks] takes {', '.join(HOOKS)}, each true or false")

    def listed(key: str, what: str) -> tuple[str, ...]:
        value = data.get(key, [])
        names = [value] if isinstance(value, str) else value
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise EtlError(f'{path}: "{key}" must be a list of {what} in quotes')
        return tuple(names)

    def paths(key: str) -> tuple[Path, ...]:
        return tuple(path.parent / os.path.expanduser(name) for name in listed(key, "paths"))

    return Config(
        path=path,
        db=next(iter(paths("db")), None),
        roots=paths("roots"),
        clients=listed("clients", "names"),
        rules=paths("rules"),
        user=data.get("user"),
        sections={name: data[name] for name in SECTIONS if name in data},
    )
