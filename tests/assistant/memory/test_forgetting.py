from threading import Event

import pytest

from assistant.app import Assistant
from assistant.errors import Cancelled
from assistant.memory.forgetting.eraser import UNDO_S
from assistant.types import ErasureRequest
from tests.support import current, forget, import_rows, planned, readable_bytes, say, texts, wal_size


def test_the_address_goes_everywhere_and_the_painting_stays(real):
    chat = say(real, "Odile lives on Quillfen Lane and she paints.").chat
    real.log.add(chat, "assistant", "QUILLFEN is a pretty name. See quillfenlane.example.", thinking="Quillfen, hm")
    real.log.rename(say(real, "How far is Quillfen from the sea?").chat, "About Quillfen")
    real.log.save_draft(chat, "more on quillfen")
    assert b"Quillfen" in readable_bytes(real)
    forget(real, "Quillfen")
    assert b"uillfen" not in readable_bytes(real).lower() and wal_size(real) == 0
    assert [fact.endswith(" paints.") for fact in current(real)] == [True]
    assert texts(real)[0] == "Odile [forgotten] and she paints."
    assert "How far is [forgotten] from the sea?" in texts(real)
    assert "uillfen" not in str(planned(real, chat, "Where does Odile live?").prompt.messages).lower()


@pytest.mark.parametrize(
    ("fact", "echo", "after"),
    [
        ("My rent is 1,250.", "So 1250 a month, not 12500.", "So [forgotten] a month, not 12500."),
        ("I have asthma.", "You can swim a mile, but you have asthma.", "You can swim a mile, [forgotten]"),
        ("My friend is Zoë Brandt.", "Say hi to zoe.", "Say hi to [forgotten]."),
        ("我的鹦鹉叫豆包", "豆包很可爱", "[forgotten]很可爱"),
        ("I am 47 years old.", "Take bus 47.", "Take bus 47."),
        ("I love playing music.", "Well, you love playing music, so go.", "Well, [forgotten]"),
    ],
)
def test_details_and_restatements_are_blanked_elsewhere(app, fact, echo, after):
    (learned,) = say(app, fact).learned
    app.log.add(app.log.new_chat(), "assistant", echo)
    app.erase_now(app.preview_erasure(ErasureRequest(facts=[learned.id])).plan)
    assert (texts(app)[0], texts(app)[-1]) == ("[forgotten]", after)


def test_an_unticked_detail_stays_in_other_messages(app):
    say(app, "I live in Quillfen.")
    say(app, "Is Quillfen rainy?")
    assert [
        passage.sure for passage in app.preview_erasure(ErasureRequest(facts=[1])).passages if "rainy" in passage.text
    ] == [True]
    forget(app, "Quillfen", spared=["Quillfen"])
    assert "Is Quillfen rainy?" in texts(app) and "I live in Quillfen." not in texts(app)


def test_history_goes_too(app, model):
    say(app, "My rent is 740.")
    say(app, "My rent is now 810.")
    assert forget(app, "810").facts == 2
    assert not app.facts.everything() and model.cache_drops


def test_it_leaves_recall_at_once_and_undo_lasts_a_short_while(app, clock):
    say(app, "I live on Quillfen Lane.")
    plan = app.preview_erasure(ErasureRequest(facts=[1])).plan
    erasure = app.eraser.begin(plan)
    assert not current(app) and all("Quillfen" not in hit.text for hit in app.recall("Quillfen"))
    assert not app.eraser.finish(only_due=True) and app.eraser.undo(erasure)
    assert current(app) and "Quillfen" in app.recall("Quillfen", only="messages")[0].text
    erasure = app.eraser.begin(plan)
    clock.advance(seconds=UNDO_S + 1)
    assert app.eraser.finish(only_due=True) and not app.eraser.undo(erasure)


def test_erasures_that_finish_together_share_one_receipt(app):
    say(app, "I keep bees. I grow quinces.")
    for fact_id in (1, 2):
        app.eraser.begin(app.preview_erasure(ErasureRequest(facts=[fact_id])).plan)
    assert app.eraser.finish().facts == 2


def test_an_interrupted_scrub_resumes_after_a_restart(app, runtime):
    import_rows(app, [{"chat": "filler", "role": "assistant", "text": f"filler number {n}"} for n in range(3000)])
    say(app, "I live on Quillfen Lane.")
    app.eraser.begin(app.preview_erasure(ErasureRequest(facts=[1])).plan)
    app.eraser.finish()
    interrupt = Event()
    interrupt.set()
    with pytest.raises(Cancelled):
        app.store.erasures.scrub(interrupt)
    assert b"quillfen" in readable_bytes(app)
    app.close()
    reopened = Assistant(app.vault, app.key, runtime=runtime)
    reopened.resume_erasures()
    assert b"quillfen" not in readable_bytes(reopened).lower()
    reopened.close()


@pytest.mark.parametrize("with_ids", [True, False])
def test_it_returns_through_neither_the_queue_nor_an_import_but_can_be_taught_again(app, with_ids):
    said = ["These days I play the violin in a band.", "I play violin in a band."]
    rows = [{"chat": text, "role": "user", "text": text} | ({"id": "m1"} if with_ids else {}) for text in said]
    import_rows(app, rows)
    app.learn_from(2)
    forget(app, "violin")
    assert import_rows(app, rows).messages == 0
    app.learn()
    assert not current(app)
    assert say(app, said[1]).learned


def test_deleting_a_chat_can_keep_or_forget_its_own_facts(app):
    chat = say(app, "I keep bees. I grow quinces.").chat
    say(app, "I keep bees.")
    assert [fact.text for fact in app.select_messages(chats=[chat]).facts] == ["I grow quinces."]
    app.erase_now(app.preview_erasure(ErasureRequest(chats=[chat])).plan)
    assert len(current(app)) == 2 and len(app.log.chats()) == 1
    assert [source.message_id for source in app.facts.sources(app.facts.everything("quinces")[0].id)] == [None]


def test_sending_during_the_undo_empties_the_models_cache_first(app, model):
    (fact,) = say(app, "My ferret is called Quillon.").learned
    app.begin_erasure(app.preview_erasure(ErasureRequest([fact.id])).plan)
    drops_by_then = []
    model.reply = lambda _: drops_by_then.append(model.cache_drops) or "Hello."
    say(app, "Hello")
    assert drops_by_then == [1]


def test_an_export_during_the_undo_leaves_the_fact_out(app, tmp_path):
    (fact,) = say(app, "My ferret is called Quillon.").learned
    app.begin_erasure(app.preview_erasure(ErasureRequest([fact.id])).plan)
    app.export_everything(tmp_path / "all.json")
    assert "Quillon" not in (tmp_path / "all.json").read_text("utf-8")
