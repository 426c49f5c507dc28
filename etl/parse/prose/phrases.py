"""The phrases and system names of rules/tables/phrases.toml, matched on spaCy's tokens.

spaCy takes half a second to import, so each phrase is first tried as two expressions. A loose one matches
wherever spaCy could find the phrase, and a strict one only where it surely does. spaCy is asked about the rest.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import re2

from etl.parse.prose.cues import Expressions, own_words
from etl.tables import from_tables, table

if TYPE_CHECKING:
    from spacy.matcher import Matcher
    from spacy.tokenizer import Tokenizer

_URL = re.compile(r"(?<!\S)\S*://\S*")
# What spaCy surely splits from the start or the end of a word.
_OPENING = r"""(?:^| )[("*]*"""
_CLOSING = r"""[)"*]*(?:[,:;!?]|\.)?[)"*]*(?: |$)"""
# spaCy never splits "github.com".
_NO_HOST = r"(?:[^\w.]|\.[^a-z]|\.?$)"


class _Token(NamedTuple):
    words: list[str]  # Empty for any word.
    is_optional: bool


class Phrases:
    """Labelled phrases in the notation of phrases.toml."""

    def __init__(self, labels: Mapping[str, Sequence[str]]) -> None:
        self._phrases = [(label, phrase) for label, phrases in labels.items() for phrase in phrases]
        self._loose = Expressions([_loosely(phrase) for _, phrase in self._phrases])
        self._strict = Expressions([_strictly(phrase) for _, phrase in self._phrases])

    def may_occur(self, lines: str) -> bool:
        """Tell cheaply whether any of the sentences, one a line, is worth a closer look."""
        return bool(self._loose.matching(own_words(lines)))

    def find(self, sentence: str) -> list[str]:
        """Return the labels of the phrases in the writer's own words."""
        text = own_words(sentence)
        suspected = [self._phrases[index] for index in self._loose.matching(text)]
        if not suspected:
            return []
        sure = {self._phrases[index][0] for index in self._strict.matching(f" {text}")}
        return sorted({label for label, phrase in suspected if label in sure or _matcher(phrase)(_tokenizer()(text))})


class Systems:
    """Names of systems, each under the one name that facts give it."""

    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self._spellings = [(name, spelling) for name, others in names.items() for spelling in (name, *others)]
        escaped = [re2.escape(spelling) for _, spelling in self._spellings]
        self._loose = Expressions([rf"(?i)(?:^|\W){spelling}{_NO_HOST}" for spelling in escaped])
        self._strict = Expressions([_OPENING + spelling + _CLOSING for spelling in escaped])

    def may_occur(self, text: str) -> bool:
        return bool(self._loose.matching(text))

    def find(self, sentence: str) -> list[str]:
        """Return the systems named in the sentence, also inside a code span but not inside a URL."""
        text = _URL.sub("://", sentence.replace("`", " ").lower())
        suspected = [self._spellings[index] for index in self._loose.matching(text)]
        if not suspected:
            return []
        sure = {self._spellings[index][0] for index in self._strict.matching(text)}
        return sorted({name for name, spelling in suspected if name in sure or _has_tokens(text, spelling)})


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


def _loosely(phrase: str) -> str:
    parts = []
    for token in _tokens(phrase):
        words = "|".join(map(re2.escape, token.words)) or r"\S+"
        parts.append(f"(?:{words})" + ("?" if token.is_optional else ""))
    return "(?im)" + ("^" if phrase.startswith("^") else r"\b") + " ?".join(parts) + r"(?:\b|[\W_]|$)"


def _strictly(phrase: str) -> str:
    """Words stand between spaces; a colon, a comma or an ending such as 's may touch the word before it."""
    parts = []
    for token in _tokens(phrase):
        words = [(" ?" if word[0] in ":,'" else " ") + re2.escape(word) for word in token.words] or [" [a-z]+"]
        parts.append(f"(?:{'|'.join(words)})" + ("?" if token.is_optional else ""))
    return "(?i)" + ("^" if phrase.startswith("^") else "") + "".join(parts) + _CLOSING


@from_tables
def _tokenizer() -> "Tokenizer":
    from spacy import util
    from spacy.lang.en import English
    from spacy.symbols import LOWER, ORTH
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    # Only the contractions that phrases spell out are split, or "the cause isn't" would pass for "the cause is".
    phrases = (phrase for group in table("phrases")["labels"].values() for phrase in group)
    words = {word for phrase in phrases for token in _tokens(phrase) for word in token.words}
    english: Any = English.Defaults
    contractions = english.tokenizer_exceptions.items()
    return Tokenizer(
        Vocab(lex_attr_getters={LOWER: str.lower}),
        {text: pieces for text, pieces in contractions if all(piece[ORTH].lower() in words for piece in pieces)},
        prefix_search=util.compile_prefix_regex(english.prefixes).search,
        suffix_search=util.compile_suffix_regex(english.suffixes).search,
        infix_finditer=util.compile_infix_regex(english.infixes).finditer,
        url_match=_URL.match,
    )


@from_tables
def _matcher(phrase: str) -> "Matcher":
    """A Matcher tries all its patterns at every token, so each phrase has its own and runs only when suspected."""
    from spacy.matcher import Matcher

    pattern: list[dict[str, Any]] = [
        ({"LOWER": {"IN": token.words}} if token.words else {}) | ({"OP": "?"} if token.is_optional else {})
        for token in _tokens(phrase)
    ]
    if phrase.startswith("^"):
        pattern[0]["IS_SENT_START"] = True
    matcher = Matcher(_tokenizer().vocab)
    matcher.add(phrase, [pattern])
    return matcher


def _has_tokens(text: str, part: str) -> bool:
    whole, wanted = ("\n".join(["", *(token.text for token in _tokenizer()(words)), ""]) for words in (text, part))
    return wanted in whole
