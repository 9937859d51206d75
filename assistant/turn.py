"""One turn: save the message, recall, stream the reply, and save that with what it used."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from threading import Event as Flag

from assistant import prompt, thinking
from assistant.chats import Chats
from assistant.errors import Cancelled, InputError, ModelError, TuckawayError
from assistant.events import Event, Finished, Notice, Saved, Thought, Token
from assistant.memory import uses
from assistant.memory.store import Store
from assistant.memory.uses import Use
from assistant.planner import Plan, Planner, TooLong
from assistant.runtime import Runtime
from assistant.text import secrets
from assistant.text.words import storable

MAX_MESSAGE = 2_000_000
_MAX_REPLY_TOKENS = 4096
_MAX_SMALL_MODEL_TOKENS = 700  # Past this, a tiny model is nearly always going round in circles.


@dataclass
class _Reply:
    text: str = ""
    thinking: str = ""
    tokens: int = 0
    first_token_at: float | None = None
    complete: bool = False
    uses: list[Use] = field(default_factory=list)


class Turn:
    def __init__(self, store: Store, chats: Chats, planner: Planner, runtime: Runtime, cancel: Flag) -> None:
        self._store, self._chats, self._planner, self._runtime, self._cancel = store, chats, planner, runtime, cancel
        self._started = time.perf_counter()
        self._secrets: list[secrets.Secret] = []
        self._reply = _Reply()

    def send(
        self, chat_id: int | None, text: str, *, temporary: bool = False, replacing: int | None = None
    ) -> Iterator[Event]:
        """`replacing` is an earlier message that this one takes the place of."""
        text = storable(text).strip()
        if not text:
            raise InputError("The message is empty; type something first.")
        if len(text) > MAX_MESSAGE:
            raise InputError(f"That message is over {MAX_MESSAGE:,} characters; send a shorter part of it.")
        chat_id = self._chats.new(temporary=True) if temporary and chat_id is None else chat_id
        log = self._chats.log(chat_id)
        asked = log.messages(log.chat(chat_id).id, limit=1) if chat_id is not None else []
        masked, self._secrets = secrets.mask(text, asked=asked[0].text if asked else "")
        with log.db.transaction():
            log.save_draft(chat_id, "")
            chat = log.chat(self._chats.new() if chat_id is None else chat_id)
            if replacing:
                self._chats.rewind(chat.id, replacing)
            learn = bool(chat.memory_on) and self._store.settings["learning.mode"] != "off"
            message_id = log.add(chat.id, "user", masked, learn=learn)
        yield Saved(chat.id, message_id)
        if self._secrets:
            yield Notice(secrets.notice(self._secrets))
        yield from self._answer(chat.id, message_id, text)

    def retry(self, chat_id: int) -> Iterator[Event]:
        log = self._chats.log(chat_id)
        last = log.select("chat_id = ? AND role = 'user' ORDER BY id DESC LIMIT 1", chat_id)
        if not last:
            raise InputError("There is nothing to retry in this chat; send a message first.")
        with log.db.transaction("messages"):
            log.db.write(
                "UPDATE messages SET state = 'replaced', outcome = coalesce(outcome, 'retried') WHERE chat_id = ? AND id > ?",
                chat_id,
                last[0].id,
            )
            log.db.update("messages", last[0].id, state="complete")
        yield Saved(chat_id, last[0].id)
        yield from self._answer(chat_id, last[0].id, last[0].text)

    def _answer(self, chat_id: int, message_id: int, text: str) -> Iterator[Event]:
        log, reply = self._chats.log(chat_id), self._reply
        plan, failure = None, None
        try:
            plan = self._planner.plan(chat_id, text, message_id)
            self._planner.forget_draft()
            reply.uses = plan.uses
            yield from self._say(prompt.DONT_KNOW) if plan.knows_nothing else self._generate(plan)
        except Cancelled:
            pass
        except TuckawayError as error:
            failure = error
            raise
        finally:
            with log.db.transaction():
                if log.db.value("SELECT 1 FROM messages WHERE id = ?", message_id):  # The chat may have been deleted.
                    self._save(chat_id, message_id, failure)
        now = time.perf_counter()
        first = reply.first_token_at
        yield Finished(
            reply.text.strip(),
            [use.hit for use in reply.uses],
            first_token_s=first - self._started if first else None,
            tokens_per_second=(reply.tokens - 1) / (now - first) if first and reply.tokens > 1 else None,
            context_share=(plan.tokens + reply.tokens) / self._runtime.chat().info().context if plan else None,
        )

    def _say(self, text: str) -> Iterator[Event]:
        self._reply.first_token_at = self._reply.first_token_at or time.perf_counter()
        self._reply.text += text
        self._reply.complete = True
        yield Token(text)

    def _generate(self, plan: Plan) -> Generator[Event, None, None]:
        model, reply = self._runtime.chat(), self._reply
        info = model.info()
        limit = _MAX_REPLY_TOKENS if info.capable else _MAX_SMALL_MODEL_TOKENS
        output = ""

        def catch_up(*, final: bool) -> Iterator[Event]:
            reasoning, text = thinking.split(output, opened=info.opens_thinking, final=final)
            thought, said = reasoning[len(reply.thinking) :], text[len(reply.text) :]
            reply.thinking, reply.text = reasoning, text
            yield from [Thought(thought)] * bool(thought) + [Token(said)] * bool(said)

        with closing(
            model.generate(plan.messages, limit, self._store.settings["model.temperature"], self._cancel)
        ) as pieces:
            for piece in pieces:
                reply.first_token_at = reply.first_token_at or time.perf_counter()
                reply.tokens += 1
                output += storable(piece)
                yield from catch_up(final=False)
        yield from catch_up(final=True)
        if not reply.text.strip():
            raise ModelError("The model stopped before it gave an answer; try again, or raise the context length.")
        reply.complete = reply.tokens < min(limit, info.context - plan.tokens)

    def _save(self, chat_id: int, message_id: int, failure: TuckawayError | None) -> None:
        log, reply = self._chats.log(chat_id), self._reply
        if reply.text.strip() or reply.thinking:
            text, reasoning = (secrets.mask(part.strip(), self._secrets)[0] for part in (reply.text, reply.thinking))
            reply_id = log.add(
                chat_id, "assistant", text, thinking=reasoning, state="complete" if reply.complete else "partial"
            )
            uses.record(log, reply_id, reply.uses)
            if chat_id > 0:
                self._store.facts.strengthen(
                    (use.hit.id for use in reply.uses if use.hit.kind == "fact"), self._store.clock()
                )
        if isinstance(failure, TooLong):
            log.db.update("messages", message_id, state="too_long")
        if failure:
            log.add(chat_id, "error", str(failure), outcome="failed")
