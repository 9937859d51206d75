"""The clock stands at noon on Wednesday 8 May 2024."""

import pytest

from assistant.types import ErasureRequest, describe_time
from tests.support import bytes_beside_the_held, readable_bytes, say

VET = "Remind me to ring the vet tomorrow at half nine"


def listed(app):
    return {each.text: describe_time(each).replace(" May 2024 at", "") for each in app.list_reminders()}


def talk(app, *messages):
    turn = say(app, messages[0])
    for message in messages[1:]:
        turn = say(app, message, turn.chat)
    return turn


@pytest.mark.parametrize("capable", [False, True])
def test_the_reply_states_the_exact_time_with_either_model(app, model, capable):
    if capable:
        model.become_capable()
    assert say(app, VET).reply == "I'll remind you on Thursday 9 May 2024 at 09:30: “Ring the vet”."
    assert not model.prompts


def test_with_real_models_it_sets_one_and_teaches_no_fact(real):
    turn = say(real, VET)
    assert listed(real) == {"Ring the vet": "Thursday 9 09:30"} and not turn.learned


@pytest.mark.parametrize(
    "promise", ["I'll remind you on the 7th!", "I've set a reminder.", "Ich erinnere dich morgen."]
)
def test_a_model_never_sees_a_promise_to_copy_and_one_that_it_makes_is_corrected(app, model, promise):
    assert talk(app, VET, "Hello").reply == "Noted." and "remind you" not in model.last_prompt
    model.reply = lambda messages: promise
    assert "No reminder was set" in say(app, "My exam is on the 8th.").reply


def test_another_question_beside_it_is_still_answered(app, model):
    assert say(app, f"{VET}. What do tortoises eat?").reply.endswith("“Ring the vet”.\n\nNoted.")
    assert model.prompts[-1][-1]["content"].endswith("What do tortoises eat?")


@pytest.mark.parametrize(
    ("messages", "time"),
    [
        (["Remind me to call Jo", "tomorrow at 4"], "Thursday 9 16:00"),
        (["Remind me to call Jo", "Friday", "9"], "Friday 10 09:00"),
        (["Remind me to call Jo tomorrow evening", "7:30 please"], "Thursday 9 19:30"),
        (["Remind me to call Jo at 5 or 6", "let's say 6"], "Wednesday 8 18:00"),
        (["Remind me to call Jo today at 9am", "tomorrow"], "Thursday 9 09:00"),
        (["Remind me to call Jo later", "in 2 hours"], "Wednesday 8 14:00"),
        (["Remind me to call Jo every second Tuesday", "at 6pm"], "Tuesday 14 18:00, then every 2 weeks on Tuesday"),
        (["Remind me to call Jo", "What is on television at 8?"], "no time yet"),
        (["Remind me to call Jo at 8pm", "make it 9 instead"], "Wednesday 8 21:00"),
        (["Remind me to call Jo at 8pm", "No, 8am"], "Thursday 9 08:00"),
        (["Remind me to call Jo at 8pm", "Move it to Saturday"], "Saturday 11 20:00"),
        (["Remind me to call Jo at 8pm", "push that back half an hour"], "Wednesday 8 20:30"),
        (["Remind me to call Jo at 8pm", "Hello", "Move my 8pm reminder to 6pm"], "Wednesday 8 18:00"),
        (["Remind me to call Jo at 8pm", "Hello", "Reschedule the Jo reminder", "Friday at 2"], "Friday 10 14:00"),
        (["Remind me to call Jo at 8pm", "make it shorter"], "Wednesday 8 20:00"),
    ],
)
def test_answers_and_changes(app, messages, time):
    talk(app, *messages)
    assert listed(app) == {"Call Jo": time}


def test_listing_and_cancelling(app):
    talk(app, f"{VET}. Remind me to pay the rent on Friday at 10am.", "wake me at six")
    assert say(app, "What reminders have I got?").reply.count("\n- ") == 3
    assert say(app, "Any reminders for Friday?").reply.endswith("\n\n- Pay the rent: Friday 10 May 2024 at 10:00")
    assert say(app, "Cancel my reminder").reply.startswith("Which one?") and len(listed(app)) == 3
    assert say(app, "Cancel the reminder about the gym").reply.startswith("No reminder fits")
    assert say(app, "How do I cancel my rent contract?").reply == "Noted."
    assert say(app, "Please cancel the vet reminder").reply == "Cancelled “Ring the vet”."
    say(app, "cancel all my alarms")
    assert list(listed(app)) == ["Pay the rent"]


def test_undo_a_retry_and_an_edit_each_take_back_what_the_message_did(app):
    first = say(app, VET)
    list(app.retry(first.chat))
    (reminder,) = app.list_reminders()
    moved = say(app, "Move it to 11", first.chat)
    app.undo_reminder(reminder.id, moved.message)
    assert app.list_reminders() == [reminder]
    say(app, "Remind me to ring the bank at 4", first.chat, replacing=first.message)
    ((deed,),) = (entry.reminder_changes for entry in app.read_chat(first.chat, 10).entries if entry.reminder_changes)
    assert list(listed(app)) == ["Ring the bank"]
    app.undo_reminder(deed.reminder.id, deed.message_id)
    assert not app.list_reminders(with_done=True)


def test_a_temporary_chat_saves_none_and_a_secret_is_not_kept(app):
    assert "temporary" in say(app, VET, temporary=True).reply and not listed(app)
    say(app, "Remind me at 5pm that my PIN is 4821")
    app.read_reminder_request("Remind me at 5pm that my PIN is 4821", save=True)
    assert len(app.list_reminders()) == 2 and b"4821" not in bytes_beside_the_held(app)


def test_forgetting_reaches_reminders(app):
    app.add_fact("My therapist is Dr Quillfen.")
    talk(app, "Remind me to ring Dr Quillfen and buy stamps at 4pm", "List my reminders")
    app.erase_now(app.preview_erasure(ErasureRequest([1])).plan)
    assert b"uillfen" not in readable_bytes(app) and "stamps" in app.list_reminders()[0].text


def test_a_dated_plan_is_offered_shown_ahead_and_asked_about_once(app, clock):
    def offers():
        return [each.offer for each in app.read_chat(turn.chat, 5).entries[0].learned]

    say(app, "I went to Bath on the 2nd. I moved house in May.")
    turn = say(app, "My exam is on the 14th at 2pm.")
    (fact,), (offer,) = turn.learned, offers()
    assert offer.isoformat() == "2024-05-14T14:00:00" and app.read_agenda().plans == [fact]
    reminder = app.save_reminder(fact.text, offer, None, fact_id=fact.id)
    assert offers() == [None] and (app.read_agenda().reminders, app.read_agenda().plans) == ([reminder], [])
    assert not app.read_agenda().to_ask_about
    clock.advance(days=7)
    assert app.read_agenda().to_ask_about.id == fact.id
    for key in ("reminders.follow_up", "reminders.coming_up"):
        app.change_setting(key, False)
    assert not any(vars(app.read_agenda()).values())
    app.change_setting("reminders.follow_up", True)
    app.mark_followed_up(fact.id)
    assert not app.read_agenda().to_ask_about
    app.erase_now(app.preview_erasure(ErasureRequest([fact.id])).plan)
    assert b"exam is" not in readable_bytes(app) and not app.list_reminders()
