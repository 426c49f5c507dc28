"""Worker processes for reading and deriving.

They are plain subprocesses, and each ends when its input closes, so none outlives a killed run. No library's pool
does the job. Forking is unsafe beside DuckDB's threads, and the standard library's spawn runs a caller's script again.
loky 3.7 does neither, but it waited for ever in 4 of 10 trials in which a worker was killed while sending large
results, as happens when memory runs out. It also took 5 to 14% more CPU time to load 80 MB of transcripts, and its
processes import modules from the current folder.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any, Self, TypeVar

from etl import memory
from etl.errors import EtlError
from etl.startup import tune_process

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_WORKERS = 8  # The one writer keeps up with no more.
START = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); from etl.workers import serve; serve()"


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_WORKERS, memory.most_workers())


class Workers:
    """With a count of 0, tasks run in this process."""

    def __init__(self, count: int) -> None:
        self.processes: list[subprocess.Popen[bytes]] = []
        self.answers: queue.Queue[tuple[subprocess.Popen[bytes], str, Any]] = queue.Queue(max(count, 1) * 2)
        self.grow(count)

    def grow(self, count: int) -> None:
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        while len(self.processes) < count:
            command = [sys.executable, "-P", "-c", START]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            self.processes.append(process)
            self._send(process, sys.path)
            threading.Thread(target=self._listen, args=[process], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """End the processes, which frees their memory. `grow` starts new ones."""
        processes, self.processes = self.processes, []
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()
            with suppress(OSError):
                process.stdin.close()  # type: ignore[union-attr]
        with suppress(queue.Empty):
            while True:
                self.answers.get_nowait()

    def prepare(self, module: str) -> None:
        """Have each worker import a module and call its `warm_up`, before its next task. Nothing waits for it."""
        for process in self.processes:
            self._send(process, (None, module))

    def start(self, function: Callable[[Task], Iterable[Result]], tasks: Iterable[Task]) -> Iterator[Result]:
        """Hand out the first tasks now, and return all that the function yields, in the order of its arrival."""
        waiting = iter(tasks)
        if not self.processes:
            return (result for task in waiting for result in function(task))
        busy = 0
        for process, task in zip(self.processes, waiting, strict=False):
            self._send(process, (function, task))
            busy += 1
        return self._collect(function, waiting, busy)

    def _collect(
        self, function: Callable[[Task], Iterable[Result]], waiting: Iterator[Task], busy: int
    ) -> Iterator[Result]:
        while busy:
            process, kind, value = self.answers.get()
            if kind == "failed":
                raise value
            if kind == "last":
                # The worker gets its next task before its result is stored, so that both cores stay busy.
                if (task := next(waiting, None)) is None:
                    busy -= 1
                else:
                    self._send(process, (function, task))
            yield from value

    def _send(self, process: subprocess.Popen[bytes], message: object) -> None:
        assert process.stdin
        with suppress(BrokenPipeError):  # Its listener reports a worker that has died.
            pickle.dump(message, process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        with process.stdout, suppress(EOFError, OSError, MemoryError, pickle.UnpicklingError):
            while True:
                kind, value = pickle.load(process.stdout)
                self.answers.put((process, kind, value))
        died = EtlError("a worker process ended early, perhaps for lack of memory; run again with --workers 1")
        if process in self.processes:
            with suppress(queue.Full):
                self.answers.put((process, "failed", died), timeout=600)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def answer(kind: str, value: object) -> None:
        pickle.dump((kind, value), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()

    with suppress(EOFError, BrokenPipeError, MemoryError, pickle.UnpicklingError):
        while True:
            function, task = pickle.load(sys.stdin.buffer)
            try:
                if function is None:
                    import_module(task).warm_up()
                    continue
                held: list[object] = []
                for result in function(task):
                    if held:
                        answer("more", held)
                    held = [result]
                answer("last", held)
            except EtlError as error:
                answer("failed", error)
            except Exception as error:
                unforeseen = RuntimeError(f"in a worker process:\n{traceback.format_exc()}")
                answer("failed", memory.shortage() if memory.is_shortage(error) else unforeseen)
    os._exit(0)
