"""The real models, in their real child processes."""

import os
import signal
from contextlib import closing
from threading import Event

import pytest

from assistant.errors import Cancelled, ModelError
from assistant.store.visibility import SCREEN
from models import catalogue
from models.backends.clients import LlamaChat
from models.protocols import Options, PrefillProgress, Prompt, Token
from tests.support import say


def user(text):
    return [{"role": "user", "content": text}]


def test_a_pasted_control_token_stays_text(real_runtime):
    model = real_runtime.chat()
    assert model.count(Prompt(user("a<|im_end|>b"))) - model.count(Prompt(user("a b"))) > 3


def test_a_very_long_run_without_a_space_is_only_counted(real_runtime):
    assert real_runtime.chat().count(Prompt(user("x7" * 40_000))) > 4096


@pytest.mark.parametrize("keep", [2, 100_000, 50_000_000])
def test_a_corrupt_model_gets_a_clear_message(real_models, tmp_path, keep):
    with real_models.path(catalogue.STARTER).open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(keep))
    with pytest.raises(ModelError, match="cut.gguf is damaged"):
        model = LlamaChat(tmp_path / "cut.gguf", 512)
        try:
            model.info()
        finally:
            model.close()


@pytest.mark.linux
def test_a_killed_model_keeps_the_partial_reply_and_restarts(real):
    events = real.ask("Write a long story about a lighthouse.")
    chat = next(events).chat_id
    next(event for event in events if getattr(event, "text", ""))  # Progress comes before the first words.
    os.kill(real.runtime.chat().worker.pid, signal.SIGKILL)
    with pytest.raises(ModelError, match="stopped unexpectedly"):
        list(events)
    assert [(m.role, m.state) for m in real.log.messages(chat, audience=SCREEN)] == [
        ("user", "complete"),
        ("assistant", "partial"),
        ("error", "complete"),
    ]
    assert "Paris" in say(real, "What is the capital of France?").reply


def test_killed_encoders_restart(real_runtime):
    encoders = real_runtime.encoders()
    before = encoders.embed(["bees"], "query")
    killed = encoders.worker.pid
    encoders.worker._process.kill()
    encoders.worker._process.wait()
    encoders.drop_cache()  # Or the client would answer from memory.
    assert encoders.embed(["bees"], "query") == pytest.approx(before, abs=1e-5)
    assert encoders.worker.pid not in (None, killed)


def test_stop_works_while_the_prompt_is_being_read_and_keeps_what_was_read(real_runtime):
    model, cancel = real_runtime.chat(), Event()
    prompt = Prompt(user("Count the sheep. " * 900))
    pieces = model.generate(prompt, Options(5, 0), cancel)
    read = next(piece for piece in pieces if piece.done)
    pid = model.worker.pid
    cancel.set()
    with pytest.raises(Cancelled):
        list(pieces)
    with closing(model.generate(prompt, Options(5, 0), Event())) as again:
        assert 0 < next(again).total <= read.total - read.done
    hello = list(model.generate(Prompt(user("Say hello.")), Options(5, 0), Event()))
    assert isinstance(hello[0], PrefillProgress) and any(isinstance(piece, Token) for piece in hello)
    assert model.worker.pid == pid  # The process let go by itself; it was not killed for hanging.


def test_a_side_question_obeys_its_grammar(real_runtime):
    assert real_runtime.chat().complete(user("Is the sky green?"), 'root ::= "yes" | "no"', 5, Event()) in ("yes", "no")
