"""Calendars and the overview of a day. The clock stands at noon on Wednesday 8 May 2024."""

import threading
from datetime import UTC, date, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from assistant.calendars import following
from assistant.errors import InputError
from assistant.types import lines_of
from tests.assistant.reminders.test_ringing import travel  # noqa: F401 - a fixture
from tests.support import readable_bytes, say

CHOIR = "UID:1\nSUMMARY:Chœur\nDTSTART;TZID=Europe/Berlin:20240306T190000\nDTEND;TZID=Europe/Berlin:20240306T203000"
WEEKLY = [
    f"{CHOIR}\nRRULE:FREQ=WEEKLY\nEXDATE;TZID=Europe/Berlin:20240515T190000",
    "UID:1\nRECURRENCE-ID;TZID=Europe/Berlin:20240522T190000\nSUMMARY:Concert\nDTSTART:20240523T100000Z\nDURATION:PT1H",
    "UID:1\nRECURRENCE-ID;TZID=Europe/Berlin:20240529T190000\nSTATUS:CANCELLED\nDTSTART:20240529T170000Z",
    "UID:2\nSUMMARY:Fair\nDTSTART;VALUE=DATE:20240508\nDTEND;VALUE=DATE:20240510",
]


def calendar(*events):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{body}END:VCALENDAR\n".replace("\n", "\r\n")


def follow(app, tmp_path, text, encoding="utf-8"):
    (tmp_path / "my.ics").write_bytes(text.encode(encoding))
    app.add_calendar(str(tmp_path / "my.ics"))


def on(app, month, day):
    events = app.read_day(date(2024, month, day)).events
    return [(each.title, each.all_day or f"{datetime.fromtimestamp(each.start, UTC):%H:%M}") for each in events]


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(served.status)
            self.end_headers()
            self.wfile.write(served.text.encode())

        def log_message(self, *_):
            pass

    served = HTTPServer(("127.0.0.1", 0), Handler)
    served.status, served.text = 200, calendar(*WEEKLY)
    served.address = f"http://127.0.0.1:{served.server_port}/private-zarquon/basic.ics"
    threading.Thread(target=served.serve_forever, daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_moved_edited_cancelled_zoned_and_all_day_events(app, tmp_path, travel, encoding):  # noqa: F811
    travel("America/New_York")
    follow(app, tmp_path, calendar(*WEEKLY), encoding)
    assert (on(app, 3, 27), on(app, 5, 8)) == ([("Chœur", "18:00")], [("Fair", True), ("Chœur", "17:00")])
    assert [on(app, 5, day) for day in (7, 9, 10, 15, 22, 23, 29)] == [
        [],
        [("Fair", True)],
        [],
        [],
        [],
        [("Concert", "10:00")],
        [],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Dear diary", "not a calendar"),
        (calendar(CHOIR)[:-30], "cut short"),
        (calendar(f"{CHOIR}\nRRULE:FREQ=SECONDLY"), "more often than hourly"),
        (calendar(f"{CHOIR}\nRRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "repeat over"),
        ("x" * (following.LARGEST + 1), "over 10 MB"),
    ],
    ids=["text", "cut", "secondly", "never", "large"],
)
def test_what_cannot_be_read_says_why_and_the_last_good_copy_stays(app, tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        follow(app, tmp_path, text)
    assert not app.list_calendars()
    follow(app, tmp_path, calendar(*WEEKLY))
    (tmp_path / "my.ics").write_text(text, "utf-8")
    app.refresh_calendars()
    (failed,) = app.list_calendars()
    assert failed.status == "failed" and cause in failed.reason and on(app, 5, 9) == [("Fair", True)]


def test_an_address_is_followed_shown_nowhere_and_erased(app, server, tmp_path):
    app.add_calendar(server.address)
    server.status = 403
    app.refresh_calendars()
    (failed,) = app.list_calendars()
    app.export_everything(tmp_path / "all.json")
    assert "403" in failed.reason and on(app, 5, 9)
    assert "zarquon" not in f"{failed}{(tmp_path / 'all.json').read_text('utf-8')}"
    server.status, server.text = 200, calendar(CHOIR)
    app.refresh_calendars()
    assert app.list_calendars()[0].status == "ready" and not on(app, 5, 9)
    app.remove_calendar(app.find_calendar(server.address))
    app.finish_erasures()
    assert b"zarquon" not in readable_bytes(app) and b"BEGIN:VEVENT" not in readable_bytes(app)


def test_a_calendar_belongs_to_its_space(app, tmp_path):
    follow(app, tmp_path, calendar(*WEEKLY))
    app.enter_space(app.add_space("Work").id)
    assert not app.list_calendars() and not on(app, 5, 8)


def test_the_question_and_the_overview_give_the_same_day(judged, tmp_path):
    follow(judged, tmp_path, calendar(WEEKLY[-1]))
    say(judged, "Remind me to ring the vet at 5pm")
    say(judged, "My sister Ana's birthday is on 8 May.")
    judged.add_to_list("to-do", ["post the form"], date(2024, 5, 7))
    lines = lines_of(judged.read_day())
    assert [line[:2] for line in lines] == [
        ("birthday", "Birthday"),
        ("event", "All day"),
        ("reminder", "17:00"),
        ("task", "Overdue"),
    ]
    reply = say(judged, "whats my day looking like today?").reply
    assert all(f"- {when}: {text}" in reply for _, when, text in lines)


def test_spaces_at_the_ends_of_lines_change_nothing(app, tmp_path):
    follow(app, tmp_path, calendar(*WEEKLY).replace("\r\n", "  \r\n"))
    assert ("Fair", True) in on(app, 5, 8)
