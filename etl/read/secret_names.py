"""The names and labels that say that a value is secret."""

import re
from enum import IntEnum
from functools import lru_cache

from etl.read.secret_shapes import compiled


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
    "كلمة المرور|كلمة السر|رمز عبور|סיסמה|पासवर्ड|รหัสผ่าน|ｐａｓｓｗｏｒｄ"
)
# Most of these are also a map's key or a door's, so their values must look generated.
_FOREIGN_KEYS = (
    "schlüssel|geheimnis|clave|secreto|chave|segredo|clé|jeton|mdp|chiave|segreto|sleutel|klucz|anahtarı|"
    "ключ|токен|секрет|密钥|秘钥|密鑰|金鑰|令牌|トークン|シークレット|キー|秘密鍵|토큰|시크릿|api 키|"
    "ｔｏｋｅｎ|ｓｅｃｒｅｔ|ｋｅｙ"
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

# The fields of a record that name its value. Any other may too, but as often names a tab or a menu's item.
LABEL_FIELD = (
    "(?i:(?:parameter|option|output)?(?:name|key)|field|element|selector|locator|placeholder|type|variable|setting)"
)
VALUE_FIELDS = ("value", "val", "text", "default", "defaultvalue", "currentvalue", "parametervalue", "outputvalue")

_WORD_BREAK = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\x00-@\[-`{-\x7f]+"


def _in_words(words: str) -> str:
    """A short Latin word may be part of another: `senha` of `desenhar`."""
    return "|".join(
        rf"(?<![a-z]){word}(?![a-z])" if len(word) < 7 else word.replace(" ", "[ -]?") for word in words.split("|")
    )


TRANSLATED = _in_words(f"{_FOREIGN_PASSWORDS}|{_FOREIGN_KEYS}")
_PASSWORD_WORD = rf"pass(?:word|wd|phrase|code)|\bpwd\b|{_in_words(_FOREIGN_PASSWORDS)}"
OWNER = "(?:admin|root|db|pg|sql|redis|ssh|ftp|smtp|mail|ldap|proxy|wifi|store|key)"
_PASSWORD = rf"(?:{_PASSWORD_WORD}|[a-z] (?:pass|pw)|(?:{OWNER}|require)pass|psk)$"
_PASSWORD_FIELD = rf"(?:{_PASSWORD_WORD}|\bpass\b)(?! (?:hint|policy|reset|strength|rules?|manager))"
_KEY = (
    r"(?:secret|(?:api|access|priv(?:ate)?|account|encryption|signing|master|license|auth|secret|subscription) ?key"
    r"|(?:api|access|auth|refresh|bearer|bot|private|session|secret) ?token|key base|key data|secret string)$"
)
_WEAK = (
    r"password|passwd|secret|token\b|credential|(?:api|access|private|app|client|service) ?key"
    r"|\b(?:pass|auth|key|pat)$"
)
_ABOUT_A_SECRET = (
    r"\b(?:ids?|url|uri|file|path|dir|name|names|type|kind|hash|digest|sha|count|len|length|size|limit|"
    r"env|var|header|field|label|prefix|pattern|regex|ref|arn|at|time|expiry|usage|secretsmanager|"
    r"endpoint|address|model|version|algorithm|error|message|placeholder|hint|title|description|class)$"
    r"|\b(?:public|publishable|site|cache|primary|foreign|sort|partition|storage|idempotency|object|gpg|page|"
    r"next|continuation|pagination|client request|change|cancellation|input|output|public key) (?:key|token)$"
    r"|^old ?pwd$|\b(?:existing(?: \w+)?|tls|pull) secret$"
    r"|^(?:is|has|use|max|min|num|show|no|first|second|last|render|[a-z]+ly) (?:pass|password|token|secret)$"
)
# The names of messages and actions: `forgotPassword`, `errors.password`.
_OF_A_MESSAGE = (
    r"\b(?:forgot(?:ten)?|reset|change|update|invalid|incorrect|wrong"
    r"|missing|expired|unexpected|enter|hide|toggle|copy|"
    r"generate|errors?|labels?|placeholders?|messages?|validation) (?:\w+ )?(?:password|token|secret|key)$"
)
_CONTROL = r"(?: (?:field|input|box|textbox|text|entry|element|i))+$"


def words_of(name: str) -> str:
    return " ".join(re.sub(_WORD_BREAK, " ", name[-200:]).split()).lower()


@lru_cache(maxsize=4096)
def secrecy(name: str) -> Secrecy:
    words = words_of(name)
    if not compiled(f"{HINT}|pat|{FOREIGN_WORD}").search(words.encode(errors="replace")):
        return Secrecy.NONE  # Most names end here, which spares compiling the patterns below.
    if re.search(_ABOUT_A_SECRET, words) or words == "key":
        return Secrecy.NONE
    if re.search(_OF_A_MESSAGE, words):
        return Secrecy.WEAK
    if re.search(_PASSWORD, words):
        return Secrecy.PASSWORD
    if re.search(_KEY, words) or (name.isupper() and words.endswith("token")):
        return Secrecy.KEY
    return Secrecy.WEAK if re.search(_WEAK, words) or re.search(TRANSLATED, words) else Secrecy.NONE


def label_secrecy(label: str) -> Secrecy:
    """For a form's field, which is named by a description or a selector: "Password input", `#login-password`."""
    words = re.sub(_CONTROL, "", words_of(label))
    level = secrecy(words.upper() if label.isupper() else words)
    return (
        Secrecy.PASSWORD
        if level and re.search(_PASSWORD_FIELD, words) and not re.search(_OF_A_MESSAGE, words)
        else level
    )
