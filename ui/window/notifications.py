"""System notifications on Linux, over the session's D-Bus. Elsewhere the tray icon shows them."""

import os
import sys
from functools import cache
from threading import Lock
from typing import Any

_PATIENCE_S = 3
_one_at_a_time = Lock()


def send(title: str, text: str) -> bool:
    """Sends a notification, and returns whether a service took it. Put user text in `title`: only it is plain text."""
    if sys.platform != "linux":
        return False
    from jeepney import DBusAddress, MessageType, new_method_call

    name = "org.freedesktop.Notifications"
    service = DBusAddress("/org/freedesktop/Notifications", bus_name=name, interface=name)
    hints, until_dismissed = {"desktop-entry": ("s", "tuckaway")}, 0
    call = new_method_call(
        service, "Notify", "susssasa{sv}i", ("Tuckaway", 0, "tuckaway", title, text, [], hints, until_dismissed)
    )
    try:
        with _one_at_a_time:
            reply = _connection(os.environ["DBUS_SESSION_BUS_ADDRESS"]).send_and_get_reply(call, timeout=_PATIENCE_S)
    except (KeyError, OSError, ValueError, RuntimeError):  # There is no session bus, or nothing answers on it.
        return False
    return reply.header.message_type is MessageType.method_return


@cache
def _connection(address: str) -> Any:
    """Returns a connection that stays open, as GNOME removes an app's notifications when their sender leaves."""
    from jeepney.io.blocking import open_dbus_connection

    return open_dbus_connection(address)
