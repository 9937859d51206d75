"""Every page, view and dialog can be worked from the keyboard alone, and names its controls to a screen reader."""

from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QInputMethodEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenuBar,
    QPlainTextEdit,
    QTextBrowser,
    QTreeWidget,
    QWidget,
)

from tests.support import current, import_rows
from ui.window import input_methods

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit, QTextBrowser)
TOLD = ["I keep bees.", "I grow quinces.", "My sister Ana lives in Cork."]


def is_part_of_another(widget):
    parent = widget.parent()
    return isinstance(widget, QHeaderView) or isinstance(parent, (*CONTROLS, QMenuBar))


def name_of(widget):
    # A combo box's interface gives its value on Linux, and so would hide a missing name.
    own = widget.accessibleName()
    return own if isinstance(widget, QComboBox) else QAccessible.queryAccessibleInterface(widget).text(QAccessible.Name)


def faults(user, window):
    user.drain()
    user.qtbot.wait(60)
    reached, repeats = set(), 0
    while repeats < 6:  # A date's box keeps the focus for each of its parts.
        user.press(window.focusWidget() or window, Qt.Key.Key_Tab)
        repeats = repeats + 1 if window.focusWidget() in reached else 0
        reached.add(window.focusWidget())
    shown = [each for each in window.findChildren(QWidget) if each.isVisible() and each.window() is window]
    controls = [each for each in shown if isinstance(each, CONTROLS) and each.isEnabled()]
    controls = [each for each in controls if not is_part_of_another(each)]
    assert controls
    # In a group of choices, Tab stops at one and the arrows reach the others.
    groups = {each.group() for each in reached if isinstance(each, QAbstractButton)} - {None}
    unreached = [each for each in controls if each not in reached and getattr(each, "group", bool)() not in groups]
    unnamed = [each for each in {*controls, *reached} - {None} if not name_of(each).strip()]
    return [f"unreached: {name_of(each)}" for each in unreached] + [f"unnamed: {type(each)}" for each in unnamed]


@pytest.fixture
def lived_in(user, tmp_path):
    app = user.app
    import_rows(app, [{"chat": text, "role": "user", "text": text} for text in TOLD])
    app.import_memories("Is a midwife")
    (tmp_path / "boiler.txt").write_text("The boiler was serviced in May.")
    app.add_documents([tmp_path / "boiler.txt"], Event())
    app.allow_app("editor", 1)
    user.send("Remind me to water the fig tomorrow at 9")
    user.send("I play the oboe.")
    user.wait(lambda: len(current(app)) >= 4)
    user.shell.activateWindow()
    return user


def test_every_page_view_and_dialog(lived_in):
    user, found = lived_in, {}
    places = {
        "Ctrl+1": ([], ["Edit"]),
        "Ctrl+2": (["About you", "Timeline", "Map", "Review", "Imported", "Facts"], ["Add"]),
        "Ctrl+4": ([], []),
        "Ctrl+5": ([], ["New reminder"]),
        "Ctrl+6": ([], []),
        "Ctrl+7": ([], ["Follow an address…"]),
        "Ctrl+8": ([], ["New list"]),
        "Ctrl+,": (["Memory", "Model", "Appearance", "Privacy"], ["Set passphrase…"]),
    }
    for shortcut, (tabs, dialogs) in places.items():
        user.choose(shortcut)
        found[shortcut] = faults(user, user.shell)
        for tab in tabs:
            user.click(tab)
            found[tab] = faults(user, user.shell)
        for opener in dialogs:
            user.click(opener)
            user.wait(lambda: user.visible(QDialog))
            (dialog,) = user.visible(QDialog)
            found[opener] = faults(user, dialog)
            user.press(dialog, Qt.Key.Key_Escape)
            assert not user.visible(QDialog)
    user.shell.ask_quickly()
    found["quick"] = faults(user, user.workspace.quick_box)
    assert {place: each for place, each in found.items() if each} == {}


def test_what_an_import_taught_is_reviewed_with_keys(lived_in):
    user = lived_in
    user.workspace.show_page("imported")
    tree = user.find(QTreeWidget, "What imports taught")
    user.see("4 to keep, 0 to discard.")
    user.press(tree, Qt.Key.Key_Space)  # The first group has the other assistant's note.
    user.see("3 to keep, 1 to discard.")
    user.enter(user.find(QAbstractButton, "Keep the ticked ones"))
    user.see("Nothing new from imports")
    assert set(TOLD) <= set(current(user.app)) and not user.app.list_questions()


def test_page_keys_scroll_the_chat_from_the_message_box(user, model):
    model.reply = lambda _: "A line.\n\n" * 80
    user.send("Go on")
    bar = user.workspace.chat.transcript._bar
    user.wait(lambda: bar.value() > 0)
    end = bar.value()
    user.press(user.box, Qt.Key.Key_PageUp)
    assert bar.value() < end


def test_escape_while_composing_does_not_stop_a_reply(user, hold):
    reply = hold()
    QApplication.sendEvent(user.box, QInputMethodEvent("にほ", []))
    user.press(user.box, Qt.Key.Key_Escape)
    assert not user.workspace.chat.turns.running.cancel.is_set()
    reply.release()
    user.see("a time.")


@pytest.mark.parametrize(
    ("environment", "module"),
    [
        ({"QT_IM_MODULE": "fcitx"}, "ibus"),
        ({"XMODIFIERS": "@im=fcitx5"}, "ibus"),
        ({"XMODIFIERS": "@im=ibus"}, "ibus"),
        ({"XMODIFIERS": "@im=fcitx", "WAYLAND_DISPLAY": "wayland-0"}, None),
        ({}, None),
    ],
)
def test_fcitx_is_reached_through_ibus_unless_it_has_a_plugin(environment, module, tmp_path):
    assert input_methods.variables_for(environment, tmp_path).get("QT_IM_MODULE") == module
    (tmp_path / "platforminputcontexts").mkdir()
    (tmp_path / "platforminputcontexts/libfcitx5platforminputcontextplugin.so").touch()
    assert "IBUS_USE_PORTAL" not in input_methods.variables_for(environment, tmp_path)
