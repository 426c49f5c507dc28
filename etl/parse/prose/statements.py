"""Runs of neighbouring sentences that could stand alone as an entry, weighed by their wording."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from etl.parse.prose.cues import Cue, Reading, cue_set, weight
from etl.parse.prose.joining import closed, joined
from etl.parse.prose.sentences import Paragraph
from etl.tables import from_tables, pattern, table

LONGEST_PASSAGE = 600
SHORTEST_STATEMENT = 40
LONGEST_LABEL = 90

# The next step behind a statement is no part of it.
_NEXT_STEP = re.compile(
    r"(?: [-—–]|[,;]) (?:so |and |but |then )?(?:[Ll]et me|[Ll]et['’]s|I['’]ll|I['’]m (?:\w+ )?\w+ing)\b"
)
_HAS_SUBSTANCE = re.compile(r"(?:`|\b(?:that|to|by|out)\b|[:—-] ).*[^:]$")


class Passage(NamedTuple):
    position: int
    heading: str
    text: str
    cues: frozenset[Cue]
    remedy: str | None = None  # What its writer goes on to say will mend it.


class _Sentence(NamedTuple):
    position: int
    text: str
    reading: Reading


def statements(paragraphs: Sequence[Paragraph], subject: str = "") -> list[Passage]:
    """Return the passages heavy enough to keep. `subject` is the line before the text, such as a commit's subject."""
    return list(_heavy_passages(joined(paragraphs, bool(subject)), subject))


@from_tables
def shape(name: str) -> Cue:
    return Cue("shape", name, table("cues")["shape"][name])


def _heavy_passages(paragraphs: Sequence[Paragraph], subject: str) -> Iterator[Passage]:
    lightest = table("cues")["lightest"]
    most_for_length = sum(band["weight"] for band in table("cues")["length"])
    before = subject
    for index, paragraph in enumerate(paragraphs):
        texts, heading = paragraph.sentences, paragraph.heading or subject
        # Most lines of a report are short labels, which could not weigh enough without a telling heading.
        is_label = texts[0][-1] != "." and len(texts[0]) < LONGEST_LABEL and _heading_weight(heading) <= 0
        if len(texts) > 1 or not (is_label or len(texts[0]) < SHORTEST_STATEMENT):
            read = [
                _read(paragraph.position + place, text, text[-1] == ":" and place < len(texts) - 1)
                for place, text in enumerate(texts)
            ]
            needed = lightest - most_for_length - _heading_weight(heading)
            for run in _runs(read) if sum([sentence.reading.gain for sentence in read]) >= needed else ():
                start = run[0].position - paragraph.position
                passage = _passage(run, texts[start - 1] if start else before, heading)
                if len(passage.text) >= SHORTEST_STATEMENT and weight(passage.cues) >= lightest:
                    following = [text for later in paragraphs[index + 1 : index + 3] for text in later.sentences]
                    yield passage._replace(remedy=_remedy([*texts[start + len(run) - 1 :], *following][:4]))
        before = texts[-1]


def _remedy(sentences: Sequence[str]) -> str | None:
    found = next(filter(None, map(pattern("prose", "remedies").search, sentences)), None)
    return closed(found.string[found.end() :]) if found else None


def claims(
    paragraphs: Sequence[Paragraph], labels_of: Callable[[str], list[str]]
) -> Iterator[tuple[int, list[str], str]]:
    """Yield the position, labels and text of each labelled sentence. "I found the bug!" comes with the next one."""
    sentences = [sentence for paragraph in paragraphs for sentence in paragraph.sentences]
    for position, text in enumerate(sentences, 1):
        if len(text) > LONGEST_PASSAGE or not (labels := labels_of(text)):
            continue
        claim = _read(position, text)
        fillers = {cue.name for cue in claim.reading.cues if cue.kind == "filler"}
        if fillers - {"interjection", "unfinished lead-in"}:
            continue
        if fillers or (len(text) < SHORTEST_STATEMENT * 2 and not _HAS_SUBSTANCE.search(text)):
            following = _read(position + 1, sentences[position] if position < len(sentences) else "")
            if not _is_filler(following) and _fits([claim._replace(text=text), following]):
                text = f"{text} {following.text}"
            elif fillers:
                continue
        yield position, labels, text


def as_written(passage: str, body: str) -> str:
    """The shortest stretch of `body` that holds the passage's words, with the markup and line breaks that it had."""
    if passage in body:
        return passage
    end, found = 0, []
    for word in re.findall(r"\w+", passage):
        if (at := body.find(word, end)) >= 0:
            end = at + len(word)
            found.append(word)
    start = end
    for word in reversed(found):
        start = body.rfind(word, 0, start)
    start = len(body[:start].rstrip('`*"('))
    return body[start : len(body) - len(body[end:].lstrip('`*"().'))][:LONGEST_PASSAGE]


def refers_back(sentence: str) -> bool:
    return pattern("prose", "refers_back").match(sentence) is not None


@from_tables
def _heading_cues(heading: str) -> frozenset[Cue]:
    return cue_set("cues", "heading").read(heading).cues


@from_tables
def _heading_weight(heading: str) -> int:
    return weight(_heading_cues(heading))


@from_tables
def _preamble() -> re.Pattern[str]:
    return re.compile(f"(?:{pattern('prose', 'preambles').pattern})(?:,|:| [-—–]|—) ?")


def _read(position: int, text: str, leads_on: bool = False) -> _Sentence:
    """`leads_on` says that a colon at its end has its list behind it."""
    if "ine" in text or ":" in text or "/" in text:
        text = pattern("prose", "whereabouts").sub("", text)
    if preamble := _preamble().match(text):
        text = text[preamble.end() :]
        if pattern("prose", "plain_starts").match(text):
            text = text[0].upper() + text[1:]
    if "et me" in text or "'" in text or "’" in text:
        step = _NEXT_STEP.search(text, SHORTEST_STATEMENT)
        if step and not pattern("prose", "dependent_starts").match(text) and text.count("`", 0, step.start()) % 2 == 0:
            text = text[: step.start()] + "."
    return _Sentence(position, text, cue_set("cues", "filler", "cue").read(text + " …" * leads_on))


def _is_filler(sentence: _Sentence) -> bool:
    return sentence.reading.is_filler or not 0 < len(sentence.text) <= LONGEST_PASSAGE


def _runs(sentences: list[_Sentence]) -> Iterator[list[_Sentence]]:
    """Split at filler and at the length limit, and trim the sentences at either end that only weigh a run down."""
    runs: list[list[_Sentence]] = [[]]
    for sentence in sentences:
        if _is_filler(sentence):
            if any(cue.name == "explicit note" for cue in sentence.reading.cues):
                break  # A note runs to the end of its paragraph.
            runs.append([])
        elif _fits([*runs[-1], sentence]):
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    for run in runs:
        while run and run[-1].reading.weight < 0:
            run.pop()
        while run and run[0].reading.weight < 0:
            del run[0]
        if any(sentence.reading.gain for sentence in run):
            yield run


def _fits(run: list[_Sentence]) -> bool:
    return sum([len(sentence.text) + 1 for sentence in run]) <= LONGEST_PASSAGE


def _passage(run: list[_Sentence], previous: str, heading: str) -> Passage:
    cues = set(_heading_cues(heading)).union(*[sentence.reading.cues for sentence in run])
    shapes = []
    if len(previous) < 80 and pattern("prose", "announces").search(previous):
        shapes.append("announced")
    if refers_back(run[0].text):
        before = _read(run[0].position - 1, previous)
        if not _is_filler(before) and not refers_back(before.text) and _fits([before, *run]):
            run = [before._replace(text=closed(before.text)), *run]
            cues.update(cue for cue in before.reading.cues if cue.weight <= 0)
        else:
            shapes.append("subject not named")
    text = " ".join([sentence.text for sentence in run])
    if len(run) == 1:
        shapes.append("one sentence")
    if (text.endswith(":") and len(run) == 1 and len(text) < LONGEST_LABEL) or pattern("prose", "fragments").search(
        text
    ):
        shapes.append("cut short")

    cues.update(map(shape, shapes))
    bands = table("cues")["length"]
    cues.update([Cue("shape", band["name"], band["weight"]) for band in bands if len(text) >= band["from"]])
    return Passage(
        run[0].position, heading, closed(text) if len(run) > 1 or text.endswith(":") else text, frozenset(cues)
    )
