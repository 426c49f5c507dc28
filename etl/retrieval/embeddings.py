"""Similarity of meaning, by a local ONNX model. Vectors of entries are computed once and kept beside the store."""

import hashlib
import math
import os
import time
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import platformdirs

from etl.config import APP, load_config
from etl.errors import EtlError, needs_extra
from etl.store.paths import StorePaths
from etl.text import valid_text

HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
_NETWORKS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 256
_VECTORS_PER_COMMIT = 25


class Model:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        network = _network(folder)
        if network is None:
            raise EtlError(
                f"{folder} should hold {_TOKENIZER} and model.onnx. Mend `model` under [recall] in the config."
            )
        self.identity = f"{folder.name}:{network.stat().st_size}"
        try:
            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # For one short text, more threads mostly wait for each other.
            self._session = onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
        except Exception as error:  # Neither library has a base class for its errors.
            raise EtlError(
                f"The model in {folder} does not load ({error}). Replace it, or use --no-semantic."
            ) from error

    def embed(self, text: str) -> Any:
        """The mean of the token vectors, at length 1. One text at a time needs no padding and is no slower."""
        import numpy

        encoding = self._tokenizer.encode(valid_text(text))
        given = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        feed = {each.name: numpy.array([given[each.name]], dtype=numpy.int64) for each in self._session.get_inputs()}
        output = self._session.run(None, feed)[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return vector / numpy.linalg.norm(vector)


def find_model(wanted: bool | None) -> Model | None:
    """The model to use, if any. Only an explicit wish, by argument or config, ever downloads one."""
    config = load_config()
    named = None
    if "recall" in config.sections:
        from etl.sections import RecallSettings

        settings = config.section("recall", RecallSettings)
        named = settings.model
        if wanted is None:
            wanted = True if settings.semantic is None and named else settings.semantic
    folder = config.path.parent / os.path.expanduser(named) if named else download_folder()
    if wanted is False or (wanted is None and _network(folder) is None):
        return None
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        if wanted:
            raise EtlError(f"Recall by meaning {needs_extra('semantic')}")
        return None
    if not named and _network(folder) is None:
        _download(folder)
    return _load(folder)


def download_folder() -> Path:
    return platformdirs.user_cache_path(APP, appauthor=False) / HUB_MODEL.partition("/")[2]


def similarities(model: Model, paths: StorePaths, query: str, texts: Sequence[str], seconds: float) -> dict[int, float]:
    """The cosine between the query and each text that has a vector, by position."""
    import numpy

    vectors = keep_vectors(model, paths, texts, seconds)
    if not vectors:
        return {}
    matrix = numpy.frombuffer(b"".join(vectors.values()), dtype=numpy.float16).reshape(len(vectors), -1)
    return dict(zip(vectors, (matrix @ model.embed(query)).tolist(), strict=True))


def keep_vectors(model: Model, paths: StorePaths, texts: Sequence[str], seconds: float = math.inf) -> dict[int, bytes]:
    """The vectors of the texts, by position; those that have none yet get one, in order, for some seconds."""
    import sqlite3

    digests = [hashlib.sha256(f"{model.identity}\0{text}".encode()).digest()[:16] for text in texts]
    file = paths.side / "embeddings.sqlite"
    try:
        paths.make_side()
        file.touch(mode=0o600)
        with closing(sqlite3.connect(file)) as kept:
            kept.execute("create table if not exists vectors (digest blob primary key, vector blob)")
            known = dict(kept.execute("select digest, vector from vectors"))
            missing = [(d, text) for d, text in dict(zip(digests, texts, strict=True)).items() if d not in known]
            deadline = time.monotonic() + seconds
            for start in range(0, len(missing), _VECTORS_PER_COMMIT):
                if start and time.monotonic() > deadline:
                    break
                batch = missing[start : start + _VECTORS_PER_COMMIT]
                fresh = {digest: model.embed(text).astype("float16").tobytes() for digest, text in batch}
                with kept:
                    kept.executemany("insert or replace into vectors values (?, ?)", fresh.items())
                known |= fresh
    except (sqlite3.Error, OSError) as error:
        raise EtlError(
            f"Cannot keep embeddings in {file} ({error}). Delete that file, or use --no-semantic."
        ) from error
    return {position: known[digest] for position, digest in enumerate(digests) if digest in known}


@lru_cache(maxsize=1)
def _load(folder: Path) -> Model:
    return Model(folder)


def _network(folder: Path) -> Path | None:
    if not (folder / _TOKENIZER).is_file():
        return None
    return next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)


def _download(folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        for name in (_TOKENIZER, _NETWORKS[0]):
            hf_hub_download(HUB_MODEL, name, local_dir=folder)
    except Exception as error:  # The hub's client lets those of its HTTP library through.
        raise EtlError(
            f"Cannot download {HUB_MODEL} ({error}). Try again, or set `model` under [recall] in the config."
        ) from error
