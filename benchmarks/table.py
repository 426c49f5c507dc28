"""The results as Markdown."""

import os
import platform
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median

import psutil

from benchmarks.measure import HOOKS, REPORTS, Results, Sample

LOADS = {"cold": "Cold run", "unchanged": "Nothing new", "appended": "One session appended"}


def markdown(all_results: list[Results], rows: set[str], repeats: int) -> str:
    ordered = sorted(all_results, key=lambda results: results.corpus.size)
    sizes = "; ".join(f"{r.corpus.name} is {_megabytes(r.corpus.size)} in {r.corpus.files:,} files" for r in ordered)
    lines = [
        f"{_hardware()}. Whole processes on a warm page cache: the median of {repeats}, with the range, and the peak "
        f"resident memory of all processes together. Input: {sizes}.",
        "",
        "| Measure | Input | etl | Beside | Theirs | Ratio |",
        "|---|---|---|---|---|---|",
    ]
    cells = [row for results in ordered for row in _rows(results, rows)]
    cells += [row for small, large in pairwise(ordered) for row in _growth(small, large, rows)]
    return "\n".join(lines + [f"| {' | '.join(row)} |" for row in cells])


def _rows(results: Results, rows: set[str]) -> Iterator[list[str]]:
    for name, title in LOADS.items():
        if name in rows:
            yield from _beside(results, title, name, [(name, "agentsview"), (name, "floor")])
    if "store" in rows:
        ours, theirs = results.stores["etl"], results.stores.get("agentsview")
        beside = ["agentsview", _share(theirs, results), f"{ours / theirs:.2f}× the size"] if theirs else [""] * 3
        yield ["Store size", results.corpus.name, _share(ours, results), *beside]
    for name in REPORTS if "reports" in rows else ():
        yield from _beside(results, f"`etl {name}`", name, [("report", "ccusage")])
    for name in HOOKS if "hooks" in rows else ():
        yield from _beside(results, f"Hook {name}", name, [])


def _beside(results: Results, title: str, name: str, peers: list[tuple[str, str]]) -> Iterator[list[str]]:
    ours = results.samples[name, "etl"]
    start = [title, results.corpus.name, _figures(ours)]
    measured = [(peer[1], results.samples[peer]) for peer in peers if peer in results.samples]
    for program, theirs in measured:
        yield [*start, program, _figures(theirs), f"{_seconds(theirs) / _seconds(ours):.2f}× as fast"]
    if not measured:
        yield [*start, "", "", ""]


def _growth(small: Results, large: Results, rows: set[str]) -> Iterator[list[str]]:
    for name in (name for name in LOADS if name in rows):
        before, after = small.samples[name, "etl"], large.samples[name, "etl"]
        times = large.corpus.size / small.corpus.size
        ratio = f"{_seconds(after) / _seconds(before):.2f}× the time for {times:.1f}× the input"
        yield [LOADS[name], large.corpus.name, _figures(after), f"etl on {small.corpus.name}", _figures(before), ratio]


def _seconds(samples: list[Sample]) -> float:
    return median(sample.seconds for sample in samples)


def _figures(samples: list[Sample]) -> str:
    spread = f" ({min(samples).seconds:.2f}–{max(samples).seconds:.2f})" if len(samples) > 1 else ""
    # Memory is sampled, so the figure of a very short run would be chance.
    memory = f", {_megabytes(max(sample.memory for sample in samples))}" if _seconds(samples) >= 0.3 else ""
    return f"{_seconds(samples):.2f} s{spread}{memory}"


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"


def _share(size: int, results: Results) -> str:
    return f"{_megabytes(size)}, {size / results.corpus.size:.1%} of the input"


def _hardware() -> str:
    described = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", described.read_text()) if described.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (
        f"{model[1] if model else platform.machine()}, {cores} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )
