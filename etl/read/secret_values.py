"""Tell a secret from the code, placeholders and prose that stand in the same places.

These patterns see one short candidate at a time, where `re` is quicker to call than RE2.
"""

import re
from enum import IntEnum
from functools import lru_cache

# A candidate is judged by its start, which keeps the time per candidate bounded.
_JUDGED = 200


class Secrecy(IntEnum):
    """How strongly a name says that its value is secret."""

    NONE = 0
    WEAK = 1  # `token`, `auth`: as often a lexer's token or a setting, so the value must look generated.
    KEY = 2
    PASSWORD = 3  # People choose these, so any word will do.


_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(r"(?:pass(?:word|wd|phrase|code)|[a-z] (?:pass|pwd|pw)|^sshpass|^requirepass|psk)$")
_KEY = re.compile(
    r"(?:secret|(?:api|access|private|account|encryption|signing|master|license|auth|secret|subscription) ?key"
    r"|(?:api|access|auth|refresh|bearer|bot|private|session|secret) ?token|key base|key data)$"
)
_WEAK = re.compile(
    r"password|passwd|secret|token\b|credential|(?:api|access|private|app|client) ?key|\b(?:pass|pwd|auth|key|pat)$"
)
_ABOUT_A_SECRET = re.compile(
    r"\b(?:ids?|url|uri|file|path|dir|name|names|type|kind|hash|digest|sha|count|len|length|size|limit|"
    r"env|var|header|field|label|prefix|pattern|regex|ref|arn|at|time|expiry|"
    r"endpoint|address|model|version|algorithm|error|message)$"
    r"|\b(?:public|publishable|site|cache|primary|foreign|sort|partition|storage|idempotency|object|gpg|page)"
    r" (?:key|token)$"
    r"|^(?:old )?pwd$"
    r"|^(?:is|has|use|max|min|num|show|no|first|second|last|render|[a-z]+ly) (?:pass|password|token|secret)$"
)
_REFERENCE = re.compile(
    r"\$[{(]|\{\{|#\{|^\$[A-Za-z_][A-Za-z_:]*\d?$|^\$[A-Z_][A-Z0-9_]*(?:$|[^a-z])|^\$[\d@*]$|^\$$|^%\w+%$|%[sv]$|^%\(|"
    r"\{\}|\{\w{3}[\w.\[\]'\"()]*\}|^[<{]|^\[.*\]$|^\[$|\[redacted:|"
    r"^(?:op|vault|https?|file)://|^(?:env|arn|urn):|^env\(|^ENC\["
)
_PLACEHOLDER = re.compile(
    r"(?i)(?-i:x{6}|X{6})|(?:^|[_-])x+$|\*{3}|\.\.\.|…|•|^\W*$|"
    r"[_ -]here$|^change[_ -]?(?:me|this)|^replace[_ -]|^(?:todo|tbd|n/a|pass|pwd|pw|key|value)$|"
    r"^(?:my|the|a|some|test|mock|new|old|user|api|access|auth)?[_ -]?"
    r"(?:password|passwd|secret|token|(?:api[_-]?)?key)$"
)
_INSTRUCTION = re.compile(r"(?i)(?:^|[^a-z])(?:your|example|placeholder|redacted|dummy|fake|sample|masked)")
_TYPE_NAME = re.compile(r"^Password|(?:Str|String|Type|Hash|Field|Input|Config|Schema|Key|Props|Options|Password)$")
_KEYWORD = re.compile(
    r"(?i)(?:true|false|null|none|nil|undefined|yes|no|on|off|str|string|text|bytes|bool|boolean|number|any|object|unknown|"
    r"[uif]\d+|u?int\d*|(?:uint|int|float)\d+array|base64\w{0,8}|varchar|required|optional|include|omit|same-origin|"
    r"inherit|write|read|await|new|self|this|empty|unset|hidden|default|enabled|disabled|utf-?8|sha-?\d+|[hre]s\d{3}|oauth2?)[?!]?"
)
_PATH = re.compile(
    r"(?:~|\.{1,2})/|[A-Za-z]:\\|/[a-z.][a-z0-9_.-]*(?:/|$)|/Users/|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12|crt)$"
)
_NAME_IN_CODE = re.compile(r"[*&!@:-]{0,2}(?:[A-Za-z_$]+\d?[A-Za-z_]*(?:\??\.|::|->))*[A-Za-z_$]+[?!]?")
_MEMBER = re.compile(r"[*&!@]?[A-Za-z_]\w{0,24}(?:(?:\??\.|::)[A-Za-z_]\w{0,40})+!?")
_SUBSCRIPT = re.compile(r"(?:[A-Za-z_.?]+|^)\[")
_VARIABLE = re.compile(r"(?i)[a-z_]*(?:password|pass|pwd|pw|secret|token|key)[a-z_]*\d?")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_SLUG = re.compile(r"[A-Za-z]+\d?(?:[_.:/ -]+[A-Za-z]+\d?)*")
_LABEL = re.compile(r"(?i)pass(?:word|phrase)|secret|^[^ ]*[:,] |[.:?]$|^ | $|(?-i:^[A-Z][a-z]+ )")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[\d.,_:%+-]+[a-zA-Z]{0,2}")


@lru_cache(maxsize=4096)
def secrecy(name: str) -> Secrecy:
    words = " ".join(_WORDS.findall(name[-_JUDGED:])).lower()
    if _ABOUT_A_SECRET.search(words) or words == "key":
        return Secrecy.NONE
    if _PASSWORD.search(words):
        return Secrecy.PASSWORD
    if _KEY.search(words) or (name.isupper() and words.endswith("token")):
        return Secrecy.KEY
    return Secrecy.WEAK if _WEAK.search(words) else Secrecy.NONE


def is_placeholder(value: str) -> bool:
    """Whether the value only stands for a secret: a variable, a template or words such as `your-key-here`."""
    value = value[:_JUDGED]
    if _REFERENCE.search(value) or _PLACEHOLDER.search(value):
        return True
    return _INSTRUCTION.search(value) is not None and not _DIGIT.search(value)


def looks_generated(value: str) -> bool:
    value = value[:_JUDGED]
    if len(value) < 8 or " " in value or _NUMBER.fullmatch(value):
        return False
    if _SLUG.fullmatch(value) or _CONSTANT.fullmatch(value):
        return len(value) >= 16 and len(_CASE_CHANGE.findall(value)) * 6 > len(value)
    return _DIGIT.search(value) is not None


def is_secret_literal(level: Secrecy, value: str) -> bool:
    """Whether a value that is certainly data, such as a quoted string, is a secret under a name of this level."""
    value = value[:_JUDGED]
    if not level or len(value) < 3 or is_placeholder(value) or _KEYWORD.fullmatch(value) or _PATH.match(value):
        return False
    if looks_generated(value):
        return True
    if _CONSTANT.fullmatch(value) and _VARIABLE.search(value):
        return False
    if " " in value:
        return level is Secrecy.PASSWORD and not _LABEL.search(value)
    return level is Secrecy.PASSWORD or (level is Secrecy.KEY and len(value) >= 6)


def is_secret_word(level: Secrecy, value: str, *, ends_line: bool) -> bool:
    """Whether an unquoted value, which may as well be an expression, is a secret."""
    value = value[:_JUDGED]
    if not is_secret_literal(level, value) or _SUBSCRIPT.match(value) or value[0] in "=-":
        return False
    is_member = _MEMBER.fullmatch(value) and len(_DIGIT.findall(value)) <= 4
    if is_member or _NAME_IN_CODE.fullmatch(value) or _VARIABLE.fullmatch(value):
        if len(_CASE_CHANGE.findall(value)) * 6 > len(value) >= 16 and "." not in value:
            return True
        is_plain = value.isalpha() and value.islower() and not (len(value) < 12 and _VARIABLE.fullmatch(value))
        if level is Secrecy.PASSWORD and value.isalpha() and value[0].isupper() and not value.isupper():
            is_plain = not _TYPE_NAME.search(value)
        return ends_line and is_plain and len(value) >= (6 if level is Secrecy.PASSWORD else 12)
    return ends_line or not _SLUG.fullmatch(value) or _DIGIT.search(value) is not None
