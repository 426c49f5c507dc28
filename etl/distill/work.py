"""Requests about the ledger's pieces of work."""

from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyConnection

from etl.distill.requests import Piece, Request, Selection, shortened, written
from etl.engine.extractors import Extractor
from etl.store.reading import ask

_SHORTEST = 40
_ROOM = 5500
_LENGTHS = {"person": 300, "agent": 1200}
_LENGTH = 900


def requests(con: DuckDBPyConnection, extractor: Extractor, selection: Selection) -> Iterator[Request]:
    for row in ask(con, "distill/work", **vars(selection)):
        pieces = [Piece(*text) for text in row["prose"]]
        if sum(len(piece.text) for piece in pieces) >= _SHORTEST:
            asked = [(piece.source, piece.text) for piece in pieces]
            prompt = written("Excerpts of the work:", _excerpts(pieces, min(_ROOM, selection.request_characters)))
            yield Request(extractor, row["id"], row["project"], row["ended_at"], row["sessions"], asked, prompt=prompt)


def _excerpts(pieces: Sequence[Piece], room: int) -> list[tuple[str, str]]:
    """The pieces that fit the room.

    They are chosen in this order: the first and the last, texts such as commit messages, the agent's closing words, the
    person's words, the rest.
    """

    def rank(at: int) -> tuple[int, int]:
        speaker = pieces[at].speaker
        is_closing = speaker == "agent" and (at + 1 == len(pieces) or pieces[at + 1].speaker == "person")
        if at in (0, len(pieces) - 1):
            return 0, at
        order = {"person": 3, "agent": 2 if is_closing else 4, "subagent": 5}.get(speaker, 1)
        return order, -len(pieces[at].text)

    chosen = {}
    for at in sorted(range(len(pieces)), key=rank):
        text = shortened(pieces[at].text, _LENGTHS.get(pieces[at].speaker, _LENGTH) if at else _LENGTH)
        if len(text) <= room:
            chosen[at], room = (pieces[at].speaker, text), room - len(text) - 12
    return [chosen[at] for at in sorted(chosen)]
