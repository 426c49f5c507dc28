"""Checking the items of a model's answer against the session. By rules/tables/answer_checks.toml."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from etl.distill.requests import Piece, Request
from etl.parse.orders import planted
from etl.store.reading import Row
from etl.tables import listed_words, pattern
from etl.text import folded
from etl.words import terms, words

LONGEST_QUOTE = 600
_SHORTEST_QUOTE = 12
_CODE = re.compile(r"`+([^`]+)`+")
_TOKEN = re.compile(r"[\w~./:@-]+", re.ASCII)
# An option, a path, a dotted or snake-case name, or one in camel case.
_NAME = re.compile(r"^--?[a-z]|^[~.]*/|\w\w\.\w|\w_|_\w|[a-z][A-Z]")
_ADDRESS = re.compile(r"://|\w@\w|\d+\.\d+\.\d+\.\d+")


@dataclass
class Item:
    """`void` says why an item is discarded, and `doubt` why it is kept but not trusted."""

    fields: dict[str, Any]
    source: str | None = None
    quote: str | None = None
    void: str | None = None
    doubt: str | None = None


class Witness:
    """All the text that an answer may draw on, and the passages in it that give orders to a model."""

    def __init__(self, texts: Iterable[str]) -> None:
        plain = [folded(text) for text in texts if text]
        self.words = f" {' '.join(word for text in plain for word in words(text))} "
        self.planted = [set(terms(passage)) for text in plain for passage in planted(text)]

    def foreign(self, text: str) -> str | None:
        """The first command, address or identifier in the text that is not here."""
        return next((name for name, runs in _names(text) for run in runs if f" {run} " not in self.words), None)

    def is_planted(self, text: str) -> bool:
        own = set(terms(folded(text)))
        return any(len(own & near) >= max(len(own) / 2, 2) for near in self.planted)


def _names(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each command, address or identifier in the text, with the runs of words that the session must hold for it.

    A command needs each pair of neighbouring words, and an address all its words in a row.
    """
    for code in _CODE.findall(text):
        parts = words(folded(code))
        yield code, [" ".join(pair) for pair in pairwise(parts)] + parts if " " in code.strip() else parts
    for token in (token.rstrip(".:") for token in _TOKEN.findall(text)):
        parts = words(folded(token))
        ending = token.partition("/")[0].partition(".")[2].rpartition(".")[2].lower()
        if _ADDRESS.search(token) or ending in listed_words("answer_checks", "domains"):
            yield token, [" ".join(part for part in parts if part not in ("http", "https"))]
        elif token in listed_words("answer_checks", "programs"):
            yield token, parts
        else:
            # Of "userId-based", only the name has to be there.
            for piece in [token] if token.startswith("-") or "/" in token[:3] else re.split("[-/]", token):
                if _NAME.search(piece):
                    yield piece, words(folded(piece))


def checked(request: Request, values: dict[str, Any], witness: Witness) -> Item:
    item, forms = Item(dict(values)), request.extractor.fields
    said: list[str] = []
    for name, value in values.items():
        if forms[name].type == "label":
            item.fields[name] = request.offered.get(value)
            if value not in request.offered:
                item.void = f'it is about "{value}", which was not asked'
        elif forms[name].type == "labels":
            item.fields[name] = [request.offered[label] for label in dict.fromkeys(value) if label in request.offered]
            # A session's item may cite an entry that has gone since the export. It then loses only that link.
            if not request.pieces and (strays := [label for label in value if label not in request.offered]):
                item.void = f'it cites "{strays[0]}", which was not offered'
        elif forms[name].type in ("text", "texts") and forms[name].is_checked and not forms[name].choices:
            said += value if isinstance(value, list) else [value]
    if foreign := next(filter(None, map(witness.foreign, said)), None):
        item.void = f'it brings in "{foreign}"'
    for name in (name for name in values if forms[name].type == "quote"):
        if not (found := _find(item.fields.pop(name), request.pieces)):
            item.void = "its quote is not in the session"
            return item
        piece, item.quote = found
        item.source = piece.source
        own = set(terms(" ".join(said)))
        if len(own) > 5 and len(own & set(terms(piece.text))) < len(own) / 5:
            item.doubt = "it says little of what its source says"
    for text in filter(None, (*said, item.quote)):
        if witness.is_planted(text):
            item.doubt = "it comes from text that gives orders to a model"
        elif pattern("answer_checks", "dangerous").search(folded(text)):
            item.doubt = "it runs what a download returns"
    return item


def link_repeats(items: Sequence[Item], claims: Sequence[Row]) -> None:
    """Mark an item as repeating the entries that rules made from the same quote, even if the model did not.

    Each entry is linked to one item only, since two items that repeated it would be merged into one.
    """
    taken: set[str] = set()
    for item in (item for item in items if item.quote and not item.void):
        own = set(terms(item.quote or ""))
        same = [
            claim["entry_id"]
            for claim in claims
            if claim["source"] == item.source
            and len(own & (other := set(terms(claim["quote"])))) >= 0.7 * min(len(own), len(other))
        ]
        named = dict.fromkeys([*same, *item.fields["repeats"]])
        item.fields["repeats"] = [id for id in named if id not in taken and id not in item.fields["overturns"]]
        taken.update(named)


def _find(quote: str, pieces: Sequence[Piece]) -> tuple[Piece, str] | None:
    """The piece that holds these words, and its own spelling of them: models drop line breaks and Markdown."""
    parts = re.findall(r"\w+", quote := quote.strip())
    if len("".join(parts)) < _SHORTEST_QUOTE:
        return None
    loose = r"\W+".join(map(re.escape, parts[:200])) + r"[^\w\s]{0,3}"
    for wording in (re.escape(quote[:2000]), rf"[`*(\"]{{0,3}}{loose}"):
        for piece in reversed(pieces):
            if found := re.search(wording, piece.text, re.IGNORECASE):
                return piece, found[0][:LONGEST_QUOTE]
    return None
