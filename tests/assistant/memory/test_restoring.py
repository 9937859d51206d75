"""A restore brings back nothing that was deleted, removed, blanked or revoked."""

from contextlib import closing, contextmanager
from threading import Event

import pytest

from assistant.app import Assistant, restore_backup
from assistant.security import keys
from assistant.store.vault import Vault
from assistant.types import DEFAULT_SPACE, ErasureRequest
from tests.support import current, readable_bytes, say


class Home:
    def __init__(self, folder, runtime):
        self.vault, self.folder, self.runtime = Vault(folder / "home"), folder, runtime
        self.code = self.vault.unlock("x").recovery_code

    @contextmanager
    def open(self):
        with closing(Assistant(self.vault, self.vault.unlock("x").key, runtime=self.runtime)) as app:
            yield app

    def restore(self, name="backup", **options):
        restored = restore_backup(self.vault, self.folder / name, self.code, "x", **options)
        self.vault.delete_moved_aside()
        return restored


@pytest.fixture
def home(tmp_path, runtime, monkeypatch):
    monkeypatch.setattr(keys, "_PASSPHRASE_COST", 4)
    return Home(tmp_path, runtime)


def erase(app, request):
    app.erase_now(app.preview_erasure(request).plan)


@pytest.mark.parametrize("bring_back", [False, True])
def test_everything_stays_gone_unless_the_user_asks(home, tmp_path, bring_back):
    (tmp_path / "lease.txt").write_text("The landlord is Mr Oglethorpe.")
    with home.open() as app:
        say(app, "I keep bees.")
        chat, (fact,) = say(app, "How tall is a zeppelin?").chat, say(app, "I live on Quillfen Lane.").learned
        app.change_setting("model.instructions", "Be brief. I live on Quillfen Lane.")
        app.add_documents([tmp_path / "lease.txt"], Event())
        app.index_documents(lambda *_: None, Event())
        ((reminder, _),) = app.read_reminder_request("Remind me to feed the walrus at 5pm", save=True)
        app.allow_app("Editor", DEFAULT_SPACE)
        app.enter_space(work := app.add_space("Work").id)
        say(app, "My manager is called Zarquon.")
        app.enter_space(DEFAULT_SPACE)
        app.back_up(tmp_path / "backup")
        erase(app, ErasureRequest([fact.id], chats=[chat], documents=[app.store.documents.everything()[0].id]))
        app.erase_now(app.preview_space_deletion(work).plan)
        app.delete_reminder(reminder.id)
        app.revoke_app("Editor")
    assert home.restore(bring_back=bring_back).forgotten == 2
    with home.open() as app:
        stored = readable_bytes(app)
        found = [word in stored for word in (b"zeppelin", b"Quillfen", b"Oglethorpe", b"walrus", b"Zarquon")]
        assert found == [bring_back] * 5 and "I keep bees." in current(app)
        assert any(each.active for each in app.store.apps.all()) == bring_back


def test_the_record_outlasts_a_restore_of_an_older_backup_and_spares_what_is_new(home, tmp_path):
    with home.open() as app:
        app.back_up(tmp_path / "older")
        chat = say(app, "How tall is a zeppelin?").chat
        app.back_up(tmp_path / "newer")
        erase(app, ErasureRequest(chats=[chat]))
    home.restore("older")
    with home.open() as app:
        say(app, "I keep bees.")
        app.back_up(tmp_path / "latest")
    home.restore("newer")
    with home.open() as app:
        assert b"zeppelin" not in readable_bytes(app)
    home.restore("latest")
    with home.open() as app:
        assert len(app.list_chats()) == 1 and current(app) == ["I keep bees."]


def test_a_chat_that_left_a_space_before_it_was_deleted_is_restored(home, tmp_path):
    with home.open() as app:
        app.enter_space(work := app.add_space("Work").id)
        chat = say(app, "I keep bees.").chat
        app.back_up(tmp_path / "backup")
        app.move_chat(chat, DEFAULT_SPACE)
        app.enter_space(DEFAULT_SPACE)
        app.erase_now(app.preview_space_deletion(work).plan)
    home.restore()
    with home.open() as app:
        assert [each.id for each in app.list_chats()] == [chat] and current(app) == ["I keep bees."]
