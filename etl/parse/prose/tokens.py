"""spaCy's English tokenizer and Matcher, without the rest of spaCy.

`import spacy` also loads its command line and every trainable component, which takes twice as long as the parts that
a blank pipeline uses. So those parts are imported under packages whose `__init__` has not run yet.
"""

import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.matcher import Matcher
    from spacy.tokenizer import Tokenizer

_POSTPONED = ("spacy", "spacy.pipeline", "spacy.lang.en")
# In an order that spaCy's circular imports allow.
_PARTS = (
    "util",
    "tokens",
    "training",
    "tokenizer",
    "matcher",
    "lang.punctuation",
    "lang.en.punctuation",
    "lang.en.tokenizer_exceptions",
)


def english_tokenizer(words: Collection[str]) -> "Tokenizer":
    """Return the tokenizer of `spacy.blank("en")`, with only the special cases that split into some of `words`."""
    util, _, _, tokenizer, _, affixes, infixes, exceptions = _parts()
    orth = _part("symbols").ORTH
    special_cases = {
        text: pieces
        for text, pieces in exceptions.TOKENIZER_EXCEPTIONS.items()
        if all(piece[orth].lower() in words for piece in pieces)
    }
    made: Tokenizer = tokenizer.Tokenizer(
        _part("vocab").Vocab(lex_attr_getters={_part("attrs").LOWER: str.lower}),
        special_cases,
        prefix_search=util.compile_prefix_regex(affixes.TOKENIZER_PREFIXES).search,
        suffix_search=util.compile_suffix_regex(affixes.TOKENIZER_SUFFIXES).search,
        infix_finditer=util.compile_infix_regex(infixes.TOKENIZER_INFIXES).finditer,
        url_match=lambda text: "://" in text,
    )
    return made


def matcher(tokenizer: "Tokenizer", patterns: Mapping[str, Sequence[Sequence[Mapping[str, Any]]]]) -> "Matcher":
    made: Matcher = _part("matcher").Matcher(tokenizer.vocab, validate=False)
    for label, alternatives in patterns.items():
        made.add(label, [[dict(token) for token in pattern] for pattern in alternatives])
    return made


def _part(name: str) -> ModuleType:
    return import_module(f"spacy.{name}")


def _parts() -> list[ModuleType]:
    if "spacy" not in sys.modules and "spacy.tokenizer" not in sys.modules:
        with suppress(ImportError):  # A later spaCy may need its whole import, which then follows.
            _import_under_bare_packages()
    return [_part(name) for name in _PARTS]


def _import_under_bare_packages() -> None:
    postponed = _Postponed()
    try:
        for name in _POSTPONED:
            spec = find_spec(name)
            if spec is None or not isinstance(spec.loader, SourceFileLoader):
                return
            sys.modules[name] = postponed.packages[name] = module_from_spec(spec)
        for name in _PARTS:
            _part(name)
    finally:
        for name in postponed.packages:
            del sys.modules[name]
        sys.meta_path.insert(0, postponed)


class _Postponed:
    """Lets a later `import spacy` of the calling program finish the packages that hold the parts already loaded."""

    def __init__(self) -> None:
        self.packages: dict[str, ModuleType] = {}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.packages:
            return None
        package = self.packages[name]
        spec = package.__spec__
        assert spec and spec.loader
        spec.loader.create_module = lambda spec: package  # type: ignore[method-assign]
        return spec
