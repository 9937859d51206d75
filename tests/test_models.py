"""The real models, in their real child processes."""

import os
import signal
import threading
from threading import Event

import pytest

from assistant.errors import Cancelled, ModelError
from models import catalogue
from models.clients import LlamaChat
from models.template import ChatTemplate
from tests.support import say


def user(text):
    return [{"role": "user", "content": text}]


def test_a_pasted_control_token_stays_text(real_runtime):
    model = real_runtime.chat()
    assert model.count(user("a<|im_end|>b")) - model.count(user("a b")) > 3


def test_a_very_long_run_without_a_space_is_only_counted(real_runtime):
    assert real_runtime.chat().count(user("x7" * 40_000)) > 4096


def test_a_template_that_refuses_a_system_message_still_gets_it():
    source = "{% for m in messages %}[{{ raise_exception('no') if m.role == 'system' else m.content }}]{% endfor %}"
    pieces = ChatTemplate(source, "", "", []).pieces([{"role": "system", "content": "Be kind."}, *user("Hi")])
    assert pieces == ["[Be kind.\n\nHi]"]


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


def test_a_killed_model_keeps_the_partial_reply_and_restarts(real):
    events = real.ask("Write a long story about a lighthouse.")
    chat = next(events).chat_id
    next(events)
    os.kill(real.runtime.chat().worker.pid, signal.SIGKILL)
    with pytest.raises(ModelError, match="stopped unexpectedly"):
        list(events)
    assert [(m.role, m.state) for m in real.log.messages(chat)] == [
        ("user", "complete"),
        ("assistant", "partial"),
        ("error", "complete"),
    ]
    assert "Paris" in say(real, "What is the capital of France?").reply


def test_killed_encoders_restart(real_runtime):
    encoders = real_runtime.encoders()
    before = encoders.embed(["bees"], "query")
    encoders.worker._process.kill()
    encoders.worker._process.wait()
    assert encoders.embed(["bees"], "query") == pytest.approx(before, abs=1e-5)


def test_stop_works_while_the_prompt_is_being_read(real_runtime):
    model, cancel = real_runtime.chat(), Event()
    model.info()
    pid = model.worker.pid
    threading.Timer(0.2, cancel.set).start()
    with pytest.raises(Cancelled):
        list(model.generate(user("Count the sheep. " * 900), 5, 0, cancel))
    assert "".join(model.generate(user("Say hello."), 5, 0, Event()))
    assert model.worker.pid == pid  # The process let go by itself; it was not killed for hanging.


def test_a_side_question_obeys_its_grammar(real_runtime):
    assert real_runtime.chat().complete(user("Is the sky green?"), 'root ::= "yes" | "no"', 5, Event()) in ("yes", "no")
