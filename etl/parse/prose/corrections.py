"""People's corrections and standing preferences, and the words with which anyone takes something back."""

from collections.abc import Iterator, Sequence

from etl.parse.prose.cues import Cue, cue_set
from etl.parse.prose.sentences import Paragraph, lines
from etl.parse.prose.statements import LONGEST_PASSAGE, Passage, refers_back

FEWEST_WORDS = 3


def corrections(paragraphs: Sequence[Paragraph], is_rejection: bool) -> Iterator[Passage]:
    """Yield each run of sentences that takes a stance, with the sentence that gives its subject or its reason."""
    for paragraph in paragraphs:
        texts = paragraph.sentences
        cues = [cue_set("corrections", "stance", "cue").read(text).cues for text in texts]
        wanted = [is_rejection or any(cue.kind == "stance" for cue in found) for found in cues]
        start = 0
        while start < len(texts):
            if not wanted[start]:
                start += 1
                continue
            end = start + 1
            while end < len(texts) and (wanted[end] or _continues(texts[end - 1], texts[end], cues[end])):
                if len(" ".join(texts[start : end + 1])) > LONGEST_PASSAGE:
                    break
                end += 1
            text = " ".join(texts[start:end])
            if len(text) <= LONGEST_PASSAGE and len(text.split()) >= FEWEST_WORDS:
                # A reason may reach across sentences: "Don't mock it. That hides real failures."
                found = cue_set("corrections", "stance", "cue").read(text).cues.union(*cues[start:end])
                yield Passage(paragraph.position + start, paragraph.heading, text, found)
            start = end


def _continues(previous: str, sentence: str, cues: frozenset[Cue]) -> bool:
    is_bare = len(previous.split()) < FEWEST_WORDS + 2  # "No." or "That's not right." says nothing alone.
    return is_bare or refers_back(sentence.capitalize()) or any(cue.weight > 1 for cue in cues)


def retractions(paragraphs: Sequence[Paragraph], is_human: bool) -> Iterator[Passage]:
    """Yield each sentence that takes back or disputes something, with the next one, which often says what."""
    marks = cue_set("corrections", "objection" if is_human else "retraction")
    if not marks.read(lines(paragraphs)).cues:
        return
    for paragraph in paragraphs:
        for index, sentence in enumerate(paragraph.sentences):
            if found := marks.read(sentence).cues:
                text = " ".join(paragraph.sentences[index : index + 2])[:LONGEST_PASSAGE]
                yield Passage(paragraph.position + index, paragraph.heading, text, found)
                break
