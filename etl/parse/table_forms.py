"""What each word table may hold. A user's additions are checked against it once, so that no parser or hook fails."""

import re
from typing import Annotated, Any, Literal

import re2
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from etl.config import describe_invalid
from etl.errors import EtlError
from etl.tables import Table


def _compiled(expression: str, replacement: str = "") -> re.Pattern[str]:
    try:
        re.compile(expression).sub(replacement, "")
        return re.compile(f"(?:{expression})")
    except (re.error, IndexError, OverflowError, RecursionError) as error:
        advice = "; write (?i:...) around the part that it is for" * ("global flags" in str(error))
        raise ValueError(f"'{expression}' is a bad regular expression: {error}{advice}") from error


def _alternative(expression: str) -> str:
    if _compiled(expression).groupindex or re.search(r"\\[1-9]", expression.replace("\\\\", "")):
        raise ValueError(f"'{expression}' is joined with other expressions, and so cannot name or refer to a group")
    return expression


def _with_group(name: str, expression: str) -> str:
    if name not in _compiled(expression).groupindex:
        raise ValueError(f"'{expression}' needs a group (?P<{name}>...)")
    return expression


def _re2(expression: str) -> str:
    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(expression, options)
    except re2.error as error:
        raise ValueError(f"'{expression}' is a bad RE2 expression: {error.args[0].decode(errors='replace')}") from error
    return expression


def _words(text: str) -> str:
    if not text.strip() or "\n" in text:
        raise ValueError("write some text, on one line")
    return text


def _choices(text: str) -> str:
    words = [word for token in text.removeprefix("^").split() for word in token.removesuffix("?").split("|")]
    if not words or not all(words):
        raise ValueError(f"'{text}' has an empty word")
    return text


Regex = Annotated[str, AfterValidator(_compiled)]
Alternative = Annotated[str, AfterValidator(_alternative)]
Replacements = list[Annotated[tuple[str, str], Field(strict=False), AfterValidator(lambda pair: _compiled(*pair))]]
Re2 = Annotated[str, AfterValidator(_re2)]
Words = Annotated[str, AfterValidator(_words)]
Choices = Annotated[Words, AfterValidator(_choices)]
EntryType = Literal["learned", "decision", "fact", "pattern", "investigation"]
Rate = Annotated[float, Field(ge=0, le=1e6)]


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class _Runner(_Form):
    cues: list[Words]
    fail: Alternative
    passed: Alternative = Field(alias="pass")
    in_parts: bool = False
    needs_test_command: bool = False
    title_cues: list[Words] = []
    titles: list[Regex] = []
    mentions: list[Regex] = []
    message: Annotated[str, AfterValidator(lambda text: _with_group("message", text))] = ""
    file: Annotated[str, AfterValidator(lambda text: _with_group("file", text))] = ""
    file_follows: bool = False
    end: Regex = ""
    rather: Regex = ""
    last_message: bool = False
    title_follows: bool = False
    frame_cue: Words = ""


class _Errors(_Form, extra="allow"):
    __pydantic_extra__: dict[str, list[Alternative]]
    lead_ins: Replacements
    varying: Replacements
    ids: Replacements
    plain_filters: list[Words]
    shows_history: list[Words]
    seldom_fail: list[Words]
    subjects: dict[Literal["on", "below", "above"], list[Regex]]


class _Wrapper(_Form):
    skip: int = Field(0, ge=0, le=100)
    after_dashes: bool = False
    after_option: list[Words] = []
    script: Literal["first", "joined"] = "first"
    needed: Words = Field("", alias="with")
    unless: list[Words] = []
    keep: bool = False
    remote: bool = False


class _Programs(_Form):
    windows_extensions: list[Words]
    wrappers: dict[Choices, _Wrapper]
    clients: dict[Words, dict[Literal["operands", "options", "or_options", "unless"], list[Words]]]
    valued_options: dict[Choices, list[Words]]


class _Operations(_Form, extra="allow"):
    __pydantic_extra__: dict[str, list[Choices]]
    operations: dict[str, list[Choices]]
    script_words: dict[str, list[Words]]
    without_script: dict[str, Words]


class _Cue(_Form):
    name: Words
    weight: int = Field(0, ge=-1000, le=1000)
    phrases: list[Re2] = Field([], min_length=1)
    openers: list[Re2] = Field([], min_length=1)
    patterns: list[Re2] = Field([], min_length=1)


class _Band(_Form):
    name: Words
    shortest: int = Field(alias="from")
    weight: int


class _Cues(_Form, extra="allow"):
    __pydantic_extra__: dict[str, list[_Cue]]
    lightest: int = 0
    longest_message: int = 0
    length: list[_Band] = []
    shape: dict[str, int] = {}


class _Reasons(_Cues):
    asides: list[Alternative]
    explaining: list[Words]


class _Phrases(_Form):
    labels: dict[str, list[Choices]]
    systems: dict[Words, list[Words]]


class _Claims(_Form, extra="allow"):
    __pydantic_extra__: dict[str, list[Alternative]]
    ignored: list[Words]
    same: dict[Words, Words]


class _Notes(_Form, extra="allow"):
    __pydantic_extra__: dict[str, list[Alternative]]
    prefixes: dict[Annotated[str, Field(pattern="^[A-Z]+$")], EntryType]
    kinds: dict[Words, EntryType]


class _Git(_Form, extra="allow"):
    __pydantic_extra__: dict[str, list[Alternative]]
    fetched_from: list[Words]
    detached_head: list[Words]
    committing: list[Words]
    readers: list[Words]
    scripting: list[Words]
    changing: list[Words]


class _Prose(_Form, extra="allow"):
    __pydantic_extra__: dict[str, list[Alternative]]
    plain_starts: list[Words]
    dependent_starts: list[Words]


class _Requests(_Form, extra="allow"):
    __pydantic_extra__: dict[str, list[Words]]
    documents: list[Alternative]
    specs: list[Alternative]


class _Doubt(_Form):
    name: Words
    weight: float = Field(ge=0, le=1)
    question: list[Re2] = []
    answer: list[Re2] = []
    typed: list[Re2] = []
    meaning: list[Re2] = []


class _Price(_Form):
    input: Rate
    output: Rate
    cache_write: Rate = 0
    cache_write_1h: Rate = 0
    cache_read: Rate = 0
    fast_factor: Rate = 1


class _Prices(_Form):
    source: str
    models: dict[str, _Price]


_FORMS: dict[str, Any] = {
    "accounts": dict[str, list[Alternative]],
    "answers": dict[str, list[_Doubt]],
    "claims": _Claims,
    "corrections": _Cues,
    "cues": _Cues,
    "drift": dict[str, list[Words]],
    "errors": _Errors,
    "git": _Git,
    "notes": _Notes,
    "operations": _Operations,
    "phrases": _Phrases,
    "prices": _Prices,
    "programs": _Programs,
    "prose": _Prose,
    "reasons": _Reasons,
    "repository": dict[str, list[Alternative]],
    "requests": _Requests,
    "runners": dict[str, _Runner],
    "silencing": dict[str, list[Alternative]],
}
# The tables that take no additions, and why.
FIXED = {
    "accounts": "its expressions are made for one another",
    "answer_checks": "answers are checked without loading packs",
    "demands": "its expressions are made for one another",
    "english": "recall and the hooks read it without loading packs",
    "landmarks": "transcripts are read without packs",
    "plans": "`etl drift` reads a spec without loading packs",
    "removals": "its expressions are made for one another",
    "repository": "repositories are read without packs",
    "secrets": "secrets are redacted before packs are loaded",
    "tags": "your own tags go under [knowledge.tags] in the config file",
}


def check_table(name: str, table: Table) -> None:
    try:
        TypeAdapter(_FORMS[name]).validate_python(table)
    except ValidationError as error:
        raise EtlError(describe_invalid(error).replace("Value error, ", "")) from error
