"""The names and labels that say that a value is secret."""

import re
from enum import IntEnum
from functools import cache, lru_cache

from etl.read.secret_shapes import compiled, known, part
from etl.tables import filled, table

_WORD_BREAK = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\x00-@\[-`{-\x7f]+"


class Secrecy(IntEnum):
    """How strongly a name says that its value is secret."""

    NONE = 0
    WEAK = 1  # `token`, `auth`: as often a lexer's token or a setting, so the value must look generated.
    KEY = 2
    PASSWORD = 3  # People choose these, so any word will do.

    @property
    def kind(self) -> str:
        return "password" if self is Secrecy.PASSWORD else "secret"


@cache
def foreign_word() -> str:
    """For RE2, which reads bytes here, and folds the case of ASCII alone."""
    cased = dict.fromkeys(
        form
        for word in (*table("secrets")["foreign_passwords"], *table("secrets")["foreign_keys"])
        for form in (word, word.capitalize(), word.upper())
        if form == word or not word.isascii()
    )
    return f"(?i:{'|'.join(cased).replace(' ', '[ _-]?')})"


def _in_words(*keys: str) -> str:
    """A short Latin word may be part of another: `senha` of `desenhar`."""
    words = (word for key in keys for word in table("secrets")[key])
    return "|".join(rf"(?<![a-z]){word}(?![a-z])" if len(word) < 7 else word.replace(" ", "[ -]?") for word in words)


@cache
def translated() -> re.Pattern[str]:
    return re.compile(_in_words("foreign_passwords", "foreign_keys"))


@cache
def _password(key: str) -> re.Pattern[str]:
    return re.compile(filled("secrets", table("secrets")[key], foreign_password=_in_words("foreign_passwords")))


def words_of(name: str) -> str:
    return " ".join(re.sub(_WORD_BREAK, " ", name[-200:]).split()).lower()


@lru_cache(maxsize=4096)
def secrecy(name: str) -> Secrecy:
    words = words_of(name)
    if not compiled(f"{part('hint')}|pat|{foreign_word()}").search(words.encode(errors="replace")):
        return Secrecy.NONE  # Most names end here, which spares compiling the patterns below.
    if known("about_a_secret").search(words) or words == "key":
        return Secrecy.NONE
    if known("of_a_message").search(words):
        return Secrecy.WEAK
    if _password("password_name").search(words):
        return Secrecy.PASSWORD
    if known("key_name").search(words) or (name.isupper() and words.endswith("token")):
        return Secrecy.KEY
    return Secrecy.WEAK if known("weak_name").search(words) or translated().search(words) else Secrecy.NONE


def label_secrecy(label: str) -> Secrecy:
    """For a form's field, which is named by a description or a selector: "Password input", `#login-password`."""
    words = known("control").sub("", words_of(label))
    level = secrecy(words.upper() if label.isupper() else words)
    is_password = level and _password("password_field").search(words) and not known("of_a_message").search(words)
    return Secrecy.PASSWORD if is_password else level
