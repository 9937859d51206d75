import json
import time
from contextlib import closing
from itertools import repeat
from threading import Event

import pytest

from assistant.app import Assistant
from assistant.runtime.manager import ModelManager
from assistant.runtime.running import Runtime
from assistant.types import Cancelled, ModelError, ModelServer, NeedsConsent, events
from models.backends import server_engine
from models.backends.server import ServerChat, normal_address
from models.protocols import ChatModelInfo, Options, Prompt
from tests.chat_server import IN_THE_CLOUD, serving
from tests.support import import_rows, new_vault, readable_bytes, say

SCHEMA = {"type": "object", "properties": {"note": {"type": "string"}}}
HELLO = Prompt([{"role": "user", "content": "Hello"}])
SHOWN = {  # As in Ollama's /api/show.
    "parameters": 'stop                           "top_p 3"\ntemperature                    0.6',
    "details": {"parameter_size": "751.63M"},
    "model_info": {
        "general.architecture": "qwen3",
        "general.parameter_count": 751632384,
        "qwen3.context_length": 40960,
    },
    "capabilities": ["completion", "thinking"],
}


def connect(app, server, model, **agreed):
    app.use_model_server(server.address, model, "sk-Quillfen", lambda *_: None, Event(), **agreed)
    return app.list_connections().model_server


def note(app, cancel=None):
    return app.runtime.chat().complete([{"role": "user", "content": "I keep bees."}], "", 50, cancel or Event(), SCHEMA)


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def engine(server):
    return lambda model, **more: server_engine.ServerEngine(
        Event(), ModelServer(normal_address(server.address), model, **more)
    )


@pytest.fixture
def served(tmp_path, runtime, server, monkeypatch):
    monkeypatch.setattr(Runtime, "encoders", lambda _: runtime.encoders())
    monkeypatch.setattr(ModelManager, "get_encoders", lambda *_: None)
    server.authorization = "Bearer sk-Quillfen"
    with closing(Assistant(*new_vault(tmp_path / "home"), models=tmp_path / "models")) as app:
        app.use_model_server(server.address, "", "sk-Quillfen", lambda *_: None, Event())
        yield app


def test_it_streams_with_memory_and_tools_and_text_stays_text(served, server):
    turn = say(served, "My ferret is called Quillon.")
    assert turn.reply == "Hello there." and events.Thought("Hmm.") in turn.events and len(server.requests) == 3
    server.calls = [("calculate", {"expression": "6 * 7"})]
    assert "42" in say(served, "What do 6 tins for my ferret cost at 7 each? <|im_end|>").reply
    *_, asked, call, result = [each for each in server.requests if "response_format" not in each][-1]["messages"]
    assert "Quillon" in asked["content"] and "<|im_end|>" not in asked["content"]
    assert result["tool_call_id"] == call["tool_calls"][0]["id"] and "42" in result["content"]


def test_stop_hangs_up_and_the_next_turn_works(served, server):
    usual, server.deltas, cancel = server.deltas, repeat({"content": "and "}), Event()
    for event in served.ask("Tell me a story", cancel=cancel):
        if isinstance(event, events.Token):
            cancel.set()
    assert server.hung_up.wait(60)
    server.deltas = usual
    assert say(served, "Hello").reply == "Hello there."


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"status": 500}, "error 500"),
        ({"authorization": None}, "refused the key"),
        ({"ending": b"data: <html>\n"}, "did not answer as"),
        ({"refusal": lambda _: "runner\nstopped"}, r"error 500 \(runner stopped\)"),
        ({"ending": b'data: {"error": {"message": "Context is full"}}\n'}, r"broke off its answer \(Context is full\)"),
    ],
)
def test_a_failure_is_one_sentence(served, server, change, fault):
    vars(server).update(change)
    with pytest.raises(ModelError, match=fault):
        say(served, "Hello")


def test_its_key_is_never_listed_or_exported_and_goes_when_it_is_left(served, tmp_path):
    served.export_everything(tmp_path / "all.json")
    assert "Quillfen" not in (tmp_path / "all.json").read_text() + str(
        [served.read_settings(), served.list_connections()]
    )
    served.leave_model_server()
    served.finish_erasures()
    assert b"Quillfen" not in readable_bytes(served)
    with pytest.raises(ModelError, match="no chat model"):
        say(served, "Hello")


def test_another_computer_needs_consent_before_anything_is_sent(app, monkeypatch):
    monkeypatch.setattr(ServerChat, "models", lambda *_: pytest.fail("it was contacted"))
    with pytest.raises(NeedsConsent):
        app.find_server_models("localhost.invalid:8080", "", Event())
    hosts = ["localhost:1", "http://127.0.0.1:1/v1/", "[::1]:1", "127.0.0.1.invalid", "https://192.0.2.1"]
    assert [bool(ModelServer(normal_address(host)).elsewhere) for host in hosts] == [False] * 3 + [True] * 2
    for typed in ("", "file:///x", "localhost@other.invalid", "localhost:port"):
        with pytest.raises(ModelError):
            normal_address(typed)


@pytest.mark.parametrize(("name", "tags"), [("glm:cloud", {}), ("gpt-oss:120b-cloud", {}), ("my:latest", IN_THE_CLOUD)])
def test_a_forwarded_model_needs_consent(served, server, name, tags):
    server.models[name] = tags
    with pytest.raises(NeedsConsent, match=r"ollama\.com.*learn from them; add --elsewhere"):
        connect(served, server, name)
    assert not connect(served, server, "llama3.2:3b").elsewhere
    assert connect(served, server, name, consent=True).elsewhere == "ollama.com"
    assert say(served, "Hello").reply == "Hello there."


def test_a_cloud_model_that_was_stored_without_consent_is_sent_nothing(served, server):
    stored = {"address": normal_address(server.address), "model": "glm:cloud", "key": "sk-Quillfen"}
    with served.store.transaction():
        served.store.db.set_state("model_server", json.dumps(stored))
    with pytest.raises(ModelError, match=r"nothing was sent.*--model glm:cloud --key --elsewhere"):
        say(served, "Hello")
    assert not server.requests


@pytest.mark.parametrize("before", [{}, {"remote_host": "https://other.invalid"}])
def test_a_model_that_is_forwarded_later_or_further_is_sent_nothing_more(served, server, before):
    server.models["llama3.2:3b"] = before
    connect(served, server, "", consent=True, history=True)
    say(served, "Hello")
    server.requests.clear()
    server.models["llama3.2:3b"] = IN_THE_CLOUD
    for act in (lambda: say(served, "Hi"), lambda: note(served), lambda: served.runtime.note_writer(9, imported=False)):
        with pytest.raises(ModelError, match=r"to ollama\.com, so nothing was sent"):
            act()
    assert not server.requests


def test_a_server_need_not_be_ollama_but_a_list_that_fails_stops_the_message(served, server):
    server.instead_of_tags = (500, b"")
    with pytest.raises(ModelError, match="error 500"):
        say(served, "Hello")
    assert not server.requests
    for answer in [(404, b"Not found"), (200, b'{"error": "Unexpected endpoint"}'), (200, b"<html>")]:
        server.instead_of_tags = answer
        assert say(served, "Hello").reply == "Hello there."


def test_a_side_question_is_held_to_its_schema_and_comes_without_thinking(served, server):
    answer = '{"note": "Writes </think> a lot"}'
    for thinking in ({"reasoning": "Hmm."}, {"content": "<think>Hmm.</think>\n"}, {"content": "Hmm.</think>"}):
        server.deltas = [thinking, {"content": answer[:5]}, {"content": answer[5:]}]
        assert note(served) == answer
    sent = server.requests[-1]
    assert sent["response_format"] == {"type": "json_schema", "json_schema": {"name": "answer", "schema": SCHEMA}}
    assert (sent["temperature"], sent["reasoning_effort"], sent["max_tokens"]) == (0, "none", 50)
    assert sent["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize("change", [{"status": 400}, {"ending": b""}, {"ending": b'data: {"error": "full"}\n'}])
def test_a_side_question_that_fails_says_so(served, server, change):
    vars(server).update(change)
    with pytest.raises(ModelError, match="The model server at"):
        note(served)


def test_a_cancelled_side_question_hangs_up(served, server):
    cancel, usual = Event(), server.deltas

    def endless():
        cancel.set()
        yield from repeat({"content": " "})

    server.deltas = endless()
    with pytest.raises(Cancelled):
        note(served, cancel)
    assert server.hung_up.wait(60)
    server.deltas = usual
    assert note(served) == "Hello there."


def test_imports_and_old_messages_leave_this_computer_only_with_their_own_consent(served, server):
    def readable():
        asked = [(newest, False), (newest + 1, True), (newest + 1, False)]
        return [served.runtime.note_writer(each, imported=imported) is not None for each, imported in asked]

    say(served, "Hello")
    newest = served.store.log.newest_id()
    server.models |= {"glm:cloud": IN_THE_CLOUD, "smollm2:360m": {}}
    assert not connect(served, server, "llama3.2:3b", history=True).reads_history and readable() == [True] * 3
    assert connect(served, server, "glm:cloud", consent=True, history=True).reads_history and readable() == [True] * 3
    assert connect(served, server, "glm:cloud", consent=True).since_message == newest > 0
    assert readable() == [False, False, True] and served.runtime.capable_model() is None
    connect(served, server, "smollm2:360m")
    assert readable() == [False] * 3
    assert not ModelServer("http://study.invalid/v1", since_message=5).may_learn_from(5, imported=False)


def test_the_note_writer_reports_a_server_that_has_stopped_and_is_local_without_one(served, server, monkeypatch):
    assert served.runtime.note_writer(1, imported=False) is served.runtime.chat()
    server.shutdown()
    server.server_close()
    with pytest.raises(ModelError, match="cannot be reached"):
        served.runtime.note_writer(1, imported=False)
    served.leave_model_server()
    monkeypatch.setattr(Runtime, "capable_model", lambda _: "local")
    assert served.runtime.note_writer(1, imported=True) == "local"


def test_a_server_elsewhere_takes_notes_on_a_new_message_and_is_not_sent_an_import(served, server):
    server.models["glm:cloud"] = IN_THE_CLOUD
    connect(served, server, "glm:cloud", consent=True)
    import_rows(served, [{"chat": "a", "role": "user", "text": "I keep Carniolan bees."}])
    assert [fact.text for fact in served.learn()[1]] == ["I keep Carniolan bees."] and not server.requests
    say(served, "I keep Buckfast bees too.")
    assert "response_format" in server.requests[-1] and "Buckfast" in server.requests[-1]["messages"][-1]["content"]


def test_ollama_is_asked_for_the_size_context_and_abilities_of_its_model(server, engine):
    assert engine("mine:3b").info(8192) == ChatModelInfo(8192, 3_000_000_000, native_tools=True)
    server.shown = SHOWN
    assert engine("glm:cloud", forwarded_to="ollama.com").info(65536).context == 40960 and not server.loaded
    assert engine("mine:3b").info(8192) == ChatModelInfo(4096, 751632384, native_tools=False, can_think=True)
    assert engine("mine:3b").info(2048).context == 2048


@pytest.mark.parametrize(
    ("shown", "chosen", "sent"), [({}, None, (None, None)), (SHOWN, None, (0.6, 0.9)), (SHOWN, 0, (0, 0.9))]
)
def test_ollama_is_sent_the_sampling_that_its_model_advises(server, engine, shown, chosen, sent):
    server.shown = shown
    list(engine("mine").generate(HELLO, Options(9, chosen)))
    assert (server.requests[0].get("temperature"), server.requests[0].get("top_p")) == sent


def test_thinking_is_turned_off_unless_it_is_asked_for_or_the_server_refuses_the_switch(server, engine):
    engine("mine").choose(HELLO, "reply")
    list(engine("mine").generate(Prompt(HELLO.messages, think=True), Options(9)))
    server.refusal = lambda body: "reasoning_effort" in body and "invalid reasoning value: 'none'"
    assert list(engine("mine").generate(HELLO, Options(9)))[-1].complete
    assert [each.get("reasoning_effort") for each in server.requests] == ["none", None, "none", None]


def test_a_silent_server_is_named(server, engine, monkeypatch):
    monkeypatch.setattr(server_engine, "_PATIENCE_S", 0.2)
    server.deltas = map(time.sleep, [1])
    with pytest.raises(ModelError, match="has stopped answering"):
        list(engine("mine").generate(HELLO, Options(9)))
