"""Works out everything that an erasure will remove. Changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from assistant.classifiers.revealing import SURE
from assistant.errors import InputError
from assistant.language import english
from assistant.language.english.parts import Split
from assistant.language.likeness import exactly, keys_of, matches
from assistant.language.sentences import sentences
from assistant.language.text import Span, overlaps, storable, without
from assistant.memory.forgetting import copies, exchanges, in_documents
from assistant.memory.forgetting.preview import Passage, Preview, cuts_of, passages_of
from assistant.memory.forgetting.traces import Trace, Tracer, fields_of
from assistant.memory.forgetting.weighing import RevealScorer
from assistant.store import mentions, places
from assistant.store.erasures import Plan, Remainder
from assistant.store.events import LoggedEvent
from assistant.store.lists import ListChange
from assistant.store.log import Log
from assistant.store.records import Fact
from assistant.store.store import Store
from assistant.store.visibility import SCREEN

_MOST_DOUBTFUL = 40
_LONGEST_WISH = 1000


@dataclass(frozen=True)
class ErasureRequest:
    """What the user wants erased."""

    facts: Sequence[int] = ()
    messages: Sequence[int] = ()
    chats: Sequence[int] = ()
    documents: Sequence[int] = ()
    folders: Sequence[int] = ()  # With every document in them.
    part: str = ""  # Of a fact that says several things, only the part with these words.
    statements: Sequence[str] = ()  # Things to forget that need not be facts.
    exact: Sequence[str] = ()  # Such as a secret that was not recognised.
    spared: Sequence[str] = ()  # Details to leave in other messages.
    with_their_facts: bool = False  # Also the facts that were learned only from those messages and chats.


def preview(store: Store, request: ErasureRequest, scorer: RevealScorer) -> Preview:
    request = replace(request, statements=_checked(request.statements), exact=_checked(request.exact))
    seen_to, facts_seen_to = store.log.newest_id(), store.facts.newest_id()
    deleted, whole = {*request.messages, *store.log.ids_in(request.chats)}, store.whole
    chosen = [store.facts.get(fact_id) for fact_id in request.facts]
    if request.with_their_facts:
        chosen += [fact for fact in store.facts.taught_only_by(deleted) if fact not in chosen]
    family = {fact.id: fact for one in chosen for fact in [one, *whole.facts.history(one.id)]}
    # Search only this space, unless what is erased may be in others. Recorded copies are followed in every space.
    if request.exact or any(fact.everywhere or fact.space_id != store.scope.home for fact in family.values()):
        store = whole
    splits = {fact.id: parts for fact in chosen if (parts := split(fact.text, request.part))}
    lost = {fact.id: splits[fact.id].lost if fact.id in splits else fact.text for fact in family.values()}
    statements = list(dict.fromkeys([*lost.values(), *request.statements]))

    tracer = Tracer(store, statements, scorer, request.spared, request.statements)
    others = tracer.in_facts(known=family) | _facts_with(store, request.exact)
    going = lost | {fact.id: statement for fact, (statement, probability) in others.items() if probability >= SURE}
    settled = []
    for fact in (fact for fact in family.values() if not fact.derived):
        kept = splits[fact.id].kept if fact.id in splits else ""
        settled += copies.sources(whole, fact.id, lost[fact.id], going, tracer.needed, kept)
    if not splits:
        settled += exchanges.around(whole, settled, going)
    as_facts = {fact: _as_passage(whole, fact, *found, going, tracer.needed) for fact, found in others.items()}
    ticked = settled + [trace for passage, traces in as_facts.values() if passage.sure for trace in traces]

    found = tracer.in_log(store.log) + exact_traces(store.log, request.exact)
    requests = list(copies.requests_to_forget(store.log, list(going), found, statements))
    if request.statements:  # A statement has no source spans, so widen from the messages that surely reveal it.
        found += exchanges.around(whole, [each for each in found if each.sure and each not in requests], going)
    found += requests
    found += copies.reminders_for(whole, list(going))
    found += copies.later_in_the_chat(store.log, set(request.messages) - set(store.log.ids_in(request.chats)))
    in_folders = [each.id for folder_id in request.folders for each in store.documents.in_folder(folder_id)]
    documents = store.documents.by_id([*request.documents, *in_folders])
    found += in_documents.replies_drawing_on(whole.log, documents)
    if not request.exact:  # Exact words, such as a secret, are blanked in place; their replies are not erased.
        found += copies.in_replies(whole, whole.log, going, [*ticked, *(each for each in found if each.sure)], deleted)
    found = [trace for trace in found if not trace.message or trace.message.id not in deleted]
    in_pages = in_documents.passages_holding(store, statements, list(request.exact), scorer)
    names = in_documents.names_of(store, in_pages)
    passages = [passage for passage, _ in as_facts.values()] + passages_of(found, ticked)
    passages += [replace(each, document=names.get(each.cuts[0].place.row, "")) for each in passages_of(in_pages, [])]

    remainders = [Remainder(fact_id, parts.kept) for fact_id, parts in splits.items()]
    always = Plan(
        list(family),
        list(deleted),
        list(request.chats),
        list(documents),
        list(request.folders),
        cuts_of(settled),
        remainders,
    )
    return Preview(
        replace(
            always,
            statements=statements,
            exact=list(request.exact),
            needed=tracer.needed,
            seen_to=seen_to,
            facts_seen_to=facts_seen_to,
            with_their_facts=request.with_their_facts,
        ),
        [lost[fact.id] for fact in chosen] + list(request.statements),
        [parts.kept for parts in splits.values()],
        [fact.text for fact in family.values() if fact not in chosen],
        _quotes(settled),
        _in_order(passages, request.spared),
        [document.name for document in documents.values() if document.state != "gone"],
        held=len({each.secret.value for each in store.held.everything()} & set(request.exact)),
        diary=_diary_notes(whole, deleted, [*settled, *(trace for trace in found if trace.sure)]),
    )


def _diary_notes(store: Store, deleted: set[int], traces: list[Trace]) -> list[str]:
    cut: dict[int, list[Span]] = {}
    for trace in (each for each in traces if each.place.column == places.TEXT):
        cut.setdefault(trace.place.row, []).extend(trace.spans)
    rows = store.diary_rows_of({*deleted, *cut})
    rows = [
        row for row in rows if row.message_id in deleted or overlaps((row.start, row.stop), cut[row.message_id or 0])
    ]
    events = [row.what for row in rows if isinstance(row, LoggedEvent) and not row.target_id]
    return events + [row.item for row in rows if isinstance(row, ListChange) and row.action == "add"]


def _quotes(settled: list[Trace]) -> list[str]:
    """The text shown for each trace, leaving out any span that lies inside a longer one."""
    shown = {(trace.place, trace.shown): trace.whole[slice(*trace.shown)] for trace in settled}
    return [
        text
        for (place, span), text in shown.items()
        if not any(at == place and other != span and not without([span], [other]) for at, other in shown)
    ]


def for_a_space(store: Store, space_id: int) -> Plan:
    """The plan to erase a space: all that is in it, and what replies in chats moved out of it repeat of that."""
    space, whole = store.in_space(space_id), store.whole
    facts = {fact.id: fact.text for fact in space.facts.everything() if not fact.everywhere}
    chats, documents = [chat.id for chat in space.log.chats()], [each.id for each in space.documents.everything()]
    seen_to, messages = store.log.newest_id(), set(space.log.ids_in(chats))
    traces = copies.in_replies(whole, whole.log, facts, [], messages)
    traces += in_documents.replies_drawing_on(whole.log, documents)
    cuts = cuts_of([trace for trace in traces if trace.place.row not in messages])
    plan = Plan(list(facts), chats=chats, documents=documents, cuts=cuts, spaces=[space_id])
    return replace(plan, seen_to=seen_to, facts_seen_to=store.facts.newest_id())


def _checked(texts: Sequence[str]) -> list[str]:
    if not all(0 < len(text.strip()) <= _LONGEST_WISH for text in texts):
        raise InputError(f"Say what to forget in 1 to {_LONGEST_WISH:,} characters.")
    return [storable(text).strip() for text in texts]


def exact_traces(log: Log, wanted: Sequence[str]) -> list[Trace]:
    if not wanted:
        return []
    messages = log.by_id(mentions.containing(log, "messages", wanted) | mentions.with_unindexed_text(log), SCREEN)
    texts = places.outside_messages(log) | {
        at: text for each in messages.values() for at, text in fields_of(each).items()
    }
    traces = []
    for place, text in texts.items():
        message = messages[place.row] if place.column in places.IN_A_MESSAGE else None
        for span in (span for words in wanted for span in exactly(words, text)):
            around = [sentence for sentence in sentences(text) if overlaps(span, [sentence])]
            traces.append(Trace(place, text, (around[0][0], around[-1][1]), (span,), message=message))
    return traces


def _facts_with(store: Store, wanted: Sequence[str]) -> dict[Fact, tuple[str, float]]:
    facts = store.facts.by_id(mentions.containing(store.log, "facts", wanted), SCREEN).values()
    return {fact: (words, 1.0) for fact in facts for words in wanted if exactly(words, fact.text)}


def split(fact: str, unwanted: str) -> Split | None:
    """Splits a fact into the part to erase and the part to keep. None if nothing can be kept."""
    keys = keys_of(unwanted)
    parts = english.split_off(fact, lambda words: max((each.key.rarity for each in matches(keys, words)), default=0))
    rarest = max(keys, key=lambda key: key.rarity, default=None)
    return parts if parts and rarest and not matches((rarest,), parts.kept) else None


def _as_passage(
    store: Store, fact: Fact, statement: str, probability: float, going: dict[int, str], needed: list[str]
) -> tuple[Passage, list[Trace]]:
    """The passage and traces for another fact that reveals the statement. If it can be split, only a part is erased."""
    lost, kept = (not fact.derived and split(fact.text, statement)) or (fact.text, "")
    traces = [] if fact.derived else copies.sources(store, fact.id, lost, going, needed, kept)
    return Passage("fact", fact.text, kept, probability >= SURE, fact.said_at, cuts_of(traces), [fact.id]), traces


def _in_order(passages: list[Passage], spared: Sequence[str]) -> list[Passage]:
    def is_spared(passage: Passage) -> bool:
        blanked = " ".join(cut.words for cut in passage.cuts)
        return any(exactly(detail, f"{blanked} {passage.text if passage.facts else ''}") for detail in spared if detail)

    passages = [replace(passage, sure=False) if is_spared(passage) else passage for passage in passages]
    return [each for each in passages if each.sure] + [
        each
        for is_a_document in (False, True)
        for each in [p for p in passages if not p.sure and bool(p.document) == is_a_document][:_MOST_DOUBTFUL]
    ]
