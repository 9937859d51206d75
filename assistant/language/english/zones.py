"""Finds a time zone that a schedule names. Every pattern is for lower case."""

import re
from functools import cache
from zoneinfo import available_timezones

from assistant.language.text import Span

# People write "EST" all year round, so a short name stands for its region, with that region's summer time.
_SHORT_NAMES = {
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt",
    "America/Denver": "mt mst mdt",
    "America/Los_Angeles": "pt pst pdt pacific",
    "Europe/London": "bst",
    "Europe/Berlin": "cet cest",
    "Europe/Athens": "eet eest",
    "Asia/Kolkata": "ist",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt",
    "Australia/Sydney": "aest aedt aet",
    "Australia/Perth": "awst",
    "Pacific/Auckland": "nzt nzst nzdt",
    "Africa/Johannesburg": "sast",
    "UTC": "utc gmt zulu",
}
# Places that have no zone of their own name. They count only before "time".
_PLACES = {
    "America/New_York": "ny, nyc, east coast, boston, washington, dc, miami, florida, atlanta, us eastern",
    "America/Chicago": "central, texas, dallas, houston, austin, us central",
    "America/Denver": "mountain",
    "America/Los_Angeles": "la, california, west coast, san francisco, sf, seattle, us pacific",
    "Europe/London": "uk, british, england",
    "Europe/Dublin": "irish, ireland",
    "Europe/Berlin": "german, germany, central european, munich, frankfurt",
    "Europe/Paris": "french, france",
    "Europe/Madrid": "spanish, spain, barcelona",
    "Europe/Rome": "italian, italy, milan",
    "Asia/Kolkata": "india, indian, delhi, mumbai, bangalore, chennai",
    "Asia/Shanghai": "china, beijing",
    "Asia/Tokyo": "japan",
    "Asia/Seoul": "korea",
    "Asia/Dubai": "uae, gulf",
    "Pacific/Auckland": "nz, new zealand, wellington",
    "Africa/Johannesburg": "south africa, cape town",
    "Africa/Lagos": "nigeria",
    "Africa/Nairobi": "kenya",
}
_BY_SHORT_NAME = {name: zone for zone, names in _SHORT_NAMES.items() for name in names.split()}
_OFFSET = re.compile(r"\b(?:utc|gmt) ?(?P<sign>[+-]) ?(?P<hours>1[0-2]|\d)\b(?![:.]\d)")
_SHORT = re.compile(rf"(?:(?<=[\dm] )|(?<=noon )|(?<=\())(?P<name>{'|'.join(_BY_SHORT_NAME)})\b(?: time\b)?")
_BEFORE_TIME = re.compile(r"(?:\b[a-z]+ ){1,3}(?=time\b)")


def zone_in(text: str) -> tuple[Span, str] | None:
    """Returns the span and the IANA name of the time zone that `text` names, or None."""
    if offset := _OFFSET.search(text):  # Etc/GMT names invert the sign: UTC+2 is Etc/GMT-2.
        return offset.span(), f"Etc/GMT{'-' if offset['sign'] == '+' else '+'}{int(offset['hours'])}"
    for match in _BEFORE_TIME.finditer(text):
        words = match[0].split()
        for name in (" ".join(words[first:]) for first in range(len(words))):
            if name in _by_place():
                return (match.end() - len(name) - 1, match.end() + len("time")), _by_place()[name]
    return (short.span(), _BY_SHORT_NAME[short["name"]]) if (short := _SHORT.search(text)) else None


@cache
def _by_place() -> dict[str, str]:
    regional = sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith(("Etc", "US")))
    cities = {zone.rpartition("/")[2].replace("_", " ").lower(): zone for zone in regional}
    return cities | _BY_SHORT_NAME | {name: zone for zone, names in _PLACES.items() for name in names.split(", ")}
