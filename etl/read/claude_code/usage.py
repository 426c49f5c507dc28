"""The token counts of one assistant line, and which response they belong to."""

from collections.abc import Iterator
from typing import Any

import orjson

from etl.read.values import clean_json, count_of, object_of, text_of

Counts = tuple[int, int, int, int, int]  # input, output, cache write, the 1-hour part of it, cache read

# The top-level counts already hold the answering model's turns. These two kinds are billed beside them.
SIDE_ITERATIONS = {"advisor_message": "advisor", "compaction": "compaction"}
MAIN_ITERATIONS = ("message", "fallback_message")
FIELDS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

_clean_shapes: set[bytes] = set()


def raw_usage(usage: dict[str, Any]) -> str:
    """The object as it may be stored. Its keys all say "token", so each shape is searched for secrets only once."""
    dumped = orjson.dumps(usage)
    shape = dumped.translate(None, b"0123456789")
    if shape in _clean_shapes:
        return dumped.decode()
    cleaned = clean_json(usage)
    if cleaned.encode() == dumped and len(shape) < 5000 and len(_clean_shapes) < 1000:
        _clean_shapes.add(shape)
    return cleaned


def counts_of(usage: dict[str, Any]) -> Counts:
    """Raises ValueError where a count is no number."""
    split = object_of(usage.get("cache_creation"))
    hour = count_of(split.get("ephemeral_1h_input_tokens"))
    # Some clients fill the split and leave the flat total at 0.
    written = max(
        count_of(usage.get("cache_creation_input_tokens")), hour + count_of(split.get("ephemeral_5m_input_tokens"))
    )
    read = count_of(usage.get("cache_read_input_tokens"))
    return count_of(usage.get("input_tokens")), count_of(usage.get("output_tokens")), written, hour, read


def readable_counts(usage: dict[str, Any]) -> Counts:
    """The counts with 0 for each that is no number."""

    def readable(value: Any) -> int:
        try:
            return count_of(value)
        except ValueError:
            return 0

    split = {name: readable(value) for name, value in object_of(usage.get("cache_creation")).items()}
    return counts_of({name: readable(usage.get(name)) for name in FIELDS} | {"cache_creation": split})


def chain_of(previous: list[Any] | None, api_id: str, counts: Counts, record_id: str, is_stopped: bool) -> list[Any]:
    """The run of lines that a line without a request id continues or starts.

    A relay may give every response one message id, so the id alone cannot be trusted. Lines are one response when they
    follow each other and agree on the input. The run is [api id, input counts, first record, final output or None,
    whether a tool result came since].
    """
    inputs = [counts[0], counts[2], counts[4]]
    final = counts[1] if is_stopped else None
    if previous and previous[:2] == [api_id, inputs] and not (previous[4] and previous[3] not in (None, counts[1])):
        return [api_id, inputs, previous[2], final, False]
    return [api_id, inputs, record_id, final, False]


def _iterations(usage: dict[str, Any]) -> list[dict[str, Any]]:
    iterations = usage.get("iterations")
    return [object_of(iteration) for iteration in iterations] if type(iterations) is list else []


def fallback_model(usage: dict[str, Any]) -> str | None:
    """The model that took a request over. The top-level counts are its own, though a stream names the first model."""
    fallbacks = [one for one in _iterations(usage) if one.get("type") == "fallback_message"]
    return text_of(fallbacks[-1].get("model")) if fallbacks else None


def side_iterations(usage: dict[str, Any]) -> Iterator[tuple[int, str | None, dict[str, Any]]]:
    """Each billed iteration that the top level does not cover, with its kind: None for one that is not known."""
    iterations = _iterations(usage)
    kinds = [one.get("type", "message") for one in iterations]
    for number, kind in enumerate(kinds):
        if kind not in MAIN_ITERATIONS:
            yield number, SIDE_ITERATIONS.get(str(kind)), iterations[number]
    if "fallback_message" not in kinds:
        return
    outputs = {n: readable_counts(one)[1] for n, one in enumerate(iterations) if kinds[n] in MAIN_ITERATIONS}
    if sum(outputs.values()) <= readable_counts(usage)[1]:
        return  # The top level has added up all attempts.
    last, answerer = max(n for n in outputs if kinds[n] == "fallback_message"), fallback_model(usage)
    for number, output in outputs.items():
        # An attempt that was declined before any output is free.
        if number < last and output and (answerer is None or iterations[number].get("model") != answerer):
            yield number, "attempt", iterations[number]
