"""How much memory there is, how it is shared out, and what to say when it runs out."""

import errno
import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from etl.errors import EtlError

MB = 1_000_000
ENOUGH = 1500 * MB
_M_ARENA_MAX = -8
# How libraries say it when they cannot map a file, start a thread or allocate.
_SHORTAGE = re.compile(
    "Out of Memory Error|bad_alloc|Cannot allocate memory|failed to map segment|cannot map zero-fill pages"
    "|can't start new thread|Failed to launch worker thread|^(Invalid Error: )?Resource temporarily unavailable"
)


class Need(NamedTuple):
    """Bytes that the processes use together, and that each reserves."""

    used: int
    reserved: int


TO_READ = Need(250 * MB, 400 * MB)
TO_WRITE = Need(450 * MB, 1000 * MB)
TO_LOAD_MUCH = Need(700 * MB, 1000 * MB)
FOR_A_WORKER = 400 * MB


@cache
def process_limit() -> int | None:
    """The bytes that `ulimit` lets each process reserve, whether or not it uses them."""
    if sys.platform != "linux":
        return None
    import resource

    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


@cache
def shared_limit() -> int | None:
    """The bytes that our processes can use together: the container's limit, or the machine's memory."""
    if sys.platform != "linux":
        return None
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    with suppress(OSError):
        limits += group_limits(Path("/proc/self/cgroup").read_text(), Path("/sys/fs/cgroup"))
    return min(limits)


def group_limits(membership: str, top: Path) -> list[int]:
    """Those of the control groups named in `membership`, and of the groups above them, in either version."""
    limits = []
    for is_first_version, group in re.findall(r"^\d+:(memory)?:/(.*)", membership, re.MULTILINE):
        for folder in (Path(group), *Path(group).parents):
            file = (
                top / "memory" / folder / "memory.limit_in_bytes" if is_first_version else top / folder / "memory.max"
            )
            with suppress(OSError, ValueError):
                limits.append(int(file.read_text()))
    return limits


def limit() -> int | None:
    return min(filter(None, (process_limit(), shared_limit())), default=None)


@cache
def reserve_little() -> None:
    """Under `ulimit`, call it before the libraries load. Left alone, their allocators reserve over 1.5 GB."""
    if process_limit():
        import ctypes

        with suppress(AttributeError):  # Only glibc has it.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        os.environ.setdefault("DUCKDB_JE_MALLOC_CONF", "retain:false,narenas:1")
        for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
            os.environ.setdefault(name, "1")


def most_workers() -> int:
    """As many as fit beside the writer."""
    return max(((shared_limit() or sys.maxsize) - TO_LOAD_MUCH.used) // FOR_A_WORKER, 1)


def duckdb_settings() -> dict[str, str]:
    """By itself DuckDB takes no notice of `ulimit`, leaves Python too little, and starts five threads a core."""
    if not (found := limit()):
        return {}
    settings, threads = {"memory_limit": share(0.4)}, max(found // (500 * MB), 1)
    if threads < (os.cpu_count() or 1):
        settings["threads"] = str(threads)
    if process_limit():
        settings["async_threads"] = "1"
    return settings


def share(part: float, most: int = sys.maxsize) -> str:
    """That part of the limit, as a setting for DuckDB, which goes to disk past it."""
    return f"{int(min((limit() or sys.maxsize) * part, most)) // MB}MB"


def require(need: Need) -> None:
    """With less, the kernel or a library would end the process without a word."""
    if (process_limit() or need.reserved) < need.reserved or (shared_limit() or need.used) < need.used:
        raise shortage()


def is_shortage(error: BaseException | None) -> bool:
    if error is None:
        return False
    is_plain = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    # Our own messages quote the user's text.
    is_said = not isinstance(error, EtlError) and _SHORTAGE.search(str(error).partition("\n")[0])
    return is_plain or bool(is_said) or is_shortage(error.__cause__)


def shortage() -> EtlError:
    found = limit() or sys.maxsize
    wanted = f"{(ENOUGH if found < ENOUGH else 2 * found) // MB:,} MB"
    if found == process_limit():
        advice = f"ulimit allows {found // MB:,} MB. Raise it to {wanted}"
    elif found < ENOUGH:
        advice = f"this container or machine has {found // MB:,} MB. Give it {wanted}"
    else:
        advice = "close other programs, or give a run fewer folders at a time and a report --project or --since,"
    return EtlError(f"not enough memory: {advice} and try again; nothing stored is lost")
