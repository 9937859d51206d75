"""Keeps the running models in step with the settings."""

import threading
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

from assistant.errors import Cancelled, ModelError, TuckawayError
from assistant.runtime.manager import ModelManager
from assistant.store.settings import Settings
from models.backends.clients import CHAT_MODEL, LlamaChat, SentenceEncoders
from models.backends.model_ipc import ModelIpcClient
from models.backends.server import ModelServer, ServerChat
from models.folder import ModelFolder
from models.parts import total_size
from models.protocols import ChatModel, Encoders

_SMALLEST_CAPABLE_FILE = 750_000_000


class Runtime:
    """Holds the running models. Each starts on first use, and again when its settings change."""

    def __init__(self, settings: Settings, folder: ModelFolder) -> None:
        self._settings = settings
        self._folder = folder
        self._manager = ModelManager(settings, folder)
        self._lock = threading.Lock()
        self._chat: ChatModel | None = None
        self._chat_options: tuple[Path | ModelServer, int] | None = None
        self._encoders: SentenceEncoders | None = None
        self._closed = self._is_tuned = False
        self._closing: threading.Thread | None = None
        self.ipc_client: ModelIpcClient | None = None  # Set it before the first use of a model.

    def chat(self) -> ChatModel:
        name, server = self._manager.active(), self._settings.model_server()
        if not name and not server:
            raise ModelError("There is no chat model yet; choose one in Settings or run `tuckaway setup`.")
        options = source, context = (server or self._folder.locate(name), self._settings["model.context"])
        with self._lock:
            if self._closed:
                raise Cancelled
            if not self._chat or options != self._chat_options:
                chat = self._local_chat(source, context) if isinstance(source, Path) else ServerChat(source, context)
                previous, self._chat, self._chat_options = self._chat, chat, options
                if previous:
                    previous.close()
            return self._chat

    def load_chat_meanwhile(self) -> None:
        """Starts loading the chat model on another thread. A fault is left for the next turn to report."""

        def load() -> None:
            with suppress(TuckawayError, OSError):
                if isinstance(chat := self.chat(), LlamaChat):
                    chat.worker.call("info")

        threading.Thread(target=load, daemon=True).start()

    def capable_model(self) -> ChatModel | None:
        """The chat model, if it is large enough to help with more than replies. A server's model never does."""
        if self._settings.model_server():
            return None
        try:
            # Loading a model only to learn that it is too small would waste its memory.
            if total_size(self._folder.locate(self._manager.active())) < _SMALLEST_CAPABLE_FILE:
                return None
            return self.chat() if self.chat().info().capable else None
        except (ModelError, OSError):  # Learning works without it, and the next reply reports the fault.
            return None

    def note_writer(self, message_id: int, *, imported: bool) -> ChatModel | None:
        """The capable model that may read this message to learn from it. Raises ModelError if a server is unusable."""
        if not self._settings.model_server():
            return self.capable_model()
        chat = self.chat()
        # The consent is read from the chat itself, as another server may have been connected meanwhile.
        if not isinstance(chat, ServerChat) or not chat.server.may_learn_from(message_id, imported=imported):
            return None
        if not chat.info().capable:
            return None
        chat.check()
        return chat

    def encoders(self) -> Encoders:
        with self._lock:
            if self._closed:
                raise Cancelled
            if not self._encoders:
                self._encoders = SentenceEncoders(self._folder)
                self._encoders.worker.ipc_client = self.ipc_client
            return self._encoders

    def serve(self, label: str, method: str, arguments: tuple[Any, ...]) -> Generator[Any, None, None]:
        """Runs another process's call on these models. It has the same settings, so it wants the same models."""
        model = self.chat() if label == CHAT_MODEL else self.encoders()
        if not isinstance(model, LlamaChat | SentenceEncoders):
            raise ModelError("The chat model was changed meanwhile; try again.")
        return model.worker.stream(method, *arguments)

    def unload(self) -> None:
        for model in (self._chat, self._encoders):
            if model:
                model.unload()

    def let_go_of(self, path: Path) -> None:
        with self._lock:
            if self._chat and self._chat_options and self._chat_options[0] == path:
                self._chat.close()
                self._chat = None

    def apply_tuning(self) -> None:
        """Closes the chat model if it has been tuned since it was loaded, so that it restarts with the tuning."""
        path = self._chat_options[0] if self._chat_options else None
        if isinstance(path, Path) and not self._is_tuned and self._folder.tunings.of(path):
            self.let_go_of(path)

    def drop_cache(self) -> None:
        if self._chat:
            self._chat.drop_cache()
        if self._encoders:
            self._encoders.drop_cache()

    def close(self) -> None:
        """Closes the models and returns at once. The chat model may take a moment more to save its KV cache."""
        with self._lock:
            self._closed = True
            if self._chat:
                self._closing = threading.Thread(target=self._chat.close)
                self._closing.start()
                self._chat = None
            if self._encoders:
                self._encoders.close()

    def wait_until_closed(self) -> None:
        if self._closing:
            self._closing.join()

    def _local_chat(self, path: Path, context: int) -> LlamaChat:
        tuning = self._folder.tunings.of(path)
        chat, self._is_tuned = LlamaChat(path, context, tuning), tuning is not None
        chat.worker.ipc_client = self.ipc_client
        return chat


def encoders_if_present(runtime: Runtime) -> Encoders | None:
    """Returns the encoders, or None if any is missing. It is for work that can do without them."""
    try:
        encoders = runtime.encoders()
    except ModelError:
        return None
    return encoders if encoders.is_complete else None
