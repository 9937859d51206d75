"""Builds the prompt for a message: for the reply, and ahead of it while the user types."""

from dataclasses import dataclass, replace
from threading import Event

from assistant import prompt
from assistant.chats import Chats
from assistant.errors import InputError
from assistant.memory.recall import query, selection
from assistant.memory.recall.relevance import is_about_someone_else, mentions_someone
from assistant.memory.records import Hit
from assistant.memory.store import Store
from assistant.memory.uses import Use
from assistant.memory.window import View, Window
from assistant.runtime import Runtime
from assistant.text.dates import day_of
from assistant.text.words import terms
from assistant.tools import choice
from models.protocols import ChatModel, PromptMessage

TOO_LONG = "That message is too long for the model; shorten it, or raise the context length in Settings."
_MOST_CHARACTERS_A_TOKEN = 16
_TRIM_WHILE_IDLE_AT = 0.85


class TooLong(InputError):
    pass


@dataclass(frozen=True)
class Plan:
    messages: list[PromptMessage]
    uses: list[Use]
    tokens: int
    knows_nothing: bool


@dataclass(frozen=True)
class _Draft:
    chat_id: int | None
    text: str
    hits: list[Hit]


class Planner:
    def __init__(self, store: Store, chats: Chats, runtime: Runtime) -> None:
        self._store, self._chats, self._runtime = store, chats, runtime
        self._draft: _Draft | None = None
        store.db.listeners.append(self._on_change)

    def plan(self, chat_id: int | None, text: str, before: int | None = None, results: tuple[str, ...] = ()) -> Plan:
        """`before` is the stored copy of `text`, if it has been sent."""
        model = self._runtime.chat()
        context = model.info().context
        if len(text) > context * _MOST_CHARACTERS_A_TOKEN:
            raise TooLong(TOO_LONG)
        log = self._chats.log(chat_id)
        window = self._window(chat_id, before)
        view = window.view()
        remembers = chat_id is None or log.chat(chat_id).memory_on
        recalled = self._recall(chat_id, text, view, before) if remembers and text.strip() else []
        hits = list(
            {hit.key: hit for hit in [*(selection.standing(self._store) if remembers else []), *recalled]}.values()
        )
        plan = self._compose(model, view, text, hits, results)
        if plan.tokens > self._budget(model):
            if model.count(self._window(None).view().with_user(text)) > _room(context):
                raise TooLong(TOO_LONG)
            view = window.trim(model, self._budget(model), prompt.user_content(text, hits, None))
            plan = self._compose(model, view, text, hits, results)
        while plan.tokens > _room(context) and hits:
            hits = hits[: len(hits) * 3 // 4]
            plan = self._compose(model, view, text, hits, results)
        return replace(plan, knows_nothing=not recalled and not results and _cannot_know(text, view, hits))

    def read_ahead(self, chat_id: int | None, draft: str, cancel: Event) -> None:
        """Recalls for a draft and fills the model's cache. With no draft, trims first if a trim is near."""
        model = self._runtime.chat()
        if not draft:
            window = self._window(chat_id)
            history = window.view().with_user("")
            size = sum(len(message["content"]) for message in history)
            if size > self._budget(model) * 8 or model.count(history) > self._budget(model) * _TRIM_WHILE_IDLE_AT:
                window.trim(model, self._budget(model), "")
        messages = self.plan(chat_id, draft).messages
        if not cancel.is_set():
            model.prefill(messages, cancel)

    def _window(self, chat_id: int | None, before: int | None = None) -> Window:
        offer = choice.OFFER if self._runtime.chat().info().capable else ""
        return Window(self._store, self._chats.log(chat_id), chat_id, before, offer)

    def _recall(self, chat_id: int | None, text: str, view: View, stored: int | None) -> list[Hit]:
        draft = self._draft
        if draft and (not text.startswith(draft.text) or (draft.chat_id != chat_id and len(view.messages) > 1)):
            draft = None
        if draft and not text[len(draft.text) :].strip(" .!?"):
            return draft.hits
        parsed = query.parse(text, day_of(self._store.clock()), view.last_user_text)
        hits = selection.select(self._store, self._runtime.encoders(), parsed, view.message_ids | {stored or 0})
        # What the draft found keeps its place, so that the cache holds.
        order = [hit.key for hit in draft.hits] if draft else []
        hits.sort(key=lambda hit: order.index(hit.key) if hit.key in order else len(order))
        self._draft = _Draft(chat_id, text.rstrip(), hits)
        return hits

    def _compose(self, model: ChatModel, view: View, text: str, hits: list[Hit], results: tuple[str, ...]) -> Plan:
        taught_here = {
            fact.id for fact in self._store.facts.taught_by(view.message_ids) if not self._store.facts.history(fact.id)
        }
        known = view.sent | {("fact", fact_id) for fact_id in taught_here}
        uses = [Use(hit, hit.key not in known) for hit in hits]
        today = day_of(self._store.clock())
        content = prompt.user_content(
            text, [use.hit for use in uses if use.sent], today if today != view.day else None, results
        )
        messages = view.with_user(content)
        return Plan(messages, uses, model.count(messages), False)

    def _budget(self, model: ChatModel) -> int:
        return min(self._store.settings["window.tokens"], model.info().context * 3 // 4)

    def forget_draft(self) -> None:
        self._draft = None

    def _on_change(self, topic: str) -> None:
        if topic in ("facts", "settings", "erased"):
            self.forget_draft()


def _cannot_know(question: str, view: View, standing: list[Hit]) -> bool:
    """Whether to say so outright. A small model would make something up."""
    if not query.only_memory_can_answer(question):
        return False
    given = view.messages[0]["content"].partition("\n\n")[2]
    seen = " ".join(
        [given, *(hit.text for hit in standing), *(m["content"] for m in view.messages if m["role"] == "user")]
    )
    if mentions_someone(question):
        return not mentions_someone(seen) or is_about_someone_else(question, seen)
    return not view.last_user_text and not terms(question) & terms(seen)


def _room(context: int) -> int:
    """The longest prompt that still leaves space for a reply."""
    return context * 7 // 8
