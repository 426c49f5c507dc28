"""The phrases and system names of rules/tables/phrases.toml, matched on spaCy's tokens.

spaCy is slow to import and to run, so it sees only sentences that pass a looser re2 filter made from the same phrases.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import re2

from etl.parse.prose.cues import Expressions, own_words
from etl.parse.prose.tokens import english_tokenizer, matcher
from etl.parse.tables import from_tables, table

if TYPE_CHECKING:
    from spacy.matcher import Matcher
    from spacy.tokenizer import Tokenizer


class _Token(NamedTuple):
    words: list[str]  # Empty for any word.
    is_optional: bool


class Phrases:
    """Labelled phrases in the notation of phrases.toml."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        self._phrases = [(label, phrase) for label, phrases in labels.items() for phrase in phrases]
        self._filter = Expressions([_loosely(phrase) for _, phrase in self._phrases])

    def may_occur(self, lines: str) -> bool:
        """Tell cheaply whether any of the sentences, one a line, is worth a closer look."""
        return bool(self._filter.matching(own_words(lines)))

    def find(self, sentence: str) -> list[str]:
        """Return the labels of the phrases in the writer's own words."""
        text = own_words(sentence)
        suspected = [self._phrases[index] for index in self._filter.matching(text)]
        if not suspected:
            return []
        doc = _tokenizer()(text)
        return sorted({label for label, phrase in suspected if _phrase_matcher(phrase)(doc)})


class Systems:
    """Names of systems, each under the one name that facts give it."""

    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self._spellings = {name: [name, *others] for name, others in names.items()}
        spellings = "|".join(re2.escape(spelling) for group in self._spellings.values() for spelling in group)
        self._filter = Expressions([rf"(?i)(?:^|\W)(?:{spellings})(?:\W|$)"])

    def may_occur(self, text: str) -> bool:
        return bool(self._filter.matching(text))

    def find(self, sentence: str) -> list[str]:
        """Return the systems named in the sentence, also inside a code span but not inside a URL."""
        if not self.may_occur(sentence):
            return []
        doc = _tokenizer()(sentence.replace("`", " ").lower())
        return sorted({doc.vocab.strings[name] for name, _, _ in self._matcher(doc)})

    @cached_property
    def _matcher(self) -> "Matcher":
        return matcher(
            _tokenizer(),
            {
                name: [[{"LOWER": token.text} for token in _tokenizer()(spelling)] for spelling in spellings]
                for name, spellings in self._spellings.items()
            },
        )


def load_spacy() -> None:
    _tokenizer()


@from_tables
def stated_phrases() -> Phrases:
    return Phrases(table("phrases")["labels"])


@from_tables
def known_systems(added: tuple[str, ...]) -> Systems:
    """Return the built-in systems and the user's."""
    names = (" ".join(name.lower().split()) for name in added)
    return Systems({name: [] for name in names if name} | table("phrases")["systems"])


def _tokens(phrase: str) -> Iterator[_Token]:
    for token in phrase.removeprefix("^").split():
        words = token.removesuffix("?")
        yield _Token([] if words == "_" else words.split("|"), token.endswith("?"))


def _pattern(phrase: str) -> list[dict[str, Any]]:
    pattern: list[dict[str, Any]] = [
        ({"LOWER": {"IN": token.words}} if token.words else {}) | ({"OP": "?"} if token.is_optional else {})
        for token in _tokens(phrase)
    ]
    if phrase.startswith("^"):
        pattern[0]["IS_SENT_START"] = True
    return pattern


def _loosely(phrase: str) -> str:
    """Return an expression that matches wherever the phrase does."""
    parts = []
    for token in _tokens(phrase):
        words = "|".join(map(re2.escape, token.words)) or r"\S+"
        parts.append(f"(?:{words})" + ("?" if token.is_optional else ""))
    return "(?im)" + ("^" if phrase.startswith("^") else r"\b") + " ?".join(parts)


@cache
def _tokenizer() -> "Tokenizer":
    phrases = (phrase for group in table("phrases")["labels"].values() for phrase in group)
    return english_tokenizer({word for phrase in phrases for token in _tokens(phrase) for word in token.words})


@cache
def _phrase_matcher(phrase: str) -> "Matcher":
    # A Matcher tries all its patterns at every token, so each phrase has its own and runs only when suspected.
    return matcher(_tokenizer(), {phrase: [_pattern(phrase)]})
