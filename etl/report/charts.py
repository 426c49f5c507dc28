"""Stacked bars of spend, drawn by matplotlib as SVG that takes its colours and type from the page.

No user's text is given to matplotlib, which would read dollar signs in it as mathematics.
"""

import io
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from math import ceil, floor, log10
from xml.etree import ElementTree

from markupsafe import Markup

from etl.report.wording import period_name, series_name
from etl.store.reading import Row
from etl.text import dollars

SVG = "{http://www.w3.org/2000/svg}"
TICK_FORMATS = {"day": "%d %b", "week": "%d %b", "month": "%b %Y", "year": "%Y"}
STARTS: dict[str, Callable[[date], bool]] = {
    "day": lambda day: True,
    "week": lambda day: day.weekday() == 0,
    "month": lambda day: day.day == 1,
    "year": lambda day: day.day == day.month == 1,
}
HEIGHT = 190
FONT_SIZE = 12
TICK_WIDTH = 80


def periods_of(series: Sequence[Row], grain: str) -> list[date]:
    """The start of each bar, those without spend too."""
    spent: list[date] = sorted({period for row in series for period, _ in row["periods"]})
    days = (spent[0] + timedelta(days=n) for n in range((spent[-1] - spent[0]).days + 1))
    return [day for day in days if STARTS[grain](day)]


def spend_chart(series: Sequence[Row], grain: str, width: int) -> Markup:
    """`width` is in CSS pixels, at which the chart's type has the size of the page's."""
    from matplotlib import style
    from matplotlib.figure import Figure

    periods = periods_of(series, grain)
    tips: dict[str, tuple[int, str]] = {}
    # The user's matplotlibrc is for their own charts.
    with style.context(["default", {"svg.fonttype": "none", "font.size": FONT_SIZE, "text.parse_math": False}]):
        figure = Figure(figsize=(width / 72, HEIGHT / 72), frameon=False)
        axes = figure.add_axes((0.0, 0.0, 1.0, 1.0), frameon=False)
        tops = dict.fromkeys(periods, 0.0)
        for row in series:
            bars = axes.bar(
                [periods.index(period) for period, _ in row["periods"]],
                [cost for _, cost in row["periods"]],
                bottom=[tops[period] for period, _ in row["periods"]],
                width=min(0.8, 60 * len(periods) / width),
                clip_on=False,
            )
            for bar, (period, cost) in zip(bars, row["periods"], strict=True):
                tops[period] += cost
                bar.set_gid(name := f"bar-{len(tips)}")
                tips[name] = (row["place"], f"{series_name(row)}, {period_name(period, grain)}: {dollars(cost)}")

        axes.set_xlim(-0.5, len(periods) - 0.5)
        axes.set_ylim(0, max(tops.values()) * 1.05)
        axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
        amounts = [amount for amount in axes.get_yticks() if amount <= axes.get_ylim()[1]]
        decimals = 0 if amounts[1] >= 1 else max(2, -floor(log10(amounts[1]) + 1e-9))
        labels = [f"${amount:,.{decimals if amount else 0}f}" for amount in amounts]
        axes.set_yticks(amounts, labels)
        step = ceil(len(periods) * TICK_WIDTH / width)
        ticks = range((step - 1) // 2, len(periods) - step // 3, step)
        axes.set_xticks(ticks, [periods[tick].strftime(TICK_FORMATS[grain]).lstrip("0") for tick in ticks])
        axes.tick_params(length=0, pad=7)
        axes.grid(axis="y", clip_on=False)
        axes.set_axisbelow(True)
        left = 12 + 7.5 * max(map(len, labels))
        axes.set_position((left / width, 26 / HEIGHT, 1 - (left + 14) / width, 1 - 34 / HEIGHT))
        drawing = io.BytesIO()
        figure.savefig(drawing, format="svg")
    return _inline(drawing.getvalue(), tips)


def _inline(drawing: bytes, tips: dict[str, tuple[int, str]]) -> Markup:
    """Without ids, which charts on one page would share, and without styles, so that dark mode applies."""
    top = ElementTree.fromstring(drawing)
    top.attrib = {"viewBox": top.attrib["viewBox"]}
    for part in top.findall(f"{SVG}metadata") + top.findall(f"{SVG}defs"):
        top.remove(part)
    for element in list(top.iter()):
        element.tag = element.tag.removeprefix(SVG)
        element.tail = None
        element.attrib.pop("clip-path", None)
        style, name = element.attrib.pop("style", ""), element.attrib.pop("id", "")
        if element.tag == "text":
            element.set("text-anchor", "end" if "text-anchor: end" in style else "middle")
        else:
            element.text = None
        if name in tips:
            element.set("class", f"series-{tips[name][0]}")
            ElementTree.SubElement(element, "title").text = tips[name][1]
    return Markup(ElementTree.tostring(top, encoding="unicode"))
