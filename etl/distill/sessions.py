"""Requests about the prose of sessions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import log

from duckdb import DuckDBPyConnection

from etl.distill.requests import Piece, Request, Selection, shortened, written
from etl.engine.extractors import Extractor
from etl.store.reading import Row, ask, grouped
from etl.text import one_line
from etl.words import terms

LONGEST_TEXT = 40_000
SHORTEST_PART = 40
_OWN_ENTRIES = 30
_RELATED_ENTRIES = 10
_FACTS_IN_A_ROW = 6


def requests(con: DuckDBPyConnection, extractor: Extractor, selection: Selection) -> Iterator[Request]:
    """Prose that was answered is not sent again, so a session that goes on costs only its new prose."""
    for row in ask(con, "distill/sessions", kind=extractor.name, version=extractor.version, **vars(selection)):
        session = row["session_id"]
        for is_read, texts in groupby(row["prose"], key=lambda text: text[-1]):
            for part in () if is_read else _parts([Piece(*text[:-1]) for text in texts], selection.request_characters):
                asked = [(piece.source, piece.text) for piece in part]
                yield Request(extractor, session, row["project"], row["ended_at"], [session], asked, part)


def _parts(pieces: Sequence[Piece], most: int) -> Iterator[list[Piece]]:
    """Parts of up to `most` characters. They are cut from the start, so that more prose changes only the last."""
    part: list[Piece] = []
    size = 0
    for piece in pieces:
        piece = piece._replace(text=shortened(piece.text, min(LONGEST_TEXT, most)))
        if size + len(piece.text) > most and part and piece.source != part[-1].source:
            yield part
            part, size = [], 0
        if not any(piece.text == earlier.text and piece.source == earlier.source for earlier in part[-3:]):
            part.append(piece)
            size += len(piece.text)
    if size >= SHORTEST_PART:
        yield part


def write_prompts(con: DuckDBPyConnection, wanted: Sequence[Request]) -> None:
    sessions, projects = list({one.subject for one in wanted}), list({one.project for one in wanted})
    happenings = grouped(ask(con, "distill/happenings", sessions=sessions), lambda row: row["session_id"])
    known = ask(con, "distill/known", projects=projects)
    for entry in known:
        entry["terms"] = set(terms(entry["content"]))
    for request in wanted:
        request.prompt = written("The record of the session:", _record(request.pieces, happenings[request.subject]))
        is_linking = any(field.type == "labels" for field in request.extractor.fields.values())
        entries = [entry for entry in known if is_linking and entry["project"] in (None, request.project)]
        if related := _related(request.pieces, entries):
            listed = ((request.offer(entry["entry_id"]), one_line(entry["content"])[:240]) for entry in related)
            request.prompt += "\n\n" + written("Known entries, by label:", listed)


def _record(pieces: Sequence[Piece], happenings: Sequence[Row]) -> Iterator[tuple[str, str]]:
    facts = [row for row in happenings if pieces[0].seq <= row["seq"] <= pieces[-1].seq + 20]
    steps: list[Piece | Row] = [*pieces, *facts]
    steps.sort(key=lambda step: step.seq if isinstance(step, Piece) else step["seq"])
    for is_prose, run in groupby(steps, key=lambda step: isinstance(step, Piece)):
        told = [
            (step.speaker, step.text) if isinstance(step, Piece) else (step["verb"], step["detail"]) for step in run
        ]
        if is_prose:
            yield from told
        else:
            yield "fact", "; ".join([" ".join(fact) for fact, _ in groupby(told)][-_FACTS_IN_A_ROW:])


def _related(pieces: Sequence[Piece], entries: Sequence[Row]) -> list[Row]:
    """The entries that rest on these texts, then those whose rarer words the texts mostly hold."""
    sources = {piece.source for piece in pieces}
    own = [entry for entry in entries if not sources.isdisjoint(entry["evidence"])]
    said = {term for piece in pieces for term in terms(piece.text)}
    uses = Counter(term for entry in entries for term in entry["terms"])

    def share(entry: Row) -> float:
        weights = {term: log(1 + len(entries) / uses[term]) for term in sorted(entry["terms"])}
        return sum(weight for term, weight in weights.items() if term in said) / (sum(weights.values()) or 1)

    others = [(share(entry), entry) for entry in entries if sources.isdisjoint(entry["evidence"])]
    others.sort(key=lambda pair: -pair[0])
    return [*own[:_OWN_ENTRIES], *(entry for found, entry in others[:_RELATED_ENTRIES] if found >= 0.4)]
