"""Bash source to simple commands, with the operators between them. Knows the grammar and no program."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

from tree_sitter import Language, Node, Parser

from etl.parse.shell.words import Words, plain_words

MAX_CHARACTERS = 100_000
MAX_PIPES = 1_000
MAX_NESTING = 24
_CHUNK = 1024
_MAX_REREADS = 20
_MAX_PATH = 1024

_FLAT = frozenset({"list", "pipeline", "redirected_statement", "negated_command"})
_OPERATORS = frozenset({"&&", "||", "|", "|&", "&"})
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_GROUPS = frozenset({"subshell", "compound_statement"})
_NOT_CODE = frozenset({"comment", "heredoc_start", "heredoc_body", "heredoc_end", "ERROR"})
_HEREDOC = re.compile(r"(?<!<)<<(?!<)-?[ \t]*\\?(['\"]?)([A-Za-z_][\w.-]*)\1")
# The grammar's scanner passes code points to C's isdigit, which reads out of bounds beyond ASCII.
_TO_ASCII = bytes(byte if 0 < byte < 128 else ord("x") for byte in range(256))


@dataclass(slots=True)
class Simple:
    """One program with its arguments, quotes resolved."""

    words: list[str]
    text: str
    directory: str = ""
    """Where the script's `cd` commands have led, relative to its start unless absolute."""
    stdin: str | None = None
    writes: tuple[str, ...] = ()
    is_piped: bool = False
    reads_pipe: bool = False
    is_masked: bool = False
    """Whether the whole script can exit 0 although this command failed or never ran."""


@dataclass(slots=True)
class _Stage:
    """A command or a compound statement, and the operator after it."""

    commands: list[Simple] = field(default_factory=list)
    operator: str = ";"


def simple_commands(script: str) -> list[Simple]:
    """The commands of a script in the order in which they run, as far as its first syntax error."""
    heredocs: dict[str, str] = {}
    if _is_too_large(script):
        script = _without_heredocs(script, heredocs)
        if _is_too_large(script):
            return []
    source, root = _parse(script)
    if (root.has_error or root.end_byte < len(source)) and "<<" in script:
        source, root = _parse(_without_heredocs(script, heredocs))
    walk = _Walk(source, _first_error(root), heredocs)
    return walk.sequence(root.children, 0)


def refusal(script: str) -> str | None:
    """Why a script is not parsed at all, if it is not."""
    if not _is_too_large(script) or not _is_too_large(script := _without_heredocs(script, {})):
        return None
    limit = f"{MAX_CHARACTERS:,} characters" if len(script) > MAX_CHARACTERS else f"{MAX_PIPES:,} pipes"
    return f"the command is past the limit of {limit}; it is stored, but rules do not see its programs"


@lru_cache(maxsize=256)
def entered(start: str, target: str) -> str:
    """The folder that `cd target` leads to. A target that begins with `~` or a variable stays as written."""
    if not target:
        return start
    is_absolute = target[0] in "~$" or target[1:2] == ":"
    return posixpath.normpath(target if is_absolute else posixpath.join(start, target))[:_MAX_PATH]


@cache
def _parser() -> Parser:
    import tree_sitter_bash

    return Parser(Language(tree_sitter_bash.language()))


def _parse(script: str) -> tuple[bytes, Node]:
    source = script.replace("\r\n", "\n").encode(errors="replace")
    plain = source.translate(_TO_ASCII)
    if len(plain) <= _CHUNK:
        return source, _parser().parse(plain).root_node
    # Recovery from some errors reads the rest again for each character. Ending the input early bounds that.
    allowance = iter(range(_MAX_REREADS * (len(plain) // _CHUNK + 10)))

    def read(offset: int, _: object) -> bytes:
        return b"" if next(allowance, None) is None else plain[offset : offset + _CHUNK]

    return source, _parser().parse(read).root_node


def _is_too_large(script: str) -> bool:
    """The grammar's memory grows with the square of a broken pipeline's length."""
    return len(script) > MAX_CHARACTERS or script.count("|") > MAX_PIPES


def _first_error(node: Node) -> int:
    """Past a syntax error the grammar may take quoted text for code, so nothing after it is trusted."""
    if not node.has_error:
        return node.end_byte
    while not node.is_error and (broken := next((child for child in node.children if child.has_error), None)):
        node = broken
    if node.is_error and node.parent is None:
        return next((child.start_byte for child in node.children if not child.is_named), node.start_byte)
    return node.start_byte


def _without_heredocs(script: str, heredocs: dict[str, str]) -> str:
    """Move the texts into `heredocs`: the grammar rejects valid forms such as `<<EOF 2>&1 | tail`."""
    lines = iter(script.split("\n"))

    def as_input_file(opening: re.Match[str]) -> str:
        body = []
        for line in lines:
            if line.strip() == opening[2]:
                break
            body.append(line)
        name = f"/dev/heredoc{len(heredocs)}"
        heredocs[name] = "\n".join(body)
        return f"< {name}"

    return "\n".join(_HEREDOC.sub(as_input_file, line) for line in lines)


class _Walk:
    def __init__(self, source: bytes, trusted_until: int, heredocs: dict[str, str]) -> None:
        self.source = source
        self.trusted_until = trusted_until
        self.heredocs = heredocs
        self.words = Words(source)
        self.directory = ""
        self.exits_on_error = False
        self.pipes_fail = False

    def sequence(self, nodes: list[Node], depth: int) -> list[Simple]:
        """Flatten lists and pipelines, since the grammar nests `a && b 2>&1 | c` against Bash's precedence."""
        if depth > MAX_NESTING:
            return []
        stages: list[_Stage] = []
        pending = nodes[::-1]
        is_negated = False
        while pending:
            node = pending.pop()
            kind = node.type
            if kind in _FLAT:
                pending += node.children[::-1]
            elif kind in _OPERATORS:
                if stages:
                    stages[-1].operator = kind
            elif kind == "!":
                is_negated = True
            elif kind in _REDIRECTS:
                commands = stages[-1].commands if stages else []
                pending += self._redirect(node, commands[-1] if commands else None)[::-1]
            elif node.is_named and kind not in _NOT_CODE and node.start_byte < self.trusted_until:
                commands = self._statement(node, kind, depth)
                stages.append(_Stage(_masked(commands) if is_negated else commands))
                is_negated = False
        self._apply_operators(stages)
        return [command for stage in stages for command in stage.commands]

    def _statement(self, node: Node, kind: str, depth: int) -> list[Simple]:
        if kind == "command":
            return self._command(node, depth)
        if kind in _GROUPS:
            return self._subshell(node, depth) if kind == "subshell" else self.sequence(node.children, depth + 1)
        if kind == "variable_assignment":
            self.words.assign(node)
            return self._substituted(depth)
        if kind == "for_statement" and (variable := node.child_by_field_name("variable")):
            self.words.forget(variable)
        return _masked(self.sequence(node.children, depth + 1)) if node.child_count else []

    def _command(self, node: Node, depth: int) -> list[Simple]:
        text = self.source[node.start_byte : node.end_byte].decode(errors="replace")
        command = Simple(plain_words(text) or [], text, self.directory)
        if not command.words:
            for child in node.children:
                kind = child.type
                if kind in _REDIRECTS:
                    self._redirect(child, command)
                elif kind != "variable_assignment" and kind not in _NOT_CODE:
                    command.words.append(self.words.value(child))
        inner = self._substituted(depth)
        if not command.words:
            return inner
        if command.words[0] in ("cd", "pushd", "set"):
            self._change_state(command.words)
        return [*inner, command]

    def _change_state(self, words: list[str]) -> None:
        if words[0] == "set":
            self.exits_on_error |= any(re.fullmatch(r"-[a-z]*e[a-z]*|errexit", word) for word in words)
            self.exits_on_error &= "+e" not in words
            self.pipes_fail |= "pipefail" in words and "+o" not in words
        elif words[-1] == "-":
            self.directory = ""
        else:
            self.directory = entered(self.directory, words[-1] if len(words) > 1 else "~")

    def _subshell(self, node: Node, depth: int) -> list[Simple]:
        outside = self.directory
        commands = self.sequence(node.children, depth + 1)
        self.directory = outside
        return commands

    def _substituted(self, depth: int) -> list[Simple]:
        """The commands inside the `$(...)` of the words just read."""
        if not self.words.substitutions:
            return []
        nodes, self.words.substitutions = self.words.substitutions, []
        return _masked([command for node in nodes for command in self._subshell(node, depth)])

    def _redirect(self, node: Node, command: Simple | None) -> list[Node]:
        """Note a redirection on its command, and return the code that the grammar hangs under a heredoc."""
        command = command or Simple([], "")
        if self.source[node.start_byte : node.end_byte] in (b"2>&1", b"2>/dev/null"):
            return []
        children = node.children
        if node.type == "heredoc_redirect":
            command.stdin = self.words.heredoc(node)
            rest = []
            for index, child in enumerate(children):
                if node.field_name_for_child(index) == "argument":
                    command.words.append(self.words.value(child))
                else:
                    rest.append(child)
            return rest
        if node.type == "herestring_redirect":
            command.stdin = self.words.value(children[-1])
        elif targets := [self.words.value(child) for child in node.children_by_field_name("destination")]:
            if children[0].type in (">", ">>", "&>", ">|") and not targets[0].startswith("/dev/"):
                command.writes += (targets[0],)
            command.stdin = self.heredocs.get(targets[0], command.stdin)
            command.words += targets[1:]
        return []

    def _apply_operators(self, stages: list[_Stage]) -> None:
        is_masked = False
        following: _Stage | None = None
        for stage in reversed(stages):
            operator = stage.operator
            is_pipe = operator in ("|", "|&")
            if operator == "&":
                is_masked = True
            elif following is None:
                is_masked = False
            elif operator == ";":
                is_masked = not self.exits_on_error
            elif operator == "||":
                is_masked = is_masked or not any(command.words[0] == "exit" for command in following.commands)
                _masked(following.commands)
            elif is_pipe:
                for command in stage.commands[-1:]:
                    command.is_piped = True
                for command in following.commands[-1:]:
                    command.reads_pipe = True
                    if stage.commands and stage.commands[-1].words == ["cat"]:
                        command.stdin = command.stdin or stage.commands[-1].stdin
            if is_masked or (is_pipe and not self.pipes_fail):
                _masked(stage.commands)
            following = stage


def _masked(commands: list[Simple]) -> list[Simple]:
    for command in commands:
        command.is_masked = True
    return commands
