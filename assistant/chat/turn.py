"""One turn: save the message, have the agent answer it, and save the reply with what it used."""

import time
from collections.abc import Generator
from threading import Event as Flag

from assistant import secrets
from assistant.chat import prompt, warning
from assistant.chat.agent import Agent, Reply, Services
from assistant.chat.chats import Chats
from assistant.chat.events import Caveat, Event, Finished, Notice, Saved
from assistant.chat.planner import TooLong
from assistant.chat.uses import drawn_on, facts_at_risk
from assistant.errors import Cancelled, InputError, TuckawayError
from assistant.language.text import BLANK, readable, storable
from assistant.memory.recall import experience
from assistant.security.secret_formats import Secret
from assistant.store.citations import add_citation
from assistant.store.log import MAX_MESSAGE, Log
from assistant.store.records import Message
from assistant.store.uses import add_reference
from assistant.store.visibility import OWN_CHAT, SCREEN


class Turn:
    def __init__(self, services: Services, chats: Chats, cancel: Flag) -> None:
        self._services, self._store, self._chats, self._cancel = services, services.store, chats, cancel
        self._started = time.perf_counter()
        self._secrets: list[Secret] = []

    def send(
        self,
        chat_id: int | None,
        text: str,
        *,
        temporary: bool,
        replacing: int | None,
        think: bool | None,
        keep_secrets: bool,
    ) -> Generator[Event, None, None]:
        """Saves a message, in place of `replacing` if given, and yields its reply. `think` sets thinking mode."""
        if len(text) > MAX_MESSAGE:
            raise InputError(f"That message is over {MAX_MESSAGE:,} characters; send a shorter part of it.")
        text = storable(text).strip()
        if not text:
            raise InputError("The message is empty; type something first.")
        chat_id = self._chats.new(temporary=True) if temporary and chat_id is None else chat_id
        log = self._chats.log(chat_id)
        asked = log.messages(chat_id, before=replacing, limit=1, audience=SCREEN) if chat_id is not None else []
        masking = secrets.Masking(text, [])
        if not keep_secrets:
            known = self._chats.masked.secrets_in(chat_id)
            masking = secrets.mask(text, known, asked[0].text if asked else "", self._services.runtime.encoders)
        masked, self._secrets = masking.text, masking.secrets
        with log.transaction():
            chat = log.chat(self._chats.new() if chat_id is None else chat_id)
            if think is not None:
                log.update_chat(chat.id, thinks=think)
            if replacing:
                self._chats.rewind(chat.id, replacing)
            learn = bool(chat.memory_on) and self._store.settings["learning.mode"] != "off"
            (message,) = log.by_id([log.add(chat.id, "user", masked, learn=learn)], SCREEN).values()
            log.held.add("message", message.id, secrets.placed(text, masked, self._secrets))
            experience.note_follow_up(log, message)
        if self._secrets:
            self._chats.masked.add(chat.id, message.id, text, self._secrets)
        yield Saved(chat.id, message.id)
        if self._secrets:
            yield Notice(secrets.notice(self._secrets))
        if masking.by_wording_alone:
            yield Notice(secrets.UNCHECKED)
        yield from self._answer(
            log, message, secrets.with_markers(text, [each for each in self._secrets if each.is_held])
        )

    def retry(self, chat_id: int) -> Generator[Event, None, None]:
        log = self._chats.log(chat_id)
        last = log.reopen_last_turn(chat_id)
        if not last:
            raise InputError("There is nothing to retry in this chat; send a message first.")
        yield Saved(chat_id, last.id)
        yield from self._answer(log, last, (log.message(last.id, OWN_CHAT) or last).text)

    def _answer(self, log: Log, message: Message, text: str) -> Generator[Event, None, None]:
        agent, failure = Agent(self._services, log, message, self._secrets, self._cancel), None
        reply = agent.reply
        try:
            yield from agent.answer(text)
        except Cancelled:
            pass
        except TuckawayError as error:
            failure = error
            raise
        finally:
            ended = time.perf_counter()
            self._services.planner.forget_draft()
            with log.transaction():
                if not agent.sources.are_intact():
                    reply.text, reply.thinking, reply.uses, reply.complete = BLANK, "", [], False
                if log.message(message.id, SCREEN):  # The chat may have been deleted meanwhile.
                    self._save(log, message, reply, failure)
        first = reply.first_token_at
        if reply.is_unchecked:
            yield Caveat(prompt.NOT_CHECKED)
        yield Finished(
            readable(reply.text.strip()),
            drawn_on(reply.text, reply.uses),
            warning.under(self._store, message, reply.text, facts_at_risk(reply.uses)),
            first_token_s=first - self._started if first else None,
            tokens_per_second=reply.tokens / (ended - first) if first and reply.tokens > 1 else None,
            context_share=reply.context_share,
        )

    def _save(self, log: Log, message: Message, reply: Reply, failure: TuckawayError | None) -> None:
        if reply.text.strip() or reply.thinking:
            text, reasoning = (
                secrets.mask_known(part.strip(), self._secrets)[0] for part in (reply.text, reply.thinking)
            )
            state = "complete" if reply.complete else "partial"
            reply_id = log.add(message.chat_id, "assistant", text, thinking=reasoning, state=state)
            log.held.add("message", reply_id, secrets.placed(reply.text.strip(), text, self._secrets))
            for use in reply.uses:
                if use.hit.file:
                    add_citation(log, reply_id, use.hit, sent=use.sent)
                else:
                    add_reference(
                        log,
                        reply_id,
                        use.hit,
                        sent=use.sent,
                        from_card=use.from_card or use.hit.is_weak,
                        at_risk=use.at_risk,
                    )
            if log is self._store.log:
                self._store.events.note_counted(reply_id, reply.counted)
                facts = (hit.id for hit in drawn_on(text, reply.uses) if hit.kind == "fact")
                self._store.facts.strengthen(facts, message.at)
        if isinstance(failure, TooLong):
            log.update_message(message.id, state="too_long")
        if failure:
            log.add(message.chat_id, "error", str(failure), outcome="failed")
