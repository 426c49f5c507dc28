"""Settings for a process that is ours alone: the command and its workers, never a notebook that imports us."""

import atexit
import gc
import os

from etl.memory import reserve_little


def tune_process() -> None:
    gc.set_threshold(200_000)  # Rows and parsed JSON hold no cycles.
    atexit.register(gc.freeze)  # Spares the exit a last collection.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a spinning thread for each core.
    reserve_little()
