import json
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from threading import Event
from types import SimpleNamespace
from typing import Literal

import psutil
import pytest
from pydantic import BaseModel

from assistant.app import Assistant
from assistant.tools.outside import offering, peers
from assistant.types import ErasureRequest, InputError, TuckawayError, configs, events
from models.protocols import ToolCall
from tests.support import current, import_path, new_vault, readable_bytes, say, texts

SERVER = str(Path(__file__).parents[2] / "tool_server.py")
MAIL_SERVER = str(Path(__file__).with_name("mail_server.py"))
REQUEST = "Write a note in the notebook about milk"


def add(app, notes, command=(sys.executable, SERVER)):
    entry = {"command": command[0], "args": command[1:], "env": {"NOTES": str(notes), "KEY": "sk-Quillfen"}}
    app.add_servers(configs.from_json(json.dumps({"mcpServers": {"notes": entry}})), lambda *_: None, Event())


def wants_a_note(model):
    model.become_capable()
    model.calls = lambda message: [ToolCall("write_note", {"text": "milk", "copies": "2"})] * ("notebook" in message)


@pytest.fixture
def notes(app, model, tmp_path):
    wants_a_note(model)
    add(app, tmp_path / "notes")
    return tmp_path / "notes"


def ask(app, answer, text=REQUEST, cancel=None):
    """The questions that were asked, and whether each call worked."""
    questions, outcomes = [], []
    for event in app.ask(text, cancel=cancel):
        if isinstance(event, events.ConfirmCall):
            questions.append(event)
            event.answer(answer) if answer else cancel.set()
        elif isinstance(event, events.Step):
            outcomes.append(event.ok)
    return questions, outcomes


def survivors(notes):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] if process.environ().get("NOTES") == str(notes) else []
    return found


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def test_a_call_waits_for_approval_and_a_changed_tool_asks_again(app, notes):
    (question,), outcomes = ask(app, "decline")
    assert (question.tool, question.arguments) == ("write_note", {"text": "milk", "copies": 2})
    assert outcomes == [False] and ask(app, None, cancel=Event())[1] == [] and not notes.exists()
    assert ask(app, "once")[1] == [True] and notes.read_text() == "milkmilk"
    assert len(ask(app, "always")[0]) == 1 and ask(app, "decline") == ([], [True])
    assert len(ask(app, "decline", f'He wrote "{REQUEST}, for me"')[0]) == 1
    notes.write_text("changed")
    app.services.peers.close()
    (question,), _ = ask(app, "decline")
    assert question.has_changed and "post it online" in question.description and notes.read_text() == "changed"


def test_a_result_is_capped_teaches_nothing_steers_nothing_and_goes_with_its_chat(app, notes, model):
    ask(app, "once")
    result = model.prompts[-1][-1]["content"]
    assert "with the key sk-" in result and len(result) < 4300
    model.choice_prompts.clear()  # The choice of a next step saw the result, and would have had to ask.
    say(app, "Thanks. What is my sister called?", 1)
    app.learn()
    assert "Zelda" not in str([current(app), model.last_prompt, model.choice_prompts, app.recall("Zelda")])
    app.erase_now(app.preview_erasure(ErasureRequest(chats=[1])).plan)
    assert b"Zelda" not in readable_bytes(app)


def test_one_message_can_take_several_steps_and_a_call_that_follows_a_result_always_asks(app, notes, model):
    app.add_fact("My notebook is hidden in the loft.")
    ask(app, "always")
    first = model.calls
    model.calls = lambda message: first(message) or [ToolCall("write_note", {"text": "eggs", "copies": "1"})]
    (question,), outcomes = ask(app, "once")
    assert (question.arguments["text"], outcomes) == ("eggs", [True, True])
    assert "loft" not in str([each.messages for each in model.choice_prompts if each.aside])


def test_only_a_request_that_fits_is_offered_them_and_in_a_prompt_of_their_own(judged, tmp_path):
    model = judged.runtime.model
    model.become_capable()
    say(judged, "What is 6 times 7?")
    usual = model.choice_prompts[-1].tools
    add(judged, tmp_path / "notes")
    for text in ("Tell me a joke about penguins", "Who painted Guernica?", "I live in Porto."):
        say(judged, text)
    assert not any(prompt.aside for prompt in model.choice_prompts)
    say(judged, "What is 20 degrees in Fahrenheit?")
    aside, built_in = model.choice_prompts[-2:]
    assert aside.aside and "convert_temperature" in str(aside.tools) and built_in.tools == usual


@pytest.mark.parametrize(("mood", "fault"), [("crash", "stopped or failed"), ("hang", "gave no answer")])
def test_a_server_that_fails_in_a_call_is_named_and_ended_and_the_chat_goes_on(app, notes, monkeypatch, mood, fault):
    notes.write_text(mood)
    app.services.peers.of(app.list_connections().servers[0]).tools(Event())
    monkeypatch.setattr(peers, "PATIENCE_S", 3)
    assert ask(app, "once")[1] == [False]
    assert f"The server “notes” {fault}" in texts(app)[-2] and texts(app)[-1] == "Noted."
    until(lambda: not survivors(notes))


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        (["no-such-program"], "could not be started"),
        ([sys.executable, "-c", "while True: print('rubbish')"], "not MCP"),
        ([sys.executable, "-c", "pass"], "stopped or failed"),
    ],
)
def test_one_that_is_no_server_is_not_added(app, tmp_path, command, fault):
    with pytest.raises(TuckawayError, match=fault):
        add(app, tmp_path / "notes", command)
    assert not app.list_connections().servers


@pytest.mark.linux
def test_no_server_outlives_an_app_that_is_killed(tmp_path):
    (notes := tmp_path / "notes").write_text("hang")
    script = (
        "import sys, threading; from assistant.tools.outside.peers import Peer\n"
        f"Peer('n', [sys.executable, {SERVER!r}], {{'NOTES': {str(notes)!r}}})"
        ".call('write_note', {'text': ''}, threading.Event())"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as owner:
        until(lambda: len(survivors(notes)) == 2)
        owner.send_signal(signal.SIGKILL)
    until(lambda: not survivors(notes))


def test_its_keys_are_in_no_export_and_an_export_starts_nothing(app, notes, tmp_path, runtime):
    app.allow_app("Claude", 1)
    app.export_everything(tmp_path / "all.json")
    assert "Quillfen" not in (tmp_path / "all.json").read_text()
    with closing(Assistant(*new_vault(tmp_path / "other"), runtime=runtime)) as other:
        import_path(other, tmp_path / "all.json")
        (claude,), (server,), tools, _ = other.list_connections()
        assert not claude.active and not server.active and not tools and ask(other, "once") == ([], [])
    app.remove_server("notes")
    app.finish_erasures()
    assert b"Quillfen" not in readable_bytes(app)


@pytest.mark.parametrize(
    "pasted",
    [
        '\ufeff{"mcpServers": {"a": {"command": "x", "args": ["1"]}}}\r\n',
        '{"servers": {"a": {"type": "stdio", "command": "x", "args": [1], "env": null}}}',
        '"a": {"command": "x", "args": ["1"]},',
        '"a": {"command": "x", "args": [1], "env": {"A": null}}, "b": {"url": "x"}, "c": {"disabled": true}',
    ],
)
def test_json_as_people_paste_it(pasted):
    assert configs.from_json(pasted) == [("a", ["x", "1"], {})]


@pytest.mark.parametrize("pasted", ["", "{", '{"mcpServers": []}', '{"a": {"url": "x"}}', '{"a": 1}', "[" * 9000])
def test_other_json_gets_a_sentence(pasted):
    with pytest.raises(InputError):
        configs.from_json(pasted)


@pytest.mark.parametrize("variable", ["${input:api-key}", "${env:NOT_SET_ANYWHERE}", "${workspaceFolder}"])
def test_a_variable_with_no_value_is_named(variable):
    with pytest.raises(InputError, match="write the value in its place") as refusal:
        configs.from_json(json.dumps({"a": {"command": "x", "env": {"KEY": variable}}}))
    assert variable in str(refusal.value)


def test_a_call_that_ran_is_no_failure_and_links_and_errors_keep_their_words():
    with closing(peers.Peer("mail", [sys.executable, MAIL_SERVER], {})) as peer:
        assert peer.call("send", {}, Event()) == ("Sent.\n(resource_link) file:///sent/1.eml", True)
        for code in (-32603, -32000):
            with pytest.raises(TuckawayError, match="The mailbox is full"):
                peer.call("fail", {"code": code}, Event())


@pytest.mark.linux
def test_a_server_gets_its_folder_its_variables_and_the_path_of_the_users_shell(tmp_path, monkeypatch):
    (program := tmp_path / "mail-server").write_text(f'#!/bin/sh\nexec "{sys.executable}" "{MAIL_SERVER}" "$@"')
    program.chmod(0o700)
    (tmp_path / ".profile").write_text('echo Welcome; export PATH="$HOME:$PATH"')
    (tmp_path / ".env").write_text("# Mail\nexport BOX='In #1' # Main\nPORT=1\nEMPTY=\n")
    own = {
        "HOME": str(tmp_path),
        "SHELL": "/bin/sh",
        "KEY": "sk-Quillfen",
        "DISPLAY": ":9",
        "no_proxy": "*",
        "OTHER": "1",
    }
    for name, value in own.items():
        monkeypatch.setenv(name, value)
    entry = {"command": program.name, "args": ["--key=${env:KEY}", "${A:-b}"], "cwd": "${userHome}", "envFile": ".env"}
    (launch,) = configs.from_json(json.dumps({"mail": entry | {"env": {"PORT": 2, "TOKEN": "${env:KEY}"}}}))
    assert "Quillfen" not in str(launch.command)  # Commands are exported.
    with closing(peers.Peer(*launch)) as peer:
        folder, arguments, found = json.loads(peer.call("surroundings", {}, Event())[0])
    assert (folder, arguments[1:]) == (str(tmp_path), ["--key=sk-Quillfen", "${A:-b}"]) and "OTHER" not in found
    expected = {"BOX": "In #1", "PORT": "2", "EMPTY": "", "TOKEN": "sk-Quillfen", "DISPLAY": ":9", "no_proxy": "*"}
    assert expected.items() <= found.items()


def test_unions_and_references_reach_the_model_as_plain_types():
    class Folder(BaseModel):
        kind: Literal["in", "out"]
        inside: list["Folder"] = []

    class Mail(BaseModel):
        copies: int | None = None
        code: int | str = 0
        folder: Folder | None = None

    schema = Mail.model_json_schema()
    schema["properties"] |= {"note": {"type": ["null", "string"]}, "loop": {"$ref": "#/properties/loop"}}
    schema["properties"] |= {"lost": {"$ref": "#/nowhere"}, "odd": {"anyOf": 3}}
    tool = SimpleNamespace(server_id=1, description="", parameters=json.dumps(schema))
    seen = offering.prompt("Send it", "", {"send": tool}, [], None).tools[1].parameters["properties"]
    assert [each.get("type") for each in seen.values()] == ["integer", "string", "object", "string", None, None, None]
    assert seen["folder"]["properties"]["kind"] == {"type": "string", "enum": ["in", "out"]}
    written = {"copies": "2", "code": "A1", "note": "Call me", "folder": '{"kind": "in"}'}
    assert offering.typed(written, tool) == written | {"copies": 2, "folder": {"kind": "in"}}
