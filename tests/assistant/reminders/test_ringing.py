import time
from contextlib import closing
from datetime import UTC, datetime

import icalendar
import pytest

from assistant.app import Assistant
from tests.support import import_path, new_vault


@pytest.fixture
def travel(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("Windows cannot change one process's zone")

    def to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield to
    monkeypatch.undo()
    time.tzset()


def add(app, text):
    return app.read_reminder_request(text, save=True)[0][0]


def rung(app):
    return [reminder.text for reminder in app.ring_reminders()]


def utc(timestamp):
    return f"{datetime.fromtimestamp(timestamp, UTC):%d %H:%M}"


def test_what_came_due_while_the_app_was_off_rings_once(app, clock, runtime):
    add(app, "Remind me to stretch every day at 9am")
    add(app, "Remind me to vote at 5pm")
    assert rung(app) == []
    clock.advance(days=10)
    with closing(Assistant(app.vault, app.key, clock=clock, runtime=runtime)) as later:
        assert rung(later) == ["Vote", "Stretch"]
    assert rung(app) == []
    assert [each.wall for each in app.list_reminders()] == ["2024-05-08T17:00:00", "2024-05-19T09:00:00"]


def test_a_snooze_rings_again_and_leaves_the_repeat_as_it_was(app, clock):
    reminder = add(app, "Remind me to stretch every day at 1pm")
    clock.advance(seconds=3600)
    assert rung(app) == ["Stretch"]
    app.snooze_reminder(reminder.id, 600)
    clock.advance(seconds=601)
    assert rung(app) == ["Stretch"] and datetime.fromtimestamp(app.next_ring()) == datetime(2024, 5, 9, 13)
    app.close_reminder(reminder.id)
    clock.advance(days=2)
    assert rung(app) == []


def test_a_repeat_keeps_its_wall_clock_time_across_summer_time_and_travel_and_a_timer_does_not(app, clock, travel):
    travel("GMT0BST,M3.5.0/1,M10.5.0")
    clock.now = datetime(2024, 3, 30, 8, tzinfo=UTC).timestamp()
    add(app, "Remind me to stretch every day at 9am")
    assert utc(app.next_ring()) == "30 09:00"
    clock.advance(seconds=7200)
    assert rung(app) == ["Stretch"] and utc(app.next_ring()) == "31 08:00"
    add(app, "Remind me in 3 hours to eat")
    travel("EST5EDT,M3.2.0,M11.1.0")
    assert rung(app) == [] and [utc(each.due_at) for each in app.list_reminders()] == ["30 13:00", "31 13:00"]


def test_the_calendar_file_reads_back(app, tmp_path):
    add(app, "Remind me to buy salt, pepper; and café beans every second Tuesday at 7pm")
    add(app, "Remind me to call Jo")
    app.export_reminders(tmp_path / "all.ics")
    (event,) = icalendar.Calendar.from_ical((tmp_path / "all.ics").read_bytes()).walk("VEVENT")
    assert (event["summary"], event.start) == ("Buy salt, pepper; and café beans", datetime(2024, 5, 14, 19))
    assert event["rrule"] == {"FREQ": ["WEEKLY"], "INTERVAL": [2], "BYDAY": ["TU"]} and event.walk("VALARM")


def test_an_export_brings_them_back(app, clock, runtime, tmp_path):
    for text in ("Remind me to stretch every day at 9am", "Remind me in 5 minutes", "Remind me to call Jo"):
        add(app, text)
    app.export_everything(tmp_path / "all.json")
    with closing(Assistant(*new_vault(tmp_path / "other"), clock=clock, runtime=runtime)) as other:
        import_path(other, tmp_path / "all.json")
        assert other.list_reminders() == app.list_reminders()
