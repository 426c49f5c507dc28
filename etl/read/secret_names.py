"""The names and labels that say that a value is secret."""

import re
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache


class Secrecy(IntEnum):
    """How strongly a name says that its value is secret."""

    NONE = 0
    WEAK = 1  # `token`, `auth`: as often a lexer's token or a setting, so the value must look generated.
    KEY = 2
    PASSWORD = 3  # People choose these, so any word will do.

    @property
    def kind(self) -> str:
        return "password" if self is Secrecy.PASSWORD else "secret"


_FOREIGN_PASSWORDS = (
    "passwort|kennwort|contraseña|contrasena|contrasenya|mot de passe|senha|palavra passe|wachtwoord|lösenord|passord|"
    "adgangskode|kodeord|salasana|hasło|haslo|heslo|jelszó|parola|parolă|şifre"
    "|sifre|parool|nenosiri|lozinka|geslo|kata sandi|mật khẩu|"
    "пароль|парола|лозинка|κωδικός|密码|密碼|口令|パスワード|暗証番号|비밀번호|패스워드|암호|"
    "كلمة المرور|كلمة السر|رمز عبور|סיסמה|पासवर्ड|รหัสผ่าน"
)
# Most of these are also a map's key or a door's, so their values must look generated.
_FOREIGN_KEYS = (
    "schlüssel|geheimnis|clave|secreto|chave|segredo|clé|jeton|mdp|chiave|segreto|sleutel|klucz|anahtarı|"
    "ключ|токен|секрет|密钥|秘钥|密鑰|金鑰|令牌|トークン|シークレット|キー|秘密鍵|토큰|시크릿|api 키"
)


def _spellings(words: str) -> str:
    """RE2 reads bytes here, and folds the case of ASCII alone."""
    cased = dict.fromkeys(
        form
        for word in words.split("|")
        for form in (word, word.capitalize(), word.upper())
        if form == word or not word.isascii()
    )
    return "|".join(cased).replace(" ", "[ _-]?")


FOREIGN_WORD = f"(?i:{_spellings(f'{_FOREIGN_PASSWORDS}|{_FOREIGN_KEYS}')})"
_ENGLISH_WORD = (
    r"pass(?:word|wd|phrase|code)|secret|credentials?|"
    r"(?:api|access|priv(?:ate)?|account|encryption|signing|master"
    r"|license|app|auth|client|subscription|service)[_. -]?key"
)
# Not `PASS` alone, which test runners print on every line.
_LAST_WORD = r"(?:(?i:[\w.]pass|pwd|[_.-]pw|auth|psk)|pass|_KEY|_PAT)"
SECRET_WORD = f"(?i:{_ENGLISH_WORD}|token)"
NAME_END = rf"(?:{SECRET_WORD}[\w-]*|{_LAST_WORD})"
# The end of an English name, for triggers, which must stay short.
HINT = r"(?i:(?:pass(?:word|wd|phrase|code)|secret|token|credential|key)[\w-]*|pass|pwd?|auth|psk|_pat)"
NAME = rf"([\w.-]*{NAME_END})"
# Not `tokens`, which the usage of every response has.
MENTION = rf"(?i:{_ENGLISH_WORD}|token(?:[^s]|$))|{_LAST_WORD}(?:[^a-z]|$)|SecureString"

# The fields of a record that say what its value is, and those that hold the value.
LABEL_FIELDS = (
    "name",
    "key",
    "id",
    "label",
    "field",
    "element",
    "selector",
    "locator",
    "placeholder",
    "type",
    "variable",
    "parameterkey",
    "parametername",
    "optionname",
    "outputkey",
)
VALUE_FIELDS = ("value", "val", "text", "default", "defaultvalue", "currentvalue", "parametervalue", "outputvalue")

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\x00-@\[-`{-\x7f]+")


def _in_words(words: str) -> str:
    """A short Latin word may be part of another: `senha` of `desenhar`."""
    return "|".join(
        rf"(?<![a-z]){word}(?![a-z])" if len(word) < 7 else word.replace(" ", "[ -]?") for word in words.split("|")
    )


TRANSLATED = re.compile(_in_words(f"{_FOREIGN_PASSWORDS}|{_FOREIGN_KEYS}"))
_PASSWORD_WORD = rf"pass(?:word|wd|phrase|code)|\bpwd\b|{_in_words(_FOREIGN_PASSWORDS)}"
_PASSWORD = re.compile(rf"(?:{_PASSWORD_WORD}|[a-z] (?:pass|pw)|^(?:ssh|require|\w*store|\w*key)pass|psk)$")
_PASSWORD_FIELD = re.compile(rf"(?:{_PASSWORD_WORD}|\bpass\b)(?! (?:hint|policy|reset|strength|rules?|manager))")
_KEY = re.compile(
    r"(?:secret|(?:api|access|priv(?:ate)?|account|encryption|signing|master|license|auth|secret|subscription) ?key"
    r"|(?:api|access|auth|refresh|bearer|bot|private|session|secret) ?token|key base|key data|secret string)$"
)
_WEAK = re.compile(
    r"password|passwd|secret|token\b|credential|(?:api|access|private|app|client|service) ?key"
    r"|\b(?:pass|auth|key|pat)$"
)
_ABOUT_A_SECRET = re.compile(
    r"\b(?:ids?|url|uri|file|path|dir|name|names|type|kind|hash|digest|sha|count|len|length|size|limit|"
    r"env|var|header|field|label|prefix|pattern|regex|ref|arn|at|time|expiry|usage|secretsmanager|"
    r"endpoint|address|model|version|algorithm|error|message|placeholder|hint|title|description|class)$"
    r"|\b(?:public|publishable|site|cache|primary|foreign|sort|partition|storage|idempotency|object|gpg|page|"
    r"next|continuation|pagination|client request|change|cancellation|input|output|public key) (?:key|token)$"
    r"|^old ?pwd$"
    r"|^(?:is|has|use|max|min|num|show|no|first|second|last|render|[a-z]+ly) (?:pass|password|token|secret)$"
)
# The names of messages and actions: `forgotPassword`, `errors.password`.
_OF_A_MESSAGE = re.compile(
    r"\b(?:forgot(?:ten)?|reset|change|update|invalid|incorrect|wrong"
    r"|missing|expired|unexpected|enter|hide|toggle|copy|"
    r"generate|errors?|labels?|placeholders?|messages?|validation) (?:\w+ )?(?:password|token|secret|key)$"
)
_CONTROL = re.compile(r"(?: (?:field|input|box|textbox|text|entry|element|i))+$")


def words_of(name: str) -> str:
    return " ".join(_WORD_BREAK.sub(" ", name[-200:]).split()).lower()


@lru_cache(maxsize=4096)
def secrecy(name: str) -> Secrecy:
    words = words_of(name)
    if _ABOUT_A_SECRET.search(words) or words == "key":
        return Secrecy.NONE
    if _OF_A_MESSAGE.search(words):
        return Secrecy.WEAK
    if _PASSWORD.search(words):
        return Secrecy.PASSWORD
    if _KEY.search(words) or (name.isupper() and words.endswith("token")):
        return Secrecy.KEY
    return Secrecy.WEAK if _WEAK.search(words) or TRANSLATED.search(words) else Secrecy.NONE


def label_secrecy(label: str) -> Secrecy:
    """For a form's field, which is named by a description or a selector: "Password input", `#login-password`."""
    words = _CONTROL.sub("", words_of(label))
    level = secrecy(words.upper() if label.isupper() else words)
    return Secrecy.PASSWORD if level and _PASSWORD_FIELD.search(words) and not _OF_A_MESSAGE.search(words) else level


def record_secrecy(fields: Mapping[str, str]) -> Secrecy:
    """How secret a record's value is, by its other fields: `{"Name": "/prod/db/password", "Value": ...}`."""
    if not any(key.lower() in VALUE_FIELDS for key in fields):
        return Secrecy.NONE
    labels = [text for key, text in fields.items() if key.lower() in LABEL_FIELDS and len(text) < 200]
    return max(
        (Secrecy.KEY if text == "SecureString" else label_secrecy(text) for text in labels), default=Secrecy.NONE
    )
