"""Time whole processes, ours and the peers', each with a scratch home and no network use."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click
import psutil

from benchmarks.corpus import Corpus

SAMPLE_SECONDS = 0.05
LOADED_ONCE = 2e9  # From this many bytes on, a cold run takes too long to repeat.
ERROR = "ModuleNotFoundError: No module named 'yaml'"
REPORTS = {
    "cost": ["cost"],
    "ledger stats": ["ledger", "stats"],
    "recall": ["recall", "why do the tests fail"],
    "fix": ["fix", ERROR],
}
HOOKS = {"SessionStart": {"source": "startup"}, "PostToolUseFailure": {"tool_name": "Bash", "error": ERROR}}
QUIET_AGENTSVIEW = {
    "DO_NOT_TRACK": "1",
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
    "AGENTSVIEW_NO_DAEMON": "1",
}


class Sample(NamedTuple):
    seconds: float
    memory: int


@dataclass
class Results:
    corpus: Corpus
    samples: dict[tuple[str, str], list[Sample]]  # By measure and program.
    stores: dict[str, int]


def timed(command: list[str], home: Path, variables: dict[str, str], stdin: str = "") -> Sample:
    """Wall time, and the peak of the resident memory of the process and all its descendants added up."""
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "LANG", "SYSTEMROOT") if name in os.environ}
    environment = inherited | {"HOME": str(home), "USERPROFILE": str(home)} | variables
    peak, ended = 0, threading.Event()

    def watch(pid: int) -> None:
        nonlocal peak
        while not ended.wait(SAMPLE_SECONDS):
            with suppress(psutil.Error):
                root = psutil.Process(pid)
                peak = max(peak, sum(process.memory_info().rss for process in (root, *root.children(recursive=True))))

    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=home, env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors
        )
        threading.Thread(target=watch, args=(process.pid,), daemon=True).start()
        process.communicate(stdin.encode())
        seconds = time.perf_counter() - start
        ended.set()
        if process.returncode:
            errors.seek(0)
            said = errors.read()[-2000:].decode(errors="replace")
            raise click.ClickException(f"{' '.join(command)} exited with {process.returncode}:\n{said}")
    return Sample(seconds, peak)


def measure(corpus: Corpus, programs: dict[str, str], rows: set[str], repeats: int) -> Results:
    """Programs take turns within each repeat, so that a slow moment of the machine hits them alike."""
    results = Results(corpus, defaultdict(list), {})
    scratch = corpus.folder / "scratch"
    home, stores = scratch / "home", {name: scratch / name for name in ("etl", "agentsview") if name in programs}
    ours = {"ETL_DB": str(stores["etl"] / "facts.duckdb")}
    theirs = {"AGENTSVIEW_DATA_DIR": str(scratch / "agentsview"), "CLAUDE_PROJECTS_DIR": str(corpus.projects)}

    def take(name: str, program: str, arguments: list[str], variables: dict[str, str], stdin: str = "") -> None:
        if program in programs:
            sample = timed([programs[program], *arguments], home, variables, stdin)
            results.samples[name, program].append(sample)
            click.echo(f"{corpus.name}: {name}, {program}: {sample.seconds:.2f} s", err=True)

    def load(name: str) -> None:
        take(name, "etl", ["run", str(corpus.projects)], ours)
        take(name, "agentsview", ["sync"], QUIET_AGENTSVIEW | theirs)

    shutil.rmtree(corpus.appended, ignore_errors=True)
    _warm_page_cache(corpus.projects)
    for _ in range(repeats if "cold" in rows and corpus.size < LOADED_ONCE else 1):
        shutil.rmtree(scratch, ignore_errors=True)
        for folder in (home, *stores.values()):
            folder.mkdir(parents=True)
        load("cold")
        if "cold" in rows:
            take("cold", "floor", [str(Path(__file__).with_name("floor.py")), str(corpus.projects)], {})
    for name, folder in stores.items():
        results.stores[name] = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())

    for _ in range(repeats):
        if "unchanged" in rows:
            load("unchanged")
        if "reports" in rows:
            daily = ["claude", "daily", "--offline", "--json"]
            take("report", "ccusage", daily, {"CLAUDE_CONFIG_DIR": str(corpus.folder)})
            for name, arguments in REPORTS.items():
                take(name, "etl", [*arguments, "--all-projects"], ours)
        if "hooks" in rows:
            for name, fields in HOOKS.items():
                event = {"hook_event_name": name, "session_id": "benchmark", "cwd": corpus.cwd, **fields}
                take(name, "etl", ["hook", name], ours, json.dumps(event))

    try:
        for number in range(repeats if "appended" in rows else 0):
            corpus.appended.mkdir(exist_ok=True)
            shutil.copy(corpus.spare(number), corpus.appended)
            load("appended")
    finally:
        shutil.rmtree(corpus.appended, ignore_errors=True)
    return results


def find_programs(given: dict[str, str | None], peers: set[str]) -> dict[str, str]:
    """Each program by its option, else beside this Python or on PATH. A peer that is not found is left out."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    programs = {"floor": sys.executable} if "floor" in peers else {}
    for name in ("etl", *sorted(peers - {"floor"})):
        if found := shutil.which(given[name] or name, path=path):
            programs[name] = os.path.abspath(found)
        elif name == "etl" or given[name]:
            raise click.ClickException(f"cannot find {given[name] or name}; give its path with --{name}")
        else:
            click.echo(f"{name} is not on PATH and is left out; give its path with --{name}", err=True)
    return programs


def _warm_page_cache(folder: Path) -> None:
    for file in folder.rglob("*.json*"):
        file.read_bytes()
