"""The paths and programs that a person's request names."""

import re
from functools import cache

from etl.parse.shell.commands import commands
from etl.parse.shell.operations import is_plumbing, known_programs
from etl.tables import listed_words, pattern

MAX_CHARACTERS = 20_000
MAX_PATHS = 50

_IN_TOKEN = r"[^\s`'\"“”‘’()\[\]{}<>,;|=*]"
_TOKEN = re.compile(f"{_IN_TOKEN}+").findall
_GLOB = re.compile(r"\*(?<!\*\*)\.[\w.]+")
_FENCE = re.compile(r"```(\w*)\n?(.*?)(?:```|\Z)", re.DOTALL)
_CODE_SPAN = re.compile(r"`([^`\n]{2,300})`|^[ \t]*\$ (.{2,300})", re.MULTILINE).findall
_POSITION = re.compile(r"(?::\d+(?:-\d+)?){1,2}$|#L?\d[\dL-]*$")
_SHAPE = re.compile(r"(?:[A-Za-z]:)?[\w.~@+/-]+").fullmatch
_ANCHORED = re.compile(r"(?:~|\.{1,2}|[A-Za-z]:)/.|/[\w.-]+/[\w.]|\.[a-z][\w-]+/").match
_DOMAIN = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|ai|app|me|co)(?:/|$)").match
_SHELL_FENCES = frozenset({"sh", "bash", "shell", "zsh"})


def named_paths(request: str) -> list[str]:
    found: dict[str, None] = {}
    words = _GLOB.sub(" ", request[:MAX_CHARACTERS]).split()
    likely = [word for word in words if "." in word or "/" in word or "\\" in word or "file" in word]
    for token in dict.fromkeys(_TOKEN(" ".join(likely))):
        if ("/" in token or "." in token or "\\" in token or token.endswith("file")) and len(token) < 400:
            path = _POSITION.sub("", token.rstrip(".:!?\\")).replace("\\", "/")
            if _is_path(path := path.removeprefix("@")):
                found[path] = None
    return list(found)[:MAX_PATHS]


def _is_path(word: str) -> bool:
    is_product = word.lower() in listed_words("requests", "products")
    if not _SHAPE(word) or word.startswith(("@", "//", "-")) or _DOMAIN(word) or is_product:
        return False
    first, name = word.lstrip("/").partition("/")[0], word.rpartition("/")[2]
    stem, _, extension = name.rpartition(".")
    if name in listed_words("requests", "file_names") or (stem and extension in listed_words("requests", "extensions")):
        return True
    if word.startswith("/"):
        return first in listed_words("requests", "roots")
    if "/" not in word:
        return False
    is_folder = word.endswith("/") and len(word) > 3 and not word.isupper()  # HOST/ is a usage line's placeholder.
    return bool(_ANCHORED(word)) or is_folder or first in listed_words("requests", "folders")


def named_spec(request: str) -> str | None:
    paths = (found[0] for found in pattern("requests", "documents").finditer(request[:4000]))
    return next(filter(pattern("requests", "specs").search, paths), None)


def named_programs(request: str) -> list[str]:
    """Known programs set as code, and those in plain prose whose names are no ordinary words."""
    request = request[:MAX_CHARACTERS]
    prose = _FENCE.sub(" ", request)
    scripts = [code for language, code in _FENCE.findall(request) if language in _SHELL_FENCES]
    scripts += [span or prompted for span, prompted in _CODE_SPAN(prose) if " " in span or prompted]
    named = [command.program for script in scripts for command in commands(script)]
    named = [program for program in named if program in known_programs() and not is_plumbing(program)]
    lower = prose.lower()
    named += sorted(
        name for name in listed_words("requests", "programs") if name in lower and _as_token(name).search(lower)
    )
    return list(dict.fromkeys(named))


@cache
def _as_token(name: str) -> re.Pattern[str]:
    """It starts with the name, which `re` can skip ahead to."""
    return re.compile(rf"{re.escape(name)}(?<!{_IN_TOKEN}{re.escape(name)})[.:!?]*+(?!{_IN_TOKEN})")
