"""What the operations work with. app.py puts it together."""

from collections.abc import Callable

from assistant.chat.agent import Services
from assistant.chat.chats import Chats
from assistant.documents.library import Library
from assistant.memory.editing import Editor
from assistant.memory.forgetting.eraser import Eraser
from assistant.memory.learning.pipeline import Learner
from assistant.memory.retention import Retention
from assistant.runtime.manager import ModelManager
from assistant.runtime.running import Runtime
from assistant.store.store import Store
from assistant.store.vault import Vault
from assistant.upkeep.tasks import Upkeep
from assistant.voice.transcribing import Transcriber
from models.backends.model_ipc import ModelIpcServer


class Core:
    vault: Vault
    key: bytes
    store: Store
    models: ModelManager
    runtime: Runtime
    chats: Chats
    library: Library
    editor: Editor
    learner: Learner
    eraser: Eraser
    retention: Retention
    services: Services
    upkeep: Upkeep
    transcriber: Transcriber
    ipc_server: ModelIpcServer | None = None
    wire_for_space: Callable[[int], None]
