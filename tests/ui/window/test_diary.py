"""Lists, Today and the Timeline in the window."""

from datetime import date

from PySide6.QtWidgets import QCheckBox

from assistant.diary import log
from assistant.store.events import EventNote
from assistant.store.visibility import SCREEN
from tests.assistant.diary.test_calendars import calendar
from tests.support import say


def logged(app, amount):
    turn = say(app, "Lunch")
    note = EventNote((0, 5), date.today().isoformat(), "<b>lunch</b>", amount, "£", "lunch")
    log.note(app.store, app.log.message(turn.message, SCREEN), [note])
    return turn


def test_a_list_is_made_ticked_undone_and_edited(user):
    user.workspace.show_page("lists")
    user.see("No lists")
    user.click("New list")
    user.fill("Name, such as Packing", "Packing")
    user.click("Save")
    user.see("Give the item")
    user.fill("Its first item", "socks")
    user.click("Save")
    user.enter(user.fill("Add to packing", "a hat"))
    user.find(QCheckBox, "socks").click()
    user.wait(lambda: [item.text for item in user.app.read_lists()[0].items] == ["a hat"])
    user.click("Undo")
    user.click("Edit socks")
    user.fill("Item", "warm socks")
    user.click("Save")
    user.see("warm socks")


def test_today_shows_a_calendar_a_reminder_and_a_task(user, tmp_path):
    (tmp_path / "my.ics").write_text(calendar(f"UID:1\nSUMMARY:Fair\nDTSTART;VALUE=DATE:{date.today():%Y%m%d}"))
    user.app.add_calendar(str(tmp_path / "my.ics"))
    user.app.add_to_list("to-do", ["post the form"], date.today())
    user.choose("Ctrl+7")
    user.see("Fair")
    user.see("post the form")
    user.click("The day after")
    user.see("Nothing is planned")


def test_a_reply_opens_to_its_rows_which_can_be_struck_out_and_mended(user):
    turn = logged(user.app, 9.5)
    user.app.store.events.note_counted(turn.message + 1, [1])
    user.open_chat(turn.chat)
    user.see("Logged: <b>lunch</b> · £9.50")
    user.click("Counted 1 entry")
    user.click("Strike out")
    user.see("Ask again")
    user.click("Edit")
    user.fill("Amount, such as £12.50 or 5 km", "12 euros")
    user.click("Save")
    user.wait(lambda: [(each.amount, each.unit, each.struck) for each in user.app.list_events()] == [(12, "€", True)])


def test_the_timeline_is_a_diary_with_a_chart(user):
    logged(user.app, 9.5)
    memory = user.workspace.memory()
    user.click("Timeline")
    view = memory.views["Timeline"]
    user.wait(lambda: len(view.days.list.items) == 3)
    assert [view.days.list.row_at(at).text for at in range(3)] == ["Today", "<b>lunch</b> · £9.50", "Lunch"]
    user.click("Charts")
    user.wait(lambda: view.chart.bars.accessibleDescription().endswith("£9.50"))
    assert not view.chart.bars.grab().isNull()
