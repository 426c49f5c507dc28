"""Tell a secret from the code, placeholders and prose that stand in the same places.

These patterns see one short candidate at a time, where `re` is quicker to call than RE2. They are kept as text,
so that a process compiles only those that it comes to need.
"""

import re
from collections.abc import Mapping

from etl.read.secret_names import LABEL_FIELD, OWNER, TRANSLATED, VALUE_FIELDS, Secrecy, label_secrecy, words_of

# A candidate is judged by its start, which keeps the time per candidate bounded.
_JUDGED = 200

_REFERENCE = (
    r"\$[{(]|\{\{|#\{|^\$[A-Za-z_][A-Za-z_:]*\d?$|^\$[A-Z_][A-Z0-9_]*(?:$|[^a-z])|^\$[\d@*]$|^\$$|^%\w+%$|%[sv]$|^%\(|"
    r"^<(?![^ >]*\d[^ >]*$)|^\{(?![^ }]*[!#%^*@][^ }]{2,}$)|"
    r"\{\}|^(?!\w*\d\w*\{\w+\}\w*\d).*\{\w{3}[\w.\[\]'\"()]*\}|^\[.*\]$|^\[$|\[redacted:|"
    r"^(?:op|vault|https?|file)://|^(?:env|arn|urn):|^env\(|^ENC\[|^__\w+__$|^@\w+@$|^@\w+/|^\$\w+-$|_%[sd]$|"
    r"\(\?[:i]|\[(?:0-9|a-z|A-Z)|^/\^|^\[.*\][+*]$|ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)
_PLACEHOLDER = (
    r"(?i)(?-i:x{6}|X{6})|(?:^|[_-])x+$|\*{3}|\.\.\.|…|•|^\W*$|"
    r"[_ -]here$|^change[_ -]?(?:me|this)|^replace[_ -]|^(?:todo|tbd|n/a|pass|pwd|pw|key|value)$|"
    r"^(?:my|the|a|some|test|mock|new|old|user|api|access|auth)?[_ -]?"
    r"(?:password|passwd|secret|token|(?:api[_-]?)?key)$"
)
_INSTRUCTION = r"(?i)(?:^|[^a-z])(?:your|example|placeholder|redacted|dummy|fake|sample|masked)"
_TYPE_NAME = (
    r"[\w.:*&]*(?:Str|String|Bytes|Types?|Hash|Field|Input|Config|Schema|Key|Props|Options|Password|Token|Auth|Mgr|"
    r"Manager|Provider|Hasher|Encoder|Service|Credentials?|Value|Account|Description"
    r"|Error|Request|Response)[?!]?|Password[A-Za-z]*|Incomplete"
)
_KEYWORD = (
    r"(?i)(?:true|false|null|none|nil|undefined|yes|no|on|off|str|string"
    r"|text|bytes|bool|boolean|number|any|object|unknown|"
    r"[uif]\d+|u?int\d*|(?:uint|int|float)\d+array|base64\w{0,8}|varchar|required|optional|include|omit|same-origin|"
    r"inherit|write|read|await|new|self|this|empty|unset|hidden|default|enabled|disabled|"
    r"utf-?8|sha-?\d+|[hre]s\d{3}|oauth2?|"
    r"bcrypt|argon2\w*|basic|bearer|digest|jwt|latest|next|beta|canary|stable|nullable)[?!]?"
)
_PATH = (
    r"(?:~|\.{1,2})/|[A-Za-z]:\\|[A-Za-z]:/|/[a-z.][a-z0-9_.-]*(?:/|$)|/[A-Z][a-z]+/|[\w./-]+\.(?:pem"
    r"|key|json|txt|ya?ml|env|p12|crt|[jt]sx?|[cm]js|py|go|rs|md|html|sh|ps1)(?::\d+)*$"
)
_NAME_IN_CODE = r"[*&!@:-]{0,2}(?:[A-Za-z_$]+\d?[A-Za-z_]*(?:\??\.|::|->))*[A-Za-z_$]+[?!]?"
_MEMBER = r"[*&!@]?[A-Za-z_]\w{0,24}(?:(?:\??\.|::)[A-Za-z_]\w{0,40})+!?"
_SUBSCRIPT = r"(?:[A-Za-z_.?]+|^)\["
_VARIABLE = r"(?i)[a-z_]*(?:password|pass|pwd|pw|secret|token|key)[a-z_]*\d?"
_CONSTANT = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"
_SLUG = r"[A-Za-z]+\d?(?:[_.:/ -]+[A-Za-z]+\d?)*"
_NUMBERED = r"[a-z]+(?:[.-][a-z]+)+[.-]\d{1,4}(?:[.-][a-z]+)*"
_SELECTOR = r"[#.][a-z]+(?:[_-]+[a-z]+|[A-Z][a-z]+)*|[\w#. >-]*\[[\w-]+[*^$~]?=[^\]]+\]"
_ICON = r"(?:[a-z]+[ :_-]){0,2}(?:(?:un)?lock|eye|shield|icon|input|field)(?:[_-][a-z]+){0,2}"
_COMMAND = r"(?:np[mx]|pnpm|yarn|bunx?|node|deno|tsx|make|python3?|docker) |.* (?:--\w|&& |[\w.-]*[/.][a-z])"
_LABEL = (
    r"(?i)pass(?:word|phrase)|secret|[:,] |[.:?]$|^ | $|^-\w |(?-i:^[A-Z][a-z]+ )|[^\x00-\x7f]|"
    r"\b(?:must|should|cannot|can't|least|char(?:acter)?s?|required|invalid|not set"
    r"|incorrect|please|enter|too (?:short|long|weak))\b"
)
_SCRIPT = r"[^\x00-\u024f]"
_LATIN_WORD = r"[A-ZÀ-Þ][^\W\d_]*(?:[-'’][^\W\d_]+)*[!?.:]?"
_RUN = r"[!-~]{8}"
_SECRET_WORDS = frozenset("password passwd pass pwd passphrase secret token key apikey credentials auth".split())  # noqa: SIM905
_NAME_WORDS = _SECRET_WORDS | frozenset(
    "access api aws bearer change client confirm confirmation current db field forgot form hash id input label new "  # noqa: SIM905
    "old private refresh reset session update user x".split()
)
_RELEASE = r"v?\d+(?:\.[\dx*]+)"
_VERSION = (
    r"(?!.*\w[!$%&?](?!=))"
    rf"(?:[\w@./-]+[:@])*(?:(?:[~^]|[~<>=!]=|~?>|<) ?v?\d+(?:\.[\dx*]+|$| )|{_RELEASE}{{2}}|"
    rf"{_RELEASE}[.-]?(?:a|b|rc|dev|post|alpha|beta|SNAPSHOT)[.\d]*$|{_RELEASE}$)"
    r"|(?:workspace|catalog|npm|jsr|link|portal|patch|file|github|gitlab|git\+\w+|git):"
    r"|dev-(?:main|master|develop)|[\w-]+/[\w.-]+#[\w.-]+$"
    r"|sha(?:1|256|384|512)[-:][\w+/=]{27,}$|\d{4}-\d\d-\d\d(?:$|[T ])"
)
_RULES = r"[a-z_]{3,}(?::[\w,.]+)?(?:\|[a-z_]{3,}(?::[\w,.]+)?)+"
_MINIFIED = r"[\w$!.+]{1,3}(?:,[A-Za-z_]{3,}[:,}]|\}\})"
_TERM = (
    r"(?i)sha-?\d{1,3}|base(?:32|64)|utf-?\d\d?|x\.?509|md5|oauth2|argon2|aes-?\d{3}|\w{0,2}25519|pbkdf2|"
    r"u?int\d\d?|[hre]s\d{3}|"
    r"i18n|k8s|e2e|2fa|rfc ?\d+|varchar2|(?:^|\b)\d+-?(?:bits?|bytes?"
    r"|chars?|characters?|digits?|minutes?|hours?|days?)\b"
)
_CODE = r"^[A-Za-z_.]+[(<\[]|^\w+\(\w+\)\.|^#\d+$|^[\[(]|://"
_WORDS_ONLY = r"[\W_]*(?:[^\W\d_]+(?:[_.:/,'’+-]+[^\W\d_]+)*)[!?.:]*"
_CASE_CHANGE = r"[a-z][A-Z]"
_DIGIT = r"\d"
_NUMBER = r"[~<>]?[\d.,_:%+-]+[a-zA-Zµ]{0,2}|0x[0-9a-fA-F]{1,8}"


def is_placeholder(value: str) -> bool:
    """Whether the value only stands for a secret: a variable, a template or words such as `your-key-here`."""
    value = value[:_JUDGED]
    if re.search(_REFERENCE, value) or re.search(_PLACEHOLDER, value):
        return True
    return re.search(_INSTRUCTION, value) is not None and not re.search(_DIGIT, value)


def looks_generated(value: str) -> bool:
    value = value[:_JUDGED]
    if len(value) < 8 or " " in value or re.fullmatch(_NUMBER, value):
        return False
    if re.fullmatch(_SLUG, value) or re.fullmatch(_CONSTANT, value):
        return len(value) >= 16 and len(re.findall(_CASE_CHANGE, value)) * 6 > len(value)
    return re.search(_DIGIT, value) is not None


def _is_wording(value: str) -> bool:
    """Whether the value is what a translation file holds: "Passwort", "密码"."""
    if re.search(_SCRIPT, value):
        return not re.search(_RUN, value) or " " in value or not re.search(_DIGIT, value)
    if re.search(_DIGIT, value):
        return False
    return bool(re.search(TRANSLATED, value.lower()) or (not value.isascii() and re.fullmatch(_LATIN_WORD, value)))


def _is_a_name(value: str, name: str) -> bool:
    """Whether the value only names a secret: `EXPIRED_TOKEN = "expired_token"`, `"auth.login.password"`."""
    if not re.fullmatch(_SLUG, value) or re.search(_DIGIT, value):
        return False
    words = set(words_of(value).split())
    is_own = words <= _NAME_WORDS.union(words_of(name).split())
    return not words.isdisjoint(_SECRET_WORDS) and (is_own or re.fullmatch(_MEMBER, value) is not None)


def is_caption(name: str, value: str, *, is_quoted: bool) -> bool:
    """Whether a word after `name:` is a form's wording: `"newPassword": "Nouveau"`, `Passwort: erforderlich`."""
    words = words_of(name)
    if not value.isalpha() or name.isupper() or re.search(OWNER, words):
        return False
    return value.istitle() or (not is_quoted and value.islower() and bool(re.search(TRANSLATED, words)))


def is_secret_literal(level: Secrecy, value: str, name: str = "") -> bool:
    """Whether a value that is certainly data, such as a quoted string, is a secret under a name of this level."""
    value = value[:_JUDGED]
    if not level or len(value) < 3 or is_placeholder(value) or re.fullmatch(_KEYWORD, value) or re.match(_PATH, value):
        return False
    if re.match(_VERSION, value) or re.fullmatch(_RULES, value) or _is_wording(value) or _is_a_name(value, name):
        return False
    if re.fullmatch(_SELECTOR, value) or re.fullmatch(_ICON, value) or re.match(_COMMAND, value):
        return False
    if looks_generated(value):
        return level is not Secrecy.WEAK or not re.fullmatch(_NUMBERED, value)
    if re.fullmatch(_CONSTANT, value) and re.search(_VARIABLE, value):
        return False
    if " " in value:
        is_chosen = level is Secrecy.PASSWORD or (level is Secrecy.KEY and name.lower().endswith("secret"))
        return is_chosen and not re.search(_LABEL, value)
    is_label = value.isalpha() and value.istitle()
    return level is Secrecy.PASSWORD or (level is Secrecy.KEY and len(value) >= 6 and not is_label)


def is_secret_word(level: Secrecy, value: str, *, ends_line: bool) -> bool:
    """Whether an unquoted value, which may as well be an expression, is a secret."""
    value = value[:_JUDGED]
    if not is_secret_literal(level, value) or re.match(_SUBSCRIPT, value) or value[0] in "=-":
        return False
    if re.match(_MINIFIED, value) or re.fullmatch(_TYPE_NAME, value):
        return False
    is_member = re.fullmatch(_MEMBER, value) and len(re.findall(_DIGIT, value)) <= 4
    if is_member or re.fullmatch(_NAME_IN_CODE, value) or re.fullmatch(_VARIABLE, value):
        if len(re.findall(_CASE_CHANGE, value)) * 6 > len(value) >= 16 and "." not in value:
            return True
        is_plain = value.isalpha() and value.islower() and not (len(value) < 12 and re.fullmatch(_VARIABLE, value))
        if level is Secrecy.PASSWORD and value.isalpha() and value[0].isupper() and not value.isupper():
            is_plain = True
        return ends_line and is_plain and len(value) >= (6 if level is Secrecy.PASSWORD else 12)
    return ends_line or not re.fullmatch(_SLUG, value) or re.search(_DIGIT, value) is not None


def stands_out(level: Secrecy, value: str) -> bool:
    """Whether a value is a secret in a place that mostly holds words, such as a table's cell."""
    value = value[:_JUDGED]
    if (
        len(value) < 6
        or " " in value
        or value[-1] in ",;"
        or (re.fullmatch(_NUMBER, value) and not (level is Secrecy.PASSWORD and value.isdigit()))
        or re.fullmatch(_CONSTANT, value)
        or re.search(_CODE, value)
    ):
        return False
    plain = re.sub(_TERM, "a", value)
    if re.fullmatch(_WORDS_ONLY, plain) and not looks_generated(plain):
        return False
    return is_secret_word(level, value, ends_line=False)


def field_secrecy(fields: Mapping[str, str], key: str) -> Secrecy:
    """How secret one field of a record is, by the others: `{"Name": "/prod/db/password", "Value": ...}`."""
    levels = [Secrecy.NONE]
    for field, label in fields.items() if key.lower() in VALUE_FIELDS else ():
        if field != key and len(label) < 200 and not label.startswith(("__", "$", "[redacted:")):
            level = Secrecy.KEY if label == "SecureString" else label_secrecy(label)
            is_name = level and re.fullmatch(LABEL_FIELD, field) and (field, key) != ("key", "text")
            if is_name or (level and len(label) < 40 and stands_out(level, fields[key])):
                levels.append(level)
    return max(levels)
