"""Tell a secret from the code, placeholders and prose that stand in the same places."""

import re
from collections.abc import Mapping

from etl.read.secret_names import Secrecy, label_secrecy, translated, words_of
from etl.read.secret_shapes import known
from etl.tables import listed_words

# A candidate is judged by its start, which keeps the time per candidate bounded.
_JUDGED = 200
_CASE_CHANGE = re.compile("[a-z][A-Z]")
_DIGIT = re.compile(r"\d")


def is_placeholder(value: str) -> bool:
    """Whether the value only stands for a secret: a variable, a template or words such as `your-key-here`."""
    value = value[:_JUDGED]
    if known("reference").search(value) or known("placeholder").search(value):
        return True
    return known("instruction").search(value) is not None and not _DIGIT.search(value)


def looks_generated(value: str) -> bool:
    value = value[:_JUDGED]
    if len(value) < 8 or " " in value or known("number").fullmatch(value):
        return False
    if known("slug").fullmatch(value) or known("constant").fullmatch(value):
        return _has_random_case(value)
    return _DIGIT.search(value) is not None


def _has_random_case(value: str) -> bool:
    return len(_CASE_CHANGE.findall(value)) * 6 > len(value) >= 16


def _is_wording(value: str) -> bool:
    """Whether the value is what a translation file holds: "Passwort", "密码"."""
    if known("other_script").search(value):
        return not known("ascii_run").search(value) or " " in value or not _DIGIT.search(value)
    if _DIGIT.search(value):
        return False
    return bool(translated().search(value.lower()) or (not value.isascii() and known("latin_word").fullmatch(value)))


def _is_a_name(value: str, name: str) -> bool:
    """Whether the value only names a secret: `EXPIRED_TOKEN = "expired_token"`, `"auth.login.password"`."""
    if not known("slug").fullmatch(value) or _DIGIT.search(value):
        return False
    words, secret_words = set(words_of(value).split()), listed_words("secrets", "secret_words")
    is_own = words <= secret_words.union(listed_words("secrets", "name_words"), words_of(name).split())
    return not words.isdisjoint(secret_words) and (is_own or known("member").fullmatch(value) is not None)


def is_caption(name: str, value: str, *, is_quoted: bool) -> bool:
    """Whether a word after `name:` is a form's wording: `"newPassword": "Nouveau"`, `Passwort: erforderlich`."""
    words = words_of(name)
    if not value.isalpha() or name.isupper() or known("owner").search(words):
        return False
    return value.istitle() or (not is_quoted and value.islower() and bool(translated().search(words)))


def is_secret_literal(level: Secrecy, value: str, name: str = "") -> bool:
    """Whether a value that is certainly data, such as a quoted string, is a secret under a name of this level."""
    value = value[:_JUDGED]
    if not level or len(value) < 3 or is_placeholder(value) or known("no_secret").match(value):
        return False
    if _is_wording(value) or _is_a_name(value, name):
        return False
    if looks_generated(value):
        return level is not Secrecy.WEAK or not known("numbered").fullmatch(value)
    if known("constant").fullmatch(value) and known("variable").search(value):
        return False
    if " " in value:
        is_chosen = level is Secrecy.PASSWORD or (level is Secrecy.KEY and name.lower().endswith("secret"))
        return is_chosen and not known("sentence").search(value)
    is_label = value.isalpha() and value.istitle()
    return level is Secrecy.PASSWORD or (level is Secrecy.KEY and len(value) >= 6 and not is_label)


def is_secret_word(level: Secrecy, value: str, *, ends_line: bool) -> bool:
    """Whether an unquoted value, which may as well be an expression, is a secret."""
    value = value[:_JUDGED]
    if not is_secret_literal(level, value) or known("subscript").match(value) or value[0] in "=-":
        return False
    if known("minified").match(value) or known("type_name").fullmatch(value):
        return False
    is_member = known("member").fullmatch(value) and len(_DIGIT.findall(value)) <= 4
    if is_member or known("name_in_code").fullmatch(value) or known("variable").fullmatch(value):
        if _has_random_case(value) and "." not in value:
            return True
        is_plain = value.isalpha() and value.islower() and not (len(value) < 12 and known("variable").fullmatch(value))
        if level is Secrecy.PASSWORD and value.isalpha() and value[0].isupper() and not value.isupper():
            is_plain = True
        return ends_line and is_plain and len(value) >= (6 if level is Secrecy.PASSWORD else 12)
    return ends_line or not known("slug").fullmatch(value) or _DIGIT.search(value) is not None


def stands_out(level: Secrecy, value: str) -> bool:
    """Whether a value is a secret in a place that mostly holds words, such as a table's cell."""
    value = value[:_JUDGED]
    if (
        len(value) < 6
        or " " in value
        or value[-1] in ",;"
        or (known("number").fullmatch(value) and not (level is Secrecy.PASSWORD and value.isdigit()))
        or known("constant").fullmatch(value)
        or known("code").search(value)
    ):
        return False
    plain = known("term").sub("a", value)
    if known("words_only").fullmatch(plain) and not looks_generated(plain):
        return False
    return is_secret_word(level, value, ends_line=False)


def field_secrecy(fields: Mapping[str, str], key: str) -> Secrecy:
    """How secret one field of a record is, by the others: `{"Name": "/prod/db/password", "Value": ...}`."""
    levels = [Secrecy.NONE]
    for field, label in fields.items() if key.lower() in listed_words("secrets", "value_fields") else ():
        if field != key and len(label) < 200 and not label.startswith(("__", "$", "[redacted:")):
            level = Secrecy.KEY if label == "SecureString" else label_secrecy(label)
            is_name = level and known("label_field").fullmatch(field) and (field, key) != ("key", "text")
            if is_name or (level and len(label) < 40 and stands_out(level, fields[key])):
                levels.append(level)
    return max(levels)
