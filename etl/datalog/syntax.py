"""A Datalog program as it was written, and errors that point into its text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from etl.errors import EtlError

_SHOWN_WIDTH = 120


class DatalogError(EtlError):
    """One or more `faults` in a program, each with file, line and caret, and the `source` that it points into."""

    def __init__(self, message: str, source: Source | None = None, faults: Sequence[DatalogError] = ()) -> None:
        super().__init__(message)
        self.source, self.faults = source, faults or [self]


@dataclass(frozen=True)
class Source:
    """Datalog text, and the file around it: a rule's clauses start `offset` characters into `document`."""

    name: str
    text: str
    document: str = ""
    offset: int = 0

    def place(self, at: int) -> tuple[int, int]:
        before = (self.document or self.text)[: self.offset + at]
        return before.count("\n") + 1, len(before) - before.rfind("\n")

    def describe(self, at: int, message: str) -> str:
        line, column = self.place(at)
        skipped = max(0, column - _SHOWN_WIDTH)
        shown = (self.document or self.text).split("\n")[line - 1][skipped : skipped + 2 * _SHOWN_WIDTH]
        shown = "".join(letter if letter.isprintable() else " " for letter in shown).rstrip()
        return f"{self.name}:{line}:{column}: {message}\n    {shown}\n    {' ' * (column - 1 - skipped)}^"

    def error(self, at: int, message: str) -> DatalogError:
        return DatalogError(self.describe(at, message), self)


@dataclass(frozen=True)
class Var:
    at: int
    name: str


@dataclass(frozen=True)
class Const:
    at: int
    value: str | int | float | bool | None


@dataclass(frozen=True)
class Items:
    at: int
    items: tuple[Term, ...]


@dataclass(frozen=True)
class Named:
    at: int
    name: str
    value: Term


@dataclass(frozen=True)
class Call:
    """An atom, or as a term a function call. Arithmetic is a call named by its sign."""

    at: int
    name: str
    args: tuple[Term, ...]
    named: tuple[Named, ...] = ()


@dataclass(frozen=True)
class Comparison:
    at: int
    sign: str
    left: Term
    right: Term


@dataclass(frozen=True)
class Membership:
    at: int
    item: Term
    items: Term


@dataclass(frozen=True)
class Negation:
    at: int
    body: Body
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Choice:
    at: int
    branches: tuple[Body, ...]


@dataclass(frozen=True)
class Aggregate:
    at: int
    result: Term
    function: str
    value: Term | None
    order: Term | None
    body: Body


Term = Var | Const | Items | Call
Literal = Call | Comparison | Membership | Negation | Choice | Aggregate
Body = tuple[Literal, ...]


@dataclass(frozen=True)
class Clause:
    head: Call
    body: Body
    source: Source
    rule: str = ""
    confidence: float = 1.0


def children(node: Term | Literal) -> Iterable[Term | Literal]:
    match node:
        case Items():
            return node.items
        case Call():
            return (*node.args, *(named.value for named in node.named))
        case Comparison():
            return node.left, node.right
        case Membership():
            return node.item, node.items
        case Negation():
            return node.body
        case Choice():
            return [literal for branch in node.branches for literal in branch]
        case Aggregate():
            return [part for part in (node.result, node.value, node.order, *node.body) if part]
    return ()


def variables(nodes: Iterable[Term | Literal], *, nested: bool = True) -> Iterator[Var]:
    """Each use of a named variable. Without `nested`, not those under `not` or inside an aggregate."""
    for node in nodes:
        if isinstance(node, Var):
            if node.name != "_":
                yield node
        elif nested or not isinstance(node, Negation | Aggregate):
            yield from variables(children(node), nested=nested)
        elif isinstance(node, Aggregate):
            yield from variables([node.result])


def names(nodes: Iterable[Term | Literal], *, nested: bool = True) -> set[str]:
    return {variable.name for variable in variables(nodes, nested=nested)}


def atoms(body: Body, under: str = "") -> Iterator[tuple[Call, str]]:
    """Each atom, with "negation" or "an aggregate" when it stands under one."""
    for literal in body:
        match literal:
            case Call():
                yield literal, under
            case Negation():
                yield from atoms(literal.body, under or "negation")
            case Aggregate():
                yield from atoms(literal.body, under or "an aggregate")
            case Choice():
                for branch in literal.branches:
                    yield from atoms(branch, under)
