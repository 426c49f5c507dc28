"""What kind of work a command does, and which packages it installs, by rules/tables/operations.toml."""

import re
from typing import NamedTuple

from etl.parse.shell.syntax import Simple
from etl.tables import from_tables, spellings, table

_SCRIPT = "script"
# A binary that was just built, such as /tmp/app-test, is not named for what it does.
_SHELL_SCRIPT = re.compile(r"\.(?:sh|bash|ps1)$|^(?:\./)?(?:scripts?/|bin/|\.?ci/|hack/|tools/)[\w-]+$").search
_WORD = re.compile(r"[a-z0-9]+").findall
_SUBCOMMAND = re.compile(r"[a-z][\w:.-]*").fullmatch
_PACKAGE = re.compile(r"(@?[A-Za-z0-9][\w.+/-]*?)(?:\[[\w,-]*\])?(?:(?:@|[=<>~!]=?)\S*)?").fullmatch
_LOCAL_FILE = re.compile(r"\.(?:whl|txt|toml|tgz|gz|zip|deb|rpm|gem|rb)$|/$").search


class _Pattern(NamedTuple):
    subcommands: list[str]
    options: frozenset[str]
    operation: str


@from_tables
def _patterns() -> dict[tuple[str, ...], list[_Pattern]]:
    """Patterns by program and first subcommand, the most specific first."""
    index: dict[tuple[str, ...], list[_Pattern]] = {}
    for operation, listed in table("operations")["operations"].items():
        for program, *rest in (words for pattern in listed for words in spellings(pattern)):
            subcommands = [word for word in rest if word[0] != "-"]
            pattern = _Pattern(subcommands, frozenset(rest).difference(subcommands), operation)
            index.setdefault((program, *subcommands[:1]), []).append(pattern)
    for patterns in index.values():
        patterns.sort(key=lambda pattern: -len(pattern.subcommands) - len(pattern.options))
    return index


@from_tables
def _listed(key: str) -> frozenset[tuple[str, ...]]:
    return frozenset(words for pattern in table("operations")[key] for words in spellings(pattern))


@from_tables
def _script_words() -> dict[str, str]:
    return {word: kind for kind, words in table("operations")["script_words"].items() for word in words}


@from_tables
def known_programs() -> frozenset[str]:
    return frozenset(key[0] for key in _patterns())


def is_plumbing(program: str) -> bool:
    return (program,) in _listed("plumbing")


def classify(
    program: str, as_typed: str, operands: list[str], options: dict[str, list[str]], written: Simple
) -> tuple[str, str | None]:
    """The command's name with its subcommands, such as "git push" or "npm run build", and its operation."""
    index = _patterns()
    name, operation = program, None
    candidates = index.get((program, operands[0]), []) if operands else []
    for pattern in candidates + index.get((program,), []):
        taken = len(pattern.subcommands)
        if operands[:taken] == pattern.subcommands and options.keys() >= pattern.options:
            name, operation = " ".join([program, *pattern.subcommands]), pattern.operation
            if operation == _SCRIPT:
                name, operation = _script(name, operands[taken:])
            elif not taken and operands and (program,) in _listed("with_subcommands") and _SUBCOMMAND(operands[0]):
                name = f"{program} {operands[0]}"
            break
    else:
        if _SHELL_SCRIPT(as_typed):
            operation = _script_operation(program)
        elif "/" in as_typed:
            operation = "run"
    if operation and ("--help" in options or ("--version" in options and not operands) or "--dry-run" in options):
        return name, "inspect"
    if written.writes and (program,) in _listed("writers"):
        return name, "write"
    if operation in ("read", "search") and written.reads_pipe and written.words[0] != "xargs":
        return name, None
    return name, operation


def _script(runner: str, operands: list[str]) -> tuple[str, str]:
    operands = [operand for operand in operands if "=" not in operand and not operand.isdigit()]
    if not operands:
        return runner, table("operations")["without_script"].get(runner, "run")
    named = [(script, _script_operation(script)) for script in operands[: 4 if (runner,) in _listed("goals") else 1]]
    script, operation = min(named, key=lambda pair: (pair[1] != "test", pair[1] == "run"))
    return (f"{runner} {script}" if len(script) <= 60 and not re.search(r"\s", script) else runner), operation


def _script_operation(script: str) -> str:
    """Scripts are named for what they do: `test:unit`, `run-tests.sh`, `assembleDebug`."""
    stem = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", script[-200:].rpartition("/")[2]).lower()
    words = _WORD(stem)
    if words and words[-1] in table("operations")["program_extensions"]:
        # `test_api.py` or `build_index.js` is as often an experiment as a test suite or a build.
        return "test" if "".join(words[:-1]) == "runtests" else "run"
    known = _script_words()
    found = [known[word] for word in words if word in known]
    return "test" if found[:2] == ["lint", "test"] else next(iter(found), "run")


def packages(name: str, operands: list[str]) -> list[str]:
    """The packages that an installing command names, without versions."""
    words = tuple(name.split())
    if words not in _listed("installers"):
        return []
    named = (_PACKAGE(operand) for operand in operands[len(words) - 1 :] if len(operand) < 200)
    return [package[1] for package in named if package and not _LOCAL_FILE(package[1])]
