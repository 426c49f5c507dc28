"""Where secrets stand in text: RE2 patterns over UTF-8 bytes.

Each shape has a short `trigger` and a full `pattern`. All triggers are searched in one pass, and only the shapes
that they name are tried. A trigger must match wherever its pattern does, also once the text is escaped as JSON, so
it has no word boundaries and allows a backslash before quotes and tabs.
"""

from typing import Literal, NamedTuple


class Shape(NamedTuple):
    """The last group of `pattern` that took part is the candidate; `check` says how it is judged."""

    kind: str
    trigger: str
    pattern: str
    check: Literal["format", "given", "named", "header", "cookie", "prose", "armour"]


# A word starts here; an escaped newline ends in a letter, which `\b` would join to the word.
_START = r"(?:\b|\\[nrt]|%[0-9A-F]{2})"
_BLANK = r"[ \t\\t]"
_QUOTE = r"""\\*["']"""
_BARE = r"""(?:[^\s"'`\\;&|<>()]|\\[$!#&*()@;])+"""
# Quotes are part of the candidate, since a literal is judged differently from a bare word.
_VALUE = rf"""(\\+"[^"\n]*"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|`[^`\s]*`|["']?{_BARE})"""
_SAME_COMMAND = r"(?:[^\n|;&]|\\\n)*?"

SECRET_WORD = (
    r"(?i:pass(?:word|wd|phrase|code)|secret|token|credentials?|"
    r"(?:api|access|private|account|encryption|signing|master|license|app|auth|client|subscription)[_. -]?key)"
)
# Not `PASS` alone, which test runners print on every line.
_LAST_WORD = r"(?:(?i:[\w.]pass|pwd|[_.-]pw|auth|psk)|pass|_KEY|_PAT)"
_NAME_END = rf"(?:{SECRET_WORD}[\w-]*|{_LAST_WORD})"
_NAME = rf"([\w.-]*{_NAME_END})"
_TYPE = r"(?::[ \t]*(?:&(?:'static )?)?(?:str|[sS]tring|SecretStr|Optional\[str\])[ \t]*=)"


def _key(kind: str, prefix: str, rest: str) -> Shape:
    return Shape(kind, prefix, rf"{_START}({prefix}{rest})", "format")


def _option(program: str, flag: str) -> Shape:
    return Shape("password", program, rf"{_START}{program}(?:[ \t]{_SAME_COMMAND})??[ \t]{flag}{_VALUE}", "given")


_KEY_FORMATS = (
    _key("api-key", r"sk-(?:ant|proj|svcacct|admin|or|lf)-", r"[\w-]{16,}"),
    _key("api-key", r"sk-[A-Za-z0-9]{12}", r"[\w-]{8,}"),
    _key("api-key", r"(?:gsk_|xai-|pplx-|r8_|hf_|tvly-|nvapi-)[A-Za-z0-9]{4}", r"[A-Za-z0-9]{24}[\w-]*"),
    _key("aws-key", r"(?:AKIA|ASIA|ABIA|ACCA)", r"[A-Z0-9]{16}\b"),
    _key("google-key", r"(?:AIza|GOCSPX-|ya29\.)", r"[\w-]{24}[\w.-]*[\w-]"),
    _key("github-token", r"(?:gh[pousr]_|github_pat_)", r"\w{20,}"),
    _key("gitlab-token", r"gl(?:pat|rt|dt|ptt|cbt)-", r"[\w-]{16}(?:[\w.-]*[\w-])?"),
    _key("slack-token", r"(?:xox[abeoprs]|xapp)-", r"[\w-]{10,}"),
    _key("stripe-key", r"(?:[sr]k_(?:live|test)_|whsec_)", r"[A-Za-z0-9]{16,}"),
    _key("registry-token", r"npm_[A-Za-z0-9]{8}", r"[A-Za-z0-9]{22,}"),
    _key("registry-token", r"(?:pypi-Ag|dckr_pat_|rubygems_[0-9a-f]{4})", r"[\w-]{20,}"),
    _key("api-key", r"SG\.", r"[\w-]{16,}\.[\w-]{16,}"),
    _key("api-key", r"(?:shp(?:at|ss|ca|pa)_|do[opr]_v1_|dapi|sbp_|key-|SK)[0-9a-f]{4}", r"[0-9a-f]{28,}(?:-\d)?\b"),
    _key("api-key", r"(?:lin_api_|ntn_|glsa_|glc_|sntry[su]_|sb_secret_|PMAK-|ATATT3|figd_|nfp_)", r"[\w=+/-]{24,}"),
    _key("api-key", r"(?:tskey-|hv[sb]\.|dp\.(?:pt|st|sa)\.|sq0(?:atp|csp)-|pul-|pscale_(?:tkn|pw)_)", r"[\w-]{22,}"),
    _key("private-key", r"AGE-SECRET-KEY-1", r"[A-Z0-9]{20,}"),
    # A PEM private key in base64 once more, as Kubernetes keeps it.
    _key("private-key", r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)", r"[A-Za-z0-9+/=]+"),
    _key("jwt", r"eyJ", r"[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)*[\w-]"),
    Shape("token", r":AA[\w-]{4}", r"\d{8,10}:(AA[\w-]{30,})", "format"),
    Shape(
        "webhook",
        r"hooks\.slack\.com/|/api/webhooks/",
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
        "format",
    ),
)

_IN_URLS = (
    Shape("password", r"://[^\s/@]*:[^\s@]*@", r"""://[^\s/:"'`\[<]*:([^\s/"'`<>]+)@[\w\[$<{]""", "given"),
    # A password with a slash cannot be told from a port and a path, unless it starts with something else.
    Shape("password", r"://[^\s/@]*:[^\s@]*@", r"""://[\w.-]+:(\d*[A-Za-z+][\w+=]*/[\w+=/]*)@\w""", "given"),
    Shape("token", r"://\w{12}", r"://(\w{20,})@\w", "format"),
    Shape(
        "token",
        r"(?i)[?&](?:key|sig|code|[a-z-]*signature)=",
        r"(?i)[?&](?:key|sig|code|[a-z-]*signature)=([\w%+/=.~-]{20,})",
        "format",
    ),
)

_IN_HEADERS = (
    Shape(
        "auth",
        rf"(?i)authorization(?:{_QUOTE})?\]?{_BLANK}*[:=,]",
        rf"(?i)authorization(?:{_QUOTE}\]?[ \t]*[:=,]|[ \t]*[:=])[ \t]*(?:[fb]?{_QUOTE}|`)?"
        r"(?:(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth|ssws)[ \t]+)?([\w+/=.~:|-]{6,}\(?)",
        "header",
    ),
    Shape("auth", r"(?i)bearer [\w+/=.~-]{6}", r"(?i)bearer ([\w+/=.~|-]{12,}\(?)", "header"),
    Shape(
        "cookie",
        rf"(?i)cookie(?:{_QUOTE})?{_BLANK}*:|--cookie |-b {_QUOTE}",
        rf"""(?:(?i:cookie)(?:{_QUOTE})?[ \t]*:[ \t]*|--cookie |\s-b )(?:{_QUOTE})?([\w.-]+=[^\n"'`\\]+)""",
        "cookie",
    ),
)

_IN_COMMANDS = (
    _option(r"(?:mysql(?:dump|admin|import|check)?|mariadb(?:-dump)?|7z[az]?)", r"-p"),
    _option(r"(?:(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore|export|import))", r"-p[ \t]+"),
    _option(r"redis-cli", r"-a[ \t]+"),
    _option(r"(?:sqlcmd|ipmitool|mosquitto_[ps]ub|zip|unzip)", r"-P[ \t]+"),
    _option(r"ldap(?:search|add|modify|delete|whoami)", r"-w[ \t]+"),
    Shape("password", r"sshpass", rf"sshpass(?:[ \t]+-v)?[ \t]+-p[ \t]*{_VALUE}", "given"),
    Shape("password", r"pass:", rf"-pass(?:in|out|word)?[ \t]+pass:{_VALUE}", "given"),
    Shape(
        "password",
        rf"-(?:[sSLfkv]*[uU]|user)(?:=|{_BLANK})*(?:{_QUOTE})?[\w.@${{}}/+-]*:",
        rf"{_START}curl\b{_SAME_COMMAND}\s(?:-[sSLfkv]*[uU][ \t]*|--(?:proxy-)?user[ \t=]+)"
        rf"""(?:"[^\s:"]*:([^"\n]*[^"\n\\])\\*"|'[^\s:']*:([^'\n]+)'|(?:\\")?[\w.@${{}}/+-]*:{_VALUE})""",
        "given",
    ),
    Shape(
        "password",
        r"sudo -S|--password-stdin",
        rf"(?:echo|printf)(?: -n)? {_VALUE}[ \t]*\|[ \t]*(?:sudo -S|[^\n|;&]*--password-stdin)",
        "given",
    ),
    Shape("password", r"chpasswd", r"""echo ["']?[\w.-]+:([^\s"']+)["']?[ \t]*\|[ \t]*(?:sudo )?chpasswd""", "given"),
    Shape(
        "password",
        r"(?i)identified (?:with \w+ )?by '|password '",
        r"(?:(?i:identified (?:with \w+ )?by|(?:with|encrypted|login|user \w+) password)|PASSWORD) ('[^'\n]+')",
        "given",
    ),
    Shape(
        "password",
        r"login [^ ]+[ \\tn]+password|login \S+\s+password",
        r"machine \S+\s+login \S+\s+password (\S+)",
        "given",
    ),
    Shape("password", r"requirepass ", rf"(?:(?m:^)|--)requirepass {_VALUE}", "given"),
)

_ASSIGNMENT = rf"{_NAME_END}(?:{_QUOTE}\]?|\*\*|`)?{_BLANK}*(?::(?:{_BLANK}+[^\s$<{{]|[^\s:/])|\??=[^=])"
_NAMED = (
    Shape(
        "secret",
        _ASSIGNMENT,
        rf"{_NAME}((?:{_QUOTE}\]?|\*\*|`)?[ \t]*(?:{_TYPE}|:\*\*|=>|[:?]=|[:=])[ \t]*)(?:[br]\b)??{_VALUE}",
        "named",
    ),
    Shape(
        "secret",
        rf"(?:--[\w-]*{_NAME_END}|(?:ENV|set|setenv|-g?x) [\w.:/-]*{_NAME_END})(?:{_BLANK}|{_QUOTE},)",
        rf"(?:(--[\w-]*{_NAME_END})|(?:ENV|set|setenv|-g?x) (?:[\w./-]*:)?{_NAME})([ \t]+|{_QUOTE},[ \t]*){_VALUE}",
        "named",
    ),
    # Kubernetes and its like give the name and the value as two fields.
    Shape(
        "secret",
        rf"{_NAME_END}(?:{_QUOTE})?,?(?:[\s\d]|\\[nrt]|→)+(?:{_QUOTE})?value",
        rf"{_NAME}((?:{_QUOTE})?,?(?:[\s\d]|→)+(?:{_QUOTE})?value(?:{_QUOTE})?[:=][ \t]*){_VALUE}",
        "named",
    ),
    Shape("secret", rf"{_NAME_END}>", rf"<{_NAME}(>)([^<\s]+)</", "named"),
    Shape(
        "secret",
        rf"{_NAME_END}{_QUOTE}, ?{_QUOTE}",
        rf"(?i:env|environ\.get|setdefault|define|setProperty|Header\.Set)\({_QUOTE}{_NAME}({_QUOTE}, ?){_VALUE}",
        "named",
    ),
)

_SPOKEN = r"(?:pass(?:word|phrase|code)|api[ _-]?key|token|secret(?: key)?|access key)"
_LINK = r"(?: (?:for|of|on|to)(?: [\w.@'-]+){1,4}?)? (?:is|was|to)(?: now| still| just| set to)?:?"
_IN_PROSE = (
    Shape(
        "secret",
        rf"""(?i){_SPOKEN} (?:is|was|to|for|of|on|[`'"\\]|[^\s\d]*\d)""",
        rf"""(?i)({_SPOKEN})((?:{_LINK})? )("[^"\n]+"|'[^'\n]+'|`[^`\n]+`|[^\s"'`\\;()<>|]+\(?)""",
        "prose",
    ),
)

ARMOUR = Shape(
    "private-key",
    r"PRIVATE KEY(?: BLOCK)? ?---|Private-Lines: ",
    r"-{3,5} ?(?:BEGIN|END) [A-Z0-9 ]+-{3,5}|Private-Lines: \d+|[A-Za-z0-9+/=]{32,}",
    "armour",
)

SHAPES = (ARMOUR, *_KEY_FORMATS, *_IN_URLS, *_IN_HEADERS, *_IN_COMMANDS, *_NAMED, *_IN_PROSE)
