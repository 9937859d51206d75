import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from assistant.runtime.manager import ModelManager
from assistant.runtime.running import Runtime
from assistant.security import keys
from tests.assistant.diary.test_calendars import calendar
from tests.assistant.documents.files import pdf, write
from tests.chat_server import IN_THE_CLOUD, serving
from tools import manual
from ui.cli.main import main


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """In this process, and with no models."""
    monkeypatch.setattr(keys, "_PASSPHRASE_COST", 4)
    for name, value in {"HOME": tmp_path / "home", "MODELS": tmp_path / "models", "PASSPHRASE": "x"}.items():
        monkeypatch.setenv(f"TUCKAWAY_{name}", str(value))

    def run(*arguments, fails=False):
        capsys.readouterr()
        assert main([*map(str, arguments), "--json"]) == fails
        captured = capsys.readouterr()
        return captured.err if fails else json.loads(captured.out)

    return run


def test_facts_by_hand(cli):
    fact = cli("facts", "add", "I live on Quillfen Lane.")
    assert set(fact) >= {"id", "text", "status", "pinned", "strength", "event_date", "sources"}
    assert cli("facts", "edit", fact["id"], "I live in Porto.")["text"] == "I live in Porto."
    assert cli("facts", "pin", fact["id"])["pinned"] is True
    assert [each["status"] for each in cli("facts", "--all")] == ["current", "outdated"]
    assert "--yes" in cli("facts", "forget", fact["id"], fails=True) and cli("facts")
    assert cli("facts", "forget", fact["id"], "--yes")["facts"] == 2 and not cli("facts", "--all")


def test_a_forwarded_model_needs_elsewhere_and_is_then_announced(cli, monkeypatch):
    monkeypatch.setattr(ModelManager, "get_encoders", lambda *_: None)
    with serving() as server:
        server.models = {"mine:latest": IN_THE_CLOUD}
        command = ("connections", "model", server.address)
        assert "add --elsewhere" in cli(*command, "--history", fails=True) and not cli("connections")
        assert [(each["elsewhere"], each["history"]) for each in cli(*command, "--elsewhere")] == [(True, False)]
        assert cli(*command, "--elsewhere", "--history")[0]["history"]
        assert "goes to another computer: ollama.com" in cli("ask", " ", fails=True)


def test_import_settings_and_tidy(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"chat": "garden", "role": "user", "at": "2020-05-08T13:56:00", "text": "Bees?"}'
    )
    assert cli("import", tmp_path / "a.jsonl") == {"chats": 1, "messages": 1, "skipped": 0, "reasons": {}}
    assert cli("settings", "retention.chat_days", 30) == {"retention.chat_days": 30}
    assert cli("tidy")["chats"] == [1] and cli("chats")
    assert cli("tidy", "--yes")["applied"] and not cli("chats")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["facts", "pin", 9], "no fact 9"),
        (["facts", "add", "My PIN is 4821"], "never stores"),
        (["settings", "nope"], "no setting"),
        (["settings", "decay.half_life_days", -3], "from 0 to 36500"),
        (["import", "/nowhere.jsonl"], "No such file"),
        (["export", "/nowhere/at/all.json"], "No such file"),
        (["ask", "Hi", "--chat", 9], "no chat 9"),
        (["ask", " "], "empty"),
        (["setup", "--model", "nonsense"], "smollm2-360m"),
        (["doctor"], "tuckaway setup"),
    ],
)
def test_a_failure_is_one_sentence(cli, arguments, cause):
    cli("facts")
    message = cli(*arguments, fails=True)
    assert cause in message and message.count("\n") == 1


@pytest.mark.linux
def test_models_that_other_apps_hold_are_listed_and_never_removed(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = tmp_path / ".lmstudio/models/owner/tiny/tiny-Q4.gguf"
    path.parent.mkdir(parents=True)
    path.touch()
    path.with_name("mmproj-tiny.gguf").touch()
    assert [model["id"] for model in cli("models") if "LM Studio" in model["note"]] == [str(path)]
    assert "left alone" in cli("models", "remove", path, fails=True) and path.exists()


def test_stored_text_cannot_drive_the_terminal(cli, capsys):
    cli("facts", "add", "I like \x1b[2J surprises.")
    main(["facts"])
    shown = capsys.readouterr().out
    assert "surprises" in shown and "\x1b" not in shown


def test_doctor_points_to_the_log_and_erasing_everything_deletes_it(cli, tmp_path, capsys):
    cli("facts")
    main(["doctor"])
    log = tmp_path / "home" / "failures.log"
    assert str(log) in capsys.readouterr().out
    log.touch()
    cli("erase-everything", "--yes")
    assert not log.exists()


def test_the_manuals_tables_are_up_to_date():
    page = manual.PAGE.read_text("utf-8")
    assert manual.up_to_date(page) == page, "Run `python -m tools.manual`."
    assert manual.up_to_date(page.replace("`learning.mode`", "`stale`").replace("| `doctor`", "| `stale`", 1)) == page


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_the_main_job_opens_no_network_socket_in_any_process(real_models, tmp_path):
    environment = os.environ | {"TUCKAWAY_HOME": str(tmp_path / "home"), "TUCKAWAY_PASSPHRASE": "x"}

    def traced(*arguments):
        trace = ["strace", "-f", "--seccomp-bpf", "-A", "-o", tmp_path / "trace", "-e", "trace=socket,execve"]
        run = subprocess.run(
            [*trace, sys.executable, "-m", "ui", *arguments, "--json"],
            env=environment,
            capture_output=True,
            cwd=tmp_path,
        )
        assert run.returncode == 0, run.stderr
        return json.loads(run.stdout)

    traced("setup", "--model", "smollm2-360m")  # It is installed, so this needs no network either.
    traced("settings", "model.temperature", "0")
    (fact,) = traced("ask", "My tortoise is called Biscuit")["learned"]
    answer = traced("ask", "What is my tortoise called?")
    assert "Biscuit" in answer["reply"] and answer["used"][0]["id"] == fact["id"] and answer["first_token_s"] > 0
    traced("facts", "forget", str(fact["id"]), "--yes")
    traced("export", "all.json")
    assert "Biscuit" not in (tmp_path / "all.json").read_text()
    trace = (tmp_path / "trace").read_text()
    assert "models.backends.child" in trace and "AF_INET" not in trace


def test_forgetting_lists_passages_takes_ticks_and_shows_what_is_left(cli, tmp_path, capsys):
    said = ["Which reed suits my oboe?", "Who invented the oboe?", "Is an oboe loud?"]
    rows = [json.dumps({"chat": text, "role": "user", "text": text}) for text in said]
    (tmp_path / "a.jsonl").write_text("\n".join(rows))
    cli("import", tmp_path / "a.jsonl")
    cli("facts", "add", "I teach maths and play the oboe.")
    forget = ["facts", "forget", 1, "--part", "play the oboe"]
    listed = cli(*forget, fails=True)
    assert f"[x] 1  message: {said[0]}" in listed and f"[ ] 2  message: {said[1]}" in listed
    assert "no passage 9" in cli(*forget, "--tick", 9, "--yes", fails=True)
    assert cli(*forget, "--tick", 2, "--yes")["left"] == [{"kind": "message", "text": said[2]}]
    assert [fact["text"] for fact in cli("facts")] == ["I teach maths."]
    assert cli("forget", "oboe", "--exact", "--yes")["blanked_messages"] == 1
    assert "what to forget" in cli("forget", " ", fails=True)


def test_documents_are_added_searched_followed_and_removed(cli, tmp_path, runtime, monkeypatch):
    monkeypatch.setattr(Runtime, "encoders", lambda _: runtime.encoders())
    folder = tmp_path / "papers"
    broken, lease = write(folder / "broken.pdf", "%PDF-1.4"), pdf(folder / "lease.pdf")
    listed = {each["file"]: (each["status"], bool(each["reason"])) for each in cli("documents", "add", folder)}
    assert listed == {str(broken): ("failed", True), str(lease): ("ready", False)}
    hit = cli("recall", "deposit", "--only", "documents")["hits"][0]
    assert (hit["kind"], hit["file"], hit["page"]) == ("document", str(lease), 2)
    broken.unlink()
    assert [each["file"] for each in cli("documents", "sync")] == [str(lease)]
    assert "--yes" in cli("documents", "remove", folder, fails=True)
    assert cli("documents", "remove", folder, "--yes")["documents"] == 1
    assert not cli("documents") and lease.exists()


def test_reminders_and_spaces(cli, monkeypatch, capsys):
    assert cli("spaces", "add", "Work") == {"id": 2, "name": "Work"}
    assert "already" in cli("spaces", "add", "work", fails=True) and "no space" in cli(
        "chats", "--space", "x", fails=True
    )
    reminder = cli("reminders", "add", "Remind me to file it every Friday at 4pm", "--space", "Work")
    assert set(reminder) == {"id", "text", "due", "repeat", "done", "next"} and "T16:00:00" in reminder["due"]
    assert cli("reminders") == [] and cli("reminders", "--space", "Work") == [reminder]
    assert cli("reminders", "done", reminder["id"])["done"] and cli("reminders", "--space", "Work") == []
    monkeypatch.setattr(sys, "stdin", io.StringIO("Wake me at six\r\n\nRemind me how to spell it\n"))
    main(["reminders", "add", "--dry-run", "--json"])
    assert [bool(json.loads(line)) for line in capsys.readouterr().out.splitlines()] == [True, False, False]
    main(["reminders", "add", "Wake me at six"])
    assert "Nothing is running" in capsys.readouterr().err and len(cli("reminders")) == 1
    fact = cli("facts", "--space", "Work", "add", "I drive a forklift.")
    assert cli("facts") == [] and cli("facts", "share", fact["id"], "--space", "Work") == cli("facts")[0]
    assert "--yes" in cli("spaces", "delete", "Work", fails=True)
    cli("spaces", "delete", "Work", "--yes")
    assert [space["name"] for space in cli("spaces")] == ["Default"]


def test_what_is_held_back_can_be_listed_exported_and_kept(cli, tmp_path):
    cli("reminders", "add", "Remind me at 5pm to tell Jo that my PIN is 4821")
    (held,) = cli("secrets")
    assert held["value"] == "4821" and "4821" not in cli("reminders")[0]["text"]
    assert cli("export", tmp_path / "all.json")["secrets_left_out"] == 1
    cli("secrets", "keep", held["id"])
    assert "4821" in cli("reminders")[0]["text"] and not cli("secrets")
    assert "Nothing is held back" in cli("secrets", "erase", held["id"], fails=True)


def test_a_store_that_a_restore_replaced_is_named_until_it_is_deleted(cli, tmp_path, monkeypatch):
    fact, code = cli("facts", "add", "I keep bees."), cli("recovery-code")["recovery_code"]
    cli("backup", tmp_path / "backup")
    monkeypatch.setattr(sys, "stdin", io.StringIO(code))
    cli("restore", tmp_path / "backup", "--replace")
    (folder,) = cli("replaced")
    assert cli("facts", "forget", fact["id"], "--yes")["left"] == [{"kind": "replaced store", "text": folder}]
    cli("replaced", "--delete")
    assert not cli("replaced") and not Path(folder).exists()


def test_lists_today_and_calendars(cli, tmp_path):
    (shopping,) = cli("lists", "add", "shopping", "limes", "rice", "--due", "2031-03-04")
    limes, rice = shopping["items"]
    assert cli("lists", "done", limes["id"]) == cli("lists") == [{"name": "shopping", "items": [rice]}]
    assert [each["done"] for each in cli("lists", "Shopping", "--all")[0]["items"]] == [True, False]
    assert "no item 99" in cli("lists", "done", 99, fails=True) and cli("log") == []
    path = tmp_path / "a.ics"
    path.write_text(calendar("UID:1\nSUMMARY:Fair\nDTSTART:20310304T090000\nDTEND:20310304T100000"), "utf-8")
    assert cli("calendars", "add", path) == [{"source": str(path), "status": "ready", "reason": None}]
    day = cli("today", "2031-03-04")
    assert [(each["title"], each["start"][:16], each["all_day"]) for each in day["events"]] == [
        ("Fair", "2031-03-04T09:00", False)
    ]
    assert [each["text"] for each in day["tasks"]] == ["rice"] and day["reminders"] == []
    cli("spaces", "add", "Work")
    assert cli("lists", "--space", "Work") == cli("calendars", "--space", "Work") == []
    assert "--yes" in cli("calendars", "remove", path, fails=True) and cli("calendars", "remove", path, "--yes") == []
