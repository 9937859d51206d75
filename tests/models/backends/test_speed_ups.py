"""Guessing ahead and tuning change how long a reply takes, and nothing else."""

from contextlib import closing
from threading import Event

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from models.backends.clients import LlamaChat
from models.backends.llama import prompt_lookup, tuner
from models.backends.llama.engine import LlamaEngine
from models.folder import ModelFolder
from models.protocols import Options, Prompt, Token
from models.tuning import Tuning
from tests import tiny_models
from tests.models.backends.test_engine import QUESTION, both_kinds, message, reply


@seed(1)
@given(st.lists(st.integers(0, 2), min_size=1, max_size=60))
def test_a_guess_is_what_followed_the_same_three_tokens_before(tokens):
    found = prompt_lookup.guess(tokens)
    earlier = [start for start in range(len(tokens) - 3) if tokens[start : start + 3] == tokens[-3:]]
    assert bool(found) == bool(earlier)
    assert not found or any(tokens[start + 3 :][: len(found)] == found for start in earlier)


def test_the_starter_copies_a_text_in_fewer_passes_and_writes_the_same(real_models, monkeypatch):
    engine = LlamaEngine(Event(), real_models.locate("smollm2-360m"), 1024, Tuning())
    text = "The ferry leaves the north pier at seven, and calls at three small islands before it reaches the harbour."
    prompt, cache, passes = Prompt([message("user", f"Repeat this sentence exactly: {text}")]), engine._chat.cache, []
    append = cache.append
    monkeypatch.setattr(cache, "append", lambda *given, **named: (passes.append(1), append(*given, **named)))

    def write():
        passes.clear()
        engine.drop_cache()
        pieces = engine.generate(prompt, Options(40, temperature=0))
        return "".join(piece.text for piece in pieces if isinstance(piece, Token)), len(passes)

    guessed, few = write()
    monkeypatch.setattr(prompt_lookup, "guess", lambda *_: [])
    plain, many = write()
    assert guessed == plain and "three small islands" in plain
    assert few < many * 0.6


def test_wrong_guesses_leave_no_trace_in_the_cache(tmp_path, monkeypatch):
    engine = LlamaEngine(Event(), tiny_models.build(tmp_path / "tiny.gguf", "qwen3"), 1024, Tuning())

    def write():
        engine.drop_cache()
        return list(engine.generate(Prompt([QUESTION]), Options(30, temperature=0))), list(engine._chat.tokens)

    monkeypatch.setattr(prompt_lookup, "guess", lambda *_: [])
    pieces, tokens = write()
    monkeypatch.setattr(prompt_lookup, "guess", lambda known: [*tokens[len(known) :][:2], 65, 66])  # Half are right.
    assert write() == (pieces, tokens)


@both_kinds
def test_a_model_is_measured_once_and_runs_as_measured(tmp_path, architecture):
    folder, path, steps = ModelFolder(tmp_path), tiny_models.build(tmp_path / "tiny.gguf", architecture), []
    folder.tune(path, lambda *step: steps.append(step), Event())
    folder.tune(path, lambda *_: pytest.fail("measured again"), Event())
    assert len(steps) > 3
    with closing(LlamaChat(path, 1024, folder.tunings.of(path))) as model:
        assert reply(model, [QUESTION]).text


@pytest.mark.linux
def test_only_a_clear_gain_changes_the_set_up(tmp_path, monkeypatch):
    def speed_of(tuning):
        reading = 0.1 * (0.7 if tuning.flash_attention else 1)
        return tuner.Speed(reading * 8 / tuning.reading_threads, 0.05 if tuning.writing_threads == 4 else 0.1)

    monkeypatch.setattr("models.machine.psutil.cpu_count", lambda logical: 8)
    monkeypatch.setattr("models.machine.os.sched_getaffinity", lambda _: range(8))
    monkeypatch.setattr(tuner.Tuner, "measure", lambda _, *tunings: map(speed_of, tunings))
    *_, (_, _, best) = tuner.Tuner(Event(), tiny_models.build(tmp_path / "tiny.gguf", "qwen3")).tune()
    assert best == Tuning(reading_threads=8, writing_threads=4, flash_attention=True)
