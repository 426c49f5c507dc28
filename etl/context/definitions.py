"""The main definitions of a source file, read with tree-sitter."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from posixpath import splitext
from typing import NamedTuple

from tree_sitter import Language, Node, Parser

from etl.read.redact import redact

LONGEST_SIGNATURE = 140
GRAMMARS = {
    extension: grammar
    for extensions, grammar in {
        ".py .pyi": ("tree_sitter_python", "language"),
        ".js .jsx .mjs .cjs": ("tree_sitter_javascript", "language"),
        ".ts .mts .cts": ("tree_sitter_typescript", "language_typescript"),
        ".tsx": ("tree_sitter_typescript", "language_tsx"),
        ".go": ("tree_sitter_go", "language"),
        ".rs": ("tree_sitter_rust", "language"),
    }.items()
    for extension in extensions.split()
}
FUNCTIONS_AND_TYPES = {
    *("function_definition", "function_declaration", "generator_function_declaration", "function_signature"),
    *("method_definition", "method_declaration", "abstract_method_signature"),
    *("interface_declaration", "type_alias_declaration", "enum_declaration", "type_spec", "type_alias"),
    *("function_item", "function_signature_item"),
    *("struct_item", "enum_item", "union_item", "type_item", "macro_definition"),
}
CONTAINERS = {
    "class_definition",
    "class_declaration",
    "abstract_class_declaration",
    "impl_item",
    "trait_item",
    "mod_item",
}
FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function", "class"}
WRAPPERS = {
    *("decorated_definition", "export_statement", "lexical_declaration", "variable_declaration", "type_declaration"),
    *("expression_statement", "ambient_declaration"),
}


class Definition(NamedTuple):
    line: int
    signature: str
    is_member: bool
    is_public: bool


def is_source(path: str) -> bool:
    return splitext(path)[1] in GRAMMARS


def definitions(path: str, text: str) -> list[Definition]:
    """Top-level functions and types with their methods, in file order. A syntax error loses only its part."""
    extension = splitext(path)[1]
    source = text.encode()
    root = _parser(*GRAMMARS[extension]).parse(source).root_node
    return list(_definitions_in(root, source, extension, is_member=False))


@cache
def _parser(module: str, function: str) -> Parser:
    return Parser(Language(getattr(import_module(module), function)()))


def _unwrapped(parent: Node) -> Iterator[tuple[Node, Node]]:
    """Each statement with the nodes inside its `export`, `const`, `type (...)` or decorators."""
    for statement in parent.named_children:
        waiting = [statement]
        while waiting:
            node = waiting.pop()
            if node.type in WRAPPERS:
                waiting += reversed(node.named_children)
            else:
                yield statement, node


def _definitions_in(parent: Node, source: bytes, extension: str, is_member: bool) -> Iterator[Definition]:
    for statement, node in _unwrapped(parent):
        value = node.child_by_field_name("value") or node.child_by_field_name("right") or node
        is_exported = statement.type == "export_statement"
        if node.type in FUNCTIONS_AND_TYPES or node.type in CONTAINERS:
            body = node.child_by_field_name("body")
        elif value.type in FUNCTION_VALUES:
            body = value.child_by_field_name("body")
        elif node.type == "variable_declarator" and is_exported:
            body = value if value is not node else None
        else:
            continue
        name_node = node.child_by_field_name("name")
        name = source[name_node.start_byte : name_node.end_byte].decode() if name_node else ""
        if node.type == "mod_item" and name == "tests":
            continue
        head = source[node.start_byte : body.start_byte if body else node.end_byte].decode()
        if node.type in ("type_spec", "type_alias", "macro_definition"):
            head = "type " * (extension == ".go") + head.partition("{")[0]
        signature = "export " * is_exported + "const " * (node.type == "variable_declarator") + head
        is_public = _is_public(extension, name, signature, is_member)
        yield Definition(node.start_point.row + 1, _one_line(signature), is_member, is_public)
        if body and not is_member and (node.type in CONTAINERS or value.type == "class"):
            yield from _definitions_in(body, source, extension, is_member=True)


def _is_public(extension: str, name: str, signature: str, is_member: bool) -> bool:
    if extension == ".go":
        return name[:1].isupper() or name == "main"
    if extension == ".rs":
        return signature.startswith(("pub", "impl")) or name == "main"
    if extension.startswith(".py") or is_member:
        return not name.startswith(("_", "#")) and not signature.startswith("private ")
    return signature.startswith(("export", "module.exports"))


def _one_line(signature: str) -> str:
    line = " ".join(redact(signature[:2000]).split()).replace("( ", "(").replace(", )", ")").replace(" )", ")")
    line = line.removesuffix("=>").rstrip(" :;=")
    return line if len(line) <= LONGEST_SIGNATURE else line[: LONGEST_SIGNATURE - 1] + "…"
