"""Exports as they really come: in parts, unpacked, with attachments, and with an odd value here and there."""

import json
from threading import Event

import pytest

from assistant.errors import InputError
from assistant.store.visibility import SCREEN
from assistant.transfer.importers import sources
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
    assert bring({"Takeout/My Activity/Gemini Apps/My Activity.html": page}).skipped.total() == 1
    assert said(app) == [("user", "Two lines,\nand <b>"), ("assistant", "Seen.")]


def test_a_gemini_page_whose_dates_are_ambiguous_says_what_to_do(bring):
    with pytest.raises(InputError, match="choose JSON"):
        bring({"Gemini-Apps/x.html": exports.gemini_page("Prompt: Hallo<br>01.02.2025, 10:00:00 MEZ<br><p>Ja</p>")})


def test_lm_studio(app, bring):
    files = {"conversations/Garden/1.conversation.json": exports.lm_studio_chat("Bees", "I keep bees.", "Lovely.")}
    bring(files)
    assert said(app) == [("user", "I keep bees."), ("assistant", "Lovely.")]
    assert (app.log.chats()[0].title, app.log.message(2, SCREEN).at, bring(files).messages) == ("Bees", AT + 60, 0)


def test_jan(app, bring):
    messages = exports.jan_messages("t1", ["I keep bees.", "<think>Hm.</think>\nLovely."])
    files = {"threads/t1/messages.jsonl": messages, "threads/t1/thread.json": {"title": "Bees"}}
    bring(files | {"threads/t2/messages.jsonl": b"", "threads/t2/thread.json": {"title": "New"}})
    assert said(app) == [("user", "I keep bees."), ("assistant", "Lovely.")]
    assert (app.log.chats()[0].title, app.log.message(1, SCREEN).at) == ("Bees", AT)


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
