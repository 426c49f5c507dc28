"""Paragraphs that only make sense together: a problem and its fix, or a sentence and the list that completes it."""

from collections.abc import Sequence

from etl.parse.prose.sentences import Paragraph
from etl.tables import pattern

LONGEST_JOINED = 560
LONGEST_LIST = 320  # A longer one is a report, not the end of a sentence.


def joined(paragraphs: Sequence[Paragraph]) -> list[Paragraph]:
    found: list[Paragraph] = []
    index = 0
    while index < len(paragraphs):
        paragraph = paragraphs[index]
        index += 1
        last = paragraph.sentences[-1]
        if last[-1] == ":" and not paragraph.is_item and pattern("prose", "explains").search(last):
            paragraph, index = _with_list(paragraph, paragraphs, index)
        if found and (fix := _as_fix(paragraph)) and _is_problem(problem := found[-1]):
            sentences = [*problem.sentences[:-1], closed(problem.sentences[-1]), *fix[:-1], closed(fix[-1])]
            if len(" ".join(sentences)) <= LONGEST_JOINED:
                found[-1] = problem._replace(sentences=sentences)
                continue
        found.append(paragraph)
    return found


def closed(sentence: str) -> str:
    """End with a full stop a sentence that stood alone or led into something left out."""
    return sentence if sentence.endswith((".", "!", "?", "。")) else sentence.removesuffix(":") + "."


def _with_list(lead: Paragraph, paragraphs: Sequence[Paragraph], start: int) -> tuple[Paragraph, int]:
    """Return `lead` completed by the items from `start` on, if they fit, and the index of what follows."""
    end = start
    while end < len(paragraphs) and paragraphs[end].is_item:
        end += 1
    items = "; ".join(" ".join(item.sentences).rstrip(".:;,") for item in paragraphs[start:end])
    if not items or len(items) > min(LONGEST_LIST, LONGEST_JOINED - len(lead.sentences[-1])):
        return lead, start
    return lead._replace(sentences=[*lead.sentences[:-1], f"{lead.sentences[-1]} {closed(items)}"]), end


def _as_fix(paragraph: Paragraph) -> list[str]:
    sentences = paragraph.sentences
    if pattern("prose", "fix_labels").match(sentences[0]):
        return sentences
    is_fix = pattern("prose", "fix_headings").fullmatch(paragraph.heading)
    return [f"Fix: {sentences[0]}", *sentences[1:]] if is_fix else []


def _is_problem(paragraph: Paragraph) -> bool:
    is_open = not any(map(pattern("prose", "fix_labels").match, paragraph.sentences))
    return is_open and any(map(pattern("prose", "problems").match, [paragraph.heading, *paragraph.sentences]))
