"""Keys of entries: `{type}-{descriptive-slug}`, in lower-case ASCII and hyphens."""

import hashlib
import re
from collections.abc import Container

_MOST_WORDS = 7
_LONGEST_SLUG = 56
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those it its is are was were be been being has have had do does did of to in
        on at by for from with as and or but so if then than because since which what when how should would
        will can could we i you our your they their there also just now actually really s t""",
    )
)


def slug_words(content: str) -> list[str]:
    """The words that can describe `content` in a key, in order and without repeats."""
    if not content.isascii():
        from anyascii import anyascii

        # Transliterating symbols too would spell out emoji and arrows.
        content = anyascii(re.sub(r"[\u2010-\u2018\u201a-\u2bff\U0001f000-\U0001faff]", " ", content)).replace("'", "")
    text = re.sub(r"n't\b", "nt", content.lower())
    text = re.sub(r"(?:[\w.~-]*/){2,}", "", text)  # A file's name says more than its folders.
    return [word for word in dict.fromkeys(re.findall(r"[a-z0-9]+", text)) if word not in _FILLER]


def new_key(entry_type: str, content: str) -> str:
    slug = "-".join(slug_words(content)[:_MOST_WORDS])
    if len(slug) > _LONGEST_SLUG:
        slug = slug[: _LONGEST_SLUG + 1].rpartition("-")[0] or slug[:_LONGEST_SLUG]
    return f"{entry_type}-{slug or _digest(content)}"


def free_key(wanted: str, content: str, taken: Container[str]) -> str:
    """`wanted`, or when that is taken, `wanted` with the content's hash, which no load order changes."""
    if wanted not in taken:
        return wanted
    key = stem = f"{wanted.rstrip('-')}-{_digest(content)}"
    number = 1
    while key in taken:
        number += 1
        key = f"{stem}-{number}"
    return key


def describes(key: str, content: str) -> bool:
    """Whether most of the words in `key` are words of `content`."""
    slug = set(key.split("-")[1:])
    return len(slug & set(slug_words(content))) >= 0.7 * len(slug) > 0


def _digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:6]
