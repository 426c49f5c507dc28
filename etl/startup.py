"""Settings for a process that is ours alone: the command and its workers, never a notebook that imports us."""

import atexit
import gc
import os
import sys


class _NoPandas:
    """PyArrow and DuckDB import pandas wherever it is installed, only to ask whether a value is a frame: 0.3 s."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)


def tune_process() -> None:
    sys.meta_path.insert(0, _NoPandas)
    gc.set_threshold(200_000)  # Rows and parsed JSON hold no cycles.
    atexit.register(gc.freeze)  # Spares the exit a last collection.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a spinning thread for each core.
