"""Carries out an erasure plan in two steps: hide at once, then erase when the time for Undo has passed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import astuple, dataclass

from assistant.diary import lists
from assistant.language import english
from assistant.language.days import day_of
from assistant.language.likeness import exactly
from assistant.language.text import BLANK, Span, blanked, counted, overlaps
from assistant.memory import held_back
from assistant.memory.forgetting import copies, in_documents
from assistant.memory.forgetting.plan import exact_traces
from assistant.memory.forgetting.preview import cuts_of
from assistant.memory.forgetting.traces import Tracer, fields_of
from assistant.memory.forgetting.weighing import RevealScorer
from assistant.memory.repeats import body_of
from assistant.runtime.schedule import Schedule
from assistant.store import mentions, places
from assistant.store.erased import FORGOTTEN
from assistant.store.erasures import Cut, Plan, Remainder
from assistant.store.log import Log
from assistant.store.places import IN_A_MESSAGE, TEXT, TITLE, Place
from assistant.store.records import Change
from assistant.store.store import Store
from assistant.store.visibility import SCREEN

UNDO_S = 8
DONE = "Done: that is forgotten."
_CHANGES: tuple[Change, ...] = ("facts", "chats", "messages", "documents", "diary")


@dataclass(frozen=True)
class Receipt:
    facts: int = 0
    blanked_messages: int = 0
    titles: int = 0
    deleted_messages: int = 0
    chats: int = 0
    documents: int = 0

    def __str__(self) -> str:
        parts = [
            counted(self.facts, "fact"),
            counted(self.chats, "chat"),
            counted(self.documents, "document"),
            counted(self.deleted_messages, "message"),
            counted(self.blanked_messages, "message") and f"words in {counted(self.blanked_messages, 'message')}",
            counted(self.titles, "title") and f"words in {counted(self.titles, 'title')}",
        ]
        return f"Erased {', '.join(filter(None, parts)) or 'nothing'}."


class Eraser:
    def __init__(self, store: Store, temporary_logs: Callable[[], list[Log]] = list) -> None:
        self._store, self._temporary_logs = store.whole, temporary_logs  # A plan's ids can be in any space.
        self.last_receipt: Receipt | None = None

    def begin(self, plan: Plan) -> int:
        with self._store.transaction(*_CHANGES):
            return self._store.erasures.add(plan, due=self._store.clock() + UNDO_S)

    def undo(self, erasure_id: int) -> bool:
        """Cancels a pending erasure. Returns False if it is too late."""
        with self._store.transaction(*_CHANGES), self._store.erasures.taken(erasure_id) as plan:
            return plan is not None

    def finish(self, *, only_due: bool = False) -> Receipt | None:
        store, now = self._store, self._store.clock()
        # A due time far ahead means that the clock was set back.
        due = [key for key, at in store.erasures.due_times().items() if not (only_due and now <= at <= now + UNDO_S)]
        receipts = []
        for erasure_id in due:
            with store.transaction(), store.erasures.taken(erasure_id) as plan:
                if plan:
                    receipts.append(self.erase(plan))
                    self.last_receipt = Receipt(*map(sum, zip(*map(astuple, receipts), strict=True)))
        return self.last_receipt if due else None

    def finish_due(self, schedule: Schedule) -> Receipt | None:
        """Erases what can no longer be undone, and schedules a wake-up for each erasure that is still pending."""
        receipt = self.finish(only_due=True)
        for due in self._store.erasures.due_times().values():
            schedule.wake_in(max(0.01, due - self._store.clock()))
        return receipt

    def erase(self, plan: Plan) -> Receipt:
        """Erases everything in the plan at once, in one transaction. Scrubbing the file is left to the background."""
        store, log = self._store, self._store.log
        with store.transaction(*_CHANGES, "erased"):
            for temporary in self._temporary_logs():
                _blank(temporary, self._unseen(temporary, plan, 0))
                temporary.restore_titles()
            cuts = plan.cuts + self._unseen(log, plan, plan.seen_to)
            touched = {cut.place.row for cut in cuts if cut.place.column == TEXT}
            steps = mentions.drawing_on(log, plan.facts, touched)
            facts = [*plan.facts, *self._learned_meanwhile(plan, cuts)]
            lists.keep_ticks(store, {*touched, *plan.messages, *log.ids_in(plan.chats)})
            store.erased.note("message", plan.messages)  # No SQL trigger records an erased summary.
            log.delete(chats=plan.chats, messages=plan.messages)
            messages, titles = _blank(log, cuts)
            in_documents.blank(store, cuts)
            if held := [each for each in store.held.everything() if each.secret.value in plan.exact]:
                held_back.erase_rows(store, held)
            for step in steps:
                _say_it_is_done(log, step)
            for remainder in plan.remainders:
                self._keep(remainder)
            store.documents.delete(plan.documents, plan.folders)
            store.erased.note(FORGOTTEN, facts)
            store.facts.delete(facts)
            store.spaces.delete(plan.spaces)
            log.restore_titles()
            store.erasures.ask_for_scrub()
        return Receipt(len(facts), messages, titles, len(plan.messages), len(plan.chats), len(plan.documents))

    def _unseen(self, log: Log, plan: Plan, seen_to: int) -> list[Cut]:
        """The cuts that the preview could not list: in messages written after it, or in temporary chats."""
        store, later = self._store, mentions.after(log, seen_to)
        facts = {fact.id: fact.text for fact in store.facts.by_id(plan.facts, SCREEN).values()}
        traces = Tracer(store, plan.statements, RevealScorer(), plan.needed).in_log(log, only=later)
        traces = [trace for trace in traces if trace.sure] + exact_traces(log, plan.exact)
        traces += in_documents.replies_drawing_on(log, plan.documents)
        if log is store.log:
            for fact in store.facts.taught_by(later):
                traces += copies.sources(store, fact.id, fact.text, facts, plan.needed) if fact.id in facts else []
        traces = [trace for trace in traces if trace.message and trace.message.id in later]
        traces += copies.in_replies(store, log, facts, traces, plan.messages) if later else []
        return cuts_of([trace for trace in traces if trace.place.row in later])

    def _learned_meanwhile(self, plan: Plan, cuts: list[Cut]) -> list[int]:
        """The ids of facts that were learned from the erased words after the preview was made."""
        spans = defaultdict(list)
        for cut in (cut for cut in cuts if cut.place.column == TEXT):
            spans[cut.place.row].append(cut.span)
        taught = self._store.facts.spans_in(spans)
        late = {fact.id for at, span, fact in taught if fact.id > plan.facts_seen_to and overlaps(span, spans[at])}
        if plan.with_their_facts:
            late |= {fact.id for fact in self._store.facts.taught_only_by(plan.messages)}
        return list(late - set(plan.facts)) if plan.seen_to else []

    def _keep(self, remainder: Remainder) -> None:
        for fact in self._store.facts.by_id([remainder.fact_id], SCREEN).values():
            has_its_date = bool(english.period_in(remainder.text, day_of(fact.said_at)))
            self._store.facts.copy_with_text(
                fact,
                remainder.text,
                event_date=fact.event_date if has_its_date else None,
                valid_until=fact.valid_until if has_its_date or fact.replaced_by else None,
            )


def _blank(log: Log, cuts: list[Cut]) -> tuple[int, int]:
    """Blanks the cuts in the log, and returns how many messages and titles changed."""
    by_place: dict[Place, list[Cut]] = defaultdict(list)
    for cut in cuts:
        by_place[cut.place].append(cut)
    messages, retitled = log.by_id((place.row for place in by_place if place.column in IN_A_MESSAGE), SCREEN), set()
    for message in messages.values():
        changed = {
            place.column.removeprefix("messages."): blanked(text, [cut.span for cut in by_place[place]])
            for place, text in fields_of(message).items()
            if place in by_place
        }
        if "text" in changed and mentions.is_behind_its_title(log, message):
            retitled.add(message.chat_id)  # The store drops a title when its source message changes.
        log.update_message(message.id, entities="", **changed)
    for place, text in places.outside_messages(log).items():
        if place in by_place:
            places.rewrite(log, place, blanked(text, [span for cut in by_place[place] for span in _now_at(cut, text)]))
            retitled |= {place.row} if place.column == TITLE else set()
    return len(messages), len(retitled)


def _now_at(cut: Cut, text: str) -> list[Span]:
    """The cut's spans in the current text. If that has changed since the preview, they are found by whole words."""
    return [cut.span] if text[slice(*cut.span)] == cut.words else exactly(cut.words, text)


def _say_it_is_done(log: Log, step_id: int) -> None:
    """Rewrites a forget tool's step and its reply to say DONE, so the chat no longer says that nothing is erased."""
    step = log.message(step_id, SCREEN)
    request = log.question_of(step) if step and step.role == "tool" else None
    if not step or not request:
        return
    result = step.text[slice(*body_of(step))]
    log.update_message(step.id, text=step.text.removesuffix(result) + DONE)
    for reply in log.by_id(mentions.answers_to(log, [request.id]), SCREEN).values():
        if reply.role == "assistant" and not reply.text.endswith(DONE):
            says_more = english.questions_in(request.text) and reply.text.strip(BLANK) and reply.text != result
            log.update_message(reply.id, text=f"{reply.text}\n\n{DONE}" if says_more else DONE)
