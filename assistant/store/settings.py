"""The values that the user has set."""

import json
from dataclasses import asdict
from typing import Any

from assistant.settings import SETTINGS, declared
from assistant.store import kv_cache
from assistant.store.blocked_spans import BlockedSpans
from assistant.store.database import Database
from models.backends.server import ModelServer

_OF_EACH_SPACE = "model.instructions"
_BARS = ("learning.never_topics", "learning.never_categories")


class Settings:
    """The user's settings. They are read from the store each time, so a change applies at once in every process."""

    def __init__(self, db: Database, space_id: int) -> None:
        self._db, self._space_id = db, space_id

    def __getitem__(self, key: str) -> Any:
        if key == _OF_EACH_SPACE:
            return self._db.value("SELECT instructions FROM spaces WHERE id = ?", self._space_id) or ""
        stored = self._db.value("SELECT value FROM settings WHERE key = ?", key)
        return declared(key).default if stored is None else json.loads(stored)

    def set(self, key: str, value: object) -> None:
        parsed = json.dumps(declared(key).parse(value), ensure_ascii=False)
        with self._db.transaction("settings"):
            if key == _OF_EACH_SPACE:
                self._db.write("UPDATE spaces SET instructions = ? WHERE id = ?", json.loads(parsed), self._space_id)
                return
            if key in _BARS and json.loads(parsed) != self[key]:
                BlockedSpans(self._db).lift_bars()
            self._db.write("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, parsed)
            if key == "model.saved_reading_mb":
                kv_cache.destroy(self._db)
            if key == "model.chat":
                self.set_model_server(None)
            if key == "model.temperature":
                self.set("model.follow_advice", False)

    def model_server(self) -> ModelServer | None:
        """The model server, or None. It is local to this computer and has an API key, so is not listed or exported."""
        stored = self._db.state("model_server")
        return ModelServer(**json.loads(stored)) if stored else None

    def set_model_server(self, server: ModelServer | None) -> None:
        with self._db.transaction("settings"):
            if self.model_server():
                self._db.ask_for_scrub()
            self._db.set_state("model_server", json.dumps(asdict(server)) if server else None)

    def all(self) -> dict[str, Any]:
        return {key: self[key] for key in SETTINGS}
