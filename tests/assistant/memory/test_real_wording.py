"""As people really write, with the real encoders."""

import pytest

from assistant.store.visibility import SCREEN
from assistant.types import ErasureRequest, events
from tests.support import TAGGER_MISSES, current, import_rows, say


def given(app, request):
    return " ".join(hit.text for hit in app.recall_for_reply(request))


def test_a_run_on_message_gives_one_fact_a_claim_and_can_be_corrected_later(judged):
    said = "maya is allergic to peanuts btw and im vegetarian, tom eats anything lol. we have a dog called waffles"
    chat = say(judged, said).chat
    facts = [fact.lower() for fact in current(judged)]
    assert [
        sum(word in fact for fact in facts) for word in ("maya is allergic to peanuts", "vegetarian", "waffles")
    ] == [1] * 3
    assert not any("peanuts" in fact and "vegetarian" in fact for fact in facts)
    for text in ("whats the capital of peru", "oops sorry its cashews not peanuts"):
        say(judged, text, chat)
    assert "Maya is allergic to peanuts" in current(judged)  # Only the user can end a danger.
    assert "cashews" in given(judged, "what should i make for dinner")


def test_a_move_told_in_passing_ends_the_old_home_and_nothing_else(judged, clock):
    for text in ("I live in leeds with my husband tom", "i drive a skoda"):
        say(judged, text)
    clock.advance(days=30)
    say(judged, "big news, we finally moved to manchester last week! also sold the skoda and got a kia niro")
    facts = str(current(judged))
    assert all(word in facts for word in ("manchester", "Tom", "kia")) and "leeds" not in facts and "drive" not in facts
    assert "kia" in given(judged, "what car do i drive")


def test_a_name_is_the_user_on_the_map_and_a_husband_is_one_person(judged):
    for text in ("Im priya, 34", "my husband tom likes jazz", "Tom works at Halden Mill."):
        say(judged, text)
    assert current(judged)[:2] == ["Im priya", "Age: 34"]
    assert set(judged.map_concepts().kinds) == {"You", "Tom", "Jazz", "Halden Mill"}


def test_the_profile_groups_by_person_and_follows_edits_and_erasure(judged):
    for text in ("I am a midwife.", "My sister Ana lives in Cork.", "My sister plays the harp.", "Ana is a vet."):
        judged.add_fact(text)
    judged.index()
    judged.edit_fact(1, "I am a nurse.")
    judged.erase_now(judged.preview_erasure(ErasureRequest([3])).plan)
    assert {each.person: {fact.text for fact in each.facts} for each in judged.read_profile()} == {
        "": {"I am a nurse."},
        "Ana (sister)": {"My sister Ana lives in Cork.", "Ana is a vet."},
    }
    assert "nurse" in say(judged, "What do you know about me?").reply


@pytest.mark.parametrize(
    ("need", "request_"),
    [
        ("I don't eat pork or drink alcohol.", "Which Spanish dishes should I try?"),
        ("I use a wheelchair.", "Suggest a hotel in Lisbon"),
        ("I get bored by anything with superheroes.", "What should I watch tonight?"),
    ],
)
def test_a_need_reaches_the_request_that_it_bears_on_and_no_other(judged, need, request_):
    for text in (need, "My sister is called Ana.", "I work at a bank."):
        say(judged, text)
    assert given(judged, request_) == need
    assert given(judged, "Why is the sky blue?") == given(judged, "Fix this Python loop") == ""


@pytest.mark.parametrize(
    ("text", "is_a_fact"),
    [
        ("저는 부산에 살고 있어요.", True),
        ("ฉันแพ้กุ้ง", True),
        ("Mam dwa koty.", True),
        ("ما هي عاصمة فرنسا؟", False),
        ("Écris-moi un poème sur la mer", False),
    ],
)
def test_statements_in_any_language_are_learned_and_requests_are_not(judged, text, is_a_fact):
    assert bool(say(judged, text).learned) == is_a_fact


def test_a_fact_is_found_from_another_language_and_replaces_nothing_unrelated(judged):
    for text in ("Моя машина не заводится.", "Моя сестра Наташа живёт в Казани.", "I work at a bakery."):
        say(judged, text)
    assert not any(fact.ended for fact in judged.list_facts())
    assert "Казани" in str(judged.recall("Where does my sister live?", 2, "facts", rerank=False))


def test_a_message_with_no_time_dates_nothing(judged):
    said = ("I sold my motorbike last Tuesday.", "I graduated on 3 July 2019.")
    import_rows(judged, [{"chat": text, "role": "user", "text": text} for text in said])
    assert {fact.text: fact.event_date for fact in judged.learn()[1]} == {said[0]: None, said[1]: "2019-07-03"}


def test_a_greeting_is_no_name_and_a_car_is_no_bad_news(app):
    say(app, "Dear Ms Hale,\nHappy New Year. We got a kia niro")
    assert app.log.message(1, SCREEN).entities == "Ms Hale" and app.log.message(1, SCREEN).sentiment == "positive"


def test_one_thumbs_down_proposes_a_lesson_in_the_users_words(app):
    app.rate_reply(say(app, "Explain tides").message + 1, "failed", "stop calling me buddy")
    app.reflect(apply=True)
    assert "stop calling me buddy" in app.list_questions()[0].fact.text


def test_of_two_figures_for_one_thing_a_reply_gets_the_later(judged, clock):
    say(judged, "Any tips for glazing? I've been working on a clay heron, and I've spent around 5 hours on it so far.")
    clock.advance(days=9)
    say(judged, "I've been spending a lot of time on my clay heron lately - I've already put in 12 hours.")
    notes = given(judged, "How many hours have I spent on my clay heron?")
    hits = judged.recall_for_reply("How many hours have I spent on my clay heron?")
    assert "12 hours" in notes and ["12 hours" in hit.text for hit in hits if hit.newest or len(hits) == 1] == [True]


def test_two_figures_for_two_things_both_reach_a_reply(judged, clock):
    say(judged, "I spent $40 on a bike chain.")
    clock.advance(days=9)
    say(judged, "I spent $120 on a bike helmet.")
    notes = given(judged, "How much have I spent on bike gear?")
    assert "$40" in notes and "$120" in notes


def test_the_stranger_in_a_sum_is_nobody_to_remember(judged):
    assert not say(judged, "Pavel has a farm with 12 goats. He sells 5. How many are left?").learned


def test_a_request_to_remember_words_with_no_spaces_keeps_them_and_not_the_message_before(judged):
    chat = say(judged, "What is a lighthouse for?").chat
    say(judged, "Remember that 我的鹦鹉叫豆包", chat)
    (fact,) = current(judged)
    assert "鹦鹉" in fact and "豆包" in fact and "Remember" not in fact


@pytest.mark.parametrize(
    "said",
    [
        ("Home is Albuquerque.", "My oldest daughter, Celeste, lives in Portland."),
        ("Fall is my favorite season.", "Any fall is an emergency, as I am on blood thinners."),
        ("I have an underactive thyroid.", "I take levothyroxine every morning."),
    ],
)
def test_facts_that_only_sound_like_rivals_both_stay(judged, said):
    for text in said:
        say(judged, text)
    assert current(judged)[0] == said[0] and len(current(judged)) > 1


@TAGGER_MISSES
def test_a_retold_event_stays_one_fact_with_its_date(judged):
    told = "I ran the Leeds half marathon on 5 May."
    for text in (told, "I did the half marathon in Leeds.", "I took part in the half marathon in Leeds in May."):
        say(judged, text)
    assert [(fact.text, fact.event_date) for fact in judged.list_facts()] == [(told, "2024-05-05")]


def test_a_request_to_forget_in_another_language_finds_its_one_fact(judged):
    facts = [say(judged, text).learned[0] for text in ("Мой кот Барсик", "I live in Leeds.", "I play the oboe.")]
    (asked,) = [
        event for event in say(judged, "забудь про моего кота").events if isinstance(event, events.ConfirmForget)
    ]
    assert asked.fact_ids == [facts[0].id]


def test_a_correction_in_the_queue_ends_no_danger_and_nothing_unrelated(judged):
    said = ("Maya is allergic to peanuts", "I live in Leeds.", "oops sorry its cashews not peanuts")
    import_rows(judged, [{"chat": "c", "role": "user", "text": text} for text in said])
    judged.learn()
    assert {"I live in Leeds.", "Maya is allergic to peanuts"} <= set(current(judged))  # Only the user ends a danger.


def test_keep_it_short_asks_to_remember_nothing(judged):
    say(judged, "I'm vegetarian.")
    turn = say(judged, "suggest something for dinner tonight, keep it short")
    assert not turn.learned and "vegetarian" in judged.runtime.model.last_prompt
