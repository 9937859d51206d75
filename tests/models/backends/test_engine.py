"""The chat engine in its real child process, with tiny models."""

from dataclasses import dataclass
from itertools import pairwise
from threading import Event

import gguf
import pytest

from models.backends import clients
from models.backends.clients import LlamaChat
from models.backends.llama.sampling import Sampling, choose_sampling
from models.errors import Cancelled, ModelError
from models.protocols import Ended, Options, PrefillProgress, Prompt, Thought, Token, ToolCall, ToolSchema
from tests import tiny_models

both_kinds = pytest.mark.parametrize("architecture", ["qwen3", "qwen35"])
TOOLS = [
    ToolSchema(name, "Does it.", {"type": "object", "properties": {}}, start) for name, start in [("f", 0), ("g", 0.25)]
]
GREEDY = Options(24, temperature=0)


def message(role, content, *calls):
    return {"role": role, "content": content, "calls": list(calls)}


# A token is a byte. The system prompt and each earlier message are longer than anything that should be reread.
SYSTEM = message("system", "Be kind. " * 40)
HISTORY = [SYSTEM, message("user", "Bees hum. " * 30), message("assistant", "They do. " * 30)]
QUESTION = message("user", "Why do wasps sting?")
MARKUP = 70


@dataclass
class Reply:
    read: int
    thought: str
    text: str
    ended: Ended


def reply(model, messages, options=GREEDY, **prompt):
    pieces = list(model.generate(Prompt(messages, **prompt), options, Event()))
    thought, text = ("".join(piece.text for piece in pieces if isinstance(piece, kind)) for kind in (Thought, Token))
    return Reply(pieces[0].total, thought, text, pieces[-1])


def prefill(model, messages):
    return list(model.prefill(Prompt(messages), Event()))[-1].total


@pytest.fixture
def start(tmp_path):
    started = []

    def build_and_start(architecture="qwen3", **options):
        started.append(LlamaChat(tiny_models.build(tmp_path / f"{len(started)}.gguf", architecture, **options), 16384))
        return started[-1]

    yield build_and_start
    for model in started:
        model.close()


@both_kinds
def test_nothing_rereads_the_chat_and_the_reply_is_that_of_a_fresh_read(start, architecture):
    model, fresh = start(architecture), start(architecture)
    step = [message("assistant", "", ToolCall("f", {})), message("tool", "A long result. " * 20)]
    next_turn = [message("assistant", "In defence."), message("user", "And ants?")]
    texts = set()

    def check(messages, most):
        cached = reply(model, messages)
        fresh.drop_cache()
        expected = reply(fresh, messages)
        assert cached.text == expected.text
        assert cached.read <= most < expected.read
        texts.add(cached.text)

    prefill(model, [*HISTORY, message("user", "What is")])
    assert prefill(model, [*HISTORY, message("user", "Why do")]) <= len("Why do")  # A changed draft.
    check([*HISTORY, QUESTION], MARKUP)
    check([*HISTORY, QUESTION], MARKUP)  # A retry.
    check([*HISTORY, QUESTION, *step], 300 + 2 * MARKUP)
    check([*HISTORY, QUESTION, *step, *step], 300 + 2 * MARKUP)
    check([*HISTORY, QUESTION, *next_turn], 2 * MARKUP)
    check([*HISTORY, message("user", "Do moths sleep?")], MARKUP)  # An edit of the turn before.
    check([SYSTEM, message("user", "A new chat.")], MARKUP)
    assert len(texts) >= 4  # The output depends on the prompt, so a wrong state would have shown.


@both_kinds
def test_the_system_prompt_is_read_before_the_user_types_and_can_be_forgotten(start, architecture):
    model, chat = start(architecture), [SYSTEM, QUESTION]
    whole = model.count(Prompt(chat))
    early = prefill(model, [SYSTEM, message("user", "")])
    assert early > len(SYSTEM["content"])
    assert prefill(model, [SYSTEM, message("user", "")]) == 0
    assert reply(model, chat).read == whole - early
    model.drop_cache()
    assert reply(model, chat).read == whole


@both_kinds
def test_reading_is_reported_and_a_stopped_read_is_kept(start, architecture):
    model, cancel = start(architecture), Event()
    prompt = Prompt([message("user", "Count the sheep. " * 300)])
    size = model.count(prompt)
    pieces = model.generate(prompt, GREEDY, cancel)
    first, second = next(pieces), next(pieces)
    assert first == PrefillProgress(0, size)
    cancel.set()
    with pytest.raises(Cancelled):
        list(pieces)
    resumed = list(model.generate(prompt, GREEDY, Event()))
    assert resumed[0].total <= first.total - second.done
    model.drop_cache()
    afresh = list(model.generate(prompt, GREEDY, Event()))
    assert [piece for piece in resumed if isinstance(piece, Token)] == [p for p in afresh if isinstance(p, Token)]
    done = [piece.done for piece in afresh if isinstance(piece, PrefillProgress)]
    assert done[-1] == first.total and all(0 < later - earlier <= 128 for earlier, later in pairwise(done))


def test_thinking_is_off_unless_asked_for_and_ends_at_its_budget(start):
    model = start()
    assert model.info().can_think and model.info().native_tools
    assert reply(model, [QUESTION]).thought == ""
    thoughtful = reply(model, [QUESTION], Options(60, 0, thinking_tokens=10), think=True)
    assert len(thoughtful.thought.strip()) == 10 and thoughtful.text.isalpha()
    assert thoughtful.ended == Ended(60, complete=False)
    assert reply(model, [QUESTION], Options(60, 0, thinking_tokens=1000), think=True).text


def test_a_model_that_thinks_unasked_is_stopped_at_once(start):
    template = "{% for m in messages %}{{ m.content }}:{% endfor %}"
    follows = {":": {"<think>": 1}, "<think>": {"h": 1}, "h": {"h": 1}, "\n": {"k": 1}}
    answer = reply(start(template=template, follows=follows), [QUESTION])
    assert (answer.thought.strip(), answer.text, answer.ended.complete) == ("", "k", True)


def test_a_control_token_is_dropped_and_an_added_token_is_text(start):
    follows = {"\n": {"a": 1}, "a": {"<|vision_pad|>": 1}, "<|vision_pad|>": {"<code>": 1}}
    answer = reply(start(follows=follows), [QUESTION])
    assert (answer.text, answer.ended) == ("a<code>", Ended(3, complete=True))


def choose(model, messages, no_tool="g"):
    pieces = list(model.choose(Prompt(messages, TOOLS), no_tool, Event()))
    return pieces[0].total, [piece for piece in pieces if isinstance(piece, ToolCall)]


@pytest.mark.parametrize(("odds_of_f", "calls"), [(0.15, [ToolCall("f", {})]), (0.11, [])])
def test_a_tool_is_chosen_if_it_is_clearly_likelier_than_none(start, odds_of_f, calls):
    template = tiny_models.TEMPLATE.replace("function | tojson", "function.name + call.function.arguments | tojson")
    follows = {"\n": {"x": 0.7, "f": odds_of_f, "g": 0.1}, "f": {"{": 1}, "{": {"}": 1}}
    assert choose(start(template=template, follows=follows), [QUESTION])[1] == calls


@both_kinds
def test_choosing_tools_and_replying_keep_each_others_cache(start, architecture):
    model = start(architecture)
    reply(model, [*HISTORY, QUESTION])
    assert choose(model, [*HISTORY, QUESTION])[0] > 4 * MARKUP
    assert reply(model, [*HISTORY, QUESTION]).read <= MARKUP
    assert choose(model, [*HISTORY, message("user", "And ants?")])[0] <= 2 * MARKUP
    model.drop_cache()
    assert choose(model, [*HISTORY, QUESTION])[0] > 4 * MARKUP


@both_kinds
def test_a_choice_aside_leaves_both_caches_alone(start, architecture):
    model = start(architecture)
    reply(model, [*HISTORY, QUESTION])
    choose(model, [*HISTORY, QUESTION])
    aside = list(model.choose(Prompt([SYSTEM, QUESTION], TOOLS[::-1], aside=True), "g", Event()))
    assert aside[0].total > MARKUP and reply(model, [*HISTORY, QUESTION]).read <= MARKUP
    assert choose(model, [*HISTORY, message("user", "And ants?")])[0] <= 2 * MARKUP


def test_a_reply_that_was_read_with_the_choice_needs_no_more_reading_and_is_the_same(start):
    model, fresh, chat = start(), start(), Prompt([*HISTORY, QUESTION])
    choice = Prompt([SYSTEM, QUESTION], TOOLS)
    for prompt in (choice, chat):
        list(model.prefill(prompt, Event()))
    no_tool = "f" if choose(fresh, choice.messages, "f")[1] == [] else "g"
    assert list(model.choose(choice, no_tool, Event(), chat)) == [PrefillProgress(0, 0)]
    together = reply(model, chat.messages)
    assert together.read == 0 and together.text == reply(fresh, chat.messages).text


def test_a_model_that_would_call_in_its_reply_answers_instead(start):
    model = start(follows={"\n": {"<tool_call>": 0.99, "x": 0.01}})
    assert reply(model, [QUESTION]).text == "x"


def test_a_side_question_leaves_the_chat_cached(start):
    model = start()
    reply(model, [*HISTORY, QUESTION])
    assert model.complete([QUESTION], 'root ::= "yes" | "no"', 5, Event()) in ("yes", "no")
    assert reply(model, [*HISTORY, QUESTION]).read == 1


@both_kinds
def test_side_questions_of_many_kinds_and_sizes_make_room_for_each_other(start, architecture):
    model, fresh = start(architecture), start(architecture)
    for kind, length in [("a", 500), ("b", 500), ("a", 500), ("c", 1800), ("d", 100), ("e", 900), ("b", 500)]:
        asked = [message("system", kind * length), QUESTION], "root ::= [a-z]{8}", 8, Event()
        fresh.drop_cache()
        assert model.complete(*asked) == fresh.complete(*asked)


def test_the_files_sampling_advice_is_followed(start):
    follows = {"\n": {"x": 0.55, "y": 0.45}}
    for metadata, expected in ({}, {"x", "y"}), ({"general.sampling.top_k": 1}, {"x"}):
        model = start(follows=follows, metadata=metadata)
        assert {reply(model, [QUESTION], Options(3)).text for _ in range(50)} == expected


@pytest.mark.parametrize(
    ("architecture", "advice", "temperature", "think", "expected"),
    [
        ("llama", {}, None, False, Sampling(0.3, top_k=40, min_p=0.05, repeat_penalty=1.05)),
        ("llama", {}, 0, False, Sampling(0, top_k=40, min_p=0.05, repeat_penalty=1.05)),
        ("llama", {"temp": "0.9", "top_p": "0.5", "top_k": "0"}, None, False, Sampling(0.9, top_k=100, top_p=0.5)),
        ("qwen3", {}, None, False, Sampling(0.7, top_k=20, top_p=0.8)),
        ("qwen3", {}, None, True, Sampling(0.6, top_k=20, top_p=0.95)),
        ("qwen3", {"temp": "0.9"}, 0.1, False, Sampling(0.1, top_k=20, top_p=0.8)),
    ],
)
def test_the_user_overrules_the_file_and_the_file_the_makers(architecture, advice, temperature, think, expected):
    keys = {"general.architecture": architecture} | {f"general.sampling.{key}": advice[key] for key in advice}
    assert choose_sampling(lambda key: keys.get(key, ""), temperature, think=think) == expected


def test_a_model_that_cannot_load_has_no_cache_to_drop(tmp_path):
    (tmp_path / "cut.gguf").write_bytes(b"GGUF")
    model = LlamaChat(tmp_path / "cut.gguf", 512)
    with pytest.raises(ModelError):
        model.info()
    model.drop_cache()
    assert model.worker.pid is None


def test_a_split_model_loads_and_all_its_parts_count(start, tmp_path, monkeypatch):
    assert reply(start(tensors_a_part=10), [QUESTION]).text == reply(start(), [QUESTION]).text
    first, second, _ = sorted(tmp_path.glob("*-of-*.gguf"))
    with pytest.raises(ModelError, match=f"choose {first.name}"):
        LlamaChat(second, 512)
    monkeypatch.setattr(clients, "total_ram", lambda: first.stat().st_size + 1)
    with pytest.raises(ModelError, match="larger than this computer's memory"):
        LlamaChat(first, 512)
    with pytest.raises(ModelError, match="00002-of-00003.gguf is missing"):
        LlamaChat(first.rename(tmp_path / "alone-00001-of-00003.gguf"), 512)


@pytest.mark.parametrize(
    ("architecture", "options", "reason"),
    [
        ("clip", {}, "is a projector"),
        ("eagle3", {}, "is a draft head"),
        ("qwen3", {"metadata": {"qwen3.pooling_type": int(gguf.PoolingType.LAST)}}, "is an embedding"),
        ("bert", {"metadata": {"bert.attention.causal": False}}, "is an embedding"),
        ("qwen3", {"template": None}, "has no chat template"),
        ("qwen3", {"template": "{{ tts_g2p(messages) }}"}, "makes speech"),
    ],
)
def test_a_file_that_cannot_chat_is_refused_by_name(start, architecture, options, reason):
    with pytest.raises(ModelError, match=reason):
        start(architecture, **options).info()


@both_kinds
def test_dropping_the_cache_spares_only_the_opening_that_has_none_of_the_users_words(start, architecture):
    model, prompt = start(architecture), Prompt([*HISTORY, QUESTION], stock=[SYSTEM])
    before = list(model.generate(prompt, GREEDY, Event()))
    model.drop_cache()
    after = list(model.generate(prompt, GREEDY, Event()))
    assert len(HISTORY[1]["content"]) * 1.9 < after[0].total < before[0].total - len(SYSTEM["content"])
    assert [each for each in after if isinstance(each, Token)] == [each for each in before if isinstance(each, Token)]
