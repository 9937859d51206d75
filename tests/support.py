"""Helpers for tests and benchmarks."""

import secrets
from functools import cached_property

from assistant.files import make_private_folder
from assistant.memory.database import Database
from assistant.settings import SETTINGS
from assistant.vault import Vault
from models import catalogue
from models.clients import LlamaChat, SentenceEncoders
from models.folder import ModelFolder


def new_vault(home):
    """A store with a random key and no key file, which spares the slow passphrase hash."""
    vault, key = Vault(home), secrets.token_bytes(32)
    make_private_folder(home)
    Database.create(vault.store_path, key)
    return vault, key


class SharedRuntime:
    """The real models, kept running from one store to the next."""

    def __init__(self, embedder=SETTINGS["model.embedder"].default, context=4096):
        self._embedder, self._context, self._folder = embedder, context, ModelFolder()

    @cached_property
    def _chat(self):
        return LlamaChat(self._folder.path(catalogue.STARTER), self._context)

    @cached_property
    def _encoders(self):
        return SentenceEncoders(self._folder, self._embedder)

    def chat(self):
        return self._chat

    def encoders(self):
        return self._encoders

    def capable_model(self):
        return None

    def drop_cache(self):
        self._chat.drop_cache()

    def close(self):
        pass

    def stop(self):
        self._chat.close()
        self._encoders.close()
