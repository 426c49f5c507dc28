"""Where secrets stand in text: in URLs, headers, commands, settings, code and prose."""

from etl.read.secret_keys import KEYS
from etl.read.secret_layouts import LAYOUTS
from etl.read.secret_names import FOREIGN_WORD, HINT, NAME, NAME_END, SECRET_WORD
from etl.read.secret_shapes import BARE, MARGIN, QUOTE, START, STRING, VALUE, Check, Shape

_BLANK = r"[ \t\\t]"
_SAME_COMMAND = r"(?:[^\n|;&]|\\\n)*?"
_GAP = r"(?:[ \t]|\\\n)+"
_WORD = rf"""(?:{STRING}|[^\s"'|;&<>=-][^\s|;&=]*)"""
_FLAGS = rf"(?:{_GAP}-[\w=-]+)*{_GAP}"
_LITERAL = rf"[bur@]?({STRING})"
_ARGUMENT = rf"\s*(?:\w+[=:] ?)?(?:[bfur@]?(?:{STRING})|[\w.$]+(?:[(\[][^\n,()\[\]]*[)\]])?)\s*,"
_TYPE = (
    r"(?::[ \t]*(?:&(?:'static )?)?(?:str|[sS]tring\??|SecretStr"
    r"|Optional\[str\]|str \| None)[ \t]*=|(?: string|\[\d*\]) =)"
)
_BRACED = r"""(?:[^}\n"'()]|\}\})+"""
_ACCOUNT = (
    r"(?i:log[ -]?in|cred(?:s|en[tcz]ia\w+)|account|zugang\w*|identifiants|Логин|логин|账号|ログイン)\**(?: ?:|：)"
)
_PGPASS_PORTS: tuple[tuple[str, Check], ...] = ((r"(?:\*|\d?[56]43\d)", "given"), (r"\d{4,5}", "unusual"))
_SETS_SECRET = (
    r"(?:secrets?[ :](?:set|put|create|add|versions add)|secretsmanager (?:create|put|update)-secret[\w-]*"
    r"|create secret|kv (?:put|patch))"
)
_READS_SECRET = (
    rf"(?:sudo -S|[^\n|;&]*(?:--(?:password-stdin|with-token|passphrase-fd)|passwd --stdin|{_SETS_SECRET}"
    rf"|pass insert|env add [\w-]*{NAME_END}))"
)
_STDIN_TRIGGER = (
    rf"sudo -S|--password-stdin|--with-token|--passphrase-fd|passwd --stdin|{_SETS_SECRET}|pass insert|env add "
)


def _option(program: str, flag: str, kind: str = "password") -> Shape:
    return Shape(kind, program + _BLANK, rf"{START}{program}(?:[ \t]{_SAME_COMMAND})??[ \t]{flag}{VALUE}", "given")


def _operand(command: str, skipped: int) -> Shape:
    """A secret that follows a command and so many other operands."""
    return Shape("password", command, rf"{START}{command}{_FLAGS}(?:{_WORD}{_GAP}){{{skipped}}}{VALUE}", "unusual")


def _argument(call: str, skipped: int, check: Check = "literal") -> Shape:
    """A secret that follows so many other arguments of a call."""
    value = rf"\s*(?:Some\()?{_LITERAL}\s*[,.)\]]"
    return Shape("password", call, rf"{call}(?:{_ARGUMENT}){{{skipped}}}{value}", check)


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

_IN_CONNECTION_STRINGS = (
    # ODBC and ADO.NET, where a value runs to the semicolon, or is in braces.
    Shape(
        "password",
        r"(?i); ?(?:pwd|password) ?=",
        r"""(?i)\w=[^;\n]*; ?(?:pwd|password)=([^\s;"'`\\{][^\s;"'`\\]*(?: [^\s;"'`\\=+]+){0,3})[;"]""",
        "given",
    ),
    Shape("password", r"(?i)(?:pwd|password)=\{", r"(?i)[\w}]; ?(?:pwd|password)=\{((?:[^}\s]|\}\})+)\}", "unusual"),
    Shape(
        "password", r"(?i)(?:pwd|password)=\{", rf"(?i)[\w}}]; ?(?:pwd|password)=\{{({_BRACED} {_BRACED})\}}", "given"
    ),
    # Go's MySQL driver, and other addresses without a scheme.
    Shape(
        "password",
        r"@(?:tcp[46]?|unix|cloudsql)?\(|@/\w",
        r"""[\w}]:((?:[^\s"'`/:][^\s"'`:]*)?[^\s"'`/:=,(\[])@(?:(?:tcp[46]?|unix|cloudsql)\(|\([\w.:-]+\)/|/\w)""",
        "given",
    ),
    Shape(
        "password",
        r":[^\s/:@]+@[\w.-]+(?::\d|/\w)",
        r"""(?:^|[\s"'`=])[\w.-]+:([^\s"'`/:@]+)@(?:[\w.-]+:\d{2,5}\b|[A-Za-z][\w.-]*/\w)""",
        "unusual",
    ),
    Shape(
        "password",
        r"oracle:\w+:|sqlplus|sqlldr|(?:exp|imp)dp",
        r"""(?:oracle:\w+:|(?:sqlplus|sqlldr|(?:exp|imp)dp)(?: -\w+)* ["']?)\w+/([^\s"'`@/;]+)""",
        "given",
    ),
    # A line of .pgpass. With another port than the usual ones, it might as well be a line from grep.
    *(
        Shape(
            "password",
            rf":{port}:[\w*-]+:[\w.@*-]+:",
            rf"""[\w*]:{port}:[A-Za-z_*][\w-]*:[A-Za-z_*][\w.@-]*:((?:[^\s"'`:\\]|\\[:\\])+)(?:$|[\s"'`]|\\n)""",
            check,
        )
        for port, check in _PGPASS_PORTS
    ),
)

_IN_HEADERS = (
    Shape(
        "auth",
        rf"(?i)authorization(?:{QUOTE})?\]?{_BLANK}*[:=,]",
        rf"(?i)authorization(?:{QUOTE}\]?[ \t]*[:=,]|[ \t]*[:=])[ \t]*(?:[fb]?{QUOTE}|`)?"
        r"(?:(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth|ssws)[ \t]+)?([\w+/=.~:|-]{6,}\(?)",
        "header",
    ),
    Shape("auth", r"(?i)bearer [\w+/=.~-]{6}", r"(?i)bearer ([\w+/=.~|-]{12,}\(?)", "header"),
    Shape(
        "cookie",
        rf"(?i)cookie(?:{QUOTE})?{_BLANK}*:|--cookie |-b {QUOTE}",
        rf"""(?:(?i:cookie)(?:{QUOTE})?[ \t]*:[ \t]*|--cookie |\s-b )(?:{QUOTE})?([\w.-]+=[^\n"'`\\]+)""",
        "cookie",
    ),
)

_IN_COMMANDS = (
    _option(r"(?:mysql(?:dump|admin|import|check)?|mariadb(?:-dump)?|7z[az]?)", r"-p"),
    _option(r"(?:(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore|export|import))", r"-p[ \t]+"),
    _option(r"redis-cli", r"-a[ \t]+"),
    _option(r"(?:sqlcmd|ipmitool|mosquitto_[ps]ub|zip|unzip)", r"-P[ \t]+"),
    _option(r"ldap(?:search|add|modify|delete|whoami)", r"-w[ \t]+"),
    Shape("password", r"sshpass", rf"sshpass(?:[ \t]+-v)?[ \t]+-p[ \t]*{VALUE}", "given"),
    Shape("password", r"pass:", rf"-pass(?:in|out|word)?[ \t]+pass:{VALUE}", "given"),
    Shape(
        "password",
        rf"-(?:[sSLfkv]*[uU]|user)(?:=|{_BLANK})*(?:{QUOTE})?[\w.@${{}}/+-]*:",
        rf"{START}curl\b{_SAME_COMMAND}\s(?:-[sSLfkv]*[uU][ \t]*|--(?:proxy-)?user[ \t=]+)"
        rf"""(?:"[^\s:"]*:([^"\n]*[^"\n\\])\\*"|'[^\s:']*:([^'\n]+)'|(?:\\")?[\w.@${{}}/+-]*:{VALUE})""",
        "given",
    ),
    Shape(
        "password",
        _STDIN_TRIGGER,
        rf"""(?:echo|printf)(?: -[ne]+| ["']?%s(?:\\n)?["']?)? {VALUE}(?:[ \t]|\\\n)*\|(?:\s|\\\n)*{_READS_SECRET}""",
        "given",
    ),
    Shape("password", _STDIN_TRIGGER, rf"{_READS_SECRET}{_SAME_COMMAND}<<<[ \t]*{VALUE}", "given"),
    Shape("password", _STDIN_TRIGGER, rf"{_READS_SECRET}{_SAME_COMMAND}<<-? ?\S+\n\s*(\S+)\n", "unusual"),
    _option(_SETS_SECRET, r"(?:-b[ \t]*|--(?:body|value|secret-string|data)[ \t=]+)", "secret"),
    Shape("secret", _SETS_SECRET, rf"{_SETS_SECRET}((?:{STRING}|[^\n|;&]|\\\n)+)", "pairs"),
    _operand(r"(?:secrets?[ :](?:set|put)|config set --secret)", 1),
    _operand(r"(?:(?:vault|bao) login|authtoken|encrypt_string)", 0),
    _operand(r"(?:net user|wpa_passphrase|rabbitmqctl (?:add_user|change_password)|htpasswd -\w*(?:nb|bn|nBb)\w*)", 1),
    _operand(r"htpasswd -[A-Za-mo-z]*b[A-Za-mo-z]*", 2),
    _operand(r"mc (?:alias set|config host add)", 3),
    Shape("secret", r"pulumi config set", rf"pulumi config set {_WORD} {VALUE} --secret", "given"),
    Shape("secret", r"SecureString", rf"--type[ =](?:{QUOTE})?SecureString{_SAME_COMMAND} --value[ =]{VALUE}", "given"),
    Shape("secret", r"SecureString", rf"--value[ =]{VALUE}{_SAME_COMMAND} --type[ =](?:{QUOTE})?SecureString", "given"),
    Shape(
        "password",
        r"(?i)ConvertTo-SecureString",
        rf"(?i)({STRING}) *\| *ConvertTo-SecureString|ConvertTo-SecureString(?: +-\w+)* +(?:({STRING})|({BARE}) -As)",
        "given",
    ),
    _option(r"security (?:add-\w+-password|(?:unlock|create)-keychain)", r"-[wp][ \t]+"),
    _option(r"ssh-keygen", r"-[NP][ \t]+"),
    _option(r"openssl (?:enc|aes[\w-]*)", r"-k[ \t]+"),
    _option(r"(?:mysqladmin|nmcli)", r"(?:password|wifi-sec\.psk)[ \t]+"),
    Shape("password", r"smbclient|rpcclient", rf"""(?:smb|rpc)client{_SAME_COMMAND} -U ?["']?\S+?%({BARE})""", "given"),
    Shape(
        "password",
        r" -a |--auth",
        rf"""(?:\b(?:https?|xh) (?:{_SAME_COMMAND} )?-a|--auth)[ =]["']?[\w.@-]+:({BARE})""",
        "given",
    ),
    Shape("password", r"AUTH ", rf"(?:redis-cli{_SAME_COMMAND}|\d>) AUTH (?:[a-z]+ )?{VALUE}", "unusual"),
    Shape("password", r"chpasswd", r"""echo ["']?[\w.-]+:([^\s"']+)["']?[ \t]*\|[ \t]*(?:sudo )?chpasswd""", "given"),
    Shape(
        "password",
        r"(?i)identified (?:with \w+ )?by |password[ (]'|set password ",
        r"(?:(?i:identified (?:with \w+ )?by|(?:with|encrypted|login|user \w+) password|set password(?: for \S+)? =) "
        rf"""|PASSWORD[ (])('[^'\n]+')|(?:(?i:identified (?:with \w+ )?by) |PASSWORD\()({STRING})""",
        "given",
    ),
    Shape(
        "password",
        r"login [^ ]+[ \\tn]+password|login \S+\s+password",
        r"machine \S+\s+login \S+\s+password (\S+)",
        "given",
    ),
    Shape(
        "password", r"requirepass |masterauth ", rf"(?:(?m:^)|--|(?i:set) )(?:requirepass|masterauth) {VALUE}", "given"
    ),
)

_ASSIGNMENT = (
    rf"{HINT}(?:{QUOTE}\]?|\*\*|`)?{_BLANK}*(?::(?:{_BLANK}+[^\s$<{{]|[^\s:/])|(?:[?|]*|string |\[\d*\] )=[^=])"
)
_WRAPPER = r"""(?:\[\]byte\(|SecretStr\(|String::from\(|Secret::new\()?"""
_SETTER = r"(?:ENV|ARG|(?i:setx?)(?: /[mM])?|setenv|-[gU]?x|#define|config(?: --\w+)?|env add)"
_NAMED = (
    Shape(
        "secret",
        _ASSIGNMENT,
        rf"{NAME}((?:{QUOTE}\]?|\*\*|`)?[ \t]*(?:{_TYPE}|:\*\*|: +(?:&\w+|!!\w+) |=>|(?::"
        rf"|\?\??|\|\|)?=|:)[ \t]*{_WRAPPER})(?:[bru@]({STRING})|{VALUE})",
        "named",
    ),
    Shape(
        "secret",
        rf"(?:-|{_SETTER} (?:{QUOTE})?)[\w.:/-]*{HINT}(?:{QUOTE})?(?:{_BLANK}|,)",
        rf"(?:(--[\w-]*{NAME_END})|\s(-[A-Za-z]*(?:{NAME_END}))|{_SETTER} (?:{QUOTE})?(?:[\w./-]*[:/])?{NAME})"
        rf"((?:{QUOTE})?[ \t]+|{QUOTE},[ \t]*){VALUE}",
        "named",
    ),
    Shape(
        "secret",
        rf"""{HINT} ?= ?(?:\"\"\"|\'\'\')""",
        rf"""{NAME}( ?= ?(?:\"\"\"|\'\'\')\s*)([^\s"']+)\s*["']{{3}}""",
        "field",
    ),
    Shape(
        "secret",
        r"--value",
        rf"(?:--name|--key|set)[ =](?:{QUOTE})?[\w./-]*?{NAME}({_SAME_COMMAND} --value[ =]){VALUE}",
        "field",
    ),
    Shape("secret", rf"{HINT},ParameterValue", rf"{NAME}(,ParameterValue=){VALUE}", "field"),
    Shape(
        "secret",
        rf"{HINT}:?</",
        rf">{NAME}(:?(?:</\w+>)+(?:[\s\d]|→)*<(?:string|[vV]alue|td|dd)[^<>]*>(?:<code>)?)([^<\s]+)</",
        "near",
    ),
    Shape("secret", rf"{HINT}(?::|：) ?\r?\n", rf"(?m){NAME}((?::|：) ?(?:\r?\n){{1,2}})([^\s:=(]+)\r?$", "near"),
    # Columns that are lined up with blanks.
    Shape(
        "secret",
        rf"{HINT}(?:  |\t)",
        rf"(?m)^{MARGIN}[ \t]*(?:\w+ )?{NAME}([ \t]*(?:  |\t))(\S+)(?:[ \t\r]*$|  )",
        "near",
    ),
    Shape("secret", rf"{HINT}>", rf"<{NAME}(>)([^<\s]+)</", "named"),
)

# A user and a password, side by side.
_AS_ARGUMENTS = (
    _argument(r"auth ?= ?\(", 1),
    Shape(
        "password",
        rf"(?i:auth|credentials|creds)(?:{QUOTE})? ?(?:[=:]|=>) ?[(\[]",
        rf"(?i:auth|credentials|creds)(?:{QUOTE})? ?(?:[=:]|=>) ?[(\[]{_ARGUMENT}\s*{_LITERAL},?\s*[)\]]",
        "unusual",
    ),
    _argument(
        r"(?:(?i:(?:basic|digest|ntlm|proxy|password)_?auth(?:entication)?)"
        r"|\.auth|(?:auth|Credentials)\.basic|UserPassword)\(",
        1,
    ),
    _argument(r"(?:(?:Password|Plain|Network|Basic(?:AWS)?)Credentials?|\.login|AndPassword)\(", 1),
    _argument(r"(?i:log_?in|sign_?in|authenticate)\(", 1, "unusual"),
    _argument(r"(?:getConnection|new PDO|mysqli?(?:_connect)?|PlainAuth|DBI->connect|AndPassword)\(", 2),
    _argument(r"(?:[cC]onnect(?:ion)?|Sequelize|FTP(?:_TLS)?)\(", 2, "unusual"),
    Shape("password", _ACCOUNT, rf"{_ACCOUNT}[ *`]*(?:[\w.@+-]+`? / |(?:admin|root|\S+@[\w.-]+)/){VALUE}", "unusual"),
    Shape(
        "password",
        r"btoa\(|Buffer\.from\(|b64encode\(|(?i:auth)(?:\\*[\"'])? ?[:=]|USERPWD",
        r"""(?:btoa\(|Buffer\.from\(|b64encode\(b?|(?i:auth)["']? ?[:=] ?"""
        r"""|USERPWD, ?)["'][\w.@-]+:([^\s"':/][^\s"':]*)["']""",
        "unusual",
    ),
)

_CLOSED = rf"(?:{QUOTE}[)\]]+|[)\]]*)"
_OTHERWISE = (
    r"(?:\s*(?:\|\||\?\?|\?:| or )\s*|\.(?:unwrap_or|orElse|getOrElse"
    r"|default)\(|\s*\.unwrap_or_else\(\|_?\| ?(?:String::from\()?"
    r"| ?\| ?default[ (]| \{ )"
)
_FILL = r"(?:fill|[tT]ype|typeText|send_?[kK]eys|SendKeys|set_?[vV]alue|setText|pressSequentially|val|fill_in|change)"
_LABEL = rf"([^\n(),;]*{NAME_END}[^\n(),;]*)"
_IN_CODE = (
    # The value to use when a setting is missing.
    Shape(
        "secret",
        r"""(?:\|\||\?\?|\?:| or |default[( ]|\) \{)\s*[bur@]?\\*["'`]|unwrap_or|rElse""",
        rf"""{NAME}((?:{_CLOSED}|(?:{QUOTE})?(?:: \w+)? ?[:=] ?[\w.$:?]+"""
        rf"""(?:[(\[][\w"']*[)\]]|\.\w+)*){_OTHERWISE}){_LITERAL}""",
        "named",
    ),
    Shape(
        "secret",
        rf"\$\{{[\w.-]*{HINT}[-=:]",
        rf"""\$\{{{NAME}(:[-=]?|[-=])({STRING}|[^\s}}?+"'][^\s}}]*)\}}""",
        "field",
    ),
    Shape(
        "secret",
        rf"(?:(?:default|defaultValue|fallback)\s*[=:]\s*|Field\()[bur@]?(?:{QUOTE}|`)",
        rf"""(?:[(,]\s*{QUOTE}{NAME}({QUOTE},(?:{_ARGUMENT})*?\s*(?:default|defaultValue|fallback) ?[=:] ?)"""
        rf"""|{NAME}(: \w+ = Field\((?:default=)?)|variable "{NAME}(" \{{[^{{}}]*?default\s*=\s*)){_LITERAL}""",
        "named",
    ),
    Shape(
        "secret",
        rf"{HINT}{QUOTE},",
        rf"(?i:(?:env|default|property|variable)\w*|\b(?:[gs]et|fetch|put|define|config|setting|flag\.string))\(\s*"
        rf"{QUOTE}(?:\w+:)*{NAME}({QUOTE},\s*){_LITERAL}",
        "named",
    ),
    Shape("secret", rf"{HINT} [<\[]", rf"--{NAME}( [<\[][\w-]+[>\]]{QUOTE},{_ARGUMENT}\s*){_LITERAL}\s*\)", "named"),
    Shape("secret", rf"{HINT}{QUOTE}\)?,", rf"[(\[]{QUOTE}{NAME}({QUOTE}\)?, ?){_LITERAL}[)\]]", "near"),
    Shape(
        "secret",
        rf"""{HINT}\([bur@]?\\*["'`]""",
        rf"(?:\b(?:set|with|With|Set)_?|\.)({NAME_END})(\(){_LITERAL}\)",
        "near",
    ),
    # Filling in a form: the field and the text as two arguments, or the text in a second call.
    Shape(
        "secret",
        rf"{_FILL}\([^\n),;]*{HINT}|fill_in ",
        rf"\b(?:{_FILL}\(|fill_in )(?:[\w.]+\()?{_LABEL}(\)?,\s*(?:with: |\{{ ?target: \{{ ?value: )?){_LITERAL}",
        "field",
    ),
    Shape(
        "secret",
        rf"\.{_FILL}\(|\.value ?=",
        rf"{_LABEL}((?:, ?\{{? ?exact[^\n(),;]*)?\)*(?:\s*\.\w+\(\))*\s*\.(?:{_FILL}\(|value ?= ?)){_LITERAL}",
        "field",
    ),
    Shape(
        "secret",
        r'textbox "|Filled |(?:browser|playwright)\S* (?:fill|type) |[\s;{]send ',
        rf"""(?:textbox "{_LABEL}("(?: \[[^\]\n]*\])*(?:: |[ a-z]* value=))|Filled {_LABEL}( with: )"""
        rf"""|(?:browser|playwright)\S* (?:fill|type) (\S*{NAME_END}\S*)( )"""
        rf"""|expect {_LABEL}([\s;{{]+send (?:-- )?)){VALUE}""",
        "field",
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

_WIDE_BLANK = r"(?:[ \t*]|\xc2\xa0|\xe2\x80\xaf|\xe3\x80\x80)*"
_WIDE_LINK = r"(?:：|＝|是|为|為|は|は、|는|은|→|—|–)"
# Only ASCII, since many scripts put no blank between a value and the next word.
_ASCII = r"[!#-&*-:=?-\[\]-_a-{}~]+"
_ASCII_VALUE = rf"(?:「|『|“|‘|«|„|【|＂)?{_WIDE_BLANK}({STRING}|{_ASCII})"
_COPULA = r"(?: (?:ist|lautet|es|est|é|è|is|är|er|on|to|je|jest|это|будет|là|adalah|-) )"
_IN_ANY_LANGUAGE = (
    Shape(
        "secret",
        rf"{HINT}(?:{QUOTE}|】|」)?{_WIDE_BLANK}{_WIDE_LINK}|{HINT}(?:\xc2\xa0|\xe2\x80\xaf|\xe3\x80\x80|】|」)",
        rf"{NAME}((?:{QUOTE}|】|」)?{_WIDE_BLANK}(?:：|＝|[:=]){_WIDE_BLANK}){_ASCII_VALUE}",
        "named",
    ),
    # Words stand between the label and its value: "Password for the admin: ...".
    Shape(
        "secret",
        rf"{HINT}{_WIDE_BLANK}{_WIDE_LINK}|{HINT} (?:for |of |\()",
        rf"({SECRET_WORD})"
        rf"((?:[\x80-\xff]*(?: [^\s:=,.;()]+){{0,4}}?| ?\([^\n()]*\)){_WIDE_BLANK}"
        rf"(?:{_WIDE_LINK}:?|: |{_COPULA}){_WIDE_BLANK}){_ASCII_VALUE}",
        "near",
    ),
)

BY_PLACE = (*KEYS, *_IN_URLS, *_IN_CONNECTION_STRINGS, *_IN_HEADERS, *_IN_COMMANDS, *_AS_ARGUMENTS)
# Their triggers are searched only in text that mentions a secret.
BY_NAME = (*_NAMED, *_IN_CODE, *LAYOUTS, *_IN_PROSE, *_IN_ANY_LANGUAGE)
# These are larger and slower, so they are tried only where a foreign word for a secret occurs.
BY_FOREIGN_NAME = tuple(
    shape._replace(pattern=shape.pattern.replace(SECRET_WORD, f"(?:{SECRET_WORD}|{FOREIGN_WORD})")) for shape in BY_NAME
)
# No trigger tells of these: a foreign sentence, or a value straight after the word.
BESIDE_FOREIGN_WORD = (
    BY_FOREIGN_NAME[-1],
    Shape("secret", FOREIGN_WORD, rf"({FOREIGN_WORD})( ?){_ASCII_VALUE}", "near"),
)
