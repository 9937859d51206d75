"""Whole turns through the real engine: with tiny models everywhere, and with SmolLM3 where it is installed."""

from contextlib import closing
from threading import Event

import pytest

from assistant.app import Assistant
from assistant.chat.events import ConfirmForget, PrefillProgress, Step, Thought
from assistant.chat.titles import title_next_chat
from models import catalogue
from models.backends.clients import LlamaChat
from models.folder import ModelFolder
from tests import tiny_models
from tests.support import SharedRuntime, new_vault, say


@pytest.mark.parametrize("architecture", ["qwen3", "qwen35"])
def test_a_tiny_model_chats_thinks_and_rereads_nothing(app, runtime, tmp_path, architecture):
    with closing(LlamaChat(tiny_models.build(tmp_path / "tiny.gguf", architecture), 8192)) as runtime.model:
        app.settings.set("window.tokens", 6000)
        app.settings.set("model.thinking_tokens", 32)
        first = say(app, "Tell me of the sea. " * 40)
        second = say(app, "And the sky?", first.chat, think=True)
    read = next(event for event in second.events if isinstance(event, PrefillProgress)).total
    assert read < len(first.reply) + 100  # A token is a byte.
    assert first.reply.isalpha() and second.reply.isalpha()
    assert [any(isinstance(event, Thought) for event in turn.events) for turn in (first, second)] == [False, True]


@pytest.mark.skipif(not ModelFolder().has(catalogue.SMOLLM3), reason="needs `tuckaway setup --model smollm3-3b`")
def test_smollm3_recalls_calculates_titles_and_asks_before_forgetting(real_models, tmp_path, clock):
    runtime = SharedRuntime(model=catalogue.SMOLLM3)
    with closing(Assistant(*new_vault(tmp_path / "home"), clock=clock, runtime=runtime)) as app:
        app.settings.set("model.temperature", 0)
        told = say(app, "My tortoise is called Biscuit")
        assert (
            title_next_chat(app.store, runtime, Event())
            and app.log.chat(told.chat).title != "My tortoise is called Biscuit"
        )
        assert "your tortoise is called biscuit" in say(app, "What is my tortoise called?").reply.lower()
        worked_out = say(app, "Hay is 4.35 a bag, what do 7 bags cost?")
        assert Step("calculate", ok=True) in worked_out.events and "30.45" in worked_out.reply
        assert ConfirmForget([told.learned[0].id]) in say(app, "Forget my tortoise's name").events
    runtime.stop()


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Why do leaves change colour?", False),
        ("My sister had a baby girl on Sunday", False),
        ("What do seven bags at four pounds each come to?", True),
        ("What have I said about my uncle?", True),
        ("Wie viel ist achtunddreißig mal sieben?", True),
    ],
)
def test_the_model_is_asked_to_choose_only_if_a_tool_may_be_needed(judged, text, asked):
    model, shown = judged.runtime.model, []
    model.become_capable()
    model.calls = lambda message: shown.append(message) or []
    say(judged, text)
    assert bool(shown) == asked
