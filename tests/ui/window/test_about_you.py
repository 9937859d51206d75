"""The summary of the user and their people, the corrections made from it, and the map of the same facts."""

import time
from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QGraphicsSimpleTextItem,
    QLabel,
    QListView,
    QListWidget,
    QPushButton,
)

from tests.ui.window import family
from tests.ui.window.test_keyboard import faults
from ui.window.memory.lines import LineButton
from ui.window.widgets import day_name


def open_view(user, name="About you"):
    user.workspace.memory().show_view(name)
    return user.workspace.memory().views[name]


@pytest.fixture
def priya(user):
    user.app.stop_upkeep(keep_models=True)
    family.move_in(user.app)
    open_view(user)
    user.see("Owe 2400")
    user.see("Biscuit")
    return user


def lines(user):
    """In the order of the page."""
    user.qtbot.wait(50)
    shown = sorted(user.visible(LineButton), key=lambda line: line.mapTo(user.shell, QPoint()).toTuple()[::-1])
    return [line.accessibleName() for line in shown]


def change(user, name, action):
    (chosen,) = [each for each in user.find(QPushButton, f"Change {name}").menu().actions() if each.text() == action]
    chosen.trigger()
    user.wait(lambda: user.visible(QDialog))
    return user.visible(QDialog)[0]


def facts_of(user, name):
    return [fact.text for person in user.app.list_people() if person.name == name for fact in person.facts]


def test_it_reads_from_the_name_through_dangers_and_people_to_money(priya):
    shown = lines(priya)
    assert shown[:9] == [
        *("Priya", "Age 43", "Lives in Leeds", "Nurse", "Works at St James's Hospital"),
        *("You, Allergy: penicillin", "You, Take levothyroxine 50mcg every morning"),
        *("Rohan, Uses a salbutamol inhaler", "Isla, Allergy: peanut"),
    ]
    assert shown.index("Husband") < shown.index("Dog") < shown.index("Likes, Love crime novels")
    assert "Skills, Cant swim" in shown and shown[-1] == "Money, Owe 2400 on the credit card"
    priya.click("Isla, Allergy: peanut")
    priya.see("Isla: has a peanut allergy")


def test_every_fact_has_a_line_and_an_open_group_stays_open(priya):
    while closed := [name for name in priya.buttons() if name.startswith("Show ") and name.endswith(" more")]:
        priya.click(closed[0])
    family.tell(priya.app, "<b>jazz</b> & blues", "like", "jazz")
    priya.see("<b>jazz</b> & blues")
    assert {each.textFormat() for each in priya.visible(QLabel)} == {Qt.TextFormat.PlainText}
    opened, session = set(), priya.workspace.session
    session.open_fact.disconnect()
    session.open_fact.connect(opened.add)
    for line in priya.visible(LineButton):
        line.click()
    assert opened == {fact.id for fact in priya.app.list_facts()}


def test_rivals_show_together_with_their_dates(priya):
    family.contradict(priya.app, "Live in Leeds", "maybe York now", "home", "York")
    family.contradict(priya.app, "Isla: has a peanut allergy", "Isla: outgrew it", "allergy", "peanut", change="ends")
    priya.see("York")
    priya.see("Outgrew it")
    shown, then = lines(priya), day_name(priya.app.facts.get(1).said_at)
    assert "Lives in Leeds" not in shown
    for earlier, later in [("Lives in, Leeds", "Lives in, York"), ("Isla, Allergy: peanut", "Isla, Outgrew it")]:
        assert shown[shown.index(f"{earlier}, {then} · to review") + 1] == f"{later}, Today · to review"


def test_the_empty_states_give_way_to_the_first_fact(user):
    open_view(user, "Map")
    user.see("Nothing on the map yet")
    open_view(user)
    user.see("Nothing about you yet")
    family.tell(user.app, "Live in Leeds", "home", "Leeds")
    user.see("Lives in Leeds")


def test_ten_thousand_facts_make_few_widgets_and_the_last_can_be_opened(user):
    user.app.stop_upkeep(keep_models=True)
    with user.app.store.transaction():
        for number in range(10_000):
            family.tell(user.app, f"Like tune {number}", "like", days_ago=number / 100)
        for number in range(20):
            family.introduce(user.app, f"Friend{number}", "friend")
    open_view(user)
    user.click("Show more people")
    user.see("Friend19")
    started = time.thread_time()
    user.click("Show 9,994 more")
    rest = user.find(QListView, "More facts")
    assert time.thread_time() - started < 0.5 and len(user.visible(LineButton)) < 30
    user.press(rest, Qt.Key.Key_Down)
    user.press(rest, Qt.Key.Key_End)
    user.enter(rest)
    user.see("Like tune 9999")


def test_the_keyboard_reaches_everything_in_reading_order(priya):
    priya.shell.activateWindow()
    assert faults(priya, priya.shell) == []
    priya.find(QAbstractButton, "Isla, Allergy: peanut").setFocus()
    priya.press(priya.shell.focusWidget(), Qt.Key.Key_Tab)
    assert priya.shell.focusWidget().accessibleName() == "Husband"
    for action in ("Rename…", "Merge with someone…", "Split into two…"):
        dialog = change(priya, "Isla", action)
        assert faults(priya, dialog) == []
        dialog.reject()


def test_a_person_is_renamed_and_a_bad_name_says_why(priya):
    change(priya, "Tom", "Rename…")
    priya.enter(priya.fill("Name", " "))
    priya.see("Give a name")
    change(priya, "Tom", "Rename…")
    priya.enter(priya.fill("Name", "Thomas"))
    priya.see("Thomas")
    assert "Thomas is my husband." in facts_of(priya, "Thomas")


def test_two_people_are_merged(priya):
    dialog = change(priya, "Maya", "Merge with someone…")
    person = priya.find(QComboBox, "Person")
    assert not dialog.confirm.isEnabled() and person.findText("You") == person.findText("Maya (daughter)") == -1
    person.setCurrentText("Isla (daughter)")
    priya.click("Merge")
    priya.wait(lambda: "Change Maya" not in priya.buttons())
    assert "Maya is 3" in facts_of(priya, "Isla")


def test_a_person_is_split(priya):
    dialog = change(priya, "Tom", "Split into two…")
    facts = priya.find(QListWidget, "Facts that belong to someone else")
    priya.fill("The other person's name", "Tim")
    assert not dialog.confirm.isEnabled()
    facts.setCurrentRow(2)
    priya.press(facts, Qt.Key.Key_Space)
    priya.click("Split")
    priya.find(QPushButton, "Change Tim")
    assert facts_of(priya, "Tim") == ["Tim is a joiner"]


@pytest.mark.parametrize(
    ("line", "to", "outcome"),
    [
        ("Hobbies, Loves cycling", "You", "About you\n"),
        ("Hobbies, Loves cycling", "Rohan (son)", "Rohan: loves cycling"),
        ("Husband", "You", "it cannot be about you"),
    ],
)
def test_a_fact_is_moved_from_its_detail(priya, line, to, outcome):
    priya.click(line)
    priya.see("About Tom")
    priya.click("Move to someone else…")
    priya.wait(lambda: priya.visible(QDialog))
    priya.visible(QDialog)[0].findChild(QComboBox).setCurrentText(to)
    priya.click("Move")
    priya.see(outcome)


def test_the_map_names_its_links_and_no_node_covers_one(priya):
    priya.shell.resize(1100, 760)
    scene = open_view(priya, "Map").canvas.scene()
    priya.see("Places")
    priya.wait(lambda: any(getattr(item, "name", "") == "Peanut" for item in scene.items()))
    nodes = [item for item in scene.items() if hasattr(item, "name")]
    captions = [item for item in scene.items() if isinstance(item, QGraphicsSimpleTextItem) and item.zValue() == 1]
    assert {"husband", "daughter", "lives in", "works at"} <= {caption.text() for caption in captions}
    assert not [caption.text() for caption in captions for node in nodes if caption.collidesWithItem(node)]
    assert not [one.name for one, other in combinations(nodes, 2) if one.collidesWithItem(other)]
