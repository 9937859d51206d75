"""Other apps that use memory, servers whose tools the model uses, and a server that runs the model."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from threading import Event as Flag
from typing import NamedTuple

from assistant.categories import CATEGORIES
from assistant.connections import sharing
from assistant.connections.configs import Launch
from assistant.diary.lists import Item
from assistant.errors import InputError, NeedsConsent
from assistant.language.days import Period
from assistant.operations.core import Core
from assistant.store.connections import App, Server, ServerTool
from assistant.store.events import LoggedEvent
from assistant.store.records import Hit, fact_hit, message_hit, page_hit
from assistant.store.visibility import SCREEN
from assistant.tools.outside.peers import Peer
from models.backends.server import ModelServer, ServerChat, normal_address
from models.protocols import Progress

_READS_LISTED = 200
_WOULD_SEE = (
    "would see your messages with the memories and documents that go with them, and would also read new messages to "
    "learn from them; add --elsewhere to agree."
)


class Connections(NamedTuple):
    apps: list[App]
    servers: list[Server]
    tools: list[ServerTool]
    model_server: ModelServer | None


def list_connections(core: Core) -> Connections:
    store = core.store
    return Connections(store.apps.all(), store.servers.all(), store.servers.tools(), store.settings.model_server())


def allow_app(
    core: Core,
    name: str,
    space_id: int,
    kinds: Collection[str] = sharing.USUAL_KINDS,
    *,
    writes: bool = False,
    chats: bool = False,
    documents: bool = False,
    lists: bool = False,
) -> None:
    if unknown := set(kinds) - set(CATEGORIES):
        raise InputError(f"There is no category “{min(unknown)}”; choose among {', '.join(CATEGORIES)}.")
    categories = ",".join(kind for kind in CATEGORIES if kind in kinds)
    core.store.apps.allow(
        name,
        space_id=space_id,
        categories=categories,
        writes=writes,
        reads_chats=chats,
        reads_documents=documents,
        reads_lists=lists,
    )


def revoke_app(core: Core, name: str, *, remove: bool = False) -> None:
    """Revokes an app's access. The record of what it has read stays, unless `remove` is set."""
    core.store.apps.revoke(name, remove=remove)


def list_reads(core: Core, app: App) -> list[Hit]:
    """Returns what an app has read, in its current wording, with the time of each read. Erased items are left out."""
    store, reads = core.store.whole, core.store.apps.reads_of(app, _READS_LISTED)
    facts = store.facts.by_id((read.fact_id or 0 for read in reads), SCREEN)
    messages = store.log.by_id((read.message_id or 0 for read in reads), SCREEN)
    pages, hits = store.pages.by_id(read.page_id or 0 for read in reads), []
    for at, fact_id, message_id, page_id in reads:
        if fact_id in facts:
            hits.append(replace(fact_hit(facts[fact_id]), at=at))
        elif message_id in messages:
            hits.append(replace(message_hit(messages[message_id], ((0, 300),)), at=at))
        elif page_id in pages:
            hits.append(replace(page_hit(pages[page_id], (0, 300)), at=at))
    return hits


def search_for_app(core: Core, name: str, query: str) -> list[Hit]:
    sharing.allowed(core.store, name)  # Before any model is loaded for it.
    return sharing.search(core.store, core.runtime.encoders(), name, query)


def read_lists_for_app(core: Core, name: str) -> list[Item]:
    sharing.allowed(core.store, name)
    return sharing.open_items(core.store, core.runtime.encoders(), name)


def read_log_for_app(core: Core, name: str, first: date, last: date) -> list[LoggedEvent]:
    sharing.allowed(core.store, name)
    return sharing.events_in(core.store, core.runtime.encoders(), name, Period(first, last))


def propose_from_app(core: Core, name: str, text: str) -> None:
    sharing.propose(core.store, name, text)


def add_servers(core: Core, launches: Sequence[Launch], progress: Progress, cancel: Flag) -> None:
    """Adds MCP servers, starting each once for its list of tools. If one fails, none is added."""
    offered = []
    for launch in launches:
        progress(f"Starting {launch.name}", 0, 0)
        with closing(Peer(*launch)) as peer:
            offered.append(peer.tools(cancel, is_new=True))
    core.services.peers.close()
    with core.store.transaction():
        for launch, tools in zip(launches, offered, strict=True):
            core.store.servers.set_tools(core.store.servers.add(*launch), tools)


def turn_server(core: Core, name: str, on: bool, cancel: Flag) -> None:
    servers, server = core.store.servers, core.store.servers.named(name)
    if on:
        servers.set_tools(server, core.services.peers.of(server).tools(cancel, is_new=True))
    servers.set_active(server, on)
    core.services.peers.close()


def remove_server(core: Core, name: str) -> None:
    core.store.servers.delete(core.store.servers.named(name))
    core.services.peers.close()


def trust_tool(core: Core, tool: ServerTool, always: bool) -> None:
    core.store.servers.approve(tool, always=always)


def find_server_models(core: Core, address: str, key: str, cancel: Flag, *, consent: bool = False) -> list[ModelServer]:
    """Returns one ModelServer for each chat model at the address. Another computer is contacted only with `consent`."""
    server = ModelServer(normal_address(address), key=key.strip())
    if not (server.key.isascii() and server.key.isprintable()):
        raise InputError("That key has characters that no key has; copy it again.")
    if server.elsewhere and not consent:
        raise NeedsConsent(f"{server.elsewhere} is not this computer, and {_WOULD_SEE}")
    with closing(ServerChat(server, 0)) as chat:
        names = [name for name in chat.models(cancel) if "embed" not in name.lower()]
        if not names:
            raise InputError("That server has no chat model; load one in it first.")
        return [replace(server, model=name, forwarded_to=host) for name, host in chat.forwarding(names, cancel).items()]


def use_model_server(
    core: Core,
    address: str,
    model: str,
    key: str,
    progress: Progress,
    cancel: Flag,
    *,
    consent: bool = False,
    history: bool = False,
) -> None:
    """Switches to a server's model. `consent` allows another computer; `history` lets it learn from older messages."""
    found = {each.model: each for each in find_server_models(core, address, key, cancel, consent=consent)}
    names = list(found)
    if (model or len(names) > 1) and model not in names:
        raise InputError(f"Choose one of that server's models with --model: {', '.join(names[:20])}.")
    server = found[model or names[0]]
    if server.forwarded_to and not consent:
        raise NeedsConsent(f"That server forwards {server.model} to {server.forwarded_to}, which {_WOULD_SEE}")
    core.models.get_encoders(progress, cancel)
    core.store.settings.set_model_server(
        replace(server, since_message=core.store.log.newest_id(), reads_history=history and bool(server.elsewhere))
    )


def leave_model_server(core: Core) -> None:
    core.store.settings.set_model_server(None)
