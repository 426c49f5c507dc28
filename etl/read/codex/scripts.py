"""The tools that an `exec` script calls, with the arguments that can be told without running it."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from tree_sitter import Language, Node, Parser

ESCAPE = re.compile(r"(?s)\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "", "\n": ""}
MOST_STEPS = 20_000  # Constants that double each other would otherwise fill the memory.


@cache
def _parser() -> Parser:
    import tree_sitter_javascript

    return Parser(Language(tree_sitter_javascript.language()))


def call_sites(script: str) -> list[tuple[str, Any]]:
    """The tool and argument of each `tools.NAME(argument)`, in the order written.

    A value that only running the script would give is None, and inside a template it stays as `${...}`.
    """
    values = Values()
    sites = []
    for node in _nodes(_parser().parse(script.encode()).root_node):
        if node.type == "variable_declarator":
            values.known[_text(node.child_by_field_name("name"))] = values.of(node.child_by_field_name("value"))
        elif node.type == "call_expression":
            owner, _, tool = _text(node.child_by_field_name("function")).partition(".")
            if owner == "tools" and tool.isidentifier():
                sites.append((tool, values.of(_first_argument(node))))
    return sites


class Values:
    def __init__(self) -> None:
        self.known: dict[str, Any] = {}
        self.steps = 0

    def of(self, node: Node | None, depth: int = 0) -> Any:
        self.steps += 1
        if node is None or depth > 200 or self.steps > MOST_STEPS:
            return None

        def field(name: str, parent: Node = node) -> Any:
            return self.of(parent.child_by_field_name(name), depth + 1)

        children = [child for child in node.named_children if child.type != "comment"]
        match node.type:
            case "string":
                return _unescaped(_text(node)[1:-1])
            case "template_string":
                return "".join(self._piece(child, depth) for child in children)
            case "number":
                return int(text) if (text := _text(node)).isdecimal() and len(text) < 18 else None
            case "true" | "false":
                return node.type == "true"
            case "identifier" | "shorthand_property_identifier":
                value = self.known.get(_text(node))
                self.steps += len(str(value)) // 1000
                return value
            case "array":
                return [self.of(child, depth + 1) for child in children]
            case "object":
                return {
                    _text(child.child_by_field_name("key") or child).strip("\"'"): (
                        field("value", child) if child.type == "pair" else self.of(child, depth + 1)
                    )
                    for child in children
                }
            case "binary_expression" if _text(node.child_by_field_name("operator")) == "+":
                left, right = field("left"), field("right")
                return left + right if type(left) is type(right) is str else None
            case "call_expression" if function := node.child_by_field_name("function"):
                if _text(function) == "String.raw":
                    return _text(node.child_by_field_name("arguments"))[1:-1]
                if _text(function.child_by_field_name("property")) == "join":
                    items, glue = field("object", function), self.of(_first_argument(node), depth + 1)
                    is_known = type(items) is list and all(type(item) is str for item in (*items, glue))
                    return glue.join(items) if is_known else None
        return None

    def _piece(self, node: Node, depth: int) -> str:
        if node.type != "template_substitution":
            return _unescaped(_text(node))
        value = self.of(node.named_child(0), depth + 1) if node.named_child_count else None
        return str(value) if type(value) in (str, int) else _text(node)


def _nodes(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _first_argument(call: Node) -> Node | None:
    arguments = call.child_by_field_name("arguments")
    return next((node for node in arguments.named_children if node.type != "comment"), None) if arguments else None


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _unescaped(text: str) -> str:
    def letter(found: re.Match[str]) -> str:
        return LETTERS.get(found[4], found[4]) if found[4] else chr(int(found[1] or found[2] or found[3], 16))

    # Joins the halves of surrogate pairs.
    return ESCAPE.sub(letter, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
