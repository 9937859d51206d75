import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ui.window import notifications

pytestmark = pytest.mark.linux


class Gnome:
    """Like gnome-shell, it shows an app's notifications only while their first sender is on the bus."""

    def __init__(self, connection):
        from jeepney.bus_messages import message_bus
        from jeepney.io.blocking import Proxy

        self._connection, self._bus = connection, Proxy(message_bus, connection, timeout=10)
        self._bus.RequestName("org.freedesktop.Notifications")
        self._sender, self._titles = None, []

    def take(self):
        from jeepney import HeaderFields, MessageType, new_method_return

        while (call := self._connection.receive(timeout=10)).header.message_type is not MessageType.method_call:
            pass
        self._sender = self._sender or call.header.fields[HeaderFields.sender]
        self._titles.append(call.body[3])
        self._connection.send(new_method_return(call, "u", (len(self._titles),)))

    def shown(self):
        return self._titles if self._bus.NameHasOwner(self._sender)[0] else []


@pytest.fixture
def connection(monkeypatch, tmp_path):
    from jeepney.io.blocking import open_dbus_connection

    command = ["dbus-daemon", "--session", "--nofork", "--print-address", f"--address=unix:path={tmp_path}/bus"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as bus:
        try:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
            with open_dbus_connection() as opened:
                yield opened
        finally:
            bus.kill()


def test_on_gnome_reminders_that_ring_together_all_stay(connection):
    gnome, titles = Gnome(connection), ["Eat", "Ring the vet", "Stretch"]
    with ThreadPoolExecutor(3) as pool:
        sent = [pool.submit(notifications.send, title, "09:00") for title in titles]
        for _ in titles:
            gnome.take()
    assert all(each.result() for each in sent) and sorted(gnome.shown()) == titles


def test_a_daemon_that_answers_late_keeps_the_notification(connection, monkeypatch):
    gnome = Gnome(connection)
    monkeypatch.setattr(notifications, "_PATIENCE_S", 0.05)
    assert not notifications.send("Eat", "09:00")
    gnome.take()
    assert gnome.shown() == ["Eat"]
