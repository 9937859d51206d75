import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from assistant.categories import CATEGORIES
from assistant.types import ErasureRequest, InputError, configs
from tests.assistant.documents import files
from tests.support import current, readable_bytes, say


def found(app, query):
    return " ".join(hit.text for hit in app.search_for_app("Claude", query))


def test_an_app_reads_only_its_space_and_kinds_and_nothing_that_holds_the_withheld(judged, tmp_path):
    app = judged
    app.runtime.model.reply = lambda messages: "With your diabetes, take care."
    told = ["I work as a welder.", "I have diabetes.", "I am allergic to peanuts and I love jazz."]
    for text in [*told, "Which of my welder jobs suit diabetes?", "My insulin pump keeps beeping at work today."]:
        say(app, text)
    say(app, "The client at Quillfen loved the new gate.")
    app.add_fact("I teach on Fridays and I take lithium for bipolar disorder.", "work")
    files.add(app, files.write(tmp_path / "rates.txt", "The welder's day rate is 310 pounds."))
    app.enter_space(app.add_space("Other").id)
    app.add_fact("I work for Zarquon.")
    queries = ["work", "diabetes", "health, medicine and allergies", "What is the welder's day rate?", "Quillfen gate"]

    def everything():
        return " ".join(found(app, query) for query in queries)

    with pytest.raises(InputError, match="not allowed"):
        everything()
    private = ("diabetes", "peanuts", "insulin", "lithium", "Zarquon")
    app.allow_app("Claude", 1)
    assert "welder" in everything() and [word for word in (*private, "310") if word in everything()] == []
    app.allow_app("claude", 1, chats=True, documents=True)
    assert [word for word in (*private, "310", "Quillfen") if word in everything()] == ["310", "Quillfen"]
    app.allow_app("Claude", 1, CATEGORIES)
    assert "diabetes" in everything() and "Zarquon" not in everything()


def test_what_it_read_is_listed_by_reference_and_revoking_works_at_once(judged):
    app = judged
    fact = app.add_fact("My ferret is called Quillon.", "people")
    app.allow_app("Claude", 1)
    assert found(app, "ferret Zarquon") == found(app, "ferret") == fact.text
    (claude,) = app.list_connections().apps
    assert [hit.id for hit in app.list_reads(claude)] == [fact.id] and b"Zarquon" not in readable_bytes(app)
    app.revoke_app("Claude")
    with pytest.raises(InputError, match="not allowed"):
        found(app, "ferret")
    app.erase_now(app.preview_erasure(ErasureRequest([fact.id])).plan)
    assert not app.list_reads(claude) and b"uillon" not in readable_bytes(app)


def test_what_it_adds_waits_in_review_under_its_name_and_changes_no_known_fact(judged):
    app = judged
    app.add_fact("I have diabetes.")
    app.allow_app("Claude", 1)
    with pytest.raises(InputError, match="may only read"):
        app.propose_from_app("Claude", "I keep bees.")
    app.allow_app("Claude", 1, writes=True)
    for text in ("I keep bees.", "I have diabetes."):
        app.propose_from_app("Claude", text)
    assert [(each.fact.text, each.fact.added_by) for each in app.list_questions()] == [("I keep bees.", "Claude")]
    assert current(app) == ["I have diabetes."] and "bees" not in found(app, "bees")


@contextmanager
def connected(name):
    """Started from the snippet, by a client that strips the environment."""
    launch = StdioServerParameters(**json.loads(configs.snippet(name))["mcpServers"]["tuckaway"])
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(launch)) as client:

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            return not result.is_error, result.content[0].text

        yield call


def tuckaway(*arguments, **environment):
    subprocess.run(
        [sys.executable, "-m", "ui", *arguments], check=True, capture_output=True, env=os.environ | environment
    )


@pytest.mark.linux
def test_a_real_client_gets_in_through_a_real_keyring(real_models, tmp_path, monkeypatch):
    monkeypatch.setenv("TUCKAWAY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TUCKAWAY_MODELS", str(real_models.root))
    monkeypatch.delenv("PYTHON_KEYRING_BACKEND")
    script = 'printf x | gnome-keyring-daemon --unlock --components=secrets >/dev/null && exec "$@"'
    inner = f"from {__name__} import use_through_the_keyring; use_through_the_keyring()"
    environment = os.environ | {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    command = ["dbus-run-session", "--", "sh", "-c", script, "sh", sys.executable, "-c", inner]
    with (tmp_path / "log").open("w") as log:
        assert subprocess.run(command, env=environment, stdout=log, stderr=log).returncode == 0, (
            tmp_path / "log"
        ).read_text()


def use_through_the_keyring():
    tuckaway("facts", "add", "My tortoise is called Biscuit.")
    with connected("Claude") as call:
        assert "not allowed" in call("search_memory", query="pet")[1]
        tuckaway("connections", "allow", "Claude", "--write")
        assert "Biscuit" in call("search_memory", query="pet")[1] and call("remember", text="I keep bees.")[0]
        assert "never stores" in call("remember", text="My PIN is 4821")[1]
        tuckaway("connections", "revoke", "Claude")
        assert not call("search_memory", query="pet")[0]


def test_a_locked_or_missing_store_gets_a_clear_answer(tmp_path, monkeypatch):
    monkeypatch.setenv("TUCKAWAY_HOME", str(tmp_path / "home"))
    with connected("Claude") as call:
        assert "no memory here yet" in call("search_memory", query="pet")[1] and not (tmp_path / "home").exists()
        tuckaway("connections", "allow", "Claude", TUCKAWAY_PASSPHRASE="Quillfen")
        assert "locked with a passphrase" in call("search_memory", query="pet")[1]
    monkeypatch.setenv("TUCKAWAY_PASSPHRASE", "Quillfen")
    assert "Quillfen" not in configs.snippet("Claude")
