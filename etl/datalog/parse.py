"""Text to clauses."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeGuard

from lark import Lark, Token, Transformer, Tree, UnexpectedCharacters, UnexpectedToken, v_args
from lark.exceptions import VisitError
from lark.tree import Meta

from etl.datalog import syntax
from etl.datalog.builtins import AGGREGATES
from etl.datalog.syntax import Body, Call, Clause, Const, Source, Term, Var

MAX_CHARACTERS = 200_000
MAX_DEPTH = 60

_ESCAPES = {"\\": "\\", '"': '"', "'": "'", "n": "\n", "t": "\t"}
_EXPECTED = {"RPAR": '")"', "RSQB": '"]"', "CLOSE": '"}"', "LBRACE": '"{"', "COMMA": '","', "DOT": '"."'}
_CHARACTER_HINTS = {
    '"': "this string is not closed on its line",
    "'": "this string is not closed on its line",
    "!": 'write negation as "not"',
    "\\": 'write negation as "not" and inequality as "!="',
    "&": 'join conditions with ","',
    "|": 'write a choice as "(a ; b)"',
    "“": "strings take plain quotes",
    "‘": "strings take plain quotes",
}


@dataclass(frozen=True)
class _Goal:
    at: int
    body: Body
    is_marked: bool


def parse_clauses(source: Source, rule: str, confidence: float) -> list[Clause]:
    """The clauses of a rule."""
    clauses = [_as_clause(statement, source) for statement in _statements(source)]
    if not clauses:
        raise source.error(0, "there is no clause here; write one as head(X) :- body(X).")
    return [replace(clause, rule=rule, confidence=confidence) for clause in clauses]


def parse_query(source: Source) -> tuple[list[Clause], Body]:
    """The clauses and the goal of a query. Without `?-`, the last statement is the goal."""
    statements = _statements(source)
    marked = [statement for statement in statements if isinstance(statement, _Goal) and statement.is_marked]
    if len(marked) > 1:
        raise source.error(marked[1].at, 'a query has one goal; join the goals with ","')
    goal = marked[0] if marked else statements[-1] if statements else None
    if not isinstance(goal, _Goal):
        example = f"{goal.head.name}(...)" if goal else "used_tool(Action, Tool)"
        raise source.error(len(source.text.rstrip()), f"the query has no goal; end it with one, as in ?- {example}.")
    return [_as_clause(statement, source) for statement in statements if statement is not goal], goal.body


def _as_clause(statement: Clause | _Goal, source: Source) -> Clause:
    if isinstance(statement, Clause):
        return statement
    if statement.is_marked:
        raise source.error(statement.at, 'a rule holds clauses only; try goals with "etl query"')
    if len(statement.body) != 1 or not isinstance(statement.body[0], Call):
        raise source.error(statement.at, 'this is neither a fact nor a clause; is ":-" or "?-" missing?')
    return Clause(statement.body[0], (), source)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", propagate_positions=True)


def _statements(source: Source) -> list[Clause | _Goal]:
    if len(source.text) > MAX_CHARACTERS:
        raise source.error(0, f"the program is longer than the limit of {MAX_CHARACTERS:,} characters; split it")
    if stray := re.search("[\0\ud800-\udfff]", source.text):
        raise source.error(stray.start(), "this is not valid text; check the encoding")
    try:
        tree = _parser().parse(source.text)
    except UnexpectedCharacters as error:
        hint = _CHARACTER_HINTS.get(error.char, "text goes in quotes")
        raise source.error(error.pos_in_stream or 0, f"unexpected {error.char!r}; {hint}") from None
    except UnexpectedToken as error:
        raise _unexpected(error, source) from None
    _limit_depth(tree, source)
    try:
        return list(_Builder(source).transform(tree).children)
    except VisitError as error:
        raise error.orig_exc from None


def _unexpected(error: UnexpectedToken, source: Source) -> syntax.DatalogError:
    is_end = error.token.type == "$END"
    at = len(source.text.rstrip()) if is_end else error.token.start_pos or 0
    stack = error.interactive_parser.parser_state.value_stack
    last = stack[-1] if stack else None
    if isinstance(last, Token) and last.type == "NAME":
        advice = f'write "{last}" for text, {last[0].upper()}{last[1:]} for a variable or {last}(...) for an atom'
        if last.lower() == "select":
            advice = 'for SQL, use "etl sql"'
        return source.error(last.start_pos or 0, f"a bare word means nothing; {advice}")
    if isinstance(last, Token) and last.type == "VARIABLE" and (error.token == "(" or last == "SELECT"):
        advice = 'for SQL, use "etl sql"' if last == "SELECT" else f'did you mean "{last.lower()}"?'
        return source.error(last.start_pos or 0, f"a predicate's name starts in lower case; {advice}")
    accepted = error.accepts
    wanted = [shown for name, shown in _EXPECTED.items() if name in accepted]
    if "VARIABLE" in accepted:
        wanted = ["an atom, a variable or a value"]
    found = "end of text" if is_end else repr(str(error.token)[:40])
    return source.error(at, f"unexpected {found}; expected {' or '.join(wanted) or 'a comparison'}")


def _limit_depth(tree: Tree[Token], source: Source) -> None:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level:
        at = getattr(level[0].meta, "start_pos", 0)
        raise source.error(at, f"this is nested deeper than the limit of {MAX_DEPTH}; name a part with a variable")


@v_args(inline=True, meta=True)
class _Builder(Transformer[Token, Any]):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source

    def clause(self, _: Meta, head: Call, body: Body) -> Clause:
        # p(K, count(X)) :- body.  is short for  p(K, N) :- N = count X { body }.
        folds = [term for term in syntax.children(head) if _is_fold(term)]
        if not folds:
            return Clause(head, body, self.source)

        def lifted(term: Term) -> Term:
            return Var(term.at, f"{term.name}#{term.at}") if isinstance(term, Call) else term

        keys = [term for term in syntax.children(head) if isinstance(term, Call) and not _is_fold(term)]
        body += tuple(syntax.Comparison(key.at, "=", lifted(key), key) for key in keys)
        aggregates = []
        for fold in folds:
            value = next((arg for arg in fold.args if not (isinstance(arg, Var) and arg.name == "_")), None)
            aggregates.append(syntax.Aggregate(fold.at, lifted(fold), fold.name, value, None, body))
        named = tuple(replace(named, value=lifted(named.value)) for named in head.named)
        return Clause(replace(head, args=tuple(map(lifted, head.args)), named=named), tuple(aggregates), self.source)

    def goal(self, meta: Meta, body: Body) -> _Goal:
        return _Goal(meta.start_pos, body, True)

    def bare(self, meta: Meta, body: Body) -> _Goal:
        return _Goal(meta.start_pos, body, False)

    def body(self, meta: Meta, *branches: Body) -> Body:
        return branches[0] if len(branches) == 1 else (syntax.Choice(meta.start_pos, branches),)

    def conjunction(self, _: Meta, *parts: Body) -> Body:
        return tuple(literal for part in parts for literal in part)

    def group(self, _: Meta, body: Body) -> Body:
        return body

    def atom(self, _: Meta, term: Term) -> Body:
        if not isinstance(term, Call) or not term.name.isidentifier():
            raise self.source.error(term.at, "a value alone is no condition; compare it with something")
        return (term,)

    def comparison(self, _: Meta, left: Term, sign: Token, right: Term) -> Body:
        return (syntax.Comparison(_at(sign), "=" if sign == "==" else str(sign), left, right),)

    def membership(self, _: Meta, item: Term, word: Token, items: Term) -> Body:
        return (syntax.Membership(_at(word), item, items),)

    def negation(self, meta: Meta, word: Token, body: Body) -> Body:
        text = " ".join(self.source.text[meta.start_pos : meta.end_pos].split())
        return (syntax.Negation(_at(word), body, text),)

    def aggregate(self, _: Meta, result: Term, __: Token, fold: Any, body: Body, ___: Token) -> Body:
        at, function, value, order = fold
        return (syntax.Aggregate(at, result, function, value, order, body),)

    def fold(self, _: Meta, name: Token, value: Term | None, order: Term | None) -> Any:
        return _at(name), str(name), value, order

    def call_fold(self, _: Meta, call: Call, order: Term | None) -> Any:
        if len(call.args) > 1 or call.named:
            raise self.source.error(call.at, "an aggregate takes one value, as in sum X { ... }")
        return call.at, call.name, call.args[0] if call.args else None, order

    def operation(self, _: Meta, left: Term, sign: Token, right: Term) -> Term:
        return Call(_at(sign), str(sign), (left, right))

    def negative(self, _: Meta, sign: Token, term: Term) -> Term:
        if isinstance(term, Const) and isinstance(term.value, int | float) and not isinstance(term.value, bool):
            return Const(_at(sign), -term.value)
        return Call(_at(sign), "-", (Const(_at(sign), 0), term))

    def variable(self, _: Meta, name: Token) -> Term:
        return Var(_at(name), str(name))

    def number(self, _: Meta, digits: Token) -> Term:
        if not math.isfinite(float(digits)) or len(digits) > 40 or (digits.isdigit() and int(digits) >= 2**63):
            raise self.source.error(_at(digits), "this number is too large; ids and hashes go in quotes")
        return Const(_at(digits), int(digits) if digits.isdigit() else float(digits))

    def string(self, _: Meta, *pieces: Token) -> Term:
        return Const(_at(pieces[0]), "".join(_unquote(piece) for piece in pieces))

    def keyword(self, _: Meta, word: Token) -> Term:
        return Const(_at(word), {"true": True, "false": False, "null": None}[word])

    def items(self, _: Meta, bracket: Token, *items: Term) -> Term:
        return syntax.Items(_at(bracket), items)

    def named(self, _: Meta, name: Token, value: Term) -> syntax.Named:
        return syntax.Named(_at(name), str(name), value)

    def call(self, _: Meta, name: Token, *arguments: Term | syntax.Named) -> Call:
        named = tuple(argument for argument in arguments if isinstance(argument, syntax.Named))
        args = tuple(argument for argument in arguments if not isinstance(argument, syntax.Named))
        if named and args and args[-1].at > named[0].at:
            raise self.source.error(args[-1].at, "positional arguments come before named ones; name this one too")
        return Call(_at(name), str(name), args, named)


def _is_fold(term: Term | syntax.Literal) -> TypeGuard[Call]:
    return isinstance(term, Call) and term.name in AGGREGATES and len(term.args) <= 1 and not term.named


def _at(token: Token) -> int:
    return token.start_pos or 0


def _unquote(quoted: str) -> str:
    if quoted.startswith("r"):
        return quoted[2:-1]
    # An unknown escape keeps its backslash, so that regular expressions read as they do elsewhere.
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), quoted[1:-1])
