"""No text is stored without a rule for its erasure and its export."""

import pytest

from assistant.store import places
from assistant.types import ErasureRequest
from tests.support import readable_bytes, say

RULES = places.TABLES | places.OTHER_TABLES
SEARCHED = [
    (table, column) for table, rules in RULES.items() for column in rules if rules[column].erasure is places.SEARCHED
]


def without_a_rule(db):
    tables = db.column(
        "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite_%'"
    )
    tables = [table for table in tables if not table.startswith("fact_vectors_")]  # sqlite-vec's own.
    texts = "SELECT name FROM pragma_table_info(?) WHERE type NOT IN ('INTEGER', 'REAL') AND name != 'rowid'"
    columns = [(table, column) for table in tables for column in db.column(texts, table)]
    return [table for table in tables if table not in RULES] + [
        name for table, name in columns if name not in RULES.get(table, {})
    ]


def test_every_table_and_text_column_has_a_rule(app):
    assert without_a_rule(app.store.db) == []
    app.store.db.write("ALTER TABLE chats ADD COLUMN motto TEXT")
    app.store.db.write("CREATE TABLE notes (id INTEGER)")
    assert without_a_rule(app.store.db) == ["notes", "motto"]


@pytest.mark.parametrize(("table", "column"), SEARCHED)
def test_whatever_is_said_to_be_searched_is_erased_and_exported_as_its_rule_says(app, tmp_path, table, column):
    say(app, "I keep bees.")
    app.rename_chat(1, "Bees")
    app.save_draft(None, "a draft")
    app.change_setting("model.instructions", "Be brief.")
    app.read_reminder_request("Remind me to stretch at 5pm", save=True)
    app.add_to_list("camping", ["tent"])
    app.store.db.write(f"UPDATE {table} SET {column} = 'By Quillfen.' WHERE id = 1")
    app.export_everything(tmp_path / "all.json")
    assert ("Quillfen" in (tmp_path / "all.json").read_text("utf-8")) == RULES[table][column].exported
    app.erase_now(app.preview_erasure(ErasureRequest(statements=["I live by Quillfen."])).plan)
    assert b"uillfen" not in readable_bytes(app)
