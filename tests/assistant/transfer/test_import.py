import json
from threading import Event

import pytest

from assistant.app import Assistant
from assistant.errors import InputError, Locked
from assistant.store.vault import Vault
from assistant.store.visibility import SCREEN
from assistant.transfer import backup
from assistant.transfer.importers import run, streaming
from tests.assistant.transfer.exports import AT, chatgpt_chat, node, zipped
from tests.support import bytes_beside_the_held, current, import_path, import_rows, new_vault, say

BEES = chatgpt_chat("bees", ["I keep bees.", "Lovely."])
LINE = '{"chat": "garden", "id": "m1", "role": "user", "at": "2024-05-08T13:56:00", "text": "Je vis à Sète."}'


@pytest.fixture
def bring(app, tmp_path):
    def load(content, name="export.json"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return import_path(app, path)

    return load


def said(app):
    return [(message.role, message.text) for message in app.log.select("1 ORDER BY id", audience=SCREEN)]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (LINE.encode(), "a.jsonl"),
        (b"\xef\xbb\xbf\r\n" + LINE.encode() + b"\r\n\r\n", "历史 é.JSONL"),
        (LINE.encode(), "a.txt"),
        (LINE.encode("utf-16"), "a.jsonl"),
        (json.dumps([json.loads(LINE)], indent=2).encode(), "a.jsonl"),
        (json.dumps(json.loads(LINE), indent=2).encode(), "a.jsonl"),
        (json.dumps(dict(reversed(json.loads(LINE).items()))).encode(), "a.json"),
    ],
)
def test_a_plain_file_reads_the_same_however_it_was_saved(app, bring, content, name):
    assert bring(content, name).messages == 1
    assert said(app) == [("user", "Je vis à Sète.")] and app.log.message(1, SCREEN).ref == "m1"


@pytest.mark.parametrize(
    "content",
    [
        [BEES],
        {"conversations": [BEES]},
        BEES,
        zipped({"renamed.json": [BEES]}),
        b"\xef\xbb\xbf\r\n" + json.dumps([BEES], indent=1).replace("\n", "\r\n").encode(),
        zipped({"conversations.json": [BEES], "user.json": {"id": 1}, "file-1.zip": b"an attachment"}),
        zipped(
            {"x/conversations-000.json": [], "x/Conversations-001.JSON": [BEES], "__MACOSX/._conversations.json": b"\0"}
        ),
        zipped({"User Online Activity/Conversations.zip": zipped({"conversations.json": [BEES]})}),
    ],
    ids=range(8),
)
def test_chatgpt_in_each_wrapping(app, bring, content):
    bring(content)
    assert (
        said(app) == [("user", "I keep bees."), ("assistant", "Lovely.")] and app.log.message(1, SCREEN).at == AT + 0.5
    )


def test_chatgpt_leaves_out_what_was_not_conversation(app, bring):
    mapping = (
        node("a", None, "system", ["rules"])
        | node("b", "a", "user", None, "user_editable_context")
        | node(
            "c",
            "b",
            "user",
            [{"content_type": "image_asset_pointer"}, {"content_type": "audio_transcription", "text": "Spoken."}],
            "multimodal_text",
        )
        | node("old", "c", "assistant", ["abandoned"])
        | node("d", "c", "assistant", ["search()"], recipient="web")
        | node("e", "d", "assistant", None, "thoughts")
        | node("f", "e", "user", ["hidden"], metadata={"is_visually_hidden_from_conversation": True})
        | node("g", "f", "assistant", ["Yes\ue200cite\ue202x\ue201.【1†source】"], create_time=None, metadata=None)
    )
    report = bring(
        [
            {"id": "x", "title": None, "mapping": mapping, "current_node": "g"},
            {"mapping": 7},
            chatgpt_chat("private", ["I keep bees."], is_do_not_remember=True),
        ]
    )
    assert said(app) == [("user", "Spoken."), ("assistant", "Yes."), ("user", "I keep bees.")]
    assert sorted(report.skipped.values()) == [1, 1, 1, 5]
    app.learn()
    assert not app.facts.everything("bees") and not any("bees" in hit.text for hit in app.recall("bees"))


def test_claude(app, bring):
    def message(uuid, parent, sender, minute, **content):
        return {
            "uuid": uuid,
            "parent_message_uuid": parent,
            "sender": sender,
            "created_at": f"2024-01-01T10:0{minute}:00Z",
        } | content

    blocks = [{"type": "injected_prompt_block", "text": "injected"}, {"type": "text", "text": "I keep bees."}]
    messages = [
        message("a", "0", "human", 1, content=blocks, text="flat"),
        message("c", "a", "assistant", 3, content=[], text="Lovely."),
        message("b", "a", "assistant", 2, text="abandoned"),
    ]
    chats = [{"uuid": "x", "name": "Bees", "chat_messages": messages}, {"uuid": "y", "chat_messages": []}]
    content = zipped(
        {"conversations.json": chats, "memories.json": [{"conversations_memory": "**Work**\n\n- Is a midwife\n"}]}
    )
    bring(content)
    assert said(app) == [("user", "I keep bees."), ("assistant", "Lovely.")] and len(app.log.chats()) == 1
    (question,) = app.editor.questions()
    assert question.fact.text == "Is a midwife" and not current(app)
    app.editor.settle(question.fact.id, "reject")
    assert bring(content).proposed == 0


@pytest.mark.parametrize("wrapped", [True, False])
def test_open_webui(app, bring, wrapped):
    messages = {
        "a": {"parentId": None, "role": "user", "content": "Hi", "timestamp": AT},
        "b": {
            "parentId": "a",
            "role": "assistant",
            "content": '<details type="reasoning" done="true">hm</details>\nHello',
        },
        "x": {"parentId": "a", "role": "assistant", "content": "abandoned"},
        "c": {
            "parentId": "b",
            "role": "assistant",
            "content": "",
            "output": [{"type": "reasoning"}, {"type": "message", "content": [{"text": "More"}]}],
        },
    }
    chat = {"history": {"currentId": "c", "messages": messages}}
    bring([{"id": "1", "title": "T"} | ({"chat": chat} if wrapped else chat)])
    assert [text for _, text in said(app)] == ["Hi", "Hello", "More"]


def test_importing_again_adds_only_what_is_new(app, bring):
    bring([BEES])
    report = bring([chatgpt_chat("bees", ["I keep bees.", "Lovely.", "Thanks"])])
    assert (report.messages, report.skipped["already imported"], len(app.log.chats())) == (1, 2, 1)


def test_the_same_words_twice_are_two_messages(app):
    rows = [{"chat": "c", "role": "user", "text": "Yes"}] * 2
    assert [import_rows(app, rows).messages, import_rows(app, rows).messages] == [2, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([BEES, BEES]).encode()[:-40], "cut short"),
        (zipped({"conversations.json": [BEES]})[:-30], "damaged or unfinished"),
        (f"{LINE}\n{LINE[:50]}".encode(), "Line 2"),
        (LINE.replace("2024-05-08T13:56:00", "01/02/2024").encode(), "01/02/2024"),
        (f"```json\n{LINE}\n```".encode(), "Markdown fence"),
        (f"{LINE}\n# my notes\n{LINE}".encode(), "Line 2 of export.json is a comment"),
        (LINE.encode("latin-1"), "not UTF-8"),
        (b"", "empty"),
        (b"%PDF-1.4", "not a ChatGPT"),
        ([{"name": "x"}], "no chats"),
        ({"data_files": [{"export_url": "x"}]}, "only lists"),
        (b"[" * 100_000, "nests"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}), "deep"),
    ],
    ids=range(13),
)
def test_a_bad_file_names_its_cause_and_changes_nothing(app, bring, content, cause):
    with pytest.raises(InputError, match=cause):
        bring(content)
    assert not app.log.chats()


def test_an_oversized_chat_costs_only_itself(bring, monkeypatch):
    monkeypatch.setattr(streaming, "MAX_ENTRY", 1_000_000)
    big = chatgpt_chat("big", ["x" * 3_000_000])
    with pytest.raises(InputError, match="chats of over 1 MB"):
        bring([big])
    report = bring([big, BEES])
    assert (report.messages, report.skipped) == (2, {"chats of over 1 MB": 1})


def test_a_cancelled_import_can_be_finished_later(app, bring, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_BATCH_CHARACTERS", 1)
    path, cancel = tmp_path / "a.json", Event()
    path.write_text(json.dumps([chatgpt_chat(str(number), ["Hi", "Hello"]) for number in range(5)]))
    report = app.import_file(path, lambda *_: app.log.chats() and cancel.set(), cancel)
    assert report.cancelled and report.messages == 2 and import_path(app, path).messages == 8


def test_secrets_are_masked_in_imports(app, bring):
    bring([chatgpt_chat("x", ["My password is plum-Otter-42", "I see: plum-Otter-42."], title="About plum-Otter-42")])
    assert b"otter" not in bytes_beside_the_held(app).lower()


def test_a_pasted_list_goes_to_review(app):
    report = app.import_memories(
        "\ufeff# Memories\r\n\r\n- Keeps bees\r\n2. Has a sister\r\nPIN is 4821\r\n- Keeps bees"
    )
    assert (report.proposed, report.skipped.total(), current(app)) == (2, 2, [])


def test_an_export_restores_everything(app, runtime, clock, tmp_path):
    import_rows(app, [{"chat": "old", "id": "m1", "role": "user", "text": "I grow quinces."}])
    for text in ("My rent is 740.", "My rent is now 810.", "How much is my rent?"):
        say(app, text)
    app.facts.pin(2)
    app.settings.set("decay.half_life_days", 9)
    app.export_everything(tmp_path / "first.json")
    other = Assistant(*new_vault(tmp_path / "other"), runtime=runtime, clock=clock)
    import_path(other, tmp_path / "first.json")
    for each in (app, other):
        each.index()
    app.export_everything(tmp_path / "first.json")
    other.export_everything(tmp_path / "second.json")
    assert json.loads((tmp_path / "second.json").read_text()) == json.loads((tmp_path / "first.json").read_text())
    assert other.recall("rent", only="facts")[0].text == "My rent is now 810."
    assert import_rows(other, [{"chat": "old", "id": "m1", "role": "user", "text": "I grow quinces."}]).messages == 0
    with pytest.raises(InputError, match="empty store"):
        import_path(other, tmp_path / "first.json")
    other.close()


def test_markdown_exports(app, tmp_path):
    chat = say(app, "I keep bees.").chat
    app.export_chat(chat, tmp_path / "chat.md")
    app.export_facts(tmp_path / "facts.md")
    assert "I keep bees.\n\n## Tuckaway" in (tmp_path / "chat.md").read_text()
    assert "- I keep bees. (2024-05-08)" in (tmp_path / "facts.md").read_text()


def test_a_backup_restores_elsewhere_with_the_recovery_code_alone(tmp_path, runtime):
    here, there, path = Vault(tmp_path / "here"), Vault(tmp_path / "there"), tmp_path / "b.tuckaway"
    created = here.unlock("old")
    app = Assistant(here, created.key, runtime=runtime)
    say(app, "I live on Quillfen Lane.")
    app.back_up(path)
    app.erase_everything()
    assert b"Quillfen" not in path.read_bytes() and not here.exists
    with pytest.raises(Locked):
        backup.restore(there, path, "WRONG", "new")
    there.home.mkdir()
    there.store_path.write_bytes(b"a damaged store")
    backup.restore(there, path, created.recovery_code, "new")
    restored = Assistant(there, there.unlock("new").key, runtime=runtime)
    assert current(restored) == ["I live on Quillfen Lane."]
    assert next(there.home.glob("replaced-*/memory.db")).read_bytes() == b"a damaged store"
    restored.close()
