"""Numbers, dates and names as the report writes them."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from etl.store.reading import Row
from etl.text import printable


def percent(part: float | None, whole: float | None) -> str:
    if part is None or not whole:
        return ""
    return "<1%" if 0 < part / whole < 0.005 else f"{part / whole:.0%}"


def rounded(number: int) -> str:
    for size, name in ((10**9, "billion"), (10**6, "million")):
        if number >= size:
            return f"{number / size:,.1f} {name}"
    return f"{number:,}"


def duration(seconds: int) -> str:
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def day_name(moment: datetime | None, zone: ZoneInfo) -> str:
    if moment is None:
        return "undated"
    try:
        return period_name(moment.replace(tzinfo=UTC).astimezone(zone), "day")
    except OverflowError:
        return period_name(moment, "day")


def period_name(start: date, grain: str) -> str:
    day = f"{start.day} {start:%b %Y}"
    return {"day": day, "week": f"week of {day}", "month": f"{start:%B %Y}", "year": str(start.year)}[grain]


def series_name(series: Row) -> str:
    return f"{series['members']:,} others" if series["members"] > 1 else printable(series["name"]) or "unknown"


def short_names(projects: Iterable[str]) -> dict[str, str]:
    """For each project, the fewest last parts of its path that tell it from the others."""
    names: dict[str, str] = {}
    parts = {project: project.split("/") for project in projects}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        endings = {project: "/".join(path[-depth:]) for project, path in parts.items()}
        uses = Counter(endings.values())
        names = {project: ending for project, ending in endings.items() if ending and uses[ending] == 1} | names
    return names
