import json
import os
import shutil
import subprocess
from datetime import datetime, timedelta

import pytest
from PySide6.QtCore import QDate
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QDateEdit, QMenu

from ui.window import login, shell
from ui.window.memory.rows import RowList

SOON = "Remind me in 1 second to ring the <b>vet</b> & pay"


@pytest.fixture
def notifications(monkeypatch, tmp_path):
    """The titles that dunst has shown, on a D-Bus session of the test's own."""
    if not shutil.which("dunst") or not os.environ.get("DISPLAY"):
        pytest.skip("needs dunst and a display")
    command = ["dbus-daemon", "--session", "--nofork", "--print-address", f"--address=unix:path={tmp_path}/bus"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        with subprocess.Popen(["dunst"], stderr=subprocess.DEVNULL) as daemon:

            def shown():
                subprocess.run(["dunstctl", "close-all"], capture_output=True)
                history = subprocess.run(["dunstctl", "history"], capture_output=True, text=True).stdout
                return [each["summary"]["data"] for each in json.loads(history)["data"][0]] if history else []

            yield shown
            daemon.kill()
        bus.kill()


def trigger(menu, text):
    menu.aboutToShow.emit()
    next(action for action in menu.findChildren(QAction) if action.text() == text).trigger()


@pytest.mark.linux
def test_a_real_notification_daemon_gets_it_with_the_window_in_the_tray(notifications, user, monkeypatch):
    monkeypatch.setattr(shell, "has_tray", lambda: True)
    user.send("Remind me in 3 hours to eat")
    user.wait(lambda: user.workspace.ringer.is_expecting)
    user.shell.close()
    assert user.shell.isHidden()
    user.app.read_reminder_request(SOON, save=True)
    user.wait(lambda: notifications() == ["Ring the <b>vet</b> & pay"])
    user.app.change_setting("reminders.hide_text", True)
    user.app.read_reminder_request(SOON, save=True)
    user.wait(lambda: sorted(notifications()) == ["A reminder is due", "Ring the <b>vet</b> & pay"])


def test_with_no_tray_closing_says_that_nothing_will_ring(user, monkeypatch):
    monkeypatch.setattr(shell, "has_tray", lambda: False)
    user.send("Wake me at six")
    user.wait(lambda: user.workspace.ringer.is_expecting)
    user.shell.close()
    user.see("Nothing will be running")
    user.click("Quit")
    assert not user.shell.workspace and user.shell.isHidden()


def test_it_is_edited_and_undone_under_its_message(user):
    user.send("Remind me to ring the vet tomorrow at half nine")
    user.see("Reminder: ")
    user.click("Edit")
    user.find(QDateEdit, "Day").setDate(QDate(2020, 1, 1))
    user.click("Save")
    user.see("That time has passed")
    user.find(QDateEdit, "Day").setDate(QDate(2090, 1, 2))
    user.click("Save")
    user.see("Reminder: Monday 2 January 2090 at 09:30")
    user.click("Undo")
    user.wait(lambda: not user.app.list_reminders())


def test_it_rings_in_the_window_and_the_page_snoozes_and_closes_it(user, monkeypatch):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)
    user.app.read_reminder_request(SOON, save=True)
    user.wait(lambda: user.workspace.ringer.isVisible())
    user.click("Dismiss")
    user.click("Reminders")
    user.wait(lambda: user.visible(RowList))
    (listed,) = user.visible(RowList)
    listed.selectAll()
    trigger(user.find(QAbstractButton, "Snooze").menu(), "For an hour")
    user.wait(user.app.next_ring)
    user.click("Done")
    user.see("No reminders")


def test_a_dated_plan_offers_a_reminder_and_an_empty_chat_shows_it(user):
    day = datetime.now() + timedelta(days=5)
    user.send(f"My exam is on {day.day} {day:%B}.")
    user.click("Remind me…")
    user.click("Save")
    user.click("New chat")
    user.see("Coming up")
    user.see(f"{day:%a %d %b}, 09:00")


@pytest.mark.linux
def test_starting_at_login_is_turned_on_and_off(user, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    user.click("Settings")
    user.click("Reminders")
    user.click("Start at login")
    user.wait(login.is_on)
    user.drain()
    assert (tmp_path / "autostart/tuckaway.desktop").read_text().endswith('"--tray"\n')
    user.click("Start at login")
    user.wait(lambda: not login.is_on())
    assert login.desktop_entry(["/a b/100%$"]).endswith(rb'Exec="/a b/100%%\\$"' + b"\n")


def test_a_space_is_made_entered_remembered_and_deleted(user, start):
    def choose(text):
        trigger(user.find(QAbstractButton, "Switch space").findChild(QMenu), text)

    user.send("My ferret is called Quillon.")
    choose("New space…")
    user.fill("Its name, such as Work", "Work")
    user.click("Create")
    user.wait(lambda: user.shell.windowTitle() == "Work – Tuckaway")
    assert "Quillon" not in user.text()
    user.send("My manager is called Priya.")
    user.see("Remembered: My manager")
    user.shell.quit()
    user = start()
    user.wait(lambda: user.shell.windowTitle() == "Work – Tuckaway")
    choose("Delete this space…")
    user.see("It holds 1 chat, 1 fact")
    user.click("Delete")
    user.wait(lambda: user.shell.windowTitle() == "Tuckaway")
    assert [fact.text for fact in user.app.list_facts()] == ["My ferret is called Quillon."]
