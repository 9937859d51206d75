"""Hard schedules, as the real tagger reads them. The clock stands at noon on Wednesday 8 May 2024, in London."""

from datetime import UTC, datetime

import icalendar
import pytest

from assistant.types import moment_of, next_rings
from tests.assistant.reminders.test_ringing import add, rung, travel, utc  # noqa: F401 - a fixture
from tests.support import say

# The request, and its first rings. A full stop means that those are all.
RINGS = """
to take my tablet daily at 7am excluding weekends | 05-09 07:00, 05-10 07:00, 05-13 07:00
on Monday at 3pm EST to ring the supplier | 05-13 20:00.
to pay the January 15 invoice tomorrow at 9am | 05-09 09:00.
at 4pm to book a table for Saturday at 8pm | 05-08 16:00.
on Monday at 9am to ask why the alarm beeps every night | 05-13 09:00.
to stretch every hour until 3pm | 05-08 13:00, 05-08 14:00, 05-08 15:00.
to water the fern every 10 days at 8am until the end of May | 05-09 08:00, 05-19 08:00, 05-29 08:00.
to swim at 9am for the next 3 Saturdays | 05-11 09:00, 05-18 09:00, 05-25 09:00.
to bill Jo at 9am on the second to last Friday of each month | 05-24 09:00, 06-21 09:00
to file it at 9am on the first working day of every month | 06-03 09:00, 07-01 09:00
to drink water every 3 hours between 9am and 3pm on weekdays | 05-08 15:00, 05-09 09:00, 05-09 12:00
to take my pills at 8am and 9.30pm every day | 05-08 21:30, 05-09 08:00, 05-09 21:30
to put the bins out every Tuesday at 8pm except 21 May | 05-14 20:00, 05-28 20:00
to walk the dog at 7am on weekdays and 9am at weekends | 05-09 07:00, 05-10 07:00, 05-11 09:00
to take it every 8 hours starting at 2pm today, 3 times | 05-08 14:00, 05-08 22:00, 05-09 06:00.
"""


@pytest.fixture(autouse=True)
def in_london(travel, clock):  # noqa: F811
    travel("Europe/London")
    clock.now = datetime(2024, 5, 8, 12).timestamp()


def first_rings(app, text, count):
    read = app.read_reminder_request(text, save=False)
    times = sorted(each for reminder, _ in read for each in next_rings(reminder, count))[:count]
    return [f"{moment_of(each):%m-%d %H:%M}" for each in times]


@pytest.mark.parametrize(("request_", "rings"), [line.split(" | ") for line in RINGS.strip().splitlines()])
def test_a_hard_schedule_is_right(judged, request_, rings):
    wanted = rings.rstrip(".").split(", ")
    assert first_rings(judged, f"Remind me {request_}", len(wanted) + rings.endswith(".")) == wanted


@pytest.mark.parametrize(
    "when",
    [
        "every day at 9am except bank holidays",
        "at 9am every Friday in Lent",
        "at 6pm unless it rains",
        "at 9am Narnia time",
    ],
)
def test_a_word_that_is_not_understood_gets_a_question_which_can_be_answered(judged, when):
    turn = say(judged, f"Remind me to stretch {when}")
    assert turn.reply.endswith("?") and judged.list_reminders()[0].due_at is None
    assert (
        "Next: Thu 9 May 09:00; Fri 10 May 09:00; Mon 13 May 09:00." in say(judged, "weekdays at 9am", turn.chat).reply
    )


@pytest.mark.parametrize(
    ("request_", "ring"),
    [
        ("Erinnere mich morgen um 9 Uhr an den Zahnarzt", "05-09 09:00"),
        ("rappelle-moi tous les lundis à 8h30 de sortir les poubelles", "05-13 08:30"),
        ("recuérdame mañana a las 5 de la tarde llamar a mamá", "05-09 17:00"),
        ("ricordami tra 20 minuti di spegnere il forno", "05-08 12:20"),
        ("明天下午3点提醒我开会", "05-09 15:00"),
    ],
)
def test_other_languages(judged, request_, ring):
    assert first_rings(judged, request_, 1) == [ring]


def test_hours_that_pass_are_kept_across_travel(app, clock, travel):  # noqa: F811
    add(app, "Remind me to take it every 8 hours")
    travel("Asia/Tokyo")
    clock.advance(seconds=8 * 3600)
    assert rung(app) == ["Take it"] and utc(app.next_ring()) == "09 03:00"


@pytest.mark.parametrize("when", ["every hour", "every day at 1:45am"])
def test_waking_in_the_hour_that_the_clocks_repeat_gives_one_ring(app, clock, when):
    clock.now = datetime(2024, 10, 26, 0, 10, tzinfo=UTC).timestamp()
    add(app, f"Remind me to stretch {when}")
    clock.now = datetime(2024, 10, 27, 1, 5, tzinfo=UTC).timestamp()
    assert (rung(app), rung(app)) == (["Stretch"], []) and app.next_ring() > clock.now


def test_the_calendar_file_has_the_zone_and_the_exceptions(judged, tmp_path):
    say(judged, "Remind me to dial in every Monday at 9am New York time except 20 May")
    judged.export_reminders(tmp_path / "all.ics")
    (event,) = icalendar.Calendar.from_ical((tmp_path / "all.ics").read_bytes()).walk("VEVENT")
    assert str(event.start) == "2024-05-13 09:00:00-04:00" and str(event["exdate"].dts[0].dt.date()) == "2024-05-20"
