"""What pending requests would cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from etl.distill.models import Model, tokens
from etl.distill.pending import worded
from etl.distill.requests import Request
from etl.sections import DistillSettings


@dataclass(frozen=True)
class Estimate:
    """`cost_usd` is None for a model without a known price."""

    requests: int
    kinds: dict[str, int]
    input_tokens: int
    cost_usd: float | None
    budget_usd: float
    within_budget: int
    destination: str


def estimate(con: DuckDBPyConnection, requests: Sequence[Request], settings: DistillSettings) -> Estimate:
    model, sizes = Model.of(con, settings), [tokens(request) for request in worded(con, requests)]
    total, within = 0.0, 0
    for size in sizes:
        total += model.price(size) or 0
        within += total <= settings.budget_usd
    counts = dict(Counter(sorted(request.extractor.name for request in requests)))
    cost = None if model.rates is None else round(total, 4)
    return Estimate(len(sizes), counts, sum(sizes), cost, settings.budget_usd, within, model.destination)
