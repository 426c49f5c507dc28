"""Redacting the rows of a bundle."""

from functools import lru_cache
from typing import Any

import orjson
import pyarrow as pa

from etl.read.redact import redact, redact_json

# Changing an id would cut rows off from each other.
_IDS = ("user", "project", "id", "key", "sessions")


def redacted(batch: pa.RecordBatch) -> pa.RecordBatch:
    for position, field in enumerate(batch.schema):
        is_text = pa.types.is_string(field.type) or pa.types.is_list(field.type)
        if is_text and field.name not in _IDS and not field.name.endswith(("_id", "_ids")):
            old = batch.column(position).to_pylist()
            new = [redact_json(orjson.loads(text)) for text in old] if field.name == "input" else _within(old)
            if new != old:
                batch = batch.set_column(position, field, pa.array(new, field.type))
    return batch


def _within(value: Any) -> Any:
    if isinstance(value, str):
        return _redact_short(value) if len(value) < 200 else redact(value)
    if isinstance(value, list):
        return [_within(item) for item in value]
    if isinstance(value, dict):
        return {name: _within(item) for name, item in value.items()}
    return value


_redact_short = lru_cache(maxsize=4096)(redact)
