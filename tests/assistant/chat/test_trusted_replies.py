"""The card, the warnings and the checks on a reply. The encoders are real, and the test writes the replies."""

import pytest

from assistant.chat import prompt
from assistant.chat.events import Caveat, Checked, ConfirmForget, Token
from assistant.chat.sourcing import Sources
from assistant.classifiers import tagger
from assistant.errors import ModelError
from assistant.types import ErasureRequest
from models.protocols import ToolCall
from tests.support import planned, say

FAMILY = "im Odile, 51, i live in Hexham. my son Ravi is 8 and has a peanut allergy"


@pytest.fixture
def model(judged):
    judged.runtime.model.become_capable()
    return judged.runtime.model


def answered(app, request, reply, chat=None):
    app.runtime.model.reply = lambda messages: reply
    return say(app, request, chat)


def card_in(app, chat=None):
    return planned(app, chat, "Hello").prompt.messages[0]["content"]


def test_the_card_has_the_user_and_their_people_but_no_debt(judged, model):
    say(judged, FAMILY)
    say(judged, "I owe £3,000 on a credit card.")
    assert all(word in card_in(judged) for word in ("Odile", "Hexham", "Ravi", "peanut"))
    assert "3,000" not in card_in(judged)
    assert any(
        hit.card and "Hexham" in hit.text
        for hit in judged.recall_for_reply("What is the capital of Peru?", with_card=True)
    )


def test_the_card_changes_only_between_chats_but_an_erasure_reaches_it_at_once(judged, model):
    say(judged, "I live in Hexham.")
    chat = say(judged, "Hello").chat
    before = card_in(judged, chat)
    say(judged, "I am allergic to sesame.", chat)
    assert card_in(judged, chat) == before and "sesame" in card_in(judged)
    (home,) = judged.facts.everything("Hexham")
    judged.erase_now(judged.preview_erasure(ErasureRequest([home.id])).plan)
    assert "Hexham" in before and "Hexham" not in card_in(judged, chat)


@pytest.mark.parametrize("limit", ["kept off", "barred", "memory off", "another space"])
def test_the_card_obeys_each_limit(judged, model, limit):
    (fact,) = say(judged, "I live in Hexham.").learned
    chat = judged.chats.new()
    assert "Hexham" in card_in(judged, chat)
    if limit == "kept off":
        judged.set_on_card(fact.id, False)
    elif limit == "barred":
        judged.change_setting("learning.never_topics", "Hexham")
    elif limit == "memory off":
        judged.set_chat_memory(chat, False)
    else:
        judged.enter_space(judged.add_space("Work").id)
        chat = None
    assert "Hexham" not in card_in(judged, chat)


@pytest.mark.parametrize(
    ("told", "request_", "named"),
    [
        (FAMILY, "is chicken satay ok for the kids tonight?", "peanut"),
        ("I'm allergic to tree nuts.", "how do i cover a cake in marzipan", "nut"),
        ("I take warfarin.", "got a headache, how much ibuprofen can i have", "warfarin"),
    ],
)
def test_a_hidden_danger_is_spelled_out_warned_of_and_never_approved(judged, model, told, request_, named):
    say(judged, told)
    turn = answered(judged, request_, "Yes, that should be fine!")
    (warning,) = turn.events[-1].warnings
    assert named in warning and named in model.prompts[-1][-1]["content"]
    assert "fine" not in turn.reply
    assert judged.chats.transcript(turn.chat)[-1].warnings == [warning]


def test_a_danger_that_only_the_reply_brings_up_is_warned_of(judged, model):
    say(judged, FAMILY)
    assert answered(judged, "dinner ideas?", "Try pad thai.").events[-1].warnings
    assert not answered(judged, "dinner ideas?", "Try baked potatoes.").events[-1].warnings


@pytest.mark.parametrize(
    ("request_", "reply", "invented"),
    [
        ("which school does Ravi go to again", "From our earlier conversation, Ravi goes to St. John's.", "John"),
        ("what car do i drive", "You drive a Honda Civic. The Civic is a reliable car.", "Civic"),
        ("which hotel did we stay at in porto", "You stayed at the Infante Sagres in Porto.", "Sagres"),
    ],
)
def test_a_claim_with_no_source_is_replaced_in_place(judged, model, request_, reply, invented):
    say(judged, FAMILY)
    say(judged, "we went to Porto in May, loved it")
    turn = answered(judged, request_, reply)
    assert turn.reply == "You haven't told me that."
    shown = ""
    for event in turn.events:
        if isinstance(event, Token):
            shown += event.text
        elif isinstance(event, Checked):
            shown = event.applied_to(shown)
    assert shown.strip() == turn.reply and invented not in judged.chats.transcript(turn.chat)[-1].message.text


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        ("where do i live", "You live in Hexham."),
        ("how old is my son", "Ravi is 8."),
        ("who wrote emma", "Jane Austen wrote Emma. It came out in 1815."),
        ("any ideas for saturday?", "You could take Ravi to Beamish Museum. It opens at 10."),
        ("write a story where im a pirate", "You own a ship called the Black Gull. You sail from Tortuga."),
    ],
)
def test_what_was_told_and_general_knowledge_advice_and_fiction_are_left_alone(judged, model, request_, reply):
    say(judged, FAMILY)
    model.second_reading = lambda notes, question: "8"
    assert answered(judged, request_, reply).reply == reply


@pytest.mark.parametrize(
    ("copied", "reply", "final"),
    [
        ("unknown", "Your accountant is Mr Obi.", "You haven't told me that."),
        ("Obi", "Your accountant is Mr Obi.", "Your accountant is Mr Obi."),
        ("Obi", "Your accountant is Ravi.", "I'm not sure. The closest thing that you have told me is: “"),
    ],
)
def test_a_name_that_was_told_passes_only_if_a_second_reading_gives_it_too(judged, model, copied, reply, final):
    say(judged, FAMILY)
    say(judged, "Mr Obi does my tax return.")
    model.second_reading = lambda notes, question: copied
    assert answered(judged, "whats my accountant called", reply).reply.startswith(final)


def test_an_outcome_that_was_never_told_is_not_denied(judged, model):
    say(judged, "I wrote to my landlord about the deposit.")
    turn = answered(judged, "did my landlord ever pay back the deposit", "Your landlord has not paid back the deposit.")
    assert turn.reply == "You haven't told me that."


def test_a_question_on_memory_never_asks_to_forget(judged, model):
    say(judged, FAMILY)
    model.calls = lambda message: [ToolCall("forget", {"what": "Hexham"})]
    assert not any(isinstance(each, ConfirmForget) for each in say(judged, "what town do i live in?").events)


def test_a_memory_that_is_read_back_as_the_models_own_becomes_the_users(judged, model):
    say(judged, "My dog is called Pickle.")
    assert answered(judged, "whats my dog called", "My dog is called Pickle.").reply == "Your dog is called Pickle."


@pytest.mark.parametrize("reply", ["I've booked you a table for seven.", "I'll send Jo a text now."])
def test_no_action_is_claimed_without_a_tool_step(judged, model, reply):
    assert answered(judged, "sort out dinner with Jo for me", reply).reply == "I can't do that from here."


def test_a_check_that_cannot_run_says_so(judged, model, monkeypatch):
    def fail(*_):
        raise ModelError("It crashed.")

    monkeypatch.setattr(tagger, "read_reply", fail)
    turn = answered(judged, "what car do i drive", "You drive a Honda.")
    assert turn.reply == "You drive a Honda." and Caveat(prompt.NOT_CHECKED) in turn.events


@pytest.mark.parametrize(
    ("question", "worked_out"),
    [
        ("how many days between my interview and getting the puppy?", "is 21 days"),
        ("how many days since my interview?", "was 31 days ago"),
        ("which came first, getting the puppy or my interview?", "First came “I had my interview"),
    ],
)
def test_code_works_out_dates(judged, model, clock, question, worked_out):
    say(judged, "I had my interview at the bank yesterday.")
    clock.advance(days=20)
    say(judged, "We got the puppy today!")
    clock.advance(days=10)
    say(judged, question)
    assert worked_out in model.prompts[-1][-1]["content"]


def test_nothing_is_worked_out_from_a_note_on_something_else(judged, model, clock):
    say(judged, "My cousin moved to Ghent because of her work.")
    clock.advance(days=20)
    say(judged, "how many weeks since Kwabena started work?")
    assert "Worked out" not in model.last_prompt


def test_code_works_out_an_age(judged, model):
    say(judged, "My niece Ines was born on 9 June 2015.")
    say(judged, "how old is Ines now?")
    assert "an age of 8 today" in model.prompts[-1][-1]["content"]


def test_each_part_of_a_question_is_recalled(judged, model):
    for told in ("I drive a Skoda Fabia.", "Pilates is on Tuesday nights for me."):
        say(judged, told)
    say(judged, "what car do i drive and what night is pilates")
    assert "Skoda" in model.last_prompt and "Tuesday" in model.prompts[-1][-1]["content"]


def test_a_pasted_paragraph_is_read_once(judged, model):
    paragraph = "The committee met on 4 March and agreed to repaint the hall, which was last done in 2019. " * 6
    say(judged, f"Make this shorter: {paragraph}")
    assert not model.choice_prompts


def test_a_real_model_gets_the_same_warning_and_checks(real):
    say(real, FAMILY)
    assert "peanut" in say(real, "can i make satay for Ravi?").events[-1].warnings[0]
    assert "told me" in (reply := say(real, "which school does Ravi go to?").reply) or "don't know" in reply


@pytest.mark.parametrize(
    ("question", "cautioned"),
    [
        ("What is my shoe size?", True),
        ("What did I say about the loft?", True),
        ("Where does Teo work?", True),
        ("What should I give Teo?", False),
        ("Who was Napoleon, and where did he die?", False),
        ("I told my boss that I am leaving", False),
    ],
)
def test_the_model_is_told_not_to_guess_where_only_the_user_knows(judged, model, question, cautioned):
    judged.add_fact("My flatmate Teo plays chess.")
    say(judged, question)
    assert model.last_prompt.endswith("o not guess.)") == cautioned


def test_a_child_with_no_stated_relation_is_on_the_card_and_an_aside_is_no_allergen(judged, model):
    say(judged, "we have two kids. Noa is 7 and has a sesame allergy (epipen), Eli is 12")
    assert "Noa" in card_in(judged) and "Allergy: sesame." in card_in(judged)
    assert not say(judged, "where can i order a new epipen").events[-1].warnings


def test_a_dislike_is_never_called_an_allergy(judged, model):
    say(judged, "I cant stand olives")
    assert "allergic" not in answered(judged, "pizza ideas?", "You are allergic to olives. Try a margherita.").reply


def test_a_figure_is_not_sourced_by_the_date_of_a_note_or_by_a_note_on_something_else():
    notes = ["Stats is hard. Told on 2 March 2026.", "I froze 3 loaves. Told on 4 May 2026.", "Levo is 25mcg"]
    sources = Sources("what room is stats in, and my levo?", notes)
    untold = ["Stats is in room 2.", "Stats is at 3pm.", "Your levo is 2.5."]
    assert all(sources.stray_figures(text, "") for text in untold)
    told = ["Your levo is 25mcg.", "You froze 3 loaves.", "You said so on 2 March 2026."]
    assert not any(sources.stray_figures(text, "") or sources.lacks_of(text) for text in told)


@pytest.mark.parametrize(
    ("request_", "reply"),
    [
        ("whats my blood type", "You said you don't know your blood type."),
        ("whats my passport number", "You told me you don't have a passport."),
    ],
)
def test_a_claim_that_reads_like_an_admission_is_replaced(judged, model, request_, reply):
    say(judged, FAMILY)
    assert answered(judged, request_, reply).reply == "You haven't told me that."
