"""Time zones, and the bounds that people give to a report."""

import re
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from etl.errors import UsageError, did_you_mean

Moment = str | date | datetime | None


def zone_named(name: str | None) -> ZoneInfo:
    """The named zone, else this machine's."""
    if name is None:
        import tzlocal

        try:
            return ZoneInfo(tzlocal.get_localzone_name() or "UTC")
        except (LookupError, ValueError, OSError):
            return ZoneInfo("UTC")
    try:
        return ZoneInfo("UTC" if name.upper() == "UTC" else name)
    except (LookupError, ValueError, OSError) as error:
        hint = did_you_mean(name, sorted(available_timezones()))
        raise UsageError(f'no time zone "{name}" (names look like UTC or Europe/Paris){hint}') from error


def bounds(since: Moment, until: Moment = None, zone: ZoneInfo | None = None) -> dict[str, datetime | None]:
    """`since` and `until` in UTC, the first included and the second not. A day or month counts whole."""
    zone = zone or zone_named(None)
    first = None if since is None else _period(since, zone)[0]
    end = None if until is None else _period(until, zone)[1]
    if first and end and first >= end:
        raise UsageError(f"--since {since} is after --until {until}")
    return {"since": first, "until": end}


def _period(moment: str | date, zone: ZoneInfo) -> tuple[datetime, datetime]:
    given = moment.strip() if isinstance(moment, str) else moment.isoformat()
    today = datetime.now(zone).date()
    try:
        if ago := re.fullmatch(r"(\d{1,5})([dw])", {"today": "0d", "yesterday": "1d"}.get(given, given)):
            given = (today - timedelta(days=int(ago[1]) * (7 if ago[2] == "w" else 1))).isoformat()
        if re.fullmatch(r"\d{4}-\d\d", given):
            first = datetime.fromisoformat(f"{given}-01")
            end = (first + timedelta(days=31)).replace(day=1)
        else:
            first = datetime.fromisoformat(given)
            end = first + (timedelta(days=1) if len(given) <= 10 else timedelta(microseconds=1))
        return in_utc(first, zone), in_utc(end, zone)
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f'cannot read "{moment}" as a time; write 2026-03-02, 2026-03, 2026-03-02T09:30 or 7d'
        ) from error


def now() -> datetime:
    return in_utc(datetime.now(UTC))


def in_utc(moment: datetime, zone: tzinfo = UTC) -> datetime:
    """The time as the store keeps it: UTC, without a zone. `zone` is for a moment that has none."""
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)
