"""Text from outside, made fit to be an entry."""

import re
from collections.abc import Iterable

from etl.errors import EtlError
from etl.knowledge.vocabulary import LONGEST_ENTRY, MOST_TAGS
from etl.read.redact import redact
from etl.text import ESCAPE_SEQUENCE


def storable(text: str) -> str:
    """Redacted, and without what a shell or JSON lets through but the store cannot hold."""
    return redact(re.sub("[\ud800-\udfff]", "\ufffd", text).replace("\0", ""))


def clean(text: str) -> str:
    return " ".join(storable(ESCAPE_SEQUENCE.sub("", text)).split())


def entry_text(text: str) -> str:
    """What a person or an agent wrote as an entry, refused when it cannot be one."""
    content = clean(text)
    if not content:
        raise EtlError("the entry is empty; write a sentence that names its subject")
    if len(content) > LONGEST_ENTRY:
        raise EtlError(f"the entry has {len(content)} characters and the limit is {LONGEST_ENTRY}; shorten or split it")
    return content


def clean_tags(tags: Iterable[str]) -> list[str]:
    tidy = (clean(tag).lower().replace(" ", "-")[:80] for tag in tags)
    return [tag for tag in dict.fromkeys(tidy) if tag][:MOST_TAGS]


def check_choice(what: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise EtlError(f"no {what} {value!r}; use one of {', '.join(choices)}")
