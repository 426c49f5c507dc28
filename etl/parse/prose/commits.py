"""The reason that a commit's message gives, told with its subject. By rules/tables/reasons.toml."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import md5
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from etl.parse.prose.cues import Cue, cue_set, weight
from etl.parse.prose.joining import closed
from etl.parse.prose.sentences import Paragraph, lines, paragraphs
from etl.parse.prose.statements import LONGEST_PASSAGE, as_written, refers_back
from etl.tables import pattern, table
from etl.words import terms

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_COMMITS = """
select project, hash, authored_at, subject, body from repo_commits
where is_on_default and not is_merge and not is_bot and reverts is null and length(body) >= 60
"""
_SQUASHED = re.compile(r"(?:\A|\n\n)\* (.+)(?=\n\n|\Z)")
# A wrapped line may start with anything, such as a tag, that would otherwise mark it as no prose.
_WRAP = re.compile(r"(?<=[^\s:`])\n[ \t]*(?=[<>{\[|+])(?!\+ [A-Z])")


class Reason(NamedTuple):
    text: str
    told: str  # The part of `text` that is from the body.
    cues: frozenset[Cue]


def parse(con: "DuckDBPyConnection", settings: Mapping[str, Any]) -> dict[str, list[tuple[Any, ...]]]:
    rows = []
    for project, commit, authored_at, subject, body in con.execute(_COMMITS).fetchall():
        if found := _heaviest(reason(*message) for message in squashed(subject, body)):
            # Not by its hash, so that a key or a verdict outlasts a rebase, which keeps the author's date.
            claim_id = md5(f"{authored_at}\n{subject}\n{body}".encode()).hexdigest()[:16]
            weighed = sorted(cue.name for cue in found.cues), weight(found.cues)
            words = found.text, as_written(found.told, body), sorted(set(terms(found.text)))
            rows.append((project, commit, claim_id, *words, *weighed))
    return {"commit_reason": rows}


def squashed(subject: str, body: str) -> list[tuple[str, str]]:
    """The subject and body of each message that a squash strings together, or of the only one."""
    first, *rest = _SQUASHED.split(body)
    return [(subject, body)] if first else list(zip(rest[::2], rest[1::2], strict=True))


def reason(subject: str, body: str) -> Reason | None:
    """The heaviest passage of the body, if it is heavy enough."""
    about = cue_set("reasons", "subject").read(subject).cues
    lead = "" if any(cue.name == "has no subject" for cue in about) else closed(subject) + " "
    parts = paragraphs(_WRAP.sub(" ", body))
    found = []
    for index, part in enumerate(parts):
        run = list(_fitting(_sequels(parts[index:], bool(lead)), LONGEST_PASSAGE - len(lead)))
        if run and not (refers_back(run[0]) and (index or not lead)):
            told = " ".join(run)
            cues = cue_set("reasons", "cue").read("\n".join(run)).cues | _shape(told, part.is_item, index > 0)
            found.append(Reason(lead + told, told, about | cues))
    return _heaviest(one for one in found if weight(one.cues) >= table("reasons")["lightest"])


def _heaviest(reasons: Iterable[Reason | None]) -> Reason | None:
    return max(filter(None, reasons), key=lambda one: weight(one.cues), default=None)


def _shape(told: str, is_item: bool, is_further: bool) -> set[Cue]:
    shapes = table("reasons")["shape"]
    found = {Cue("shape", name, shapes[name]) for name in ["a list item"] * is_item + ["further down"] * is_further}
    bands = table("reasons")["length"]
    return found | {Cue("shape", band["name"], band["weight"]) for band in bands if len(told) >= band["from"]}


def _sequels(parts: Sequence[Paragraph], is_one_topic: bool) -> list[Paragraph]:
    """The first, with the prose that follows it, which often has the fix, and the list items that explain."""

    def goes_on(part: Paragraph) -> bool:
        if not part.is_item:
            return not parts[0].is_item
        cues = cue_set("reasons", "cue").read(lines([part])).cues
        return is_one_topic and any(cue.name in table("reasons")["explaining"] for cue in cues)

    return [parts[0], *takewhile(goes_on, parts[1:])]


def _fitting(parts: Sequence[Paragraph], room: int) -> Iterator[str]:
    for part in parts:
        for number, sentence in enumerate(part.sentences, 1):
            room -= len(closed(sentence)) + 1
            if room < 0 or pattern("reasons", "asides").search(sentence):
                return
            yield closed(sentence) if number == len(part.sentences) else sentence
