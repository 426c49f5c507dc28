"""Types of terms: which values may meet, and which form of a built-in a call means."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import reduce

import re2

from etl.datalog.builtins import AGGREGATES, FUNCTIONS, Builtin
from etl.datalog.plan import ID_TYPES, Applied, Constant, Expression, Variable
from etl.datalog.syntax import Call, Const, DatalogError, Items, Source, Term, Var
from etl.errors import did_you_mean

_CONSTANT_TYPES = {str: "text", int: "int", float: "float", bool: "bool"}
_JSON_PATH = re.compile(r'(\.(?:[^.\[\]"*]+|"[^"]+")|\[[0-9]{1,9}\])*')
_CONVERSIONS = {"text": "text(X)", "int": "int(X)", "float": "float(X)", "texts": "[X] or split(X, Sep)"}

Bound = Mapping[str, str]


class UnboundError(DatalogError):
    """A variable has no value yet. Another order, or splitting a choice, may still give it one."""


def common_type(one: str, other: str) -> str | None:
    """The type that holds the values of both, or None when they can never be equal."""
    both = {one, other}
    if len(both) == 1:
        return one
    if both == {"int", "float"}:
        return "float"
    if both <= ID_TYPES:
        return None if "session" in both else one
    return "text" if both <= ID_TYPES | {"text"} else None


class Typer:
    """Turns the terms of one source into typed expressions."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def expression(self, term: Term, bound: Bound) -> Expression:
        match term:
            case Var(name="_"):
                raise self.source.error(term.at, '"_" has no value to use here; name a variable')
            case Var():
                if term.name not in bound:
                    raise self.unbound(term, bound)
                return Variable(term.name, bound[term.name])
            case Const(value=None):
                raise self.source.error(term.at, "no value is null; to find a missing one, write atom(column: null)")
            case Const():
                assert term.value is not None
                return Constant(term.value, _CONSTANT_TYPES[type(term.value)])
            case Items():
                items = [self.fit(item, "text", bound, "a list") for item in term.items]
                return Applied(f"[{holes(len(items))}]::varchar[]", tuple(items), "texts")
        return self._function(term, bound)

    def unbound(self, variable: Var, bound: Bound) -> UnboundError:
        hint = did_you_mean(variable.name, (name for name in bound if "#" not in name))
        advice = hint or '; bind it in an atom that is not under "not", or with "="'
        return UnboundError(
            self.source.describe(variable.at, f"variable {variable.name} is unbound{advice}"), self.source
        )

    def comparable(self, term: Term, wanted: str, bound: Bound, place: str) -> Expression:
        """The term as a value that can be compared with one of the wanted type."""
        value = self._coerced(self.expression(term, bound), wanted, term.at)
        if common_type(value.type, wanted) is None:
            raise self._mismatch(term, value.type, wanted, place)
        return value

    def fit(self, term: Term, wanted: str, bound: Bound, place: str) -> Expression:
        """The term as a value that can be stored as the wanted type."""
        value = self.comparable(term, wanted, bound, place)
        if (value.type, wanted) == ("float", "int"):
            raise self._mismatch(term, value.type, wanted, place)
        return value

    def apply(self, call: Call, forms: Sequence[Builtin], bound: Bound) -> Applied:
        if call.named:
            raise self.source.error(call.named[0].at, f"{call.name} takes its arguments by position; drop the name")
        usage = " or ".join(f"{call.name}({', '.join(form.parameters)})" for form in forms)
        if len(call.args) != len(forms[0].parameters):
            raise self.source.error(call.at, f"wrong number of arguments; write {usage}")
        values = [self.expression(term, bound) for term in call.args]
        for form in forms:
            if all(map(_accepts, form.parameters, values)):
                return self._applied(form, call, values)
        given = ", ".join(value.type for value in values)
        wanted = f"write {usage}" if call.name.isidentifier() else "it takes numbers; see int(X), concat and seconds"
        raise self.source.error(call.at, f'wrong type: "{call.name}" cannot take ({given}); {wanted}')

    def _function(self, call: Call, bound: Bound) -> Expression:
        if call.name in AGGREGATES:
            raise self.source.error(call.at, f"{call.name} is an aggregate; write N = {call.name} X {{ atoms }}")
        if call.name not in FUNCTIONS:
            advice = did_you_mean(call.name, FUNCTIONS) or "; atoms and tests stand alone, between commas"
            raise self.source.error(call.at, f'no function "{call.name}"{advice}')
        if call.name == "concat" and len(call.args) > 2 and not call.named:
            parts = tuple(self.expression(term, bound) for term in call.args)
            sql = reduce("{} || {}".format, (f"{{{index}}}::varchar" for index in range(len(parts))))
            return Applied(f"({sql})", parts, "text")
        return self.apply(call, FUNCTIONS[call.name], bound)

    def _applied(self, form: Builtin, call: Call, values: list[Expression]) -> Applied:
        sql = form.sql
        for index, (parameter, term) in enumerate(zip(form.parameters, call.args, strict=True)):
            value = values[index] = self._coerced(values[index], parameter, term.at)
            if parameter == "regex":
                has_group = not isinstance(value, Constant) or self._groups(str(value.value), term.at) > 0
                sql = sql.replace("{group}", str(int(has_group)))
            elif parameter == "path":
                values[index] = self._path(value, term.at)
        return Applied(sql, tuple(values), form.result)

    def _groups(self, pattern: str, at: int) -> int:
        options = re2.Options()
        options.log_errors = False
        try:
            return int(re2.compile(pattern, options).groups)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
            advice = "the syntax is RE2, with no look-around or back-reference"
            raise self.source.error(at, f"bad regular expression ({reason}); {advice}") from None

    def _path(self, value: Expression, at: int) -> Expression:
        if not isinstance(value, Constant):
            return Applied("('$.' || {0})", (value,), "text")
        path = str(value.value).removeprefix("$")
        path = path if path[:1] in ("", ".", "[") else f".{path}"
        if not _JSON_PATH.fullmatch(path):
            raise self.source.error(at, 'bad JSON path; write it like "items[0].name"')
        return Constant(f"${path}", "text")

    def _coerced(self, value: Expression, wanted: str, at: int) -> Expression:
        if not (wanted == "time" and isinstance(value, Constant) and isinstance(value.value, str)):
            return value
        try:
            moment = datetime.fromisoformat(value.value)
            return Constant(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment, "time")
        except (ValueError, OverflowError):
            raise self.source.error(
                at, 'this is not a time; write it like "2026-03-01" or "2026-03-01 14:30"'
            ) from None

    def _mismatch(self, term: Term, found: str, wanted: str, place: str) -> DatalogError:
        subject = term.name if isinstance(term, Var) and "#" not in term.name else "this"
        advice = f"convert it with {_CONVERSIONS[wanted]}" if wanted in _CONVERSIONS else "check the order of arguments"
        if "json" in (found, wanted):
            advice = 'read JSON with field(Json, "name")'
        return self.source.error(term.at, f"wrong type: {subject} is {found}, but {place} needs {wanted}; {advice}")


def holes(count: int, start: int = 0) -> str:
    return ", ".join(f"{{{index}}}" for index in range(start, start + count))


def _accepts(parameter: str, value: Expression) -> bool:
    if parameter in ("text", "regex", "path"):
        return value.type in ID_TYPES or value.type in ("text", "json")
    if parameter == "number":
        return value.type in ("int", "float")
    if parameter == "time" and isinstance(value, Constant):
        return value.type == "text"
    return parameter in ("any", value.type)
