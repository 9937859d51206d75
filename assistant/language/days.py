"""Days and periods."""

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
    """As `datetime.timestamp`, for any year. Outside the years that Windows knows, the nearest one's offset serves."""
    if moment.tzinfo:
        return (moment - _EPOCH).total_seconds()
    nearest = min(max(moment, _EARLIEST_KNOWN), _LATEST_KNOWN)
    return nearest.timestamp() + (moment - nearest).total_seconds()


def moment_of(timestamp: float) -> datetime:
    """The local time. As `datetime.fromtimestamp`, for any year."""
    nearest = min(max(timestamp, _EARLIEST_TIMESTAMP), _LATEST_TIMESTAMP)
    return datetime.fromtimestamp(nearest) + timedelta(seconds=timestamp - nearest)


def timestamp_in(wall: datetime, zone: str | None) -> float:
    """Of a time on the clock of that IANA zone, or with none on the local clock."""
    return timestamp_of(wall.replace(tzinfo=ZoneInfo(zone)) if zone else wall)


def wall_in(timestamp: float, zone: str | None) -> datetime:
    """The reverse of `timestamp_in`."""
    return zoned(timestamp, ZoneInfo(zone)).replace(tzinfo=None) if zone else moment_of(timestamp)


def zoned(timestamp: float, zone: tzinfo | None = None) -> datetime:
    """In the local zone, unless another is given."""
    offset = moment_of(timestamp) - (_EPOCH + timedelta(seconds=timestamp)).replace(tzinfo=None)
    local = timezone(timedelta(seconds=round(offset.total_seconds())))
    return (_EPOCH + timedelta(seconds=timestamp)).astimezone(zone or local)


def long_date(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1].title()} {day.year}"
