import pytest

from assistant.errors import InputError
from assistant.settings import SETTINGS
from assistant.store.visibility import MEMORY
from tests.support import current, readable_bytes, say


def test_facts_outlive_an_expired_chat(app, clock):
    say(app, "I keep bees. Is the Zumbrota ferry running?")
    clock.advance(days=20)
    say(app, "Hello")
    assert not app.retention.preview()
    app.retention.apply(app.retention.preview({"retention.chat_days": 10}))
    app.finish_erasures()
    assert [chat.title for chat in app.log.chats()] == ["Hello"]
    assert b"umbrota" not in readable_bytes(app)
    assert current(app) == ["I keep bees."] and app.facts.sources(1)[0].message_id is None


def test_an_expiring_chat_can_leave_a_summary_that_recall_finds(app, clock):
    app.settings.set("retention.keep_summaries", True)
    say(app, "Is the Zumbrota ferry running?")
    clock.advance(days=20)
    app.retention.apply(app.retention.preview({"retention.chat_days": 10}))
    assert [(hit.kind, hit.text) for hit in app.recall("ferry")] == [("summary", "Is the Zumbrota ferry running?")]


def test_a_clock_that_jumps_years_ahead_erases_nothing_unasked(app, clock):
    app.settings.set("retention.chat_days", 30)
    app.settings.set("decay.erase_faded", True)
    say(app, "I keep bees.")
    app.retention.run_unasked()
    clock.advance(days=4000)
    for _ in range(2):
        assert str(app.retention.run_unasked()) == "1 chat and 1 fact"
    assert app.log.chats() and current(app)


def test_ordinary_days_expire_chats_without_asking(app, clock):
    app.settings.set("retention.chat_days", 30)
    say(app, "Hello")
    for _ in range(5):
        assert app.retention.run_unasked() is None
        clock.advance(days=10)
    assert not app.log.chats()


def test_the_cap_and_fading_spare_pinned_and_critical_facts(app, clock):
    for text in ("I am allergic to peanuts.", "I keep bees.", "I grow quinces."):
        say(app, text)
    app.facts.pin(2)
    clock.advance(days=180)
    assert list(app.measure_strengths(app.facts.current(MEMORY)).values()) == pytest.approx([1, 1, 0.5])
    say(app, "I sail dinghies.")

    def doomed(changes):
        return [fact.text for fact in app.retention.preview(changes).facts]

    assert doomed({"retention.max_facts": 3}) == ["I grow quinces."]
    assert doomed({"retention.max_facts": 1}) == ["I grow quinces.", "I sail dinghies."]
    assert doomed({"decay.half_life_days": 10}) == []
    assert doomed({"decay.half_life_days": 10, "decay.erase_faded": True}) == ["I grow quinces."]
    assert doomed({"decay.half_life_days": 0, "decay.erase_faded": True}) == []


@pytest.mark.parametrize(
    ("key", "value", "allowed"),
    [
        ("retention.chat_days", "-1", "from 0 to 36500"),
        ("retention.chat_days", "1.5", "whole number"),
        ("model.temperature", "nan", "from 0 to 2"),
        ("learning.mode", "sometimes", "automatic, ask, off"),
        ("decay.erase_faded", "2", "true or false"),
    ],
)
def test_a_value_out_of_range_is_refused_with_the_range(app, key, value, allowed):
    with pytest.raises(InputError, match=allowed):
        app.settings.set(key, value)
    assert app.settings[key] == SETTINGS[key].default


def test_every_default_is_allowed():
    assert all(setting.parse(setting.default) == setting.default for setting in SETTINGS.values())
