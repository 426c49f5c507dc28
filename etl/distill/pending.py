"""The requests that have no answer yet."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from duckdb import DuckDBPyConnection

from etl.distill import epics, requirements, sessions, work
from etl.distill.requests import Request, Selection
from etl.engine.extractors import Extractor, read_extractor
from etl.engine.layout import stored_folders
from etl.engine.packs import pack_files
from etl.errors import EtlError, UsageError, did_you_mean
from etl.read.redact import redact
from etl.store.reading import column

# Both by an extractor's `reads`. Prompts that are costly to write are left empty until a request is to be sent.
_FINDERS = {
    "sessions": sessions.requests,
    "work": work.requests,
    "epics": epics.requests,
    "requirements": requirements.requests,
}
_PROMPT_WRITERS = {"sessions": sessions.write_prompts, "requirements": requirements.write_prompts}


def extractors(con: DuckDBPyConnection) -> list[Extractor]:
    """The extractors of the last run's packs. A faulty one is left out, which `etl run` reports."""
    found: list[Extractor] = []
    for file in pack_files(stored_folders(con)):
        if file.role == "extractor":
            with suppress(EtlError):
                found.append(read_extractor(file, found))
    return found


def pending(con: DuckDBPyConnection, *selections: Selection) -> list[Request]:
    """Newest first. Pass them through `worded` before their prompts are used."""
    known = {extractor.name: extractor for extractor in extractors(con)}
    for kind in sorted({kind for selection in selections for kind in selection.kinds} - known.keys()):
        raise UsageError(f'no extractor "{kind}"{did_you_mean(kind, known) or "; there are " + ", ".join(known)}')
    found = {
        request.id: request
        for selection in selections
        for name, extractor in known.items()
        if name in (selection.kinds or known)
        for request in _FINDERS[extractor.reads](con, extractor, selection)
    }
    for id in column(con, "select request_id from added.answers"):
        found.pop(id, None)
    return sorted(found.values(), key=lambda one: (one.ended_at or datetime.min, one.subject), reverse=True)


def worded(con: DuckDBPyConnection, requests: Sequence[Request]) -> Sequence[Request]:
    """The same requests, with their prompts written and redacted."""
    for reads, write_prompts in _PROMPT_WRITERS.items():
        if own := [request for request in requests if request.extractor.reads == reads]:
            write_prompts(con, own)
    for request in requests:
        request.prompt = redact(request.prompt)
    return requests
