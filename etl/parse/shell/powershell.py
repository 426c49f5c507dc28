"""PowerShell's spelling of paths, quotes and calls, put so that the Bash grammar reads the same words."""

import re
import shlex

_TOKEN = re.compile(
    r"""@(?P<quote>['"])\r?\n(?P<here>.*?)\r?\n(?P=quote)@|(?P<raw>'[^']*')|(?P<quoted>"(?:[^"`]|`.)*+")"""
    r"|(?P<call>(?:^|(?<=[;|(={\n])|(?<=&&))[ \t]*&[ \t]*(?=[^&\s]))|(?P<variable>\$[\w:]+[ \t]*=[ \t]*)"
    r"|(?P<null>(?<=>)[ \t]*\$null)|(?P<all>\*(?=>))|`\r?\n|`.|\\",
    re.DOTALL,
)
_ESCAPE = re.compile(r"`\r?\n|`.|\\")


def as_bash(script: str) -> str:
    return _TOKEN.sub(_translated, script)


def as_typed(text: str) -> str:
    """One command of a translated script, as PowerShell would run it again."""
    return "& " * text.startswith(("'", '"')) + text.replace("\\\\", "\\")


def _translated(token: re.Match[str]) -> str:
    match token.lastgroup:
        case "here":
            return shlex.quote(token["here"])
        case "raw":
            return token[0]
        case "quoted":
            return _ESCAPE.sub(_escaped, token[0])
        case "call":
            return " "
        case "variable":  # What follows is a value, or a command whose output is kept.
            return "_=" if token.string.startswith(("'", '"', "$", *"0123456789"), token.end()) else ""
        case "null":
            return "/dev/null"
        case "all":
            return "&"
    return _escaped(token)


def _escaped(token: re.Match[str]) -> str:
    return "\\" + (token[0][1:] or "\\")
