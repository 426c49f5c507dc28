"""Tell a secret from the code, placeholders and prose that stand in the same places.

These patterns see one short candidate at a time, where `re` is quicker to call than RE2.
"""

import re

from etl.read.secret_names import TRANSLATED, Secrecy, words_of

# A candidate is judged by its start, which keeps the time per candidate bounded.
_JUDGED = 200

_REFERENCE = re.compile(
    r"\$[{(]|\{\{|#\{|^\$[A-Za-z_][A-Za-z_:]*\d?$|^\$[A-Z_][A-Z0-9_]*(?:$|[^a-z])|^\$[\d@*]$|^\$$|^%\w+%$|%[sv]$|^%\(|"
    r"\{\}|\{\w{3}[\w.\[\]'\"()]*\}|^[<{]|^\[.*\]$|^\[$|\[redacted:|"
    r"^(?:op|vault|https?|file)://|^(?:env|arn|urn):|^env\(|^ENC\[|^__\w+__$|^@\w+@$|^@\w+/|^\$\w+-$|_%[sd]$|"
    r"\(\?[:i]|\[(?:0-9|a-z|A-Z)|^/\^|^\[.*\][+*]$|ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)
_PLACEHOLDER = re.compile(
    r"(?i)(?-i:x{6}|X{6})|(?:^|[_-])x+$|\*{3}|\.\.\.|…|•|^\W*$|"
    r"[_ -]here$|^change[_ -]?(?:me|this)|^replace[_ -]|^(?:todo|tbd|n/a|pass|pwd|pw|key|value)$|"
    r"^(?:my|the|a|some|test|mock|new|old|user|api|access|auth)?[_ -]?"
    r"(?:password|passwd|secret|token|(?:api[_-]?)?key)$"
)
_INSTRUCTION = re.compile(r"(?i)(?:^|[^a-z])(?:your|example|placeholder|redacted|dummy|fake|sample|masked)")
_TYPE_NAME = re.compile(
    r"[\w.:*&]*(?:Str|String|Bytes|Types?|Hash|Field|Input|Config|Schema|Key|Props|Options|Password|Token|Auth|Mgr|"
    r"Manager|Provider|Hasher|Encoder|Service|Credentials?|Value|Account|Description"
    r"|Error|Request|Response)[?!]?|Password[A-Za-z]*|Incomplete"
)
_KEYWORD = re.compile(
    r"(?i)(?:true|false|null|none|nil|undefined|yes|no|on|off|str|string"
    r"|text|bytes|bool|boolean|number|any|object|unknown|"
    r"[uif]\d+|u?int\d*|(?:uint|int|float)\d+array|base64\w{0,8}|varchar|required|optional|include|omit|same-origin|"
    r"inherit|write|read|await|new|self|this|empty|unset|hidden|default|enabled|disabled|"
    r"utf-?8|sha-?\d+|[hre]s\d{3}|oauth2?|"
    r"bcrypt|argon2\w*|basic|bearer|digest|jwt|latest|next|beta|canary|stable|nullable)[?!]?"
)
_PATH = re.compile(
    r"(?:~|\.{1,2})/|[A-Za-z]:\\|[A-Za-z]:/|/[a-z.][a-z0-9_.-]*(?:/|$)|/[A-Z][a-z]+/|[\w./-]+\.(?:pem"
    r"|key|json|txt|ya?ml|env|p12|crt|[jt]sx?|[cm]js|py|go|rs|md|html)(?::\d+)*$"
)
_NAME_IN_CODE = re.compile(r"[*&!@:-]{0,2}(?:[A-Za-z_$]+\d?[A-Za-z_]*(?:\??\.|::|->))*[A-Za-z_$]+[?!]?")
_MEMBER = re.compile(r"[*&!@]?[A-Za-z_]\w{0,24}(?:(?:\??\.|::)[A-Za-z_]\w{0,40})+!?")
_SUBSCRIPT = re.compile(r"(?:[A-Za-z_.?]+|^)\[")
_VARIABLE = re.compile(r"(?i)[a-z_]*(?:password|pass|pwd|pw|secret|token|key)[a-z_]*\d?")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_SLUG = re.compile(r"[A-Za-z]+\d?(?:[_.:/ -]+[A-Za-z]+\d?)*")
_LABEL = re.compile(
    r"(?i)pass(?:word|phrase)|secret|^[^ ]*[:,] |[.:?]$|^ | $|^-\w |(?-i:^[A-Z][a-z]+ )|[^\x00-\x7f]|"
    r"\b(?:must|should|cannot|can't|least|characters?|required|invalid"
    r"|incorrect|please|enter|too (?:short|long|weak))\b"
)
_SCRIPT = re.compile(r"[^\x00-\u024f]")
_LATIN_WORD = re.compile(r"[A-ZÀ-Þ][^\W\d_]*(?:[-'’][^\W\d_]+)*[!?.:]?")
_RUN = re.compile(r"[!-~]{8}")
_SECRET_WORDS = frozenset("password passwd pass pwd passphrase secret token key apikey credentials auth".split())  # noqa: SIM905
_NAME_WORDS = _SECRET_WORDS | frozenset(
    "access api aws bearer change client confirm confirmation current db field forgot form hash id input label new "  # noqa: SIM905
    "old private refresh reset session update user x".split()
)
_RELEASE = r"v?\d+(?:\.[\dx*]+)"
_VERSION = re.compile(
    rf"(?:[\w@./-]+[:@])*(?:(?:[~^]|[~<>=!]=|~?>|<) ?v?\d+(?:\.[\dx*]+|$| )|{_RELEASE}{{2}}|"
    rf"{_RELEASE}[.-]?(?:a|b|rc|dev|post|alpha|beta|SNAPSHOT)[.\d]*$|{_RELEASE}$)"
    r"|(?:workspace|catalog|npm|jsr|link|portal|patch|file|github|gitlab|git\+\w+|git):"
    r"|dev-(?:main|master|develop)|[\w-]+/[\w.-]+#[\w.-]+$"
    r"|sha(?:1|256|384|512)[-:][\w+/=]{27,}$|\d{4}-\d\d-\d\d(?:$|[T ])"
)
_RULES = re.compile(r"[a-z_]{3,}(?::[\w,.]+)?(?:\|[a-z_]{3,}(?::[\w,.]+)?)+")
_MINIFIED = re.compile(r"[\w$!.+]{1,3}(?:,[A-Za-z_]{3,}[:,}]|\}\})")
_TERM = re.compile(
    r"(?i)sha-?\d{1,3}|base(?:32|64)|utf-?\d\d?|x\.?509|md5|oauth2|argon2|aes-?\d{3}|\w{0,2}25519|pbkdf2|"
    r"u?int\d\d?|[hre]s\d{3}|"
    r"i18n|k8s|e2e|2fa|rfc ?\d+|varchar2|(?:^|\b)\d+-?(?:bits?|bytes?"
    r"|chars?|characters?|digits?|minutes?|hours?|days?)\b"
)
_CODE = re.compile(r"^[A-Za-z_.]+[(<\[]|^\w+\(\w+\)\.|^#\d+$|^[\[(]|://")
_WORDS_ONLY = re.compile(r"[\W_]*(?:[^\W\d_]+(?:[_.:/,'’+-]+[^\W\d_]+)*)[!?.:]*")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[~<>]?[\d.,_:%+-]+[a-zA-Zµ]{0,2}|0x[0-9a-fA-F]{1,8}")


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


def _is_wording(value: str) -> bool:
    """Whether the value is what a translation file holds: "Passwort", "密码"."""
    if _SCRIPT.search(value):
        return not _RUN.search(value) or " " in value or not _DIGIT.search(value)
    if _DIGIT.search(value):
        return False
    return bool(TRANSLATED.search(value.lower()) or (not value.isascii() and _LATIN_WORD.fullmatch(value)))


def _is_a_name(value: str, name: str) -> bool:
    """Whether the value only names a secret: `EXPIRED_TOKEN = "expired_token"`, `"auth.login.password"`."""
    if not _SLUG.fullmatch(value) or _DIGIT.search(value):
        return False
    words = set(words_of(value).split())
    is_own = words <= _NAME_WORDS.union(words_of(name).split())
    return not words.isdisjoint(_SECRET_WORDS) and (is_own or _MEMBER.fullmatch(value) is not None)


def is_secret_literal(level: Secrecy, value: str, name: str = "") -> bool:
    """Whether a value that is certainly data, such as a quoted string, is a secret under a name of this level."""
    value = value[:_JUDGED]
    if not level or len(value) < 3 or is_placeholder(value) or _KEYWORD.fullmatch(value) or _PATH.match(value):
        return False
    if _VERSION.match(value) or _RULES.fullmatch(value) or _is_wording(value) or _is_a_name(value, name):
        return False
    if looks_generated(value):
        return True
    if _CONSTANT.fullmatch(value) and _VARIABLE.search(value):
        return False
    if " " in value:
        return level is Secrecy.PASSWORD and not _LABEL.search(value)
    is_label = value.isalpha() and value.istitle()
    return level is Secrecy.PASSWORD or (level is Secrecy.KEY and len(value) >= 6 and not is_label)


def is_secret_word(level: Secrecy, value: str, *, ends_line: bool) -> bool:
    """Whether an unquoted value, which may as well be an expression, is a secret."""
    value = value[:_JUDGED]
    if not is_secret_literal(level, value) or _SUBSCRIPT.match(value) or value[0] in "=-":
        return False
    if _MINIFIED.match(value) or _TYPE_NAME.fullmatch(value):
        return False
    is_member = _MEMBER.fullmatch(value) and len(_DIGIT.findall(value)) <= 4
    if is_member or _NAME_IN_CODE.fullmatch(value) or _VARIABLE.fullmatch(value):
        if len(_CASE_CHANGE.findall(value)) * 6 > len(value) >= 16 and "." not in value:
            return True
        is_plain = value.isalpha() and value.islower() and not (len(value) < 12 and _VARIABLE.fullmatch(value))
        if level is Secrecy.PASSWORD and value.isalpha() and value[0].isupper() and not value.isupper():
            is_plain = True
        return ends_line and is_plain and len(value) >= (6 if level is Secrecy.PASSWORD else 12)
    return ends_line or not _SLUG.fullmatch(value) or _DIGIT.search(value) is not None


def stands_out(level: Secrecy, value: str) -> bool:
    """Whether a value is a secret in a place that mostly holds words, such as a table's cell."""
    value = value[:_JUDGED]
    if (
        len(value) < 6
        or " " in value
        or value[-1] in ",;"
        or _NUMBER.fullmatch(value)
        or _CONSTANT.fullmatch(value)
        or _CODE.search(value)
    ):
        return False
    plain = _TERM.sub("a", value)
    if _WORDS_ONLY.fullmatch(plain) and not looks_generated(plain):
        return False
    return is_secret_word(level, value, ends_line=False)
