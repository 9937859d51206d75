"""Days, periods, and conversions between timestamps and local time."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST_KNOWN, _LATEST_KNOWN = datetime(1970, 1, 10), datetime(2999, 1, 1)
_EARLIEST_TIMESTAMP, _LATEST_TIMESTAMP = 9 * 86_400, 32_472_144_000


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    words: str = ""
    any_year: bool = False  # "In June" names a month but not its year.

    @property
    def start(self) -> float:
        return start_of(self.first)

    @property
    def end(self) -> float:
        return start_of(self.last + timedelta(days=1))


def start_of(day: date) -> float:
    return timestamp_of(datetime.combine(day, time()))


def day_of(timestamp: float) -> date:
    return moment_of(timestamp).date()


def timestamp_of(moment: datetime) -> float:
    """Like `datetime.timestamp`, for any year. Outside the years that Windows supports, uses the nearest's offset."""
    if moment.tzinfo:
        return (moment - _EPOCH).total_seconds()
    nearest = min(max(moment, _EARLIEST_KNOWN), _LATEST_KNOWN)
    return nearest.timestamp() + (moment - nearest).total_seconds()


def moment_of(timestamp: float) -> datetime:
    """Returns the local time of a timestamp. Like `datetime.fromtimestamp`, but for any year."""
    nearest = min(max(timestamp, _EARLIEST_TIMESTAMP), _LATEST_TIMESTAMP)
    return datetime.fromtimestamp(nearest) + timedelta(seconds=timestamp - nearest)


def timestamp_in(wall: datetime, zone: str | None) -> float:
    """Returns the timestamp of a wall-clock time in that IANA zone, or in the local zone if it is None."""
    return timestamp_of(wall.replace(tzinfo=ZoneInfo(zone)) if zone else wall)


def wall_in(timestamp: float, zone: str | None) -> datetime:
    """Returns the wall-clock time of a timestamp in that zone: the reverse of `timestamp_in`."""
    return zoned(timestamp, ZoneInfo(zone)).replace(tzinfo=None) if zone else moment_of(timestamp)


def zoned(timestamp: float, zone: tzinfo | None = None) -> datetime:
    """Returns the timestamp as an aware datetime in `zone`, which by default is the local one."""
    offset = moment_of(timestamp) - (_EPOCH + timedelta(seconds=timestamp)).replace(tzinfo=None)
    local = timezone(timedelta(seconds=round(offset.total_seconds())))
    return (_EPOCH + timedelta(seconds=timestamp)).astimezone(zone or local)


def long_date(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"
