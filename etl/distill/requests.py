"""A request to a model, and which of them are wanted."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from etl.engine.extractors import Extractor
from etl.engine.packs import digest

_MARK = re.compile(r"^\s*§+", re.MULTILINE)


class Piece(NamedTuple):
    """Prose that is asked about. `source` is its message or call."""

    source: str
    seq: int
    speaker: str
    text: str


@dataclass(frozen=True)
class Selection:
    """Which work to ask about.

    Work that went on after `quiet_since` is left out as unfinished, unless its session is among `sessions`.
    """

    project: str | None = None
    since: datetime | None = None
    quiet_since: datetime | None = None
    sessions: Sequence[str] = ()
    kinds: Sequence[str] = ()
    specs: Sequence[str] = ()
    request_characters: int = 60_000


@dataclass
class Request:
    """One request. Its id is a hash of what is `asked` about, so context added to the `prompt` does not change it.

    `offered` says what each label in the prompt stands for. A request about a `spec` may hold `room` characters of
    evidence.
    """

    extractor: Extractor
    subject: str
    project: str | None
    ended_at: datetime | None
    sessions: list[str]
    asked: Sequence[Any]
    pieces: Sequence[Piece] = ()
    spec: str = ""
    room: int = 0
    prompt: str = ""
    offered: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        return digest(self.extractor.name, self.extractor.version, [list(part) for part in self.asked])

    def as_line(self) -> dict[str, Any]:
        about = {"id": self.id, "kind": self.extractor.name, "system": self.extractor.prompt.strip()}
        return about | {"prompt": self.prompt, "schema": self.extractor.answer_schema}

    def offer(self, thing: Any, *identity: object) -> str:
        """Give the thing a label for the prompt.

        It is a hash of the thing, so it means the same when an answer is imported later.
        """
        label = digest(*identity or [thing])[:6]
        self.offered[label] = thing
        return label


def written(title: str, pieces: Iterable[tuple[str, str]]) -> str:
    """A section of a prompt. Each piece starts with §, which is removed from the texts so that none can fake one."""
    return "\n".join([title, *(f"§ {speaker}: {_MARK.sub('', text).strip()}" for speaker, text in pieces)])


def unfenced(answer: str) -> Any:
    """The JSON of an answer. A model that is not held to the schema puts it in a Markdown fence."""
    return orjson.loads(answer.strip().strip("`").removeprefix("json"))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length * 2 // 3]}\n[…]\n{text[-(length // 3) :]}"
