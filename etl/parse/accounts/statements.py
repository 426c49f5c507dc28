"""The sentences of an account of work, each whole, and whether it tells of a change."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from etl.parse.accounts.grades import shortened
from etl.parse.prose.sentences import Paragraph, paragraphs
from etl.tables import listed_words, pattern, screen

_LONGEST_SENTENCE = 350
_MOST_READ = 12_000

_NUMBERING = re.compile(
    r"(?i)^[^\w`\"'(\[]*(?:(?:step|phase|task|part|fix|change)? ?\d+[a-z]?(?:[.:)] +(?:[—–-] +)?| [—–] ))?"
)
FILE = re.compile(r"`?[\w./@\[\]-]*?([\w.-]+\.[a-z]{1,6})`?(?: \([^()]*\))?")
# "`cart.py` (new) — " or "Cart: " before what was done there.
_LABEL = re.compile(r"((?:`[^`]+`|[^`:—–]){1,90}?)(?::| [—–-]| --) +(?=\S)")
_HEADING = re.compile(r"^(?:#{2,4} +(.+)|\*\*([^*\n]+)\*\*:? *)$", re.MULTILINE)
_ODD_TICKS = re.compile(r"\\`|(?<!`)``(?!`)")
_TABLE = re.compile(r"(?:^\|.*\n?){3,}", re.MULTILINE)
_NESTED = re.compile(r"^((?:[-*]|\d+\.) .*)((?:\n {2,}[-*] .*)+)", re.MULTILINE)
_LINE_NUMBERS = re.compile(
    r"(?<=\.\w\w):\d[\d,-]*|(?<=\.\w\w\w):\d[\d,-]*| \((?:around |at |~)?lines? ~?\d[^()]*\)|^Lines? ~?\d[\d–-]*: "
)


class Statement(NamedTuple):
    text: str
    paragraph: int = 0
    heading: str = ""
    file: str | None = None  # the name that stands before it, or in its heading
    is_item: bool = False
    is_change: bool = False
    is_side: bool = False  # it is about side work, which comes with any change


def statements(text: str, *, is_report: bool) -> Iterator[Statement]:
    """The text's sentences, without asides. A heading that tells of a change counts as a sentence.

    In a report, such as a closing summary, an imperative is advice and not a change.
    """
    text = _NESTED.sub(_folded, _TABLE.sub(_as_list, _ODD_TICKS.sub("`", text[:_MOST_READ])))
    text = _HEADING.sub(lambda found: f"{found[0]}\n\n{_as_step(found[1] or found[2], is_report)}\n", text)
    found = paragraphs(text)
    taken = -1
    for at, paragraph in enumerate(found):
        heading = _NUMBERING.sub("", paragraph.heading)
        is_other = pattern("accounts", "other_headings").search(heading) and not _is_change(heading, is_report)
        if is_other or at <= taken:
            continue
        is_listed = is_report and paragraph.is_item and bool(pattern("accounts", "change_headings").search(heading))
        label = _LABEL.match(paragraph.sentences[0])
        named = (label and FILE.search(label[1])) or FILE.search(heading)
        file = named[1] if named else None
        # A report's sections for each file or number are a list too.
        is_item = paragraph.is_item or (is_report and (bool(file) or paragraph.heading[:1].isdigit()))
        is_side_file = bool(pattern("accounts", "side_files").search(file or ""))
        for written in paragraph.sentences:
            sentence = _LINE_NUMBERS.sub("", _NUMBERING.sub("", written[:1000]))
            for _ in range(2):
                sentence = pattern("accounts", "greetings").sub("", sentence)
            is_fragment = len(sentence) < 15 or (sentence.isascii() and len(sentence.split()) < 3)
            # Outside a conversation, a long sentence is an aside only if it begins as one.
            aside = _search("asides", sentence)
            if is_fragment or (aside and (is_report or len(sentence) < 120 or not aside.start())):
                continue
            is_change = _is_change(sentence, is_report) or (is_listed and len(sentence.split()) > 5)
            if sentence.endswith((":", "：")):
                items = _completion(found[at + 1 :], is_report) if is_change and not paragraph.is_item else []
                if not items and (not is_change or pattern("accounts", "open_ends").search(sentence)):
                    continue
                sentence, taken = f"{sentence} {'; '.join(items)}" if items else sentence[:-1], at + len(items)
            is_side = is_side_file or bool(pattern("accounts", "side_work").search(sentence[:60]))
            yield Statement(closed(sentence), at, heading, file, is_item, is_change, is_side)


def _search(name: str, sentence: str) -> re.Match[str] | None:
    is_worth_trying = not sentence.isascii() or screen("accounts", name)(sentence)
    return pattern("accounts", name).search(sentence) if is_worth_trying else None


def is_past(word: str) -> bool:
    word = word.lower()
    return (word.endswith("ed") and word.isalpha()) or word in listed_words("accounts", "irregular")


def _folded(item: re.Match[str]) -> str:
    """A list item without its nested items, unless it only introduces them. They are then joined onto it."""
    if not item[1].rstrip("* \r").endswith(":") and not FILE.fullmatch(_NUMBERING.sub("", item[1]).strip("* \r")):
        return item[1]
    below = (line.strip(" -\r").removeprefix("* ").rstrip(".:") for line in item[2].split("\n")[1:])
    return f"{item[1].replace('**', '').rstrip(': ')}: {'; '.join(below)}"


def _completion(following: list[Paragraph], is_report: bool) -> list[str]:
    """The list after a colon, unless its items are statements of their own."""
    listed = takewhile(lambda one: one.is_item and one.heading == following[0].heading, following)
    items = [item.sentences[0].rstrip(".:") for item in listed]
    is_apart = any(_is_change(item, is_report) or _search("asides", item) for item in items[:3])
    return [] if is_apart else items


def _as_step(heading: str, is_report: bool) -> str:
    step = _NUMBERING.sub("", heading).rstrip(": \r")
    words = step.partition("(")[0].lower().split()
    # In a heading, "Advanced search" is a name and not a deed.
    is_verb = len(words) > 2 and any(
        words[0][: len(words[0]) - cut] in listed_words("accounts", "verbs") for cut in range(4)
    )
    return step if is_verb and _is_change(step, is_report) else ""


def _as_list(table: re.Match[str]) -> str:
    """A table of changes as a list, from the first and last cell of each row."""
    head, _, *rows = ([cell.strip() for cell in line.strip("| \r").split("|")] for line in table[0].splitlines())
    if len(head) < 2 or not pattern("accounts", "change_headings").search(head[-1]):
        return table[0]
    return f"\n{head[-1]}:\n" + "".join(f"- {row[0]}: {row[-1]}\n" for row in rows)


def _is_change(sentence: str, is_report: bool) -> bool:
    label = _LABEL.match(sentence)
    verbs = listed_words("accounts", "verbs")
    for start in [sentence, sentence[label.end() :]] if label else [sentence]:
        word = start.partition(" ")[0].lower()
        if is_past(word) or word == "new" or (word in verbs and not is_report):
            return True
        if word == "this":
            word = start[5:].partition(" ")[0]
        if word.endswith("s") and (word[:-1] in verbs or word[:-2] in verbs) and not word.startswith("change"):
            return True
    return bool(_search("changes", sentence))


def closed(sentence: str, length: int = _LONGEST_SENTENCE) -> str:
    """With a capital and a full stop, and a file's name moved from its start to its end."""
    label = _LABEL.match(sentence)
    file = FILE.fullmatch(label[1]) if label else None
    rest = sentence[label.end() :] if label and file else sentence
    clauses = rest[:length].rpartition("; ")[0]
    if len(rest) > length and clauses and clauses.count("(") == clauses.count(")"):
        rest = clauses
    rest = shortened(rest, length).rstrip(".!,; ") + (f" (`{file[1]}`)" if file else "")
    if rest.partition(" ")[0].isalpha() and rest.partition(" ")[0].islower():
        rest = rest[0].upper() + rest[1:]
    return rest if rest.endswith(("…", "。", ".)")) else rest + "."
