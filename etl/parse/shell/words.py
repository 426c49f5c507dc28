"""The value of a shell word: quotes removed, and the expansions that the script itself settles filled in."""

import re

from tree_sitter import Node

# Bounds what variables add to one script, so that `a=$a$a` repeated cannot exhaust memory.
MAX_EXPANDED_CHARACTERS = 200_000

_ESCAPE = re.compile(r"\\\n|\\(.)")
_QUOTED_ESCAPE = re.compile(r"\\\n|\\([\"\\$`])")
_ANSI_ESCAPE = re.compile(r"\\([nt'\"\\])")
_CAT_HEREDOC = re.compile(r"\$\(\s*cat\s*<<-?\s*\\?(['\"]?)([\w.-]+)\1[ \t]*\n(.*)\n[ \t]*\2\s*\)", re.DOTALL)
_WORD = r"""([^\s"'\\$`<>()]++)|'([^']*+)'|"((?:[^"\\$`]++|\\.)*+)\""""
_PLAIN_COMMAND = re.compile(rf"(?!\S*=)(?:(?:{_WORD})(?: +|\Z))+", re.ASCII).fullmatch
_PLAIN_WORD = re.compile(_WORD, re.ASCII).findall
_EXPANSIONS = frozenset({"simple_expansion", "expansion", "command_substitution", "process_substitution"})


class Words:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.variables: dict[str, str] = {}
        self.allowance = MAX_EXPANDED_CHARACTERS
        self.substitutions: list[Node] = []
        """The `$(...)` met so far, whose commands the caller has yet to read."""

    def value(self, node: Node) -> str:
        kind = node.type
        text = self.source[node.start_byte : node.end_byte].decode(errors="replace")
        if kind == "word":
            return _ESCAPE.sub(r"\1", text) if "\\" in text else text
        if kind == "command_name" or kind == "concatenation":
            return "".join([self.value(child) for child in node.children])
        if kind == "raw_string":
            return text[1:-1]
        if kind == "string":
            return self._quoted(node) if "$" in text or "`" in text else _unescaped(text[1:-1])
        if kind == "ansi_c_string":
            return _ANSI_ESCAPE.sub(lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), text[2:-1])
        return self._expanded(node, text) if kind in _EXPANSIONS else text

    def assign(self, node: Node) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name is None:
            return
        known = self.value(value) if value else ""
        self.forget(name)
        if not self.substitutions and self.source[name.end_byte : name.end_byte + 1] == b"=":
            self.variables[self._text(name.start_byte, name.end_byte)] = known

    def forget(self, name: Node) -> None:
        self.variables.pop(self._text(name.start_byte, name.end_byte), None)

    def heredoc(self, redirect: Node) -> str:
        body = next((child for child in redirect.children if child.type == "heredoc_body"), None)
        return self._text(body.start_byte, body.end_byte).removesuffix("\n") if body else ""

    def _text(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def _quoted(self, node: Node) -> str:
        parts, start = [], node.start_byte + 1
        for child in node.children:
            if child.type in _EXPANSIONS:
                # The grammar counts blanks before an expansion as part of it.
                text = self._text(child.start_byte, child.end_byte)
                expansion = text.lstrip()
                parts += [_unescaped(self._text(start, child.start_byte)), text[: len(text) - len(expansion)]]
                parts.append(self._expanded(child, expansion))
                start = child.end_byte
        return "".join(parts) + _unescaped(self._text(start, node.end_byte - 1))

    def _expanded(self, node: Node, text: str) -> str:
        if node.type.endswith("substitution"):
            if heredoc := _CAT_HEREDOC.fullmatch(text):
                return heredoc[3]
            self.substitutions.append(node)
            return text
        value = self.variables.get(text.strip("${}"))
        if value is None or len(value) > self.allowance:
            return text
        self.allowance -= len(value)
        return value


def plain_words(text: str) -> list[str] | None:
    """The words of a command that has only bare and wholly quoted words, as most have. Twice as fast as the tree."""
    if not _PLAIN_COMMAND(text):
        return None
    return [bare or single or _unescaped(double) for bare, single, double in _PLAIN_WORD(text)]


def _unescaped(text: str) -> str:
    return _QUOTED_ESCAPE.sub(lambda escape: escape[1] or "", text) if "\\" in text else text
