import icalendar


def test_a_calendar_with_no_reminders_still_has_a_component(app, tmp_path):
    app.export_reminders(tmp_path / "all.ics")
    calendar = icalendar.Calendar.from_ical((tmp_path / "all.ics").read_bytes())
    assert [each.name for each in calendar.subcomponents] == ["VTIMEZONE"] and calendar.subcomponents[0].standard


def test_backslashes_are_escaped(app, tmp_path):
    app.read_reminder_request(r"Remind me to copy C:\new\Notes tomorrow at 9", save=True)
    app.export_reminders(tmp_path / "all.ics")
    written = (tmp_path / "all.ics").read_bytes()
    (event,) = icalendar.Calendar.from_ical(written).walk("VEVENT")
    assert written.count(rb":Copy C:\\new\\Notes") == 2 and event["summary"] == r"Copy C:\new\Notes"
