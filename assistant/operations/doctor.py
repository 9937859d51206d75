"""Checks the store, the key and the models by using them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from assistant.classifiers import tagger
from assistant.errors import TuckawayError
from assistant.operations.core import Core
from assistant.runtime.manager import display_name
from assistant.store.visibility import MEMORY


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def examine(core: Core) -> Iterator[Check]:
    checks: dict[str, Callable[[Core], str]] = {
        "key": _key,
        "store": _store,
        "chat model": _chat,
        "memory models": _encoders,
        "learning": _learning,
        "log": lambda core: f"background failures are listed, with no private text, in {core.vault.log_path}",
    }
    for name, check in checks.items():
        try:
            yield Check(name, True, check(core))
        except TuckawayError as error:
            yield Check(name, False, str(error))


def _key(core: Core) -> str:
    return f"unlocked with {'the passphrase' if core.vault.has_passphrase else 'the system keyring'}"


def _store(core: Core) -> str:
    core.store.dump.check()
    messages, facts = core.store.dump.count("messages"), len(core.store.whole.facts.current(MEMORY))
    return f"{messages} messages and {facts} facts in {core.vault.store_path}"


def _chat(core: Core) -> str:
    info = core.runtime.chat().info()
    if server := core.store.settings.model_server():
        return f"{server.model}, {info.context} tokens of context, at {server.address}"
    return (
        f"{display_name(core.models.active())}, {info.context} tokens of context, on the {'GPU' if info.gpu else 'CPU'}"
    )


def _encoders(core: Core) -> str:
    encoders = core.runtime.encoders()
    encoders.entail([("It works.", "It runs.")])
    tagger.read_one("It works.", encoders)
    return "search, relevance check, fact comparison and tagger"


def _learning(core: Core) -> str:
    if failures := core.store.jobs.failures():
        raise TuckawayError(f"Learning failed for {len(failures)} messages; run `tuckaway learn` to try again.")
    return f"{core.store.jobs.waiting('learn')} messages waiting"
