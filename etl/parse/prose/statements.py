"""Runs of neighbouring sentences that could stand alone as an entry, weighed by their wording."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from etl.parse.prose.cues import Cue, cue_set, prose_data, weight
from etl.parse.prose.sentences import Paragraph

LONGEST_PASSAGE = 600
SHORTEST_STATEMENT = 40

_REFERS_BACK = re.compile(
    r"(?:(?:So|But|And) )?(?:[Tt]h(?:is|at|ese|ose|ey|eir)|[Ii]ts?|Such|Both|Same|Either|Otherwise|Instead)\b"
)
# Agreement or delight in front of a statement is no part of it.
_PREAMBLE = re.compile(
    r"(?:(?:You['’]re|You are) (?:\w+ )?right|(?:Good|Great|Nice) (?:catch|question|point|call|news)|Found it|I see"
    r"|Confirmed|Actually|Interesting|Perfect|Good|Great|Right|Yes|OK|Okay|Ah|Aha|Wait|Hmm)(?:,|:| [-—–]|—) ?"
)
_ENDS = tuple(".!:。！")


class Passage(NamedTuple):
    position: int
    heading: str
    text: str
    cues: frozenset[Cue]


class _Sentence(NamedTuple):
    position: int
    text: str
    cues: list[Cue]


def statements(paragraphs: Sequence[Paragraph], subject: str = "") -> Iterator[Passage]:
    """Yield the passages heavy enough to keep. `subject` is the line before the text, such as a commit's subject."""
    lightest = prose_data("cues")["lightest"]
    before = _Sentence(0, subject, []) if subject else None
    for paragraph in paragraphs:
        read = [_read(position, text) for position, text in enumerate(paragraph.sentences, paragraph.position)]
        for run in _runs(read):
            if (
                weight({cue for sentence in run for cue in sentence.cues}) + _most_for_setting(paragraph.heading)
                < lightest
            ):
                continue
            start = run[0].position - paragraph.position
            passage = _passage(run, read[start - 1] if start else before, paragraph.heading)
            if len(passage.text) >= SHORTEST_STATEMENT and weight(passage.cues) >= lightest:
                yield passage
        before = read[-1]


def claims(
    paragraphs: Sequence[Paragraph], labels_of: Callable[[str], list[str]]
) -> Iterator[tuple[int, list[str], str]]:
    """Yield the position, labels and text of each labelled sentence. "I found the bug!" comes with the next one."""
    sentences = [sentence for paragraph in paragraphs for sentence in paragraph.sentences]
    for position, text in enumerate(sentences, 1):
        if len(text) > LONGEST_PASSAGE or not (labels := labels_of(text)):
            continue
        claim = _read(position, text)
        fillers = {cue.name for cue in claim.cues if cue.kind == "filler"}
        if fillers - {"interjection"}:
            continue
        if fillers or (text.endswith(":") and len(text) < SHORTEST_STATEMENT * 2):
            following = _read(position + 1, sentences[position] if position < len(sentences) else "")
            if not _is_filler(following) and _fits([claim._replace(text=text), following]):
                text = f"{text} {following.text}"
            elif fillers:
                continue
        yield position, labels, text


def refers_back(sentence: str) -> bool:
    return _REFERS_BACK.match(sentence) is not None


@lru_cache(maxsize=64)
def _heading_cues(heading: str) -> list[Cue]:
    return cue_set("cues", "heading").find(heading)


@lru_cache(maxsize=64)
def _most_for_setting(heading: str) -> int:
    """Return the most that length and heading can add to a passage."""
    return weight(_heading_cues(heading)) + sum(max(int(band["weight"]), 0) for band in prose_data("cues")["length"])


def _read(position: int, text: str) -> _Sentence:
    if preamble := _PREAMBLE.match(text):
        text = text[preamble.end() :]
        # Only these are surely words: `go-git` or `npm` must keep its spelling.
        if text.startswith(("the ", "a ", "an ", "this ", "that", "it ", "it's ", "there", "we ", "so ", "when ")):
            text = text[0].upper() + text[1:]
    return _Sentence(position, text, cue_set("cues", "filler", "cue").find(text))


def _is_filler(sentence: _Sentence) -> bool:
    return not 0 < len(sentence.text) <= LONGEST_PASSAGE or any(cue.kind == "filler" for cue in sentence.cues)


def _runs(sentences: list[_Sentence]) -> Iterator[list[_Sentence]]:
    """Split at filler and at the length limit, and trim the sentences at either end that only weigh a run down."""
    runs: list[list[_Sentence]] = [[]]
    for sentence in sentences:
        if _is_filler(sentence):
            runs.append([])
        elif _fits([*runs[-1], sentence]):
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    for run in runs:
        while run and weight(run[-1].cues) < 0:
            run.pop()
        while run and weight(run[0].cues) < 0:
            del run[0]
        if any(sentence.cues for sentence in run):
            yield run


def _fits(run: list[_Sentence]) -> bool:
    return sum(len(sentence.text) + 1 for sentence in run) <= LONGEST_PASSAGE


def _passage(run: list[_Sentence], before: _Sentence | None, heading: str) -> Passage:
    cues = {cue for sentence in run for cue in sentence.cues}
    shapes = []
    if refers_back(run[0].text):
        if before and not _is_filler(before) and not refers_back(before.text) and _fits([before, *run]):
            run = [before._replace(text=_closed(before.text)), *run]
            cues.update(cue for cue in before.cues if cue.weight < 0)
        else:
            shapes.append("subject not named")
    text = " ".join(sentence.text for sentence in run)
    if text.endswith(":") and len(run) == 1:
        shapes.append("only introduces")
    elif not text.rstrip("\"”')*_").endswith(_ENDS):
        shapes.append("unfinished")

    data = prose_data("cues")
    cues.update(Cue("shape", name, data["shape"][name]) for name in shapes)
    cues.update(
        Cue("shape", band["name"], band["weight"])
        for band in data["length"]
        if band.get("from", 0) <= len(text) < band.get("under", LONGEST_PASSAGE + 1)
    )
    cues.update(_heading_cues(heading))
    return Passage(run[0].position, heading, _closed(text) if text.endswith(":") else text, frozenset(cues))


def _closed(sentence: str) -> str:
    """End with a full stop a sentence that stood alone or led into something left out."""
    return sentence if sentence.endswith((".", "!", "。")) else sentence.removesuffix(":") + "."
