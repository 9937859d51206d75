"""Helpers for tests and benchmarks."""

import json
import secrets
from datetime import datetime
from functools import cached_property
from threading import Event
from types import SimpleNamespace

import pytest

from assistant.chat.planner import Draft
from assistant.language.text import readable
from assistant.memory.forgetting.plan import ErasureRequest
from assistant.security.files import make_private_folder
from assistant.store.database import Database
from assistant.store.vault import Vault
from assistant.store.visibility import MEMORY, SCREEN
from models import catalogue
from models.backends.clients import LlamaChat, SentenceEncoders
from models.folder import ModelFolder

TAGGER_MISSES = pytest.mark.xfail(reason="The tagger misreads this.", raises=AssertionError)


def new_vault(home):
    """A store with a random key and no key file, which spares the slow passphrase hash."""
    vault, key = Vault(home), secrets.token_bytes(32)
    make_private_folder(home)
    Database.create(vault.store_path, key)
    return vault, key


class SharedRuntime:
    """The real models, kept running from one store to the next."""

    def __init__(self, context=4096, model=catalogue.STARTER):
        self._context, self._folder = context, ModelFolder()
        self.model, self.path = model, self._folder.path(model)

    @cached_property
    def _chat(self):
        return LlamaChat(self.path, self._context, self._folder.tunings.of(self.path))

    @cached_property
    def _encoders(self):
        return SentenceEncoders(self._folder)

    def chat(self):
        return self._chat

    def encoders(self):
        return self._encoders

    def capable_model(self):
        return None if self.model is catalogue.STARTER else self._chat

    def note_writer(self, message_id, *, imported):
        return self.capable_model()

    def drop_cache(self):
        self._chat.drop_cache()

    def close(self):
        pass

    load_chat_meanwhile = apply_tuning = unload = wait_until_closed = close

    def let_go_of(self, path):
        pass

    def stop(self):
        for started in {"_chat", "_encoders"} & vars(self).keys():
            getattr(self, started).close()


class Clock:
    def __init__(self, start="2024-05-08T12:00:00"):
        self.now = datetime.fromisoformat(start).timestamp()

    def __call__(self):
        self.now += 0.001
        return self.now

    def advance(self, days=0, seconds=0):
        self.now += days * 86_400 + seconds


def say(app, text, chat=None, **options):
    """One turn, and learning from it."""
    events = list(app.ask(text, chat, **options))
    saved, finished = events[0], events[-1]
    app.index()
    learned = app.learn_from(saved.message_id)
    return SimpleNamespace(
        chat=saved.chat_id,
        message=saved.message_id,
        reply=finished.reply,
        used=finished.used,
        learned=learned,
        events=events,
    )


def planned(app, chat, text):
    """What a reply to this message would be given."""
    return app.services.planner.plan(Draft(chat, text))


def current(app):
    return [fact.text for fact in app.facts.current(MEMORY)]


def import_rows(app, rows):
    """`rows` are messages in the plain chat format."""
    path = app.vault.home.parent / "chats.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)), "utf-8")
    return import_path(app, path)


def import_path(app, path):
    return app.import_file(path, lambda *_: None, Event())


def readable_bytes(app):
    """The decrypted store, and every other file as it is. A search of ciphertext could never fail."""
    with app.store.db.exclusive() as connection:
        image = connection.serialize("main")
    others = [path for path in app.vault.home.rglob("*") if path.is_file() and path.suffix not in (".db", ".db-shm")]
    return image + b"".join(path.read_bytes() for path in others)


def bytes_beside_the_held(app):
    """The same, once the table of held-back secrets has been emptied. It alone may hold one."""
    app.store.held.delete(each.id for each in app.store.held.everything())
    app.store.db.empty_log()
    return readable_bytes(app)


def wal_size(app):
    wal = app.vault.store_path.with_suffix(".db-wal")
    return wal.stat().st_size if wal.exists() else 0


def forget(app, word, **options):
    """Every fact with that word, and whatever is ticked."""
    ids = [fact.id for fact in app.facts.everything(word)]
    assert ids
    return app.erase_now(app.preview_erasure(ErasureRequest(ids, **options)).plan)


def texts(app):
    return [readable(message.text) for message in app.log.select("1 ORDER BY id", audience=SCREEN)]


def missed(*values):
    """A case that the tagger gets wrong. Its training data needs more of that kind."""
    return pytest.param(*values, marks=TAGGER_MISSES)
