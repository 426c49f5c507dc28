"""The commands that a script really runs: wrappers peeled, and scripts handed to ssh or `bash -c` parsed again."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from etl.parse.arguments import read_arguments, scan
from etl.parse.shell.hosts import host_name
from etl.parse.shell.operations import classify
from etl.parse.shell.powershell import as_bash, as_typed
from etl.parse.shell.syntax import Simple, entered, simple_commands
from etl.tables import from_tables, spellings, table

MAX_LAYERS = 12
"""How many wrappers and nested shells are seen through."""

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=").match
_VERSIONED = re.compile(r"(python|pip)[\d.]+").fullmatch
_PACKAGE_VERSION = re.compile(r"(?<=\w)@[\w.^~-]+$")


@dataclass(slots=True)
class Command:
    program: str
    args: list[str]
    operands: list[str]
    options: dict[str, list[str]]
    name: str
    operation: str | None
    host: str | None
    written: Simple


@from_tables
def _program(word: str) -> tuple[str, str]:
    """The program's name, and the name under which the tables know it."""
    name = _PACKAGE_VERSION.sub("", word.replace("\\", "/").rpartition("/")[2])
    if name.lower().endswith(tuple(table("programs")["windows_extensions"])):
        name = name.rpartition(".")[0].lower()
    versioned = _VERSIONED(name)
    return name, versioned[1] if versioned else name


@from_tables
def _wrappers() -> dict[str, list[tuple[list[str], dict[str, Any]]]]:
    by_program: dict[str, list[tuple[list[str], dict[str, Any]]]] = {}
    for pattern, wrapper in table("programs")["wrappers"].items():
        for program, *subcommands in spellings(pattern):
            by_program.setdefault(program, []).append((subcommands, wrapper))
    return by_program


def commands(script: str, host: str | None = None, layer: int = 0) -> list[Command]:
    return [command for simple in simple_commands(script) for command in _unwrap(simple.words, simple, host, layer)]


def commands_of(dialect: str, script: str) -> list[Command]:
    if dialect != "powershell":
        return commands(script)
    found = commands(as_bash(script))
    for written in {id(command.written): command.written for command in found}.values():
        written.text = as_typed(written.text)
        written.directory = entered(".", written.directory.replace("\\", "/")) if written.directory else ""
    return found


def _unwrap(words: list[str], written: Simple, host: str | None, layer: int) -> list[Command]:
    program, known_as = _program(words[0])
    if not program:
        return []
    args = words[1:]
    wrapper, start = _find_wrapper(known_as, args) if known_as in _wrappers() and layer < MAX_LAYERS else (None, 0)
    inner: list[Command] = []
    if wrapper is not None:
        own = read_arguments(known_as, args[:start]).operands
        inner_host = (host_name(own[0]) or own[0]) if wrapper.get("remote") else host
        if script := wrapper.get("script"):
            inner = commands(args[start] if script == "first" else " ".join(args[start:]), inner_host, layer + 1)
            for command in inner:
                command.written.is_masked |= written.is_masked
                command.written.directory = entered(written.directory, command.written.directory)
            for command in inner[-1:]:
                command.written.is_piped |= written.is_piped
        else:
            ends = (";", "+") if "after_option" in wrapper else ()
            end = next((index for index in range(start + 1, len(args)) if args[index] in ends), None) if ends else None
            inner = _unwrap(args[start:end], written, inner_host, layer + 1)
        if inner and not wrapper.get("keep"):
            return inner
    operands, options = read_arguments(known_as, args[:start] if inner else args)
    name, operation = classify(known_as, words[0].replace("\\", "/"), operands, options, written)
    return [Command(program, args, operands, options, name, None if inner else operation, host, written), *inner]


def _find_wrapper(program: str, args: list[str]) -> tuple[dict[str, Any] | None, int]:
    """How this command runs another, if it does, and where in its arguments the other starts."""
    for subcommands, wrapper in _wrappers()[program]:
        operands = ((index, value) for index, option, value in scan(program, args) if option is None)
        if [value for _, value in islice(operands, len(subcommands))] != subcommands:
            continue
        if markers := wrapper.get("after_option"):
            start = next((index + 1 for index, word in enumerate(args) if word in markers), len(args))
        elif wrapper.get("after_dashes") and "--" in args:
            start = args.index("--") + 1
        else:
            rest = islice(operands, wrapper.get("skip", 0), None)
            start = next((index for index, value in rest if wrapper.get("script") or not _ASSIGNMENT(value)), len(args))
        if start >= len(args):
            continue
        given = read_arguments(program, args[:start])
        if ("with" not in wrapper or given.has(wrapper["with"])) and not given.has(*wrapper.get("unless", ())):
            return wrapper, start
    return None, 0
