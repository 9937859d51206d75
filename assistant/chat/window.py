"""Short-term memory: the latest turns within a token budget, and a summary of those before."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from math import inf
from typing import Literal

from assistant.chat import uses
from assistant.chat.prompt import Wording
from assistant.language.days import day_of
from assistant.language.text import Span, overlaps, readable
from assistant.memory import card, summaries
from assistant.store.log import Log
from assistant.store.records import Fact, Hit, Message
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT, SCREEN
from assistant.tools.reminders import is_its_step
from models.protocols import ChatModel, Prompt, PromptMessage

_MOST_MESSAGES = 600
_SUMMARY_CHARACTERS = 500
_KEPT_AFTER_TRIM = 0.5  # Every trim invalidates the KV cache, so trims are large and rare.

Screen = Callable[[list[Message]], bool]  # Applies the topic filter. True if it blocked any new span.


@dataclass
class View:
    """The window as the model reads it."""

    messages: list[PromptMessage]
    opened: date
    message_ids: set[int] = field(default_factory=set)
    sent: set[tuple[str, int]] = field(default_factory=set)
    day: date | None = None
    last_user_text: str = ""
    card: list[Fact] = field(default_factory=list)
    said: list[str] = field(default_factory=list)  # The instructions, the summary, and each turn.
    notes: list[Hit] = field(default_factory=list)  # The memories that went with those turns.

    def text_by(self, *roles: str) -> str:
        """Returns the text of those roles' turns, after the custom instructions and the summary (the user's words)."""
        system, *turns = self.messages
        said = [turn["content"] for turn in turns if turn["role"] in roles]
        return " ".join([system["content"].partition("\n\n")[2], *said])

    def prompt(self, content: str) -> Prompt:
        """Returns the window as a prompt, with `content` appended as the user's message."""
        return Prompt(_appended(self.messages, "user", content), today=self.opened)


class Window:
    """A chat's recent turns, up to but excluding message `before`. With no chat, the window is empty."""

    def __init__(
        self, store: Store, log: Log, wording: Wording, screen: Screen, chat_id: int | None, before: int | None = None
    ) -> None:
        self._wording, self._screen = wording, screen
        self._store, self._log, self._chat_id, self._before = store, log, chat_id, before

    def view(self) -> View:
        if self._chat_id is None:
            return self._render([], "")
        turns = self._turns()
        idle_minutes = self._store.settings["window.idle_minutes"]
        if turns and idle_minutes and self._store.clock() - turns[-1].at > idle_minutes * 60:
            self._start_at(turns[-1].id + 1)
            turns = []
        elif len(turns) == _MOST_MESSAGES:
            turns = turns[_MOST_MESSAGES // 2 :]
            self._start_at(turns[0].id)
        return self._render(turns, self._summary())

    def trim(self, model: ChatModel, budget: int, content: str) -> View:
        """Drops the oldest turns until the prompt, ending in `content`, takes half of the budget."""
        turns = self._turns()
        openings = [position for position, message in enumerate(turns) if message.role == "user"]

        def fits(position: int) -> bool:
            if sum(len(message.text) for message in turns[position:]) > budget * 8:
                return False
            return model.count(self._render(turns[position:], "").prompt(content)) <= budget * _KEPT_AFTER_TRIM

        if turns:
            first = bisect_left(openings, True, key=fits)
            self._start_at(turns[openings[first]].id if first < len(openings) else turns[-1].id + 1)
        return self.view()

    def _turns(self) -> list[Message]:
        if self._chat_id is None:
            return []
        since = self._log.chat(self._chat_id).window_start
        turns = self._log.messages(
            self._chat_id, since=since, before=self._before, limit=_MOST_MESSAGES, audience=OWN_CHAT
        )
        return self._turns() if self._screen([turn for turn in turns if turn.barred is None]) else turns

    def _start_at(self, message_id: int) -> None:
        self._log.start_window(self._chat_id or 0, message_id)

    def _summary(self) -> str:
        chat = self._log.chat(self._chat_id or 0)
        if chat.summary is not None or not chat.window_start:
            return chat.summary or ""
        size = min(_SUMMARY_CHARACTERS, self._store.settings["window.tokens"] // 2)
        end = min(chat.window_start, self._before or chat.window_start)

        def chosen() -> list[summaries.Sentence]:
            return summaries.key_sentences(
                self._store, self._log.messages(chat.id, before=end, audience=OWN_CHAT), size
            )

        while self._screen([sentence.message for sentence in chosen()]):
            pass
        # One transaction, so that nothing can be erased between reading a sentence and storing it.
        with self._log.transaction():
            summary = summaries.as_text(chosen())
            self._log.save_window_summary(chat.id, summary)
        return summary

    def _render(self, turns: list[Message], summary: str) -> View:
        opened = day_of(next((turn.at for turn in turns if turn.role == "user"), self._store.clock()))
        facts = self._card(turns)
        instructions = self._store.settings["model.instructions"]
        system = self._wording.system_message(card.as_text(facts), instructions, summary, opened)
        view = View([system], opened, day=opened, card=facts, said=[instructions, summary])
        used = uses.of_replies(self._store, self._log, (turn.id for turn in turns if turn.role == "assistant"))
        stale = self._stale([use.hit for found in used.values() for use in found], {turn.id for turn in turns})
        turns = _without_reminders(turns)
        for position, turn in enumerate(turns):
            if turn.role == "user" and turn.state != "too_long":
                reply = next(
                    (later for later in turns[position + 1 : position + 8] if later.role in ("user", "assistant")), turn
                )
                notes = [
                    use.hit for use in used.get(reply.id, []) if use.sent and stale.get(use.hit.key, inf) >= turn.at
                ]
                day = day_of(turn.at)
                content = self._wording.user_content(
                    turn.text, [_as_sent(hit) for hit in notes], day if day != view.day else None
                )
                view.messages = _appended(view.messages, "user", content)
                view.said.append(readable(turn.text))
                view.notes += notes
                view.sent.update(hit.key for hit in notes)
                view.day, view.last_user_text = day, turn.text
                view.message_ids.add(turn.id)
            elif turn.role == "assistant" and turn.text and len(view.messages) > 1:
                view.messages = _appended(view.messages, "assistant", readable(turn.text))
                view.said.append(readable(turn.text))
                view.message_ids.add(turn.id)
        return view

    def _card(self, turns: list[Message]) -> list[Fact]:
        if self._chat_id is not None and not self._log.chat(self._chat_id).memory_on:
            return []
        own = [] if self._log.is_temporary else [*(turn.id for turn in turns), self._before or 0]
        return card.facts_on(self._store, own)

    def _stale(self, hits: list[Hit], in_window: set[int]) -> dict[tuple[str, int], float]:
        """For each note that is no longer true, the last time at which a turn may still show it.

        One that was changed in this window stays in the turns before the change, so that the KV cache stays valid.
        """
        facts = self._store.facts
        ended = {
            ("fact", fact.id): fact
            for fact in facts.by_id((hit.id for hit in hits if hit.kind == "fact" and hit.outdated), SCREEN).values()
        }
        quoted: dict[int, list[Span]] = {}
        for hit in (hit for hit in hits if hit.is_a_message):
            quoted.setdefault(hit.id, []).extend(hit.spans)
        for message_id, span, fact in facts.spans_in(quoted):
            if fact.ended and overlaps(span, quoted[message_id]):
                ended["message", message_id] = fact
        changed_here = (
            {fact.id for fact in facts.taught_by(in_window)} if ended and not self._log.is_temporary else set()
        )
        return {key: (fact.valid_until or 0) if fact.replaced_by in changed_here else 0 for key, fact in ended.items()}


def _without_reminders(turns: list[Message]) -> list[Message]:
    """Drops the exchanges about reminders. A model that has read "I'll remind you…" says it when nothing was set."""
    exchanges: list[list[Message]] = [[]]
    for turn in turns:
        if turn.role == "user":
            exchanges.append([])
        exchanges[-1].append(turn)
    return [turn for exchange in exchanges if not any(map(is_its_step, exchange)) for turn in exchange]


def _as_sent(hit: Hit) -> Hit:
    return replace(hit, outdated=False)


def _appended(messages: list[PromptMessage], role: Literal["user", "assistant"], content: str) -> list[PromptMessage]:
    """Appends a message, merging it into the last if the role is the same: many templates need alternating roles."""
    if messages[-1]["role"] == role:
        return [*messages[:-1], PromptMessage(role=role, content=f"{messages[-1]['content']}\n\n{content}")]
    return [*messages, PromptMessage(role=role, content=content)]
