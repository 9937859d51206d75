"""Exports as they really come: in parts, unpacked, with attachments, and with an odd value here and there."""

import json
from datetime import datetime
from threading import Event

import pytest

from assistant.errors import InputError
from assistant.store.visibility import SCREEN
from assistant.transfer.importers import local_apps, sources
from assistant.transfer.importers.turns import ABANDONED, ATTACHED, NOT_SPOKEN
from tests.assistant.transfer import exports
from tests.assistant.transfer.exports import AT, chatgpt_chat, claude_chat, gemini_activity, unpacked, zipped
from tests.assistant.transfer.test_import import BEES, LINE, said
from tests.support import current, import_path, import_rows


@pytest.fixture(params=["ZIP", "folder"])
def bring(request, app, tmp_path):
    def load(files):
        if request.param == "folder":
            return import_path(app, unpacked(tmp_path / "export", files))
        return import_path(app, unpacked(tmp_path, {"export.zip": zipped(files)}) / "export.zip")

    return load


def texts(app):
    return [text for _, text in said(app)]


CLAUDE = {
    "conversations-000.zip": zipped({"conversations.json": [claude_chat("c", ["I keep bees.", "Lovely."])]}),
    "memories-000.zip": zipped(
        {
            "memories/0f8c.json": {
                "conversations_memory": "**Work**\n\n- Is a midwife",
                "memory_files": [{"path": "/a.md", "content": "---\nname: pets\n---\n- Has a ferret"}, 7],
            }
        }
    ),
    "projects-000.zip": zipped({"projects/1.json": {"name": "x"}}),
    "manifest-1.json": {"data_files": [{"export_url": "x"}]},
}


def test_claudes_parts_together(app, bring):
    report = bring(CLAUDE)
    assert texts(app) == ["I keep bees.", "Lovely."] and report.proposed == 2 and not current(app)
    assert {question.fact.text for question in app.list_questions()} == {"Is a midwife", "Has a ferret"}


def test_claudes_parts_chosen_at_once_or_one_by_one(app, tmp_path):
    unpacked(tmp_path, CLAUDE)
    assert import_path(app, tmp_path / "projects-000.zip").skipped.total() == 1
    assert import_path(app, tmp_path / "memories-000.zip").proposed == 2
    report = import_path(app, [tmp_path / name for name in CLAUDE])
    assert (report.messages, report.proposed) == (2, 0)


def test_what_was_attached_to_a_chat_is_not_a_chat(app, bring):
    attached = {"data.jsonl": b"{broken", "u/rows.jsonl": LINE.encode(), "chat-notes.json": b"[", "a.zip": b"PK"}
    report = bring({"conversations.json": [BEES]} | attached)
    assert texts(app) == ["I keep bees.", "Lovely."] and report.skipped == {"files that were attached to chats": 2}


@pytest.mark.parametrize("odd", [r'"\ude02"', str(2**63), "9" * 40, "1e999", "NaN", "[" * 200 + "]" * 200, '"a\tb"'])
def test_an_odd_value_in_metadata_costs_nothing(app, bring, odd):
    document = json.dumps([BEES]).replace('"metadata": {}', f'"metadata": {{"x": {odd}}}')
    assert not bring({"conversations.json": document.encode()}).skipped and len(said(app)) == 2


def test_a_bad_message_chat_or_file_costs_only_itself(app, bring):
    chat = chatgpt_chat("odd", ["Half \ude02 an emoji", "Lost", "No time"], title=7)
    chat["mapping"]["odd-1"]["message"]["author"] = None
    chat["mapping"]["odd-2"]["message"]["create_time"] = 2**70
    first = json.dumps([chat, "JUNK", {"mapping": 7}, BEES]).replace('"JUNK"', '{"a": undefined}')
    cut = json.dumps([chatgpt_chat("whole", ["Before the cut"]), BEES]).encode()[:-40]
    report = bring({"conversations-000.json": first.encode(), "conversations-001.json": cut})
    assert texts(app) == ["Half \ufffd an emoji", "No time", "I keep bees.", "Lovely."]
    assert list(report.skipped.values()) == [1, 1, 1, 1]
    assert "conversations-001.json is cut short" in "\n".join(report.lines())


def test_a_bad_row_costs_only_itself(app, bring):
    row = json.loads(LINE)
    lines = [json.dumps(row | {"text": None}), "{oops", json.dumps(row | {"at": "01/02/2024"}), LINE]
    report = bring({"rows.jsonl": "\n".join(lines).encode()})
    assert (report.messages, len(report.skipped), report.skipped['rows with no "text"']) == (1, 3, 1)


def test_gemini_as_json(app, bring):
    chat = {"titleUrl": "https://gemini.google.com/app/abc123"}
    log = [
        gemini_activity(
            "Prompted And in winter?", "2025-03-04T09:00:00.5Z", "<h2>Rest</h2><p>Less &amp; less.</p>", **chat
        ),
        gemini_activity("Gave feedback: good", "2025-03-02T10:00:00Z"),
        gemini_activity("Prompted I keep bees.", "2025-03-01T09:00:00Z", "<p>Lovely.</p><script>x</script>", **chat),
        gemini_activity("Prompted Unanswered", "2025-02-01T12:00:00Z"),
    ]
    files = {"Takeout/My Activity/Gemini Apps/MyActivity.json": log, "Takeout/My Activity/Search/MyActivity.json": [{}]}
    assert bring(files).skipped.total() == 1 and len(app.log.chats()) == 2
    assert texts(app)[:4] == ["Unanswered", "I keep bees.", "Lovely.", "And in winter?"]
    assert texts(app)[4].split() == ["Rest", "Less", "&", "less."] and bring(files).messages == 0


def test_gemini_in_another_language(app, bring):
    log = [gemini_activity(f"Eingegebener Prompt: Frage {n}", f"2025-03-01T09:0{n}:00Z", "<p>Ja.</p>") for n in (2, 1)]
    bring({"Takeout/Meine Aktivitäten/Gemini-Apps/MeineAktivitäten.json": log})
    assert texts(app) == ["Frage 1", "Ja.", "Frage 2", "Ja."]


def test_gemini_as_a_web_page(app, bring):
    page = exports.gemini_page(
        "Prompted\xa0Two lines,<br>and &lt;b&gt;<br>Attached 1 file.<br>- a.png<br>"
        "Mar 1, 2025, 9:05:00\u202fPM GMT+01:00<br><p>Seen.</p>",
        "Used an Assistant feature<br>1 Mar 2025, 10:00:00 GMT<br>",
    )
    assert bring({"Takeout/My Activity/Gemini Apps/My Activity.html": page}).skipped == {
        ATTACHED: 1,
        "Gemini activity that is not a prompt": 1,
    }
    assert said(app) == [("user", "Two lines,\nand <b>"), ("assistant", "Seen.")]


@pytest.mark.parametrize(
    "when",
    [
        "1 Sept 2025, 9:05:00\u202fpm AEST",
        "Sept. 1, 2025, 9:05:00 p.m. EDT",
        "Sep 1, 2025, 9:05:00\u202fp.m. EDT",
        "1 Sept 2025, 21:05:00 BST",
    ],
)
def test_gemini_in_each_english_locale(app, bring, when):
    bring({"Gemini Apps/x.html": exports.gemini_page(f"Prompted Hello<br>{when}<br><p>Hi</p>")})
    assert app.log.message(1, SCREEN).at == datetime(2025, 9, 1, 21, 5).timestamp()


def test_a_gemini_page_whose_dates_are_ambiguous_says_what_to_do(bring):
    with pytest.raises(InputError, match="choose JSON"):
        bring({"Gemini-Apps/x.html": exports.gemini_page("Prompt: Hallo<br>01.02.2025, 10:00:00 MEZ<br><p>Ja</p>")})


def test_lm_studio(app, bring):
    files = {"conversations/Garden/1.conversation.json": exports.lm_studio_chat("Bees", "I keep bees.", "Lovely.")}
    assert bring(files).skipped == {ABANDONED: 1, ATTACHED: 1, NOT_SPOKEN: 1}
    assert said(app) == [("user", "I keep bees."), ("assistant", "Lovely.")]
    assert (app.log.chats()[0].title, app.log.message(2, SCREEN).at, bring(files).messages) == ("Bees", AT + 60, 0)


def test_jan(app, bring):
    messages = exports.jan_messages("t1", ["I keep bees.", "<think>Hm.</think>\nLovely."])
    files = {"threads/t1/messages.jsonl": messages, "threads/t1/thread.json": {"title": "Bees"}}
    bring(files | {"threads/t2/messages.jsonl": b"", "threads/t2/thread.json": {"title": "New"}})
    assert said(app) == [("user", "I keep bees."), ("assistant", "Lovely.")]
    assert (app.log.chats()[0].title, app.log.message(1, SCREEN).at) == ("Bees", AT)


def jan_thread(*messages, **metadata):
    """Each message is its text, which is also its id, and its metadata. A question ends in a question mark."""
    lines = [
        {"id": text, "thread_id": "t", "role": "user" if "?" in text else "assistant", "created_at": AT + n}
        | {"content": [{"type": "text", "text": {"value": text}}], "metadata": links}
        for n, (text, links) in enumerate(messages)
    ]
    return {"t/messages.jsonl": "\n".join(map(json.dumps, lines)).encode(), "t/thread.json": {"metadata": metadata}}


@pytest.mark.parametrize(
    ("root", "child", "shown"),
    [(None, None, ["Wasps?"]), ("Bees?", None, ["Bees?", "No"]), ("Bees?", "Yes", ["Bees?", "Yes", "Why?"])],
)
def test_jan_gives_the_branch_that_it_shows(app, bring, root, child, shown):
    files = jan_thread(
        ("Bees?", {"parentId": None, "activeChildId": child}),
        ("Yes", {"parentId": "Bees?"}),
        ("Why?", {"parentId": "Yes"}),
        ("No", {"parentId": "Bees?"}),
        ("Wasps?", {"parentId": None}),
        activeRootId=root,
    )
    assert bring(files).skipped == {ABANDONED: 5 - len(shown)} and texts(app) == shown
    assert bring(files).messages == 0


@pytest.mark.parametrize("links", [{}, {"parentId": None}])
def test_a_reply_that_jan_saved_with_no_parent_keeps_its_place(app, bring, links):
    messages = [("Bees?", {"parentId": None}), ("Yes", links), ("Why?", {"parentId": "Bees?"}), ("Honey", links)]
    assert not bring(jan_thread(*messages)).skipped and texts(app) == ["Bees?", "Yes", "Why?", "Honey"]


def test_a_jan_thread_that_is_too_long_is_refused(bring, monkeypatch):
    monkeypatch.setattr(local_apps, "MAX_CHARACTERS", 200)
    with pytest.raises(InputError, match="split it"):
        bring(jan_thread(("Bees?", {}), ("Yes", {})))


def test_chatgpts_markers_keep_the_words_that_they_show(app, bring):
    reply = (
        'Try <entity|["restaurant","Caf\\u00e9 \\"Sol\\"","Lyon"]> in <entity|Lyon>.<cite|turn0search1|turn0news2> '
        'See <url|the menu|https://example.com/menu> or <url|a review|turn0search3>.<image_group|{"query":["a"]}>'
    ).translate(str.maketrans("<>|", "\ue200\ue201\ue202"))
    assert bring({"conversations.json": [chatgpt_chat("c", ["Where?", reply])]}).skipped == {ATTACHED: 1}
    assert texts(app)[1] == 'Try Café "Sol" in Lyon. See [the menu](https://example.com/menu) or a review.'


def test_claudes_pastes_and_artifacts_come_in_and_the_rest_is_counted(app, bring):
    def tool(name, **arguments):
        return {"type": "tool_use", "name": name, "input": arguments}

    chat = claude_chat("c", ["Tidy this.", ""])
    asked, reply = chat["chat_messages"]
    asked["files"] = [{"file_name": "hive.png"}]
    asked["attachments"] = [
        {"file_name": name, "extracted_content": text}
        for name, text in {"": "Hive one", "paste-2.txt": "Hive two", "lease.pdf": "The tenant"}.items()
    ]
    reply["content"] = [
        {"type": "thinking", "thinking": "Hm."},
        tool("artifacts", command="create", type="text/markdown", content="# Hives"),
        {"type": "tool_result", "name": "artifacts"},
        tool("artifacts", command="update", old_str="Hives", new_str="Bees"),
        tool("create_file", path="/out/a.py", file_text="print('```')"),
        {"type": "text", "text": "Done."},
    ]
    report = bring({"conversations.json": [chat]})
    assert texts(app) == ["Tidy this.\n\nHive one\n\nHive two", "# Hives\n\n````\nprint('```')\n````\n\nDone."]
    assert report.skipped == {ATTACHED: 2, NOT_SPOKEN: 2, "edits to Claude's artifacts": 1}
    assert bring({"conversations.json": [chat]}).messages == 0


def test_too_much_is_refused_whole(app, bring, monkeypatch):
    monkeypatch.setattr(sources, "MAX_UNPACKED", 1500)
    with pytest.raises(InputError, match="GB of chats"):
        bring({f"conversations-00{n}.json": [BEES] for n in range(4)})
    assert not said(app)


def test_what_an_import_taught_is_grouped_and_settled_at_once(app):
    told = ["I keep bees.", "I grow quinces.", *(f"My sister {deed}." for deed in ("paints", "rows", "owns a van"))]
    import_rows(app, [{"chat": text, "role": "user", "text": text} for text in told])
    app.import_memories("Is a midwife\nHas a ferret")
    app.add_fact("I added this myself.")
    app.learn()
    groups = app.group_imported_facts()
    assert [len(group.facts) for group in groups] == [2, 2, 3] and "sister" in groups[-1].person
    shown = [fact for group in groups for fact in group.facts]
    unwanted = {fact.id for fact in shown if "ferret" in fact.text or "quinces" in fact.text}
    import_rows(app, [{"chat": "later", "role": "user", "text": "I play the oboe."}])
    app.learn()

    app.settle_imported_facts(shown, unwanted, lambda *_: None, Event())
    assert set(current(app)) == {*told, "Is a midwife", "I added this myself.", "I play the oboe."} - {told[1]}
    assert [fact.text for group in app.group_imported_facts() for fact in group.facts] == ["I play the oboe."]
