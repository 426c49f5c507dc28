"""What a scheduler is asked to run, and when."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from etl.errors import EtlError
from etl.hooks.launch import etl_command
from etl.read.clients import CLIENTS
from etl.store.paths import StorePaths

NAME = "transcript-facts"
DEFAULT_TIME = "03:00"

# A scheduler starts with almost no environment. These variables decide which configuration and transcripts are found.
# Each maps to the separator of its paths, or to None if its value is to be copied as it is.
_PLACES: dict[str, str | None] = {name: mark for client in CLIENTS for name, mark in client.VARIABLES.items()}
_PLACES |= dict.fromkeys(("ETL_CONFIG", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), "")
_PLACES |= {"PYTHONPATH": os.pathsep}


@dataclass(frozen=True)
class Job:
    hour: int
    minute: int
    command: list[str]
    environment: dict[str, str]
    output: Path
    """Where a scheduler with no journal of its own puts what the job prints."""

    @property
    def at(self) -> str:
        return f"{self.hour:02}:{self.minute:02}"


def time_of_day(at: str) -> tuple[int, int]:
    time = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", at.strip())
    if not time:
        raise EtlError(f'"{at}" is not a time of day. Give it as HH:MM on the 24-hour clock, such as 03:30.')
    return int(time[1]), int(time[2])


def nightly_job(paths: StorePaths, hour: int, minute: int, earlier: Sequence[str] = ()) -> Job:
    """The nightly run of this installation on this store, at a local time.

    It keeps the places that the words of an `earlier` job set, but not its PYTHONPATH, which led to other code.
    """
    assigned = (word.partition("=") for word in earlier)
    kept = {name: value for name, _, value in assigned if name in _PLACES and name != "PYTHONPATH"}
    job = Job(hour, minute, etl_command("nightly", db=paths.db), kept | _environment(), paths.side / "nightly.out")
    for value in (*job.command, *job.environment.values()):
        if not value.isprintable():
            raise EtlError(f"A scheduler cannot be given {value!r}, which has a control character. Use another path.")
    return job


def _environment() -> dict[str, str]:
    git = shutil.which("git")
    folders = [os.path.dirname(os.path.abspath(git))] if git else []
    environment = {"HOME": str(Path.home()), "PATH": os.pathsep.join(dict.fromkeys([*folders, "/usr/bin", "/bin"]))}
    for name, separator in _PLACES.items():
        if value := os.environ.get(name):
            parts = value.split(separator or "\0")
            places = [os.path.abspath(os.path.expanduser(part.strip())) for part in parts if part]
            environment[name] = value if separator is None else separator.join(places)
    return environment
