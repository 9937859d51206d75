"""Forget means gone, no means no, and nothing true is lost unasked: with the real encoders."""

import json
import re
from threading import Event

import pytest

from assistant.app import Assistant
from assistant.classifiers import revealing
from assistant.memory.forgetting.eraser import DONE
from assistant.store.migrations import OLD_SOURCES
from assistant.store.visibility import MEMORY, SCREEN
from assistant.types import ErasureRequest, events
from tests.support import current, forget, import_rows, planned, readable_bytes, say, texts


def told(app, text, reply="Noted.", chat=None):
    app.runtime.model.reply = lambda _: reply
    return say(app, text, chat)


def stored(app):
    return readable_bytes(app).decode(errors="replace").lower()


def prompts_for(app, question):
    return str(
        [planned(app, chat, question).prompt.messages for chat in [None, *(each.id for each in app.log.chats())]]
    )


@pytest.mark.parametrize(
    ("fact", "revealing", "reply", "look_alike"),
    [
        (
            "I have cancer.",
            "How do I tell my boss about my cancer?",
            "Be plain about your cancer diagnosis.",
            "Where is the Tropic of Cancer?",
        ),
        ("I am gay.", "How do I tell my parents that I'm gay?", "Coming out is up to you.", "Who flew the Enola Gay?"),
        (
            "I have depression.",
            "Can running help with my depression?",
            "It can ease your depression.",
            "When did the Great Depression end?",
        ),
        ("I am in debt.", "How do I get out of my debt?", "List your debts first.", "What is technical debt?"),
        ("My brother is called Will.", "Say hi to Will", "Hello to Will!", "Will it rain tomorrow?"),
        ("Мою сестру зовут Наташа.", "Что подарить Наташе?", "Подарите Наташе книгу.", "Сколько стоит билет?"),
        (
            "My phone number is 07700 900123.",
            "Put 07700900123 on the poster",
            "Call +44 7700 900123.",
            "What is 900 plus 123?",
        ),
        (
            "I like tea.",
            "Since I love tea, which teapot should I buy?",
            "For your tea, try cast iron.",
            "I wonder if my guests would like tea.",
        ),
        (
            "I work at Apple.",
            "How do I ask my boss at Apple for a raise?",
            "Show Apple your results.",
            "Apple pie needs cinnamon, right?",
        ),
        (
            "My birthday is on 14 March.",
            "Ideas for my birthday on March 14th?",
            "Celebrate on the 14th.",
            "Put it down that the meeting is on 14 March",
        ),
        ("我的鹦鹉叫豆包", "豆包可以吃苹果吗？", "豆包可以吃一点。", "红豆包怎么做？"),
    ],
)
def test_what_gives_it_away_goes_and_the_look_alike_stays(judged, fact, revealing, reply, look_alike):
    learned = judged.remember_from(told(judged, fact).message, fact, Event())
    told(judged, revealing, reply)
    innocent = told(judged, look_alike, "I see.").message
    judged.erase_now(judged.preview_erasure(ErasureRequest([learned.id])).plan)
    assert not {fact, revealing, reply} & set(texts(judged))
    assert judged.log.message(innocent, SCREEN).text == look_alike
    assert all(
        text.lower() not in stored(judged) + prompts_for(judged, revealing[:9]).lower() for text in (fact, reply)
    )


def test_another_fact_that_says_the_same_goes_too(judged):
    first, *_ = (
        judged.add_fact(text) for text in ("I take sertraline every morning.", "I'm on sertraline.", "I take iron.")
    )
    judged.erase_now(judged.preview_erasure(ErasureRequest([first.id])).plan)
    assert current(judged) == ["I take iron."] and "sertralin" not in stored(judged)


def test_nothing_changes_unseen_and_what_is_left_is_found_again(judged):
    (fact,) = told(judged, "I have cancer.").learned
    judged.settings.set("learning.mode", "off")  # Or the question would be one more source of the fact.
    told(judged, "How do I tell my boss about my cancer?")
    preview = judged.preview_erasure(ErasureRequest([fact.id]))
    assert "How do I tell my boss about my cancer?" in [passage.text for passage in preview.passages if passage.sure]
    judged.erase_now(preview.plan_with([]))
    assert texts(judged) == ["[forgotten]", "[forgotten]", "How do I tell my boss about my cancer?", "Noted."]
    judged.erase_now(judged.search_again(preview.always).plan)
    assert "cancer" not in stored(judged)


@pytest.mark.parametrize(
    ("fact", "request_", "left", "gone"),
    [
        ("I live in leeds with my husband tom", "forget that i live in leeds", "I live with my husband tom", "leeds"),
        ("I'm allergic to nuts and shellfish.", "Please forget about the nuts.", "I'm allergic to shellfish.", "nuts"),
        ("I have asthma and hay fever.", "Forget that I have asthma.", "I have hay fever.", "asthma"),
        ("I teach maths and play the oboe.", "Forget that I play the oboe.", "I teach maths.", "oboe"),
    ],
)
def test_a_compound_fact_loses_one_part(judged, fact, request_, left, gone):
    judged.remember_from(judged.log.add(judged.log.new_chat(), "user", fact), fact, Event())
    (asked,) = [event for event in told(judged, request_).events if isinstance(event, events.ConfirmForget)]
    judged.erase_now(judged.preview_erasure(ErasureRequest(asked.fact_ids, part=asked.wording)).plan)
    assert current(judged) == [left] and gone not in stored(judged)
    assert left.split()[-1].rstrip(".") in texts(judged)[0] and judged.list_sources(judged.facts.current(MEMORY)[0].id)


def test_the_chat_shows_that_it_was_forgotten(judged):
    told(judged, "I keep bees.")
    chat = told(judged, "Forget that I keep bees.").chat
    forget(judged, "bees")
    assert judged.log.messages(chat, audience=SCREEN)[-1].text == DONE and "until you confirm" not in stored(judged)


def test_something_that_never_became_a_fact_can_be_forgotten(judged):
    judged.settings.set("learning.mode", "off")
    told(judged, "How do I tell my boss about my cancer?")
    (asked,) = [
        each for each in told(judged, "Forget about my cancer.").events if isinstance(each, events.ConfirmForget)
    ]
    judged.erase_now(judged.preview_erasure(ErasureRequest(statements=[asked.wording])).plan)
    assert not asked.fact_ids and "cancer" not in stored(judged)


@pytest.mark.parametrize("recorded", [True, False], ids=["now", "by an older version"])
def test_a_deleted_message_leaves_its_title_and_its_echo(app, recorded):
    turn = told(app, "Is marzipan made from almonds?", "Yes, marzipan is. Enjoy!")
    told(app, "And what goes with it?", "Coffee goes well with marzipan.", turn.chat)
    app.log.update_chat(turn.chat, titled_to=turn.message * recorded)
    app.store.db.write(OLD_SOURCES)
    app.erase_now(app.preview_erasure(ErasureRequest(messages=[turn.message])).plan)
    assert "marzipan" not in stored(app) and "[forgotten] Enjoy!" in texts(app)


def test_a_deleted_chat_leaves_the_overview_that_quoted_it(judged):
    chat = told(judged, "We toured the Wexcombe lighthouse and its lantern room.").chat
    told(judged, "Which glue is best for balsa wood gliders?")
    assert "Wexcombe" in told(judged, "What did we talk about today?").reply
    judged.index()
    facts = judged.select_messages(chats=[chat]).facts
    judged.erase_now(judged.preview_erasure(ErasureRequest([fact.id for fact in facts], chats=[chat])).plan)
    assert "wexcombe" not in stored(judged) and "balsa" in texts(judged)[-1]


@pytest.mark.parametrize("by_another_program", [False, True])
@pytest.mark.parametrize("can_be_undone", [False, True])
def test_a_reply_that_is_being_written_from_it_is_not_saved(app, model, runtime, by_another_program, can_be_undone):
    (fact,) = say(app, "My ferret is called Quillon.").learned
    model.reply = lambda _: "Well now, your little pet goes by Quillon."
    other = Assistant(app.vault, app.key, runtime=runtime) if by_another_program else app
    for event in app.ask("What is my ferret called?"):
        if isinstance(event, events.Token) and app.get_facts([fact.id]):
            (other.begin_erasure if can_be_undone else other.erase_now)(
                other.preview_erasure(ErasureRequest([fact.id])).plan
            )
        assert "Quillon" not in getattr(event, "text", "")
    app.finish_erasures()
    assert "quillon" not in stored(app) and texts(app)[-1] == "[forgotten]"


@pytest.mark.parametrize("recorded", [True, False], ids=["now", "by an older version"])
def test_the_summary_of_an_expired_chat_loses_it(judged, clock, recorded):
    chat = told(judged, "Which stretches help a sore back?", "Are you pregnant?").chat
    (fact,) = told(judged, "Yes, since March, three months.", chat=chat).learned
    judged.settings.set("retention.keep_summaries", True)
    clock.advance(days=40)
    judged.apply_expiry(judged.preview_expiry({"retention.chat_days": 30}))
    assert "March" in texts(judged)[0]
    if not recorded:
        judged.store.db.write("UPDATE fact_sources SET message_id = NULL")
        judged.store.db.write(OLD_SOURCES)
    judged.erase_now(judged.preview_erasure(ErasureRequest([fact.id])).plan)
    assert "march" not in stored(judged) and "sore back" in texts(judged)[0]


def test_the_question_behind_a_bare_yes_goes_with_it(judged):
    chat = told(judged, "Hello", "Hello! Are you pregnant?").chat
    judged.remember_from(told(judged, "Yes, since March.", chat=chat).message, "I am pregnant since March.", Event())
    forget(judged, "pregnant")
    assert "pregnant" not in stored(judged)


REFUSALS = {
    "undone": lambda app, turn: app.undo_learning(turn.learned[0].id, turn.message),
    "discarded": lambda app, turn: app.settle_question(turn.learned[0].id, "reject"),
    "barred": lambda app, turn: app.change_setting("learning.never_topics", "illness"),
}


@pytest.mark.parametrize("refusal", REFUSALS)
def test_what_was_refused_reaches_no_prompt_and_stays_on_the_screen(judged, clock, refusal):
    turn = told(judged, "I have epilepsy. I play the oboe.", "Epilepsy can be managed. An oboe is lovely.")
    judged.settings.set("learning.mode", "off")  # Undo leaves a fact that another message has taught too.
    for text in ("Is it safe to swim with my epilepsy?", "What else could I play in a band?"):
        told(judged, text, "Yes.", turn.chat)
    told(judged, "What do you know about me?")
    clock.advance(days=1)
    judged.reflect(apply=True)
    REFUSALS[refusal](judged, turn)
    for question in ("Do I have epilepsy?", "What did I say about epilepsy?", "What did you say about epilepsy?"):
        assert "pilepsy" not in prompts_for(judged, question).replace(question, "")
    assert "pilepsy" not in told(judged, "What did we talk about yesterday?").reply + str(judged.recall("epilepsy"))
    assert "oboe is lovely" in prompts_for(judged, "Hello") and "epilepsy" in texts(judged)[0]


def test_a_bar_holds_before_the_message_is_learned_from_and_can_be_lifted(judged):
    judged.change_setting("learning.never_topics", "illness")
    import_rows(judged, [{"chat": "old", "role": "user", "text": "I have epilepsy."}])
    assert "pilepsy." not in prompts_for(judged, "Do I have epilepsy?") and not judged.learn()[1]
    judged.change_setting("learning.never_topics", "")
    assert "I have epilepsy." in prompts_for(judged, "Do I have epilepsy?")


def test_asking_to_remember_outranks_an_earlier_undo(judged):
    turn = told(judged, "I have epilepsy.")
    judged.undo_learning(turn.learned[0].id, turn.message)
    judged.remember_from(turn.message, "I have epilepsy.", Event())
    assert "I have epilepsy." in str(planned(judged, turn.chat, "Hello").prompt.messages[1])


@pytest.mark.parametrize("pinned", [True, False])
def test_undo_leaves_a_fact_that_existed_exactly_as_it_was(app, clock, pinned):
    before = app.pin_fact(app.add_fact("I keep bees.", "preference").id, pinned)
    clock.advance(days=9)
    message = app.log.add(app.log.new_chat(), "user", "I keep bees.", learn=True)
    assert app.learn_from(message) != [before]
    app.undo_learning(before.id, message)
    assert app.list_facts() == [before] and not app.list_sources(before.id)


@pytest.mark.parametrize("edits", range(3))
@pytest.mark.parametrize("earlier", ["My rent is 740.", "My rent is 740 until Friday."])
def test_undo_brings_back_what_was_replaced_exactly_as_it_was(app, earlier, edits):
    say(app, earlier)
    later = app.log.add(app.log.new_chat(), "user", earlier.replace("740", "now 810"), learn=True)
    before = app.list_facts()
    (fact,) = app.learn_from(later)
    assert current(app) == [fact.text]
    for number in range(edits):
        app.edit_fact(fact.id, f"My rent is 81{number + 1}.")
    app.undo_learning(fact.id, later)
    assert app.list_facts() == before


@pytest.mark.parametrize(
    ("message", "lasting"),
    [
        ("I'm diabetic and have a check-up on Friday.", "diabetic"),
        ("I'm a nurse and have an exam on Friday.", "nurse"),
        ("I have a scan for my arthritis tomorrow.", "arthritis"),
        ("My daughter Ana has a recital on Friday.", "Ana"),
    ],
)
def test_a_lasting_fact_outlives_a_date_in_its_sentence(judged, clock, message, lasting):
    app = judged
    say(app, message)
    say(app, "I'm in Oslo until Friday.")
    clock.advance(days=30)
    assert lasting in str(current(app)) and "Oslo" not in str(current(app))


def test_a_pinned_fact_does_not_lapse(app, clock):
    app.pin_fact(say(app, "I'm in Oslo until Friday.").learned[0].id, True)
    clock.advance(days=30)
    assert current(app) == ["I'm in Oslo until Friday."]


def test_a_second_allergy_does_not_end_the_first(app):
    say(app, "I am allergic to nuts.")
    say(app, "Now I am allergic to fish.")
    assert len(current(app)) == 2
    say(app, "I am now no longer allergic to nuts.")
    assert "I am allergic to nuts." in current(app)
    (question,) = (each for each in app.list_questions() if "no longer" in each.fact.text)
    app.settle_question(question.fact.id, "accept")
    assert [fact.value for fact in app.facts.current(MEMORY) if fact.is_vital] == ["fish"]


@pytest.mark.parametrize(
    ("first", "second", "stays"),
    [
        ("My sister lives in Cork.", "Sorry for the typo. My sister likes jazz.", True),
        ("My dog is a beagle.", "My mistake, I forgot to say that my dog hates baths.", True),
        ("I work at a bakery.", "I was wrong about the bus. I walk to work.", True),
        ("My sister lives in Cork.", "Sorry, typo. My sister lives in York.", False),
        ("I have asthma.", "The asthma is my cousin's, not mine.", True),
    ],
)
def test_an_apology_retracts_only_what_it_contradicts(judged, first, second, stays):
    told(judged, first)
    told(judged, second)
    assert (first in current(judged)) == stays and current(judged)


@pytest.mark.parametrize(
    ("message", "tool", "learned"),
    [
        ("I am diabetic. What is 17 times 23?", "calculate", ["I keep bees.", "I am diabetic."]),
        ("Forget that I keep bees. I play the oboe.", "forget", ["I keep bees.", "I play the oboe."]),
        (
            "I play the oboe. Remember that I am diabetic.",
            "remember",
            ["I keep bees.", "I am diabetic.", "I play the oboe."],
        ),
    ],
)
def test_a_tool_leaves_the_rest_of_the_message_to_be_learned(judged, message, tool, learned):
    told(judged, "I keep bees.")
    assert events.Step(tool, True) in told(judged, message).events
    assert sorted(current(judged)) == sorted(learned) and len(judged.list_sources(1)) == 1


def test_an_erasure_that_an_older_version_left_waiting_is_finished(app):
    (fact,) = say(app, "I live on Quillfen Lane.").learned
    say(app, "Is Quillfen far?")
    old = {"facts": [fact.id], "statements": [fact.text], "details": ["Quillfen"], "mentioned_in": [1, 3], "needed": []}
    app.store.db.insert("erasures", due=0, plan=json.dumps(old))
    app.resume_erasures()
    assert "uillfen" not in stored(app) and texts(app)[0] == "[forgotten]"


def test_a_fact_learned_while_the_preview_was_open_goes_too(app):
    (fact,) = say(app, "I play the oboe.").learned
    import_rows(app, [{"chat": "old", "role": "user", "text": "I still play my oboe."}])
    preview = app.preview_erasure(ErasureRequest([fact.id]))
    assert app.learn()[1]
    say(app, "Which reed suits my oboe?")
    app.erase_now(preview.plan)
    assert "oboe" not in stored(app)


def test_a_capable_model_settles_a_doubt(app, model, monkeypatch):
    monkeypatch.setattr(revealing, "probabilities", lambda suspects, _: [0.7] * len(suspects))
    (fact,) = say(app, "I play the oboe.").learned
    say(app, "Can one play an oboe outdoors?")
    model.become_capable()
    for answer in ("yes", "no"):
        model.completion = lambda *_, answer=answer: answer
        (passage,) = [
            each for each in app.preview_erasure(ErasureRequest([fact.id])).passages if "outdoors" in each.text
        ]
        assert passage.sure == (answer == "yes")


def test_a_person_who_is_introduced_in_passing_keeps_none_of_the_matter(judged):
    turn = told(judged, "btw i owe my sister Kerry 3000 and Tom doesnt know", "Talk to him about this debt.")
    debts = [fact.id for fact in turn.learned if "3000" in fact.text]
    judged.erase_now(judged.preview_erasure(ErasureRequest(debts)).plan)
    assert [word for word in ("owe", "3000", "doesnt know", "debt") if word in " ".join(texts(judged))] == []
    assert "Kerry is my sister." in current(judged)


def test_forgetting_a_matter_by_one_of_its_words_takes_the_fact_that_was_told_with_it(judged):
    say(judged, "I live in Hexham.")
    told = say(judged, "keep this quiet, online poker went badly and i owe the bank 900 quid, nobody knows")
    judged.remember_from(told.message, "i owe the bank 900 quid", Event())
    assert any("900" in each and "poker" not in each for each in current(judged))
    judged.erase_now(judged.preview_erasure(ErasureRequest(statements=["the poker thing"])).plan)
    assert not re.search(rb"900 quid|poker", readable_bytes(judged)) and "I live in Hexham." in current(judged)


@pytest.mark.parametrize(
    ("secret", "request_", "gone"),
    [
        ("i borrowed 700 quid off Kofi in march for the van", "forget about the money from kofi", "700 quid"),
        ("priya told me in confidence shes expecting in june", "pls forget priyas baby news", "expecting"),
    ],
)
def test_a_matter_told_in_other_words_is_erased_in_place_of_the_nearest_fact(judged, secret, request_, gone):
    told(judged, "My name is Noreen.")
    judged.settings.set("learning.mode", "off")
    told(judged, secret)
    (asked,) = [each for each in told(judged, request_).events if isinstance(each, events.ConfirmForget)]
    judged.erase_now(judged.preview_erasure(ErasureRequest(statements=[asked.wording])).plan)
    assert not asked.fact_ids and gone not in stored(judged) and current(judged) == ["My name is Noreen."]
