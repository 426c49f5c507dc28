"""Where the bars and labels of a chart of spend go. templates/spend.html draws them as SVG."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil, floor, log10

from etl.report.wording import period_name, series_name
from etl.store.reading import Row
from etl.text import dollars

TICK_FORMATS = {"day": "%d %b", "week": "%d %b", "month": "%b %Y", "year": "%Y"}
STARTS: dict[str, Callable[[date], bool]] = {
    "day": lambda day: True,
    "week": lambda day: day.weekday() == 0,
    "month": lambda day: day.day == 1,
    "year": lambda day: day.day == day.month == 1,
}
MOST_STEPS = 5
# In CSS pixels, from the top left corner.
TOP, BASE, HEIGHT = 8, 164, 190
DIGIT_WIDTH, DATE_WIDTH, WIDEST_BAR, MARGIN = 7.5, 80, 60, 14


@dataclass(frozen=True)
class Bar:
    x: float
    y: float
    width: float
    height: float
    series: int
    tip: str


@dataclass(frozen=True)
class Chart:
    """`amounts` are the labels of the grid's lines, by their y, and `dates` those under the bars, by their x."""

    height: int
    left: float
    right: float
    amounts: dict[float, str]
    dates: dict[float, str]
    bars: list[Bar]


def periods_of(series: Sequence[Row], grain: str) -> list[date]:
    """The start of each bar, those without spend too."""
    spent: list[date] = sorted({period for row in series for period, _ in row["periods"]})
    days = (spent[0] + timedelta(days=n) for n in range((spent[-1] - spent[0]).days + 1))
    return [day for day in days if STARTS[grain](day)]


def round_amounts(most: float) -> dict[float, str]:
    """From 0 up to `most`, in steps of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(most / MOST_STEPS))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if most <= power * factor * MOST_STEPS)
    decimals = 0 if step >= 1 else max(2, -floor(log10(step) + 1e-9))
    return {n * step: f"${n * step:,.{decimals if n else 0}f}" for n in range(floor(most / step) + 1)}


def spend_chart(series: Sequence[Row], grain: str, width: int) -> Chart:
    """`width` is in CSS pixels, at which the chart's type has the size of the page's."""
    periods = periods_of(series, grain)
    most = 1.05 * max(sum(dict(row["periods"]).get(period, 0) for row in series) for period in periods)
    amounts = round_amounts(most)
    left, right = MARGIN + DIGIT_WIDTH * max(map(len, amounts.values())), width - MARGIN
    slot, scale = (right - left) / len(periods), (BASE - TOP) / most
    centres = {period: left + slot * (number + 0.5) for number, period in enumerate(periods)}
    thickness = min(0.8 * slot, WIDEST_BAR)

    bars = []
    tops: dict[date, float] = dict.fromkeys(periods, BASE)
    for row in series:
        for period, cost in row["periods"]:
            tops[period] -= cost * scale
            tip = f"{series_name(row)}, {period_name(period, grain)}: {dollars(cost)}"
            bars.append(Bar(centres[period] - thickness / 2, tops[period], thickness, cost * scale, row["place"], tip))

    step = ceil(len(periods) * DATE_WIDTH / width)
    labelled = periods[(step - 1) // 2 : len(periods) - step // 3 : step]
    dates = {centres[period]: period.strftime(TICK_FORMATS[grain]).lstrip("0") for period in labelled}
    return Chart(HEIGHT, left, right, {BASE - amount * scale: label for amount, label in amounts.items()}, dates, bars)
