"""Prose as the relations of facts/prose.toml: only the sentences that a rule or a query can use."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from etl.errors import EtlError
from etl.parse.prose.corrections import corrections, retractions
from etl.parse.prose.cues import Cue, weight
from etl.parse.prose.phrases import known_systems, stated_phrases
from etl.parse.prose.sentences import Paragraph, lines, paragraphs
from etl.parse.prose.statements import LONGEST_PASSAGE, Passage, as_written, claims, shape, statements
from etl.parse.prose.texts import Text, texts
from etl.tables import pattern, table
from etl.words import terms

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_OPENING_SENTENCES = 6
_MENTIONS_OF_A_TOPIC = 3
_LONGEST_TYPED_STATEMENT = 600
_FOLDERS = re.compile(r"(?<![^\s`(])[^\s`(]*/(?=[\w-]+\.\w)")
_NAME = re.compile(r"\b(?:[A-Za-z]*[a-z][A-Z]\w+|[A-Za-z]\w*_\w+|[\w-]{2,}\.[a-z]{1,4}\b)")

Phrase = tuple[int, str, str | None, str]


def warm_up() -> None:
    """Compile the patterns ahead of `parse`, for a process that would otherwise wait."""
    for system in (stated_phrases(), known_systems(())):
        system.find("")
    sample = Text("", "", "agent", "It is warm, so it is ready.")
    for text in (sample, sample._replace(origin="human")):
        list(_passages(text, paragraphs(text.body)))


def parse(con: "DuckDBPyConnection", settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    added_systems = _added_systems(settings.get("prose", {}))
    passage_rows: dict[tuple[str, ...], tuple[Any, ...]] = {}
    phrase_rows: list[tuple[Any, ...]] = []
    test_claims: list[tuple[Any, ...]] = []
    for text in texts(con):
        if text.origin == "agent" and _claims_passing(text.body.lower()):
            test_claims.append((text.source, text.session_id))
        if text.origin == "agent" and pattern("prose", "announces_call").fullmatch(text.body):
            continue
        found = paragraphs(text.body)
        for role, passage in _passages(text, found):
            cues = [cue.name for cue in sorted(passage.cues, key=lambda cue: (-cue.weight, cue.name))]
            place = (text.source, text.session_id, passage.position, text.origin)
            details = (as_written(passage.text, text.body), text.subject or passage.remedy or "")
            row = (*place, role, passage.heading, passage.text, cues, weight(passage.cues), *details)
            # One call can write the same words twice, in a commit and in its pull request.
            key = (text.source, text.session_id, role, passage.text)
            passage_rows[key] = min(row, passage_rows.get(key, row))
        if text.origin == "plan":
            continue
        phrases = _systems(text, found, added_systems) if text.origin == "human" else _phrases(found)
        phrase_rows.extend((text.source, text.session_id, *phrase) for phrase in phrases)
    passages = [(*row, *_subject_matter(key[-1])) for key, row in passage_rows.items()]
    return {"passage": passages, "phrase": phrase_rows, "test_claim": test_claims}


def _claims_passing(text: str) -> bool:
    says, hedges = pattern("prose", "tests_pass").search, pattern("prose", "no_claim").search
    return any(says(sentence) and not hedges(sentence) for sentence in re.findall(r"[^.!?\n]+\??", text))


def _subject_matter(text: str) -> tuple[list[str], list[str]]:
    """The text's terms, and its identifiers and file names. Folders are left out: unrelated files share them."""
    text = _FOLDERS.sub("", text) if "/" in text else text
    return sorted(set(terms(text))), sorted(set(_NAME.findall(text)))


def _added_systems(section: Any) -> tuple[str, ...]:
    systems = section.get("systems", []) if isinstance(section, Mapping) and set(section) <= {"systems"} else None
    if not isinstance(systems, list) or not all(isinstance(name, str) for name in systems):
        raise EtlError('[prose] in the config file takes one key, a list of names: write systems = ["my-nas"].')
    return tuple(systems)


def _passages(text: Text, found: Sequence[Paragraph]) -> Iterator[tuple[str, Passage]]:
    is_human = text.origin == "human"
    corrected: list[Passage] = []
    extra: set[Cue] = set()
    if is_human and not _is_pasted(text):
        corrected = list(corrections(found, text.is_rejection))
    if is_human and len(text.body) > _LONGEST_TYPED_STATEMENT:
        extra = {shape("pasted document")}
    for passage in corrected:
        yield "correction", passage
    for passage in statements(found, text.subject):
        yield "statement", passage._replace(cues=passage.cues | extra)
    if text.origin == "agent" or (is_human and not _is_pasted(text)):
        for passage in retractions(found, is_human):
            yield "retraction", passage


def _systems(text: Text, found: Sequence[Paragraph], added: tuple[str, ...]) -> Iterator[Phrase]:
    """Yield each system once, with the first sentence that names it."""
    systems = known_systems(added)
    if not systems.may_occur(text.body):
        return
    mentions: dict[str, list[tuple[int, str]]] = {}
    for paragraph in found:
        for position, sentence in enumerate(paragraph.sentences, paragraph.position):
            for system in systems.find(sentence[:LONGEST_PASSAGE]):
                mentions.setdefault(system, []).append((position, sentence[:LONGEST_PASSAGE]))
    for system, places in mentions.items():
        # A pasted document names much in passing; the request stands before or after it.
        is_at_edge = places[0][0] <= _OPENING_SENTENCES or places[-1][0] >= found[-1].position
        if is_at_edge or len(places) >= _MENTIONS_OF_A_TOPIC or not _is_pasted(text):
            yield places[0][0], "system", system, places[0][1]


def _is_pasted(text: Text) -> bool:
    return len(text.body) > int(table("corrections")["longest_message"])


def _phrases(found: Sequence[Paragraph]) -> Iterator[Phrase]:
    if not stated_phrases().may_occur(lines(found)):
        return
    for position, labels, claim in claims(found, stated_phrases().find):
        for label in labels:
            yield position, label, None, claim
