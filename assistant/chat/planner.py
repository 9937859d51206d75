"""Builds the prompts for a message: for the reply, and ahead of it while the user types."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import zip_longest
from threading import Event

from assistant.chat import consulting, prompt, second_reading, warning, working_out
from assistant.chat.chats import Chats
from assistant.chat.consulting import Consulted
from assistant.chat.uses import Use
from assistant.chat.window import View, Window
from assistant.classifiers import request_kinds
from assistant.classifiers.request_kinds import FROM_MEMORY
from assistant.errors import InputError
from assistant.hazards.conflicts import Conflict
from assistant.language import english, query
from assistant.language.days import day_of, long_date
from assistant.language.words import numbers, terms
from assistant.memory import card, topic_filter
from assistant.memory.recall import quoting, selection
from assistant.runtime.running import Runtime
from assistant.store.records import Change, Hit, Message, fact_hit
from assistant.store.store import Store
from assistant.tools import choice, router, steps
from assistant.tools.steps import ToolStep
from models.protocols import ChatModel, KvCacheWriteKey, PrefillProgress, Prompt, PromptMessage

TOO_LONG = "That message is too long for the model; shorten it, or raise the context length in Settings."
_MOST_CHARACTERS_A_TOKEN = 16
_TRIM_WHILE_IDLE_AT = 0.85
_LAST_MARKS = tuple("?!.？！。؟")
_ABOUT_SEVERAL = ("gap", "order", "sum")  # Kinds of request whose best memory gives only half of the answer.
_MOST_FIGURES = 3
_LONGEST_FIGURE = 300  # characters


class TooLong(InputError):
    pass


@dataclass(frozen=True)
class Draft:
    """A message, while it is typed or once it is sent."""

    chat_id: int | None
    text: str
    think: bool = False
    stored_as: int | None = None
    digest: tuple[Hit, ...] = ()  # Whole documents, or notes on them, in place of a search of their passages.
    tools_unused: bool = False  # Outside tools seemed to fit it, and none was called.
    write_key: KvCacheWriteKey | None = None
    has_secrets: bool = False
    aside: str = ""  # An instruction to the model, appended to the message for this turn only.

    @property
    def is_finished(self) -> bool:
        """True if the message was sent, or ends in a mark that suggests it is about to be."""
        return bool(self.stored_as) or self.text.endswith(_LAST_MARKS)


@dataclass(frozen=True)
class ReplyPlan:
    prompt: Prompt
    uses: list[Use]
    tokens: int
    window: frozenset[int]  # Ids of the earlier messages in the prompt.
    said: list[str]  # The prompt's other texts beside `uses`. A claim in the reply may rest on these too.
    earlier_notes: list[Hit]  # The memories that went with earlier turns.
    kind: str  # The kind of request; "other" while the draft is unfinished.
    worked_out: str  # The answer, if code has worked it out from dates in memory.
    earlier: str  # The user's previous message.
    knows_nothing: bool = False
    consulted: Consulted = Consulted()


@dataclass(frozen=True)
class _Recalled:
    chat_id: int | None
    text: str
    hits: list[Hit]


class Planner:
    def __init__(self, store: Store, chats: Chats, runtime: Runtime) -> None:
        self._store, self._chats, self._runtime = store, chats, runtime
        self._recalled: _Recalled | None = None
        store.on_change(self._on_change)

    def plan(self, draft: Draft, tool_steps: Sequence[ToolStep] = ()) -> ReplyPlan:
        model = self._runtime.chat()
        context = model.info().context
        if len(draft.text) > context * _MOST_CHARACTERS_A_TOKEN:
            raise TooLong(TOO_LONG)
        window = self._window(draft)
        topic_filter.screen_facts(self._store, self._runtime.encoders())
        view = window.view()
        # A reply that confirms a change must not repeat what is being replaced or forgotten.
        changes_memory = any(step.changes_memory for step in tool_steps)
        kind = self._kind(draft, view)
        recalled = [] if changes_memory else self._recall(draft, view, kind)
        hits = list({hit.key: hit for hit in [*self._standing(draft, view), *recalled]}.values())
        consulted = Consulted() if changes_memory else self._consult(draft, view)
        hits += consulted.passages
        tool_steps = [self._shortened(step) for step in tool_steps]
        compose = partial(self._compose, draft, kind if draft.is_finished else "other", consulted)
        plan = compose(view, hits, tool_steps)
        if plan.tokens > self._budget(model):
            if model.count(self._window(Draft(None, "")).view().prompt(draft.text)) > _room(context):
                raise TooLong(TOO_LONG)
            notes = [*hits, *(hit for step in tool_steps for hit in step.result.used)]
            view = window.trim(model, self._budget(model), self._wording.user_content(draft.text, notes, None))
            plan = compose(view, hits, tool_steps)
        while plan.tokens > _room(context) and any(
            step.is_outside and len(step.result.text) > 200 for step in tool_steps
        ):
            tool_steps = [_halved(step) for step in tool_steps]
            plan = compose(view, hits, tool_steps)
        while plan.tokens > _room(context) and hits:
            hits = hits[: len(hits) * 3 // 4]
            plan = compose(view, hits, tool_steps)
        knows_nothing = not recalled and not consulted.passages and plan.kind in FROM_MEMORY
        knows_nothing = knows_nothing and _cannot_know(draft.text, view, hits)
        return replace(plan, knows_nothing=knows_nothing, consulted=consulted)

    def choice_prompt(self, draft: Draft, facts: Sequence[str] = ()) -> Prompt:
        return choice.prompt(draft.text, self._today, self._last_choice(draft), facts, draft.write_key)

    def may_need_a_tool(self, draft: Draft) -> bool:
        """False if the message plainly needs no tool, as most do. Having the model choose would double the wait."""
        return bool(self._last_choice(draft)) or not router.plainly_needs_no_tool(draft.text, self._runtime.encoders())

    def figures_for(self, draft: Draft) -> list[str]:
        """Returns recalled texts with figures that a sum or date may need. Empty if the message has two figures."""
        if len(numbers(draft.text)) > 1:
            return []
        view = self._window(draft).view()
        hits = self._recall(draft, view, self._kind(draft, view))
        said = [hit.text for hit in hits if hit.role == "user" and hit.kind != "experience" and not hit.outdated]
        return [text[:_LONGEST_FIGURE] for text in said if numbers(text)][:_MOST_FIGURES]

    def read_ahead(self, draft: Draft, cancel: Event) -> Iterator[PrefillProgress]:
        """Recalls for a draft and prefills the KV caches. With no text, it first trims a nearly full window."""
        model, draft = self._runtime.chat(), replace(draft, write_key=self._store.kv_cache_write_key())
        if not draft.text:
            window = self._window(draft)
            history = window.view().prompt("")
            size = sum(len(message["content"]) for message in history.messages)
            if size > self._budget(model) * 8 or model.count(history) > self._budget(model) * _TRIM_WHILE_IDLE_AT:
                window.trim(model, self._budget(model), "")
        # Recall comes before prefill: if the user sends now, it is the step that saves the turn most time.
        plan = self.plan(draft)
        if not draft.text:  # Most messages need no choice of tools, so its long prompt can wait.
            yield from model.prefill(plan.prompt, cancel)
        if model.info().uses_tools and len(draft.text) <= choice.LONGEST_READ_WHOLE and self.may_need_a_tool(draft):
            yield from model.prefill(self.choice_prompt(draft), cancel)
        yield from model.prefill(plan.prompt, cancel)
        if not draft.text and model.info().capable and self._memory_on(draft):
            yield from model.prefill(second_reading.OPENING, cancel)

    def forget_draft(self) -> None:
        self._recalled = None

    @property
    def _today(self) -> date:
        return day_of(self._store.clock())

    @property
    def _wording(self) -> prompt.Wording:
        return prompt.wording_for(self._runtime.chat().info())

    @property
    def _recall_budget(self) -> selection.RecallBudget:
        return selection.FOR_A_CAPABLE_MODEL if self._runtime.chat().info().capable else selection.FOR_A_SMALL_MODEL

    def _window(self, draft: Draft) -> Window:
        def screen(messages: list[Message]) -> bool:
            return topic_filter.screen_messages(
                self._store, self._runtime.encoders(), (message.id for message in messages)
            )

        return Window(
            self._store, self._chats.log(draft.chat_id), self._wording, screen, draft.chat_id, draft.stored_as
        )

    def _last_choice(self, draft: Draft) -> choice.Choice | None:
        return steps.last_choice(self._chats.log(draft.chat_id), draft.chat_id, draft.stored_as)

    def _write_key(self, draft: Draft, view: View, messages: int) -> KvCacheWriteKey | None:
        """Returns the KV cache write key, limited to the messages that the store also holds: no draft, no secret."""
        if self._chats.log(draft.chat_id).is_temporary:
            messages = 0
        elif not draft.stored_as or draft.has_secrets:
            messages = len(view.prompt("").messages) - 1
        return draft.write_key and replace(draft.write_key, messages=messages)

    def _memory_on(self, draft: Draft) -> bool:
        return draft.chat_id is None or bool(self._chats.log(draft.chat_id).chat(draft.chat_id).memory_on)

    def _standing(self, draft: Draft, view: View) -> list[Hit]:
        """Pinned facts, and the instructions for which the card had no room."""
        facts = self._store.facts.standing() if self._memory_on(draft) else []
        return [fact_hit(fact) for fact in facts if fact not in view.card and (fact.pinned or not fact.off_card)]

    def _conflicts(self, draft: Draft, view: View) -> list[Conflict]:
        if not draft.is_finished or not self._memory_on(draft):
            return []
        return warning.found_in(self._store, self._runtime.encoders(), draft.text, view.last_user_text)

    def _recall(self, draft: Draft, view: View, kind: str) -> list[Hit]:
        if not self._memory_on(draft) or not draft.text.strip():
            return []
        text, last = draft.text, self._recalled
        if last and (not text.startswith(last.text) or (last.chat_id != draft.chat_id and len(view.messages) > 1)):
            last = None
        if last and not text[len(last.text) :].strip(" .!?"):
            return last.hits
        in_window, encoders = view.message_ids | {draft.stored_as or 0}, self._runtime.encoders()
        queries = query.for_each_part(text, self._today, view.last_user_text)
        found = [
            selection.select(self._store, encoders, each, in_window, self._recall_budget, kind) for each in queries
        ]
        if found[0] and kind in _ABOUT_SEVERAL:
            rest = query.without(queries[0], found[0][0].text)
            found += (
                [selection.select(self._store, encoders, rest, in_window, self._recall_budget)] if rest.words else []
            )
        # Each part's best hit comes before any part's second.
        ranked = [hit for rank in zip_longest(*found) for hit in rank if hit]
        surest = {hit.key: hit for hit in sorted(ranked, key=lambda hit: (not hit.is_weak, hit.bearing or 0))}
        hits = [surest[key] for key in dict.fromkeys(hit.key for hit in ranked)]
        hits = self._within_budget(self._with_more_of_the_best_reply(hits))
        # Hits found for the shorter draft keep their order, so that the KV cache stays valid.
        order = [hit.key for hit in last.hits] if last else []
        hits.sort(key=lambda hit: order.index(hit.key) if hit.key in order else len(order))
        self._recalled = _Recalled(draft.chat_id, text.rstrip(), hits)
        return hits

    def _consult(self, draft: Draft, view: View) -> Consulted:
        if draft.digest:
            return Consulted(list(draft.digest), were_asked=True)
        document_sets = consulting.document_sets_for(self._store, self._chats.log(draft.chat_id), draft.chat_id)
        if not document_sets or not draft.text.strip():
            return Consulted()
        parsed = query.parse(draft.text, self._today, view.last_user_text)
        return consulting.consult(
            self._store, document_sets, parsed, self._runtime.encoders(), self._recall_budget.passages
        )

    def _with_more_of_the_best_reply(self, hits: list[Hit]) -> list[Hit]:
        best = next((hit for hit in hits if hit.role == "assistant"), None)
        if not best:
            return hits
        longer = [quoting.widened(self._store, best, length) for length in self._recall_budget.reply_lengths]
        fitting = next((hit for hit in longer if self._within_budget([hit])), best)
        return [fitting, *(hit for hit in hits if hit is not best)]

    def _within_budget(self, hits: list[Hit]) -> list[Hit]:
        """Returns the hits, best first, that fit the token budget. One too long is skipped for shorter ones."""
        model = self._runtime.chat()
        tokens_left = min(self._recall_budget.tokens, model.info().context // 4)
        kept = []
        for hit, size in zip(hits, model.sizes([self._wording.note(hit) for hit in hits]), strict=True):
            if size <= tokens_left:
                kept.append(hit)
                tokens_left -= size
        return kept

    def _shortened(self, step: ToolStep) -> ToolStep:
        return replace(step, result=replace(step.result, used=self._within_budget(step.result.used)))

    def _compose(
        self, draft: Draft, kind: str, consulted: Consulted, view: View, hits: list[Hit], tool_steps: Sequence[ToolStep]
    ) -> ReplyPlan:
        facts = self._store.facts
        taught_here = {fact.id for fact in facts.taught_by(view.message_ids) if not facts.history(fact.id)}
        known = view.sent | {("fact", fact_id) for fact_id in taught_here}
        # A digest is for this turn alone: it is large, and the model's notes are not stored.
        uses = {hit.key: Use(hit, hit.key not in known and hit not in draft.digest) for hit in hits}
        notes = [use.hit for use in uses.values() if use.sent or use.hit in draft.digest]
        new_day = self._today if self._today != view.day else None
        conflicts = self._conflicts(draft, view)
        asked_about = query.parse(draft.text, self._today, view.last_user_text).text
        worked_out = (
            "" if draft.aside else working_out.answer(kind, asked_about, hits, self._today, self._runtime.encoders())
        )
        content = self._wording.user_content(draft.text, notes, new_day) + prompt.spelled_out(conflicts)
        if worked_out:
            content += prompt.WORKED_OUT.format(worked_out)
        elif draft.aside:
            content += draft.aside
        elif draft.is_finished and not tool_steps and not draft.digest:
            content += self._guidance(draft, kind, consulted, view, hits, has_conflicts=bool(conflicts))
        asked = view.prompt(content)
        messages = [*asked.messages, *_tool_turns(draft.text, tool_steps)]
        write_key = self._write_key(draft, view, len(messages))
        whole = replace(asked, messages=messages, think=draft.think, write_key=write_key, is_finished=draft.is_finished)
        whole = replace(whole, stock=[self._wording.system_message("", "", "", view.opened)])
        for hit in [*(hit for step in tool_steps for hit in step.result.used), *(fact_hit(c.fact) for c in conflicts)]:
            uses.setdefault(hit.key, Use(hit, False))
        for hit in map(fact_hit, view.card):
            use = uses.get(hit.key, Use(hit, False, from_card=True))
            uses[hit.key] = replace(use, hit=replace(use.hit, card=True))
        tokens = self._runtime.chat().count(whole)
        said = [*view.said, worked_out, draft.aside, *(step.result.text for step in tool_steps)]
        said.append(f"Today is {self._today:%A} {long_date(self._today)}.")
        window = frozenset(view.message_ids)
        earlier_notes = [hit for hit in view.notes if hit.key not in uses]
        return ReplyPlan(
            whole, list(uses.values()), tokens, window, said, earlier_notes, kind, worked_out, view.last_user_text
        )

    def _guidance(
        self, draft: Draft, kind: str, consulted: Consulted, view: View, hits: list[Hit], *, has_conflicts: bool
    ) -> str:
        """Returns the instructions to append to a finished message that no tool has answered."""
        wording, finds_nothing = self._wording, all(hit.is_weak for hit in hits) and english.is_question(draft.text)
        text = wording.about_documents(consulted) if consulted.passages or consulted.were_asked or finds_nothing else ""
        if not text and not has_conflicts and kind in FROM_MEMORY:
            text = wording.caution(has_a_lead=bool(hits) or _may_be_in_the_chat(draft.text, view))
        if not text and not has_conflicts and kind == "other" and self._memory_on(draft):
            text = prompt.to_keep_to(
                warning.limits_on(self._store, self._runtime.encoders(), draft.text, view.last_user_text)
            )
        return text + (prompt.NOTHING_WAS_DONE if draft.tools_unused else wording.about_its_kind(kind))

    def _kind(self, draft: Draft, view: View) -> str:
        return request_kinds.kind_of(draft.text, self._runtime.encoders(), view.last_user_text)

    def _budget(self, model: ChatModel) -> int:
        return min(self._store.settings["window.tokens"], model.info().context * 3 // 4)

    def _on_change(self, change: Change) -> None:
        if change in ("facts", "settings", "erased", "blocked"):
            self.forget_draft()


def _halved(step: ToolStep) -> ToolStep:
    text = step.result.text
    return replace(step, result=replace(step.result, text=f"{text[: len(text) // 2]}…")) if step.is_outside else step


def _tool_turns(message: str, tool_steps: Sequence[ToolStep]) -> list[PromptMessage]:
    if not tool_steps:
        return []
    results = [
        prompt.CAPABLE.outside_result(step.result.text, ok=step.result.ok)
        if step.is_outside
        else prompt.CAPABLE.tool_result(
            step.result.text,
            step.result.used,
            awaits_approval=bool(step.result.approval),
            one_of_several=step is tool_steps[-1] and len(english.questions_in(message)) > 1,
        )
        for step in tool_steps
    ]
    return [
        PromptMessage(role="assistant", content="", calls=[step.call for step in tool_steps]),
        *(PromptMessage(role="tool", content=result) for result in results),
    ]


def _may_be_in_the_chat(question: str, view: View) -> bool:
    topic = terms(english.topic_of(question))
    return bool(
        topic & terms(f"{view.text_by('user', 'assistant')} {card.as_text(view.card)}") if topic else view.messages[1:]
    )


def _cannot_know(question: str, view: View, standing: list[Hit]) -> bool:
    """True if nothing in view can answer, so code should say "I don't know". A small model would make something up."""
    seen = " ".join([view.text_by("user"), *(hit.text for hit in standing)])
    if english.mentions_someone(question):
        return not english.mentions_someone(seen) or english.is_about_someone_else(question, seen)
    return not view.last_user_text and not terms(question) & terms(seen)


def _room(context: int) -> int:
    """The longest prompt that still leaves space for a reply."""
    return context * 7 // 8
