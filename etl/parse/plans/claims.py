"""A requirement as claims that can be checked. By rules/tables/demands.toml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from etl.parse.plans.words import identifiers, is_coined, is_filler, is_general, parts, rivals, wording
from etl.parse.shell.commands import commands
from etl.parse.shell.operations import is_plumbing, known_programs
from etl.parse.shell.requests import named_paths
from etl.tables import listed_words, regex

# A claim's weight is the confidence with which its failure is reported. A failed FIRM or FAIR claim is a sure alarm, a
# LIKELY one an unsure alarm, and a LOOSE one only keeps the requirement from being surely met.
FIRM, FAIR, LIKELY, LOOSE = 0.85, 0.65, 0.5, 0.3
MAX_CLAIMS = 24

_NUMBERING = re.compile(
    r"^(?:\[.?\] )?(?:(?:[Ss]tep|[Tt]ask) \d+\w?|T\d{3}|\d+(?:\.\d+)+"
    r"|(?:[A-Z]{1,5}-?\d+(?:\.\d+)*|\w|\d+\w?)(?=[.:)\]]))[.:)\]]*\s"
)
_IS_NAME = re.compile(
    r"""[`"“].*|.*://.*|.*\(\)|--\w[\w-]+|[a-z]{2,}(?:\.[a-z]+)*[A-Z.][a-z]{2}\w*|\w+_\w+|(?:[A-Z][a-z]+){3,}"""
)
_QUOTED_NUMBER = re.compile(r"`v?\d[\d.]* ?[a-z%]*`")
_DECLARED = re.compile(r"(?:(?:func|def|fn|type|const|var|class|function) )?((?:--)?[A-Za-z_][\w-]*)[ ?:(=]")
_MENTION = re.compile(
    r"``.+?``|`(?:\\`|[^`])+`|[\"“][^\"”`]{2,60}[\"”]|https?://\S+|(?<![\w-])[\w.~/@-]*\w(?:\(\))?", re.ASCII
)
_NAME = re.compile(r"[.:@*&$<]?((?:--)?[A-Za-z_][\w.:-]*?)[?!:]?(?:/\d|\(.*\)| ?/?>)?")
_NUMBER = re.compile(r"(?<![\w.§/-])(v?\d+(?:[.,]\d+)*) ?(%|[a-z]+)?(?![\w/-])")
_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_CHECKS = ("test", "lint", "build", "format")


@dataclass(frozen=True)
class Claim:
    """`kind` is one of those that facts/drift.toml lists."""

    kind: str
    subject: str
    weight: float = LOOSE
    is_new: bool = False
    """The work must add it, so it does not count if it was there before."""
    detail: str = ""
    """By kind: a value's unit, a run's operation, a sketch's code, or a mark of how a name or file was asked for."""


@dataclass
class Reading:
    """What was read from one requirement: its claims, and the words by which its work is searched for."""

    text: str
    is_plan: bool
    claims: list[Claim] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    named: list[str] = field(default_factory=list)
    """The words that its names are made of."""
    home: str | None = None
    """The file that it is about."""
    role: str | None = None
    """Whether only `tests` or `docs` can meet it."""
    is_binding: bool = True
    """It is not optional, not marked as done already, and not a prohibition."""
    is_order: bool = False
    is_feature: bool = False
    """It asks in plain words for something new."""
    is_removal: bool = False
    is_prohibition: bool = False
    until: int = 0
    """As in `Requirement`."""


class _Mention(NamedTuple):
    """A name as written, with the lower-case text before and after it. In that text each name is a §."""

    written: str
    before: str
    after: str
    is_first: bool


def is_english(texts: list[str]) -> bool:
    """Whether these texts are English. Few words count as English, since they may lack any common word."""
    prose = re.sub(r"`[^`]*`|\S*[\d_/.]\w+", " ", " ".join(texts))
    words = re.findall(r"[^\W\d]+", prose)
    if sum(not letter.isascii() for word in words for letter in word) > sum(map(len, words)) / 4:
        return False
    return len(words) < 40 or sum(len(w) > 2 and (is_filler(w) or is_general(w)) for w in words) > len(words) / 8


def read_claims(text: str, lead: str, code: str, *, is_plan: bool, is_readable: bool = True) -> Reading:
    """The claims of one requirement. Unless it `is_readable`, which means English, only its names are used."""
    is_finished = is_plan and bool(wording("finished").search(f"{text} {lead}"))
    text = _NUMBERING.sub("", re.sub(r"(`[^`]*`)|\*\*|__(?= )", r"\1", text))
    masked, mentions = _masked(text)
    prose, above = masked.lower().strip(), _masked(lead.replace("**", ""))[0].lower().split(" > ")
    if wording("tests_pass").match(prose):
        return Reading(text, is_plan, [Claim("run", "the tests", FIRM, detail="test")])
    is_readable = is_readable and is_english([text])
    reading = Reading(text, is_plan, role=_role(prose, above[-1] if is_plan else ""))
    reading.is_prohibition = bool(wording("prohibition").search(prose))
    reading.is_removal = bool(wording("removal").search(prose))
    reading.is_order = bool(regex("plans", "imperative").match(prose))
    reading.is_feature = not (mentions or code) and bool(wording("builds").match(prose))
    is_optional = wording("optional").search(" > ".join([prose, *above[-2:]]))
    reading.is_binding = not (is_optional or is_finished or reading.is_prohibition)

    for mention in mentions:
        stance = _stance(mention, above[-1]) if is_readable else "plain"
        reading.claims += _claims(mention, stance, above, is_plan)
        if stance in ("plain", "created", "changed") and not _path(mention.written):
            reading.named += parts(mention.written)
    is_run = any(claim.kind == "run" for claim in reading.claims)
    if not is_run:
        _place(reading, prose, lead, above)
    reading.claims = [*reading.claims[:MAX_CLAIMS], *_sketch(code)]
    if is_readable and not is_run:
        _read_prose(reading, masked)
    most = FIRM if reading.is_binding else LOOSE if is_finished else LIKELY
    reading.claims = list(dict.fromkeys(replace(claim, weight=min(claim.weight, most)) for claim in reading.claims))
    return reading


def _role(prose: str, heading: str) -> str | None:
    is_new_work = not wording("is_there").search(prose)
    for role in ("docs", "tests"):
        if wording(f"for_{role}").search(prose) or (is_new_work and wording(f"under_{role}").fullmatch(heading)):
            return role
    return None


def _place(reading: Reading, prose: str, lead: str, above: list[str]) -> None:
    """Find the file, or the kind of file, in which the work must be, and add a claim for it."""
    homes = _homes(lead)
    files = [one.subject for one in reading.claims if one.kind == "file" and (one.weight > LOOSE or prose[0] == "§")]
    reading.home = next(iter(files + [one.subject for one in homes[-1:]]), None)
    if document := re.search(r"\b(?:readme|changelog)\b", prose):
        reading.home = document[0].upper()
        reading.claims.append(Claim("file", reading.home, FIRM if reading.is_plan else LIKELY))
    elif reading.is_plan and not files and not wording("points").search(" ".join(above)):
        if homes:
            reading.claims.append(homes[-1] if len(homes) == 1 else replace(homes[-1], weight=LOOSE))
        elif reading.role and not wording("is_there").search(prose):
            reading.claims.append(Claim("role", reading.role, FIRM))


def _homes(lead: str) -> list[Claim]:
    """The files named in the nearest heading that has any, except those named only as a source or an aside."""
    for title in reversed(lead.replace("**", "").split(" > ")):
        detail = "outright" * bool(regex("plans", "file_label").fullmatch(title))
        paths = [
            Claim("home", path, FIRM, bool(wording("is_created").match(mention.after)), detail)
            for mention in _masked(title)[1]
            if (path := _path(mention.written)) and not path.endswith("/")
            if _stance(mention, "") not in ("aside", "removed") and not wording("source").search(mention.before)
        ]
        if paths:
            return paths
    return []


def _read_prose(reading: Reading, masked: str) -> None:
    meant = wording("illustration").sub(" ", wording("place").sub("", masked))
    weight = LOOSE if reading.is_plan else LIKELY
    if not reading.is_removal:
        reading.claims += [*_values(meant), *_choices(meant, reading.is_plan)][:MAX_CLAIMS]
    kind = wording("test_kind").search(meant) if reading.role == "tests" else None
    if kind and not is_filler(kind[1]) and not is_general(kind[1]):
        reading.claims.append(Claim("topic", kind[1], weight))
    # Every test has the word "test".
    meant = re.sub(r"(?i)\btests?\b", " ", meant) if reading.role == "tests" else meant
    reading.words = [word for word in (*parts(meant), *reading.named) if not is_filler(word)]
    if reading.claims and all(map(is_general, reading.words)):
        reading.words = []
    if reading.words:
        reading.claims.append(Claim("words", " ".join(dict.fromkeys(reading.words)), LIKELY))


def _masked(text: str) -> tuple[str, list[_Mention]]:
    """The text with § for each name, and the names."""
    names = []

    def mask(found: re.Match[str]) -> str:
        if _QUOTED_NUMBER.fullmatch(found[0]) or not (_IS_NAME.fullmatch(found[0]) or _path(found[0])):
            return found[0].strip("`")
        names.append(found[0])
        return "§"

    masked = _MENTION.sub(mask, text.replace("§", " "))
    pieces, mentions = masked.lower().split("§"), []
    for at, name in enumerate(names[: 2 * MAX_CLAIMS], 1):
        before = re.split(r"(?<!\.\w)[.;!] ", "§".join(pieces[:at]))[-1]
        is_first = at == 1 and not re.search(r"\w", pieces[0])
        mentions.append(_Mention(name, before[-300:], "§".join(pieces[at:])[:300], is_first))
    return masked, mentions


@lru_cache(1024)
def _path(mention: str) -> str | None:
    bare = re.sub(r"^~(?!/)|:~?[\d,–-]+$|:\w+(?:\(\))?$", "", mention.strip("`"))
    if bare.endswith((".log", ".lock")) or not re.fullmatch(r"[\w.~@+/\\:\[\]()-]+", bare):
        return None
    plain = re.sub(r"[\[\]()]", "_", bare)
    return bare.replace("\\", "/").removeprefix("./") if named_paths(plain) else None


def _stance(mention: _Mention, heading: str) -> str:
    """What the requirement wants done with a name: created, changed, removed or replaced; else plain or aside."""
    _, before, after, _ = mention
    if wording("aside").search(before) or wording("former").search(before):
        return "aside"
    if wording("removed").search(before) or wording("is_removed").match(after):
        return "removed"
    if (wording("replaced").search(before) and wording("by_another").match(after)) or wording("is_replaced").match(
        after
    ):
        return "replaced"
    if re.search(r"\bexisting\b[^,]*$", before):
        return "plain"
    if wording("created").search(before) or wording("is_created").match(after):
        return "created"
    if not before.strip() and wording("removes").match(heading):
        return "removed"
    return "changed" if wording("changed").search(before) else "plain"


def _claims(mention: _Mention, stance: str, above: list[str], is_plan: bool) -> list[Claim]:
    bare = mention.written.replace("\\`", "").strip('`"“” ')
    if stance == "aside" or not re.search(r"[A-Za-z]", bare):
        return []
    if path := _path(mention.written):
        return list(_file(path, mention, stance, above, is_plan))
    is_told = bool(wording("run").search(mention.before))
    is_leading = mention.is_first or (is_plan and wording("check_label").fullmatch(mention.before))
    if mention.written[0] == "`" and (is_told or (is_leading and " " in bare)) and (runs := _runs(bare, is_told)):
        return runs
    simple = _NAME.fullmatch(bare) if mention.written[0] not in '"“' else None
    name = simple[1] if simple else None
    if name and "-" not in name:
        name = re.split(r"[.:]+", name)[-1] or name
    declared = found[1] if (found := _DECLARED.match(bare)) and is_coined(found[1]) else None
    if stance == "removed":
        return [
            Claim(
                "no name",
                name or declared or bare,
                LIKELY,
                detail="whole" * bool(wording("whole").match(mention.after)),
            )
        ]
    if stance == "replaced":
        return (
            [Claim("no name", name)]
            if name and re.search(r"\b(?:rename|replace)", mention.before + mention.after)
            else []
        )
    is_listed = mention.is_first and is_plan and not mention.after.startswith(": §") and len(above[-1]) < 60
    is_new = stance == "created" or (is_listed and bool(wording("brings").search(above[-1])))
    is_new |= is_plan and bool(wording("in_new_file").search(mention.before))
    # A plan also names things that it only uses, and those need not appear in any edit.
    weight = LOOSE if is_plan and not is_new else FIRM
    if name:
        detail = (
            "changed"
            if wording("updated").fullmatch(mention.before) and not wording("by_another").match(mention.after)
            else "place" * bool(is_plan and wording("locates").search(mention.before))
        )
        return [Claim("name", name, weight if is_coined(name) else min(weight, LIKELY), is_new, detail)]
    if declared and declared.startswith("--"):
        return [Claim("name", declared, weight, is_new)]
    named = [Claim("name", declared, weight, is_new)] if declared and is_new else []
    return [*named, Claim("code", bare, LIKELY if stance != "plain" or not is_plan else LOOSE)]


def _file(path: str, mention: _Mention, stance: str, above: list[str], is_plan: bool) -> Iterator[Claim]:
    _, before, after, is_first = mention
    if stance == "removed":
        # In "remove `a.py` imports" the file stays.
        yield Claim("no file", path, LOOSE if is_plan and re.match(r" (?!file|and)\w+", after) else FIRM)
    elif stance == "replaced":
        if "rename" in before + after:
            yield Claim("no file", path)
        elif not wording("source").search(before):
            yield Claim("file", path)
    elif stance == "created":
        # To "add" a file may be to add it to a list in the docs.
        detail = "outright" * (is_plan and not re.search(r"\badd", before))
        yield Claim("file", path, LIKELY if path.endswith("/") else FIRM, is_new=True, detail=detail)
    elif not is_plan:
        yield Claim("file", path, FIRM if "/" in path.strip("/") and not path.startswith((".", "~", "/")) else LIKELY)
    elif not wording("points").search(f"{before} {after} {' '.join(above[-2:])}"):
        is_in_list = bool(wording("lists_files").search(above[-1]))
        is_first |= is_in_list and not after.strip() and bool(wording("label").fullmatch(before))
        is_listed = is_first and (wording("alters").search(f"{above[-1]} {after[:30]}") or not is_english([after]))
        if is_first or stance == "changed":
            weight = FIRM if (is_listed or not is_first) and not path.endswith("/") else LOOSE
            yield Claim("file", path, weight, detail="outright" * (is_first and is_in_list))


def _runs(typed: str, is_told: bool) -> list[Claim]:
    return [
        Claim("run", " ".join([one.program, *one.args]), FIRM if check else LIKELY, detail=check)
        for one in commands(typed)
        if not is_plumbing(one.program) and (is_told or one.program in known_programs())
        for check in [one.operation if one.operation in _CHECKS else ""]
    ]


def _sketch(code: str) -> list[Claim]:
    lines = [line for line in code.split("\n") if line.strip() and not wording("comment").match(line)]
    code = "\n".join(lines)
    is_shell = lines and "(" not in code and any(one.program in known_programs() for one in commands(lines[0][:300]))
    if is_shell or not (identifiers(code) or len(parts(code)) > 2):
        return []
    defined = [name for found in wording("definition").findall(code) for name in found if is_coined(name)]
    return [*(Claim("name", name) for name in defined[:6]), Claim("sketch", "the code block", detail=code)]


def _values(masked: str) -> Iterator[Claim]:
    spelled = rf"\b({'|'.join(_NUMERALS[2:])})(?= (?:\w*seconds|minutes|hours|days|times|retries|attempts)\b)"
    masked = re.sub(spelled, lambda found: str(_NUMERALS.index(found[1])), masked)
    # The number of "Table 2:" is a label.
    for number, unit in _NUMBER.findall(re.sub(r"^\w+ \d+\b", "", masked)):
        if unit not in ("st", "nd", "rd", "th", "x") and not re.fullmatch(r"v\d+", number):
            yield Claim("value", number.replace(",", ""), LIKELY, detail=unit)


def _choices(masked: str, is_plan: bool) -> Iterator[Claim]:
    products = {word.lower() for found in wording("product").findall(masked) for word in found if word}
    for word in dict.fromkeys(re.findall(r"[a-z]+", masked.lower())):
        is_rival = rivals(word) and (word not in listed_words("drift", "everyday") or word in products)
        if (is_rival or (word in products and not is_plan)) and not is_general(word) and not is_filler(word):
            yield Claim("choice", word, LOOSE if is_plan else LIKELY)
