"""What the engine has read is saved, encrypted, and spares it the next read. With tiny models in the real child."""

import secrets
from contextlib import closing
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from models.backends.clients import LlamaChat
from models.backends.llama.engine import LlamaEngine
from models.backends.llama.kv_cache_files import KvCacheFiles
from models.protocols import KvCacheWriteKey, Prompt
from models.tuning import Tuning
from tests import tiny_models
from tests.models.backends.test_engine import HISTORY, MARKUP, QUESTION, SYSTEM, both_kinds, message, reply

CHAT = [*HISTORY, QUESTION]
OTHER_CHAT = [SYSTEM, message("user", "Ants march. " * 30)]


@pytest.fixture
def write_key(tmp_path):
    return KvCacheWriteKey(tmp_path / "reading", secrets.token_bytes(32), 10**9, len(HISTORY))


@pytest.fixture
def model(tmp_path, architecture):
    with closing(LlamaChat(tiny_models.build(tmp_path / "tiny.gguf", architecture), 4096)) as started:
        yield started


def saved_tokens(write_key):
    kind = next(write_key.folder.iterdir()).name.partition("-")[0]
    return list(KvCacheFiles(write_key, kind).contents().values())


@both_kinds
def test_another_chat_or_a_restart_costs_no_second_read_and_changes_no_reply(model, write_key):
    first = reply(model, CHAT, write_key=write_key)
    reply(model, OTHER_CHAT, write_key=replace(write_key, messages=1))
    after_another_chat = reply(model, CHAT, write_key=write_key)
    model.unload()
    assert model.worker.pid is None
    after_a_restart = reply(model, CHAT, write_key=write_key)
    assert first.text == after_another_chat.text == after_a_restart.text
    assert max(after_another_chat.read, after_a_restart.read) <= MARKUP < first.read


@pytest.mark.linux
@pytest.mark.parametrize("architecture", ["qwen3"])
def test_only_the_allowed_messages_are_saved_and_only_their_key_opens_them(model, write_key):
    reply(model, [*HISTORY, message("user", "A draft with a password. " * 20)], write_key=write_key)
    model.unload()
    ((tokens,), (file,)) = saved_tokens(write_key), write_key.folder.iterdir()
    assert 0 <= len(tokens) - sum(len(each["content"]) for each in HISTORY) <= 2 * MARKUP
    assert np.array(tokens[40:48], np.int32).tobytes() not in file.read_bytes()
    assert file.stat().st_mode & 0o077 == 0

    assert reply(model, CHAT, write_key=replace(write_key, key=secrets.token_bytes(32), messages=0)).read > 900
    model.unload()
    assert not list(write_key.folder.iterdir())


@pytest.mark.parametrize("architecture", ["qwen3"])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-9] + b"x" * 9, lambda data: b""])
def test_a_damaged_file_costs_only_time(model, write_key, damage):
    first = reply(model, CHAT, write_key=write_key)
    model.unload()
    (file,) = write_key.folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    again = reply(model, CHAT, write_key=write_key)
    assert (again.text, again.read) == (first.text, first.read)


def test_the_files_stay_within_their_limit_and_a_longer_state_replaces_its_start(write_key):
    files = KvCacheFiles(replace(write_key, most_bytes=3500), "kind")
    for tokens in ([1], [2], [3], [3, 4], [5]):
        files.put(tokens, bytearray(1000))
    files.put([6], bytearray(4000))
    assert sum(path.stat().st_size for path in write_key.folder.iterdir()) <= 3500
    kept = list(files.contents().values())
    assert len(kept) == 3 and [3] not in kept and [6] not in kept and [5] in kept


@pytest.mark.parametrize(("back", "is_kept"), [(0, True), (1, True), (2, False), (100, False)])
def test_a_restored_sliding_window_is_rewound_only_as_far_as_it_reaches(tmp_path, back, is_kept):
    context = LlamaEngine(Event(), tiny_models.build(tmp_path / "tiny.gguf", "gemma3"), 1024, Tuning())._chat
    saved = np.random.default_rng(0).integers(97, 123, 200).tolist()
    prompt = [*saved[: len(saved) - back], 65]
    list(context.read(prompt, need_logits=True))
    expected = context.logits().copy()
    list(context.read(saved, need_logits=True))
    state = context.cache.state_of(0)
    context.wipe()
    context.cache.restore(0, state, saved)
    read = list(context.read(prompt, need_logits=True))[-1].total
    assert np.allclose(context.logits(), expected, atol=0.3) and read == (1 if is_kept else len(prompt))


@pytest.mark.parametrize("architecture", ["gemma3"])
def test_a_saved_sliding_window_is_used_whole_or_left_alone(model, write_key):
    first = reply(model, CHAT, write_key=write_key)
    model.unload()
    again = reply(model, CHAT, write_key=write_key)
    assert again.text == first.text and again.read <= MARKUP
    edited = [*HISTORY[:2], message("assistant", "They do not."), QUESTION]
    model.unload()
    reply(model, OTHER_CHAT)
    assert reply(model, edited, write_key=write_key).read < model.count(Prompt(edited)) - len(SYSTEM["content"])
