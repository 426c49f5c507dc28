"""What was done in a period, as data and as Markdown to send on."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from math import fsum
from pathlib import Path

from pydantic import BaseModel

from etl.ledger.reading import current_store
from etl.parse.accounts.approaches import gist
from etl.parse.prose.sentences import sentences
from etl.periods import Moment, bounds, now, zone_named
from etl.resources import script
from etl.store.paths import PathLike
from etl.store.reading import ask, grouped, rows
from etl.store.scope import select_project
from etl.text import counted, dollars, markdown_line, markdown_prose

MOST_LISTED = 15
MOST_LEARNED = 8
LONGEST_LESSON = 300
_HEADINGS = {
    "merged": "Shipped",
    "open": "Open",
    "abandoned": "Abandoned",
    "reverted": "Reverted",
    "unknown": "Worked on, outcome unknown",
}


class Piece(BaseModel):
    """The ledger entries of one pull request, or one entry. Its cost is the whole, also from before the period."""

    project: str | None
    title: str
    approach_taken: str | None
    ticket: str | None
    pull_request_number: int | None
    entries: list[str]
    users: list[str]
    cost_usd: float | None
    tokens_total: int
    last_active_at: datetime | None


class Lesson(BaseModel):
    project: str | None
    key: str
    type: str
    content: str


class Digest(BaseModel):
    """`cost_usd` is what was spent within the period. `unchanged` is the work that changed nothing."""

    project: str | None
    since: datetime
    until: datetime
    cost_usd: float | None
    merged: list[Piece] = []
    open: list[Piece] = []
    abandoned: list[Piece] = []
    reverted: list[Piece] = []
    unknown: list[Piece] = []
    unchanged: list[Piece] = []
    learned: list[Lesson] = []

    @property
    def pieces(self) -> list[Piece]:
        return [piece for section in (*_HEADINGS, "unchanged") for piece in getattr(self, section)]

    def markdown(self) -> str:
        return "\n\n".join(_blocks(self))


def digest(
    *,
    since: Moment = "7d",
    until: Moment = None,
    db: PathLike | None = None,
    project: str | Path | None = None,
    all_projects: bool = False,
) -> Digest:
    """The work of a period by its outcome, and what was learned."""
    period = bounds(since or "7d", until)
    with current_store(db) as con:
        choice = {"project": select_project(con, project, all_projects), **period}
        sections = grouped(ask(con, "ledger/digest", **choice), lambda row: row["section"])
        learned = ask(con, "ledger/learned", limit=MOST_LEARNED, **choice)
        spent = rows(con, script("ledger/spending").format(key="project", order="key"), choice)[-1]
    return Digest.model_validate(
        {**choice, **sections, "until": period["until"] or now(), "cost_usd": spent["cost_usd"], "learned": learned}
    )


def _blocks(digest: Digest) -> Iterator[str]:
    first, last = _day(digest.since), _day(digest.until - timedelta(microseconds=1))
    yield f"# {markdown_line(_name(digest.project) if digest.project else 'All projects')}: {first} to {last}"
    if not digest.pieces and not digest.learned:
        yield "No work was recorded in this period."
        return
    yield (
        f"Spent in this period: {dollars(digest.cost_usd)}, estimated at API list prices. "
        "Each piece of work below shows its whole cost."
    )
    is_mixed = len({piece.project for piece in digest.pieces}) > 1
    is_team = len({user for piece in digest.pieces for user in piece.users}) > 1
    for section, heading in _HEADINGS.items():
        if pieces := getattr(digest, section):
            yield f"## {heading} ({len(pieces)}, {_cost(pieces)})"
            lines = [_line(piece, section, is_mixed, is_team) for piece in pieces[:MOST_LISTED]]
            rest = pieces[MOST_LISTED:]
            yield "\n".join([*lines, *([f"- and {len(rest)} more, {_cost(rest)}"] if rest else [])])
    if digest.unchanged:
        work = counted(len(digest.unchanged), "piece of work", "pieces of work")
        yield f"Also {work} that changed no file, such as questions and reviews: {_cost(digest.unchanged)}."
    if digest.learned:
        yield "## Learned"
        yield "\n".join(f"- {markdown_prose(_opening(lesson.content))}" for lesson in digest.learned)


def _line(piece: Piece, section: str, is_mixed: bool, is_team: bool) -> str:
    in_title = re.findall(r"#\d+|\w+-\d+", piece.title)
    request = piece.pull_request_number and f"#{piece.pull_request_number}"
    names = {request: request, piece.ticket: re.sub("^#", "issue #", piece.ticket or "")}
    details = [
        *([_name(piece.project)] if is_mixed and piece.project else []),
        *(shown for name, shown in names.items() if shown and name not in in_title),
        *(piece.users if is_team else []),
        dollars(piece.cost_usd),
    ]
    line = f"- **{markdown_prose(piece.title)}** " + markdown_line(f"({', '.join(details)})")
    if piece.approach_taken and section in ("merged", "unknown"):
        line += f"  \n  {markdown_prose(gist(piece.approach_taken))}"
    return line


def _opening(text: str) -> str:
    """The first two sentences, and more while they are short."""
    said = sentences(" ".join(text.split()))
    while len(said) > 2 and len(" ".join(said)) > LONGEST_LESSON:
        said.pop()
    return " ".join(said)


def _cost(pieces: list[Piece]) -> str:
    costs = [piece.cost_usd for piece in pieces if piece.cost_usd is not None]
    return dollars(fsum(costs) if costs else None)


def _name(project: str) -> str:
    return project.rpartition("/")[2] or project


def _day(moment: datetime) -> str:
    return f"{moment.replace(tzinfo=UTC).astimezone(zone_named(None)):%Y-%m-%d}"
