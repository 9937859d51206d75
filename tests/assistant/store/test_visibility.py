"""Whatever is hidden, in a chat with memory off, or out of scope, reaches no query that feeds a model."""

from datetime import date

import pytest

from assistant.language import query
from assistant.language.days import Period
from assistant.memory.recall import selection
from assistant.memory.recall.search import Search
from assistant.store.visibility import MEMORY, SCREEN, Scope
from assistant.types import ErasureRequest
from tests.support import planned, say

TODAY = date(2024, 5, 8)


def messages_for_memory(app, store, chat):
    """By query, the ids or texts that it gives."""
    search = Search(store, app.runtime.encoders(), query.parse("What did I say of the ferret?", TODAY))
    return {
        "search": search.hits(10, ["messages"]),
        "outlines": store.lookups.outlines(app.log.ids_in([chat])),
        "links": store.lookups.untaught_with_any_phrase(["ferret"], 10),
        "period": store.lookups.said_in(Period(TODAY, TODAY), other_than_chat=0),
        "experience": store.lookups.rated_replies(10),
        "lessons": store.lookups.unspent_remarks(0, 10),
        "summaries due": store.summaries.chats_due(store.clock() + 1, 1),
        "summary": store.log.messages(chat, audience=MEMORY),
    }


def facts_for_memory(app, store):
    parsed, facts = query.parse("What is my ferret called?", TODAY), store.facts
    chosen = selection.select(store, app.runtime.encoders(), parsed, set(), selection.FOR_A_CAPABLE_MODEL)
    return {
        "reply": [hit for hit in chosen if hit.kind == "fact"],
        "current": facts.current(MEMORY),
        "standing": facts.standing(),
        "category": facts.in_category("identity"),
        "phrase": facts.with_any_phrase(["ferret"]),
        "merging": facts.embedded_after(0),
    }


@pytest.fixture
def told(app):
    turn = say(app, "My ferret is called Quillon.")
    say(app, "Does a ferret sleep much?", turn.chat)
    app.rate_reply(app.log.messages(turn.chat, audience=SCREEN)[-1].id, "worked")
    app.pin_fact(turn.learned[0].id, True)
    assert all(messages_for_memory(app, app.store, turn.chat).values()) and all(
        facts_for_memory(app, app.store).values()
    )
    return turn


def finding(results):
    return [name for name, found in results.items() if found]


def test_what_is_about_to_be_erased_is_gone_from_memory_at_once(app, told):
    erasure = app.begin_erasure(app.preview_erasure(ErasureRequest([told.learned[0].id], chats=[told.chat])).plan)
    assert finding(messages_for_memory(app, app.store, told.chat) | facts_for_memory(app, app.store)) == []
    assert app.undo_erasure(erasure)
    assert all((messages_for_memory(app, app.store, told.chat) | facts_for_memory(app, app.store)).values())


def test_a_chat_with_memory_off_is_only_on_the_screen(app, told):
    app.set_chat_memory(told.chat, False)
    assert finding(messages_for_memory(app, app.store, told.chat)) == []
    assert len(app.log.messages(told.chat, audience=SCREEN)) == 4


def test_a_message_that_waits_to_be_blanked_is_on_the_screen_but_in_no_prompt(app, told):
    app.begin_erasure(app.preview_erasure(ErasureRequest([told.learned[0].id])).plan)
    assert "Quillon" in app.log.messages(told.chat, audience=SCREEN)[0].text
    assert "Quillon" not in str(planned(app, told.chat, "Hello").prompt)


def test_nothing_outside_a_scope_can_be_read(app, told):
    inside, outside = (app.store.within(Scope(chats=frozenset({chat}))) for chat in (told.chat, told.chat + 1))
    assert all((messages_for_memory(app, inside, told.chat) | facts_for_memory(app, inside)).values())
    assert finding(messages_for_memory(app, outside, told.chat) | facts_for_memory(app, outside)) == []
    assert (outside.log.chats(), outside.log.messages(told.chat, audience=SCREEN), outside.facts.everything()) == (
        [],
        [],
        [],
    )


def test_a_scope_of_categories_also_withholds_the_message_behind_a_fact(app, told):
    narrowed = app.store.within(Scope(categories=frozenset({"work"})))
    assert finding(facts_for_memory(app, narrowed)) == []
    assert [
        message.text for message in narrowed.log.messages(told.chat, audience=SCREEN) if message.role == "user"
    ] == ["Does a ferret sleep much?"]
