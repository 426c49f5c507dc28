"""Having a model answer what is pending, within a budget."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from etl.distill.answers import Answer, Tally, import_answers, is_forgotten, read_answers, store
from etl.distill.costs import Estimate, estimate
from etl.distill.models import Model, tokens
from etl.distill.pending import pending, worded
from etl.distill.requests import Request, Selection
from etl.distill.selecting import settings_with
from etl.distill.spending import spending
from etl.engine.reading import connect
from etl.errors import EtlError
from etl.ledger.reading import current_store
from etl.periods import now
from etl.read.redact import redact, redact_json
from etl.sections import DistillSettings
from etl.store.paths import PathLike, StorePaths, locate
from etl.store.reading import column

_ROUND = 12  # Answers are stored this many at a time, so that later requests know the entries of earlier ones.
_FAILURES_IN_A_ROW = 5
_UNATTENDED_TRIES = 2
_WAIT_SECONDS = 1800
_DEAREST = "select max(cost_usd) from added.model_calls where called_at > ?"


def import_file(file: Path, db: PathLike | None = None) -> Tally:
    tally = Tally()
    answers = [answer.model_copy(update={"called_at": None}) for answer in read_answers(file, tally)]
    import_answers(answers, locate(db).db, Selection(request_characters=settings_with().request_characters), tally)
    return tally


def answer_pending(
    db: PathLike | None,
    settings: DistillSettings,
    choose: Callable[[DuckDBPyConnection], Sequence[Selection]],
    agree: Callable[[Estimate], None] | None = None,
    progress: Callable[[int, int, float], None] | None = None,
    *,
    is_unattended: bool = False,
) -> Tally:
    """Send the pending requests, and store the answers.

    `agree` is called before the first request to a new destination, and raises to refuse. Each answer goes to a side
    file at once, so a kill loses nothing that was paid for. The store is closed while the model works.
    """
    paths, tally = locate(db), Tally()
    current_store(paths.db).close()
    with _alone(paths, _WAIT_SECONDS * is_unattended):
        _recover(paths, settings, tally)
        with connect(paths.db) as con:
            model, waiting = Model.of(con, settings), pending(con, *choose(con))
            failed = Counter(column(con, "select request_id from added.model_calls where not is_answered"))
            waiting.sort(key=lambda request: failed[request.id])
            budget, dearest = settings.budget_usd, 0.0
            if is_unattended:
                budget = max(settings.daily_budget_usd - spending(con)["last_day_cost_usd"], 0)
                # Each session's end starts a new run, so the cost of the dearest request is carried over from the last
                # day.
                dearest = column(con, _DEAREST, [now() - timedelta(days=1)])[0] or 0
                waiting = [request for request in waiting if failed[request.id] < _UNATTENDED_TRIES]
            is_new = agree and waiting and model.destination not in _agreed(paths)
            planned = estimate(con, waiting, settings) if is_new else None
        if waiting:
            model.check()
        if agree and planned:
            agree(planned)
            _append(paths.side / "destinations.txt", model.destination)
        _ask_all(paths, model, waiting, budget, dearest, tally, progress)
    return tally


def judge_specs(
    specs: Sequence[str],
    db: PathLike | None,
    agree: Callable[[Estimate], None],
    progress: Callable[[int, int, float], None],
) -> Tally:
    settings = settings_with()
    chosen = Selection(kinds=["drift"], specs=specs, request_characters=settings.request_characters)
    return answer_pending(db, settings, lambda _: [chosen], agree, progress)


def _ask_all(
    paths: StorePaths,
    model: Model,
    waiting: Sequence[Request],
    budget: float,
    dearest: float,
    tally: Tally,
    progress: Callable[[int, int, float], None] | None,
) -> None:
    spent, failures, before = 0.0, 0, tally.answered
    tally.pending = len(waiting)
    for start in range(0, len(waiting), _ROUND):
        with connect(paths.db) as con:
            wanted = [request for request in waiting[start : start + _ROUND] if not is_forgotten(con, request)]
            requests = {request.id: request for request in worded(con, wanted)}
        answers: list[Answer] = []
        try:
            for number, request in enumerate(requests.values(), start):
                if progress:
                    progress(number, len(waiting), spent)
                # A request's cost is known only afterwards, so it must fit the budget at the highest cost so far.
                expected = model.price(tokens(request))
                if spent + max(expected or 0, dearest) > budget or (expected is None and spent >= budget):
                    tally.warnings.append(f"the budget of ${budget:,.2f} does not cover the next request")
                    return
                reply = model.ask(request)
                cost = expected if reply.cost_usd is None else reply.cost_usd
                spent, dearest = spent + (cost or 0), max(dearest, cost or 0)
                if cost or not reply.is_fatal:
                    answer = Answer(
                        id=request.id, model=reply.model, answer=reply.answer, cost_usd=cost, called_at=now()
                    )
                    _append(_spool(paths), redact_json(answer.model_dump(mode="json")))
                    answers.append(answer)
                failures = failures + 1 if reply.problem else 0
                if reply.is_fatal or failures == _FAILURES_IN_A_ROW:
                    raise EtlError(redact(f"{reply.problem}. Earlier answers are kept, and the next run goes on"))
                if reply.problem:
                    tally.warnings.append(redact(f'request "{request.id}": {reply.problem}'))
        finally:
            store(answers, requests, paths.db, tally)
            _spool(paths).unlink(missing_ok=True)
            tally.pending = len(waiting) - (tally.answered - before)


def _recover(paths: StorePaths, settings: DistillSettings, tally: Tally) -> None:
    """Store what a killed run had paid for."""
    if _spool(paths).exists():
        answers = list(read_answers(_spool(paths), tally))
        import_answers(answers, paths.db, Selection(request_characters=settings.request_characters), tally)
        _spool(paths).unlink(missing_ok=True)


@contextmanager
def _alone(paths: StorePaths, seconds: float) -> Iterator[None]:
    """Hold a lock of distill's own, since two runs would pay for the same requests."""
    lock = FileLock(paths.make_side() / "distill.lock", timeout=seconds, mode=0o600)
    try:
        lock.acquire()
    except Timeout as error:
        raise EtlError("another `etl distill` is at work on this store") from error
    try:
        yield
    finally:
        lock.release()


def _spool(paths: StorePaths) -> Path:
    return paths.side / "answers.jsonl"


def _agreed(paths: StorePaths) -> list[str]:
    file = paths.side / "destinations.txt"
    return file.read_text("utf-8").splitlines() if file.exists() else []


def _append(file: Path, line: str) -> None:
    with open(file, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as out:
        out.write(f"{line}\n")
