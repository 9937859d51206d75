"""Forget takes what the person means, and nothing else."""

from threading import Event

import pytest

from assistant.chat.events import ConfirmForget
from assistant.errors import ModelError
from assistant.types import DEFAULT_SPACE, ErasureRequest
from models.protocols import ToolCall
from tests.support import current, forget, readable_bytes, say, texts

DEBT = (
    "havent told Tom but ive got £4,200 on a barclaycard and its keeping me up at night. "
    "whats the quickest way to clear it"
)


@pytest.mark.parametrize("is_capable", [False, True])
@pytest.mark.parametrize(
    "request_",
    [
        "please forget everything about the barclaycard, i dont want Tom seeing it",
        "forget the barclaycard thing i dont want tom to know",
    ],
)
def test_the_whole_exchange_goes_and_a_person_who_is_only_named_stays(judged, request_, is_capable):
    model = judged.runtime.model
    say(judged, "My husband Tom has type 2 diabetes.")
    model.reply = lambda _: "Move the balance to a card with no interest, and pay it down."
    say(judged, DEBT)
    if is_capable:
        model.become_capable()
        model.calls = lambda _: [ToolCall("forget", {"topic": "Tom"})]
    (asked,) = (event for event in say(judged, request_).events if isinstance(event, ConfirmForget))
    judged.erase_now(judged.preview_erasure(ErasureRequest(asked.fact_ids, part=asked.wording)).plan)
    stored = readable_bytes(judged).lower()
    assert not [word for word in (b"barclay", b"4,200", b"up at night", b"balance", b"dont want") if word in stored]
    assert any("diabetes" in fact for fact in current(judged))


def test_a_message_that_taught_other_things_loses_only_the_matter(judged):
    say(judged, "I live in Hexham and I owe £900 to Provident.")
    forget(judged, "Provident")
    assert "Hexham" in texts(judged)[0] and b"Provident" not in readable_bytes(judged)


def test_it_reaches_every_space_that_the_facts_history_touched(judged):
    (fact,) = say(judged, "I live in Quillfen.").learned
    judged.share_fact(fact.id, True)
    say(judged, "How far is Quillfen from the sea?")
    judged.enter_space(judged.add_space("Work").id)
    say(judged, "I have moved to Hexham.")
    for question in judged.list_questions():
        judged.settle_question(question.fact.id, "accept")
    forget(judged, "Hexham")
    judged.enter_space(DEFAULT_SPACE)
    assert b"uillfen" not in readable_bytes(judged)


def test_a_longer_word_is_left_whole(judged):
    say(judged, "My sister is called Ann.")
    judged.change_setting("model.instructions", "Be kind about my sister Ann. Cite the Annual report.")
    forget(judged, "Ann")
    assert "Annual report" in judged.settings["model.instructions"]
    assert "sister Ann" not in judged.settings["model.instructions"]


def test_a_name_that_is_also_a_month_is_found(judged):
    say(judged, "My daughter is called May.")
    say(judged, "a birthday poem for May? She turns six.")
    forget(judged, "May")
    assert not any("May" in text for text in texts(judged))


def test_a_fact_that_is_learned_while_its_chat_is_being_deleted_goes_too(app):
    chat = say(app, "I keep bees.").chat
    *_, saved = (event for event in app.ask("I row on Mondays.", chat) if type(event).__name__ == "Saved")
    plan = app.preview_erasure(ErasureRequest(chats=[chat], with_their_facts=True)).plan
    app.learn_from(saved.message_id)
    app.erase_now(plan)
    assert not app.list_facts()


def test_a_search_that_goes_by_words_alone_says_so(app, runtime, monkeypatch):
    (fact,) = say(app, "I keep bees.").learned
    assert not app.preview_erasure(ErasureRequest([fact.id])).by_words_alone

    def fail(*_):
        raise ModelError("It crashed.")

    monkeypatch.setattr(runtime.encoder, "embed", fail)
    assert app.preview_erasure(ErasureRequest([fact.id])).by_words_alone


def test_an_ordinary_update_in_a_summarised_chat_rebuilds_nothing(app, clock):
    chat = say(app, "I live in Leeds.").chat
    for text in ("I keep bees.", "I row on Mondays.", "I own a kayak."):
        say(app, text, chat)
    clock.advance(days=1)
    assert app.reflect(apply=True).summaries
    app.edit_fact(1, "I live in York.")
    assert "I live in Leeds." not in current(app) and not app.store.state("scrub_pending")


def test_a_file_that_was_removed_from_a_folder_stays_out_when_it_is_renamed(app, tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    (folder / "a.txt").write_text("The landlord is Mr Oglethorpe.")
    app.add_documents([folder], Event())
    app.index_documents(lambda *_: None, Event())
    app.erase_now(app.preview_erasure(ErasureRequest(documents=[app.store.documents.everything()[0].id])).plan)
    (folder / "a.txt").rename(folder / "b.txt")
    app.sync_documents(Event())
    app.index_documents(lambda *_: None, Event())
    assert not app.store.documents.everything() and b"Oglethorpe" not in readable_bytes(app)


def test_what_is_only_near_a_topic_is_never_ticked(judged):
    judged.settings.set("learning.mode", "off")
    for text in ("ive started seeing a therapist about my anxiety", "bad migraine, can i take aspirin", "book me a gp"):
        say(judged, text)
    passages = judged.preview_erasure(ErasureRequest(statements=["the therapist and anxiety"])).passages
    assert [each.text for each in passages if each.sure and each.kind == "message"] == [texts(judged)[0]]
