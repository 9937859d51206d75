"""Files that released versions wrote. released/README.md says how each was made."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from assistant.app import Assistant
from assistant.errors import ModelError
from assistant.store.database import connect
from assistant.store.places import TABLES
from assistant.store.vault import Vault
from assistant.store.visibility import SCREEN
from assistant.transfer import backup
from assistant.types import ErasureRequest
from models import catalogue
from tests.support import import_path, new_vault, readable_bytes, say

RELEASES = Path(__file__).parents[2] / "released"
RELEASED = RELEASES / "f3d609b"


def opened_store(release, home, runtime):
    vault = Vault(shutil.copytree(release / "store", home))
    return Assistant(vault, vault.unlock("released").key, runtime=runtime)


def restored_backup(release, home, runtime):
    vault, code = Vault(home), (release / "recovery-code.txt").read_text("utf-8").strip()
    return Assistant(vault, backup.restore(vault, release / "backup.zip", code, "new").unlocked.key, runtime=runtime)


def restored_export(release, home, runtime):
    app = Assistant(*new_vault(home), runtime=runtime)
    import_path(app, release / "export.json")
    return app


each_way = pytest.mark.parametrize("opened", [opened_store, restored_backup, restored_export])


@each_way
@pytest.mark.parametrize("release", ["f3d609b", "62765f0"])
def test_it_opens_whole_and_can_recall_and_forget(opened, release, tmp_path, real_runtime):
    with closing(opened(RELEASES / release, tmp_path / "home", real_runtime)) as app:
        app.export_everything(tmp_path / "now.json")
        then, now = (
            json.loads(path.read_bytes()) for path in (RELEASES / release / "export.json", tmp_path / "now.json")
        )
        del then["settings"]["model.embedder"]  # There is only one now.
        if opened is restored_export:  # It keeps this computer's choice of model.
            del then["settings"]["model.chat"]
        assert now["settings"].items() >= then["settings"].items()
        assert not now["settings"]["model.follow_advice"]  # The user had set a temperature.
        assert all(then[table] for table in ("chats", "messages", "facts", "fact_sources", "uses", "imported"))
        for table in TABLES.keys() & then.keys() - {"jobs"}:
            for old, new in zip(then[table], now[table], strict=True):
                assert new.items() >= old.items()

        pinned, used = say(app, "What is my tortoise called?").used
        assert "Porto" in pinned.text and "Biscuit" in used.text
        app.erase_now(app.preview_erasure(ErasureRequest([used.id])).plan)
        assert b"biscuit" not in readable_bytes(app).lower()


@each_way
def test_old_facts_get_subjects_and_what_the_rules_wrongly_ended_comes_back(opened, tmp_path, real_runtime):
    def kept(app):
        return [(fact.id, fact.text, fact.pinned, fact.edited, app.list_sources(fact.id)) for fact in app.list_facts()]

    with closing(opened(RELEASES / "62765f0", tmp_path / "home", real_runtime)) as app:
        before = kept(app)
        app.learn()
        assert kept(app)[: len(before)] == before
        assert {each.subject.described for each in app.list_people()[1:]} == {
            "Father",
            "Carys (sister)",
            "Biscuit (tortoise)",
        }
        assert {each.rival.text for each in app.list_questions()} == {
            "My dad takes digoxin.",
            "I am allergic to peanuts.",
        }
        # A move, and the user's own edits, stay as they were.
        ended = {fact.text for fact in app.list_facts() if fact.ended}
        assert ended == {"I live in Leeds.", "I work at Bosch.", "I am allergic to penicillin."}
        assert [(each.day, each.amount, each.unit) for each in app.list_events()] == [("2026-03-11", 8, "km")]
        assert [each.item for each in app.store.lists.everything(SCREEN)] == ["milk", "eggs"]


@each_way
def test_an_old_title_goes_with_the_message_that_it_quotes(opened, tmp_path, runtime):
    with closing(opened(RELEASED, tmp_path / "home", runtime)) as app:
        assert app.get_chat(4).title == "Where do I live?" and not app.log.awaiting_title(10)
        app.erase_now(app.preview_erasure(ErasureRequest(messages=[5])).plan)
        assert b"where do i live" not in readable_bytes(app).lower() and app.get_chat(1).title == "pets"


@pytest.mark.parametrize("opened", [opened_store, restored_export])
def test_an_old_summary_of_an_expired_chat_loses_a_forgotten_fact(opened, tmp_path, runtime):
    release, summary = shutil.copytree(RELEASED, tmp_path / "release"), "Which glue is best?\nBiscuit is my tortoise."
    vault, export = Vault(release / "store"), json.loads((release / "export.json").read_bytes())
    with closing(connect(vault.store_path, vault.unlock("released").key)) as old:
        old.execute("UPDATE messages SET chat_id = NULL, role = 'summary', text = ? WHERE id = 1", [summary])
        old.execute("UPDATE fact_sources SET message_id = NULL WHERE fact_id = 3")
    export["messages"][0] |= {"chat_id": None, "role": "summary", "text": summary}
    export["fact_sources"][2]["message_id"] = None
    (release / "export.json").write_text(json.dumps(export))
    with closing(opened(release, tmp_path / "home", runtime)) as app:
        app.erase_now(app.preview_erasure(ErasureRequest([3])).plan)
        assert app.log.message(1, SCREEN).text.rstrip("█") == "Which glue is best?\n"


def test_a_store_that_lacks_an_embedder_chats_and_searches_by_keyword_until_it_is_downloaded(tmp_path, real_models):
    folder = tmp_path / "models"
    folder.mkdir()
    for entry in (catalogue.STARTER, catalogue.ENGLISH_EMBEDDER, catalogue.RERANKER, catalogue.NLI):
        (folder / real_models.path(entry).name).symlink_to(real_models.path(entry))
    vault = Vault(shutil.copytree(RELEASED / "store", tmp_path / "home"))
    with closing(Assistant(vault, vault.unlock("released").key, models=folder)) as app:
        assert app.check_models() and app.read_status().missing_bytes == catalogue.MULTILINGUAL_EMBEDDER.size
        assert any("Biscuit" in hit.text for hit in say(app, "What is my tortoise called?").used)
        turn = say(app, "I keep bees. My wifi password is plum-Otter-42")
        assert turn.reply and not turn.learned and "Otter" not in app.log.message(turn.message, SCREEN).text
        with pytest.raises(ModelError, match="not downloaded yet"):
            app.learn()

        (folder / catalogue.MULTILINGUAL_EMBEDDER.id).symlink_to(real_models.path(catalogue.MULTILINGUAL_EMBEDDER))
        app.index()
        assert "I keep bees." in [fact.text for fact in app.learn()[1]] and not app.read_status().missing_bytes
        assert "Biscuit" in app.recall("my pet reptile", only="facts")[0].text


def test_its_instructions_and_draft_become_the_default_spaces(tmp_path, runtime):
    vault = Vault(shutil.copytree(RELEASED / "store", tmp_path / "home"))
    key = vault.unlock("released").key
    with closing(connect(vault.store_path, key)) as old:
        old.execute("INSERT OR REPLACE INTO settings VALUES ('model.instructions', ?)", [json.dumps("Be “brief”.")])
        old.execute("INSERT OR REPLACE INTO state VALUES ('draft', 'Half a thought')")
    with closing(Assistant(vault, key, runtime=runtime)) as app:
        assert (app.settings["model.instructions"], app.read_draft(None)) == ("Be “brief”.", "Half a thought")
        app.enter_space(app.add_space("Work").id)
        assert not any([app.settings["model.instructions"], app.read_draft(None), app.list_chats(), app.list_facts()])


def test_an_older_key_file_only_rewraps_until_its_code_has_been_typed(tmp_path, runtime):
    release = RELEASES / "62765f0"
    code = (release / "recovery-code.txt").read_text("utf-8").strip()
    with closing(opened_store(release, tmp_path / "home", runtime)) as app:
        facts, old_key = app.list_facts(), app.key
        assert not app.set_passphrase("second") and app.key == old_key
        app.vault.check_code(code)
        assert app.set_passphrase("third") and app.list_facts() == facts
        assert app.vault.keys.recover(code) == app.vault.unlock("third").key != old_key


def test_an_older_key_file_changes_its_key_with_a_new_code(tmp_path, runtime):
    with closing(opened_store(RELEASES / "62765f0", tmp_path / "home", runtime)) as app:
        old_key, code = app.key, app.renew_recovery_code()
        assert app.vault.keys.recover(code) == app.vault.unlock("released").key != old_key
