"""Lists, as the real tagger reads them. The clock starts at noon on Wednesday 8 May 2024."""

import random
from contextlib import closing
from datetime import date

import pytest

from assistant.app import Assistant
from assistant.diary import lists
from assistant.errors import InputError
from assistant.store.lists import ListChange
from assistant.types import ErasureRequest
from tests.support import import_path, import_rows, new_vault, readable_bytes, say

SHOPPING = [
    "add limes, rice, bin bags and nappies to my shopping list",
    "got the limes and rice. also need tea and foil",
]


def still_open(app):
    return {each.name: [item.text for item in each.items] for each in app.read_lists()}


def over_days(app, clock, *messages):
    turns = []
    for message in messages:
        turns.append(say(app, message))
        clock.advance(days=1)
    return turns


@pytest.mark.parametrize("capable", [False, True])
def test_a_list_is_exact_across_chats_and_days_with_either_model(judged, clock, capable):
    if capable:
        judged.runtime.model.become_capable()
    added, ticked, asked = over_days(judged, clock, *SHOPPING, "whats left?")
    assert added.reply == "Added to your shopping list: limes, rice, bin bags, nappies."
    assert ticked.reply == "Ticked off your shopping list: limes, rice.\n\nAdded to your shopping list: tea, foil."
    assert asked.reply == "On your shopping list:\n\n- bin bags\n- nappies\n- tea\n- foil"
    assert [(each.tool, each.ok) for each in added.events if type(each).__name__ == "Step"] == [("lists", True)]
    assert not judged.runtime.model.prompts


def test_with_the_starter_the_answer_is_the_same(real):
    say(real, SHOPPING[0])
    assert say(real, "what's on my shopping list?").reply.endswith("- bin bags\n- nappies")


def test_tasks_get_a_list_and_a_day_and_are_ticked_off_in_other_words(judged, clock):
    over_days(judged, clock, "I need to renew my passport by friday", "add ring the plumber to my to do list")
    assert [(item.text, item.due) for item in judged.read_day(date(2024, 5, 10)).tasks] == [
        ("renew my passport", "2024-05-10")
    ]
    say(judged, "finally rang the plumber")
    assert still_open(judged) == {"to-do": ["renew my passport"]}


def test_an_import_gives_the_same_list_though_it_is_learned_newest_first(judged):
    rows = [
        {"chat": f"c{n}", "role": "user", "text": text, "at": f"2024-04-0{n + 1}T10:00"}
        for n, text in enumerate(SHOPPING)
    ]
    import_rows(judged, rows)
    judged.learn()
    assert still_open(judged) == {"shopping": ["bin bags", "nappies", "tea", "foil"]}


def test_undo_a_retry_and_an_edit_each_leave_the_list_right(judged, clock):
    first, second = over_days(judged, clock, *SHOPPING)
    list(judged.retry(second.chat))
    assert still_open(judged) == {"shopping": ["bin bags", "nappies", "tea", "foil"]}
    judged.undo_diary_notes(second.message)
    assert still_open(judged) == {"shopping": ["limes", "rice", "bin bags", "nappies"]}
    say(judged, "add soap to my shopping list", first.chat, replacing=first.message)
    assert still_open(judged) == {"shopping": ["soap"]}


def test_deleting_the_chat_that_ticked_something_off_does_not_bring_it_back(judged, clock):
    _, second = over_days(judged, clock, *SHOPPING)
    preview = judged.preview_erasure(ErasureRequest(chats=[second.chat]))
    assert preview.diary == ["tea", "foil"]
    judged.erase_now(preview.plan)
    assert still_open(judged) == {"shopping": ["bin bags", "nappies"]}


def test_a_temporary_chat_pasted_text_and_another_space_change_no_list(judged):
    assert "temporary" in say(judged, SHOPPING[0], temporary=True).reply
    say(judged, "Translate this into French:\n> add limes to my shopping list")
    assert not still_open(judged)
    say(judged, SHOPPING[0])
    judged.enter_space(judged.add_space("Work").id)
    assert not still_open(judged) and "limes" not in say(judged, "what's on my shopping list?").reply


def test_by_hand_items_are_added_ticked_edited_removed_and_undone(app):
    app.add_to_list("Groceries list", ["limes", "rice", "2 limes"])
    limes, rice = app.read_lists("shopping")[0].items
    assert limes.text == "2 limes"
    marks = app.mark_items([limes.id], "done")
    app.edit_item(rice.id, "brown rice", date(2024, 5, 9))
    assert still_open(app) == {"shopping": ["brown rice"]} and len(app.read_lists(with_done=True)[0].items) == 2
    app.undo_marks(marks)
    app.mark_items([rice.id], "drop")
    assert [item.text for item in app.read_lists(with_done=True)[0].items] == ["2 limes"]
    for refused in (lambda: app.mark_items([99], "done"), lambda: app.add_to_list("x", ["a", " "])):
        with pytest.raises(InputError):
            refused()
    assert list(still_open(app)) == ["shopping"]


def test_forgetting_reaches_items_and_names_that_no_message_has(app):
    app.add_to_list("Quillfen trip", ["socks", "zarquon cream"])
    app.erase_now(app.preview_erasure(ErasureRequest(exact=["zarquon", "quillfen"])).plan)
    assert still_open(app) == {"[forgotten] trip": ["socks"]}
    assert b"arquon" not in readable_bytes(app) and b"uillfen" not in readable_bytes(app)


def test_lists_and_events_outlive_their_chats_and_travel_in_an_export(judged, clock, tmp_path):
    over_days(judged, clock, *SHOPPING, "spent £31.40 on petrol")
    clock.advance(days=60)
    judged.apply_expiry(judged.preview_expiry({"retention.chat_days": 30}))
    assert not judged.list_chats() and len(still_open(judged)["shopping"]) == 4
    judged.export_everything(tmp_path / "all.json")
    with closing(Assistant(*new_vault(tmp_path / "other"), clock=clock, runtime=judged.runtime)) as other:
        import_path(other, tmp_path / "all.json")
        assert still_open(other) == still_open(judged) and [each.amount for each in other.list_events()] == [31.4]
    judged.apply_expiry(judged.preview_expiry({"retention.event_days": 30}))
    judged.finish_erasures()
    assert not judged.list_events() and b"petrol" not in readable_bytes(judged)


def test_a_replay_agrees_with_a_plain_set():
    rng, things = random.Random(1), ["limes", "bin bags", "oat flakes", "soap", "batteries"]
    for _ in range(100):
        changes, wanted = [], set()
        for at in range(1, 25):
            action, thing = rng.choice(["add", "add", "done", "drop", "clear"]), rng.choice(things)
            changes.append(
                ListChange(at, at, 0, 1, at, action, "shopping", thing * (action != "clear"), False, None, None)
            )
            wanted = wanted | {thing} if action == "add" else set() if action == "clear" else wanted - {thing}
        assert sorted(item.text for item in lists.replay(changes) if not item.done) == sorted(wanted)
