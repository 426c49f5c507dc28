"""Requests about the requirements of specs and approved plans."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from math import log

from duckdb import DuckDBPyConnection

from etl.distill.requests import Request, Selection, shortened, written
from etl.engine.extractors import Extractor
from etl.parse.plans import MAX_CHARACTERS, PLANS
from etl.parse.plans.work import Passage, Work, read_work
from etl.resources import script
from etl.store.reading import Row, ask
from etl.text import one_line
from etl.words import terms

_FENCE = re.compile(r"\s*(?:```|~~~)[^`]*")
_CHARACTERS_A_LINE = 500
_ROOM_A_REQUIREMENT = 3000
_ROOM_A_STEP = 1500  # The steps of a plan are small, and share their evidence.
_LEAST_ROOM = 24_000
_LONGEST_PASSAGE = 2000
_LONGEST_REMARK = 500
_LEAD_IN = 130
_MOST_FILES = 150
_MOST_RUNS = 20
_ROUTINE = {"read", "search", "inspect", "git add", "git commit", "git diff", "git log", "git status"}
_SESSIONS = "select count(*) from local_sessions where $1 is null or project = $1"


def requests(con: DuckDBPyConnection, extractor: Extractor, selection: Selection) -> Iterator[Request]:
    """A plan is asked about line by line, since rules miss steps that are loosely written."""
    most = max(selection.request_characters // _CHARACTERS_A_LINE, 1)
    plans = {f"plan:{plan}": text for plan, *_, text in con.execute(PLANS).fetchall()}
    for row in ask(con, "distill/specs", **vars(selection)):
        plan = plans.get(row["spec_path"])
        lines, each = (_plan_lines(plan), _ROOM_A_STEP) if plan else (row["lines"], _ROOM_A_REQUIREMENT)
        room = min(max(len(row["lines"]) * each, _LEAST_ROOM), selection.request_characters)
        for start in range(0, len(lines), most):
            asked = [[row["subject"]], *lines[start : start + most]]
            about = (row["subject"], row["project"], row["ended_at"], row["sessions"], asked)
            yield Request(extractor, *about, spec=row["spec_path"], room=room)


def _plan_lines(plan: str) -> list[tuple[int, str, str]]:
    """Each line that has words, with its number and the fenced code below it."""
    found: list[tuple[int, str, list[str]]] = []
    is_code = False
    for number, line in enumerate(plan.lstrip("\n")[:MAX_CHARACTERS].split("\n"), 1):
        if _FENCE.fullmatch(line):
            is_code = not is_code
        elif is_code and found:
            found[-1][2].append(line.strip())
        elif any(map(str.isalpha, line)):
            found.append((number, line.rstrip()[:_LONGEST_PASSAGE], []))
    return [(number, line, "\n".join(code)) for number, line, code in found]


def write_prompts(con: DuckDBPyConnection, wanted: Sequence[Request]) -> None:
    found = ask(con, "distill/requirements", specs=[request.spec for request in wanted])
    by_line = {(row["spec_path"], row["line"]): row for row in found}
    for request in wanted:
        lines = [
            by_line.get((request.spec, line), {"hints": [], "evidence": []})
            | {"line": line, "requirement": text, "code": code}
            | ({"lead": ""} if request.spec.startswith("plan:") else {})
            for line, text, code in request.asked[1:]
        ]
        chosen = {"sessions": request.sessions, "spec": request.spec}
        stretches = con.execute(script("distill/stretches"), chosen).fetchall()
        work = read_work(con, stretches, None, request.spec)
        [(of_project,)] = con.execute(_SESSIONS, [request.project]).fetchall()
        work.is_partial |= len(stretches) < (len(request.sessions) if request.spec.startswith("plan:") else of_project)
        places = {row["id"]: row for row in ask(con, "distill/places", **chosen)}
        request.offered |= {f"L{one['line']}": {"number": one["line"], "text": one["requirement"]} for one in lines}
        asked = written("The lines to check, by label:", _lines(lines))
        shown, is_whole = _chosen(lines, work, request.room - len(asked) // 2)
        title = f"{'All' if is_whole else 'The closest parts'} of the work, by label:"
        request.prompt = "\n\n".join([asked, _outline(work), written(title, _pieces(request, shown, places))])


def _lines(lines: Sequence[Row]) -> Iterator[tuple[str, str]]:
    lead = ""
    for line in lines:
        if line["lead"] != lead:
            lead = line["lead"]
            yield "under", lead or "no heading"
        code = f"\n{shortened(line['code'], 500)}" * bool(line["code"])
        hints = f"\n(Hints: {' '.join(line['hints'])[:250]})" * bool(line["hints"])
        depth = ">" * ((len(line["requirement"]) - len(line["requirement"].lstrip())) // 2)
        yield f"L{line['line']}", f"{depth}{line['requirement'].strip()}{code}{hints}"


def _outline(work: Work) -> str:
    def paths(kind: str) -> str:
        found = sorted({one.path for one in work.passages if one.kind == kind and one.path})
        return ", ".join(found[:_MOST_FILES]) + ", and more" * (len(found) > _MOST_FILES) or "none"

    unseen = " (others may have changed unseen)" * work.is_partial
    return written(
        "The work in outline:", [(f"changed files{unseen}", paths("edit")), ("deleted files", paths("deletion"))]
    )


def _chosen(lines: Sequence[Row], work: Work, room: int) -> tuple[list[Passage], bool]:
    """The passages that fit the room, and whether all changed code is among them.

    What the rules cite, what people said and what was run come first. Then each line in turn adds its closest passage.
    """
    passages = [one for one in work.passages if one.text and one.kind not in ("output", "command", "deletion")]
    # "Now the tests:" announces an edit, which is there to be read.
    passages = [one for one in passages if one.path or len(one.text) > _LEAD_IN or not one.text.endswith(":")]
    last_runs = {run.passage.text: run for run in work.runs if not _ROUTINE & {run.operation, run.name}}
    runs = sorted(last_runs.values(), key=lambda run: run.operation in ("test", "lint", "build"))
    ran = []
    for run in reversed(runs[-_MOST_RUNS:]):
        text = f"{run.passage.text[:160]} => {'ok' if run.has_passed else 'failed'}"
        ran.append(Passage("command", None, text, run.passage.id, run.passage.session_id, run.passage.ts))
    cited = [[_passage_of(piece, passages + ran) for piece in line["evidence"]] for line in lines]
    said = list({one.id: one for one in reversed(passages) if one.is_human}.values())[-20:]
    code = [one for one in passages if one.path]
    first, *later = zip_longest(*cited, fillvalue=None) if any(cited) else [()]
    turns = [first, said, ran, *later[:1], *zip_longest(*_closest(lines, passages)), *later[1:], code]
    chosen: dict[Passage, None] = {}
    for passage in dict.fromkeys(one for turn in turns for one in turn if one):
        if (size := len(_shown(passage)) + 20) <= room:
            chosen[passage], room = None, room - size
    order = {passage: at for at, passage in enumerate(passages)}
    shown = sorted(chosen, key=lambda one: (one.path or "", one.kind == "command", order.get(one, -1)))
    return shown, all(one in chosen for one in code)


def _passage_of(piece: Row, passages: Sequence[Passage]) -> Passage:
    """The whole passage from which the rules took this piece of evidence, or else the piece itself."""
    for one in passages:
        if (one.id, one.path) == (piece["id"], piece["path"]) and piece["text"][:100] in one.text:
            return one
    line = piece["file_line"] if piece["kind"] == "checkout" else None
    return Passage(piece["kind"], piece["path"], piece["text"], piece["id"], piece["session_id"], line=line)


def _closest(lines: Sequence[Row], passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    held = [set(terms(f"{one.path or ''} {_shown(one)}")) for one in passages]
    uses = Counter(term for own in held for term in own)
    for line in lines:
        wanted = sorted(set(terms(f"{line['requirement']} {line['lead'][-80:]}")) & uses.keys())
        scores = [sum(log(1 + len(held) / uses[term]) for term in wanted if term in own) for own in held]
        yield [
            passages[at]
            for at in sorted(range(len(held)), key=lambda at: -scores[at])[: 8 if line["evidence"] else 3]
            if scores[at]
        ]


def _shown(passage: Passage) -> str:
    return shortened(passage.text, _LONGEST_PASSAGE if passage.path else _LONGEST_REMARK)


def _pieces(request: Request, passages: Sequence[Passage], places: dict[str, Row]) -> Iterator[tuple[str, str]]:
    """One piece for each call or message. Neighbouring passages overlap, so a line is shown once."""
    joined: dict[tuple[str, str | None, str | None], list[Passage]] = {}
    for passage in passages:
        joined.setdefault((passage.kind, passage.path, passage.id), []).append(passage)
    for (kind, path, id), own in joined.items():
        lines: list[str] = []
        for passage in own:
            recent = set(lines[-8:])
            lines += [line for line in _shown(passage).split("\n") if line not in recent]
        place = places.get(id or "", {"file": path, "line": own[0].line})
        excerpt = one_line(" ".join(lines))[:160]
        evidence = {"kind": kind, "path": path, "session_id": own[0].session_id, **place, "id": id, "excerpt": excerpt}
        what = ("person" if own[0].is_human else "said") if kind == "explanation" else kind
        yield " ".join(filter(None, (request.offer(evidence, kind, path, id), what, path))), "\n".join(lines)
