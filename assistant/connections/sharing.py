"""Shares memory with another app. Its permission is checked at every call, so revoking it works at once."""

from collections.abc import Sequence

from assistant.categories import CATEGORIES
from assistant.classifiers import tagger, topics
from assistant.diary import log
from assistant.diary.lists import Item
from assistant.errors import InputError
from assistant.event_kinds import ON_HEALTH
from assistant.language import query
from assistant.language.days import Period, day_of
from assistant.language.likeness import coverage, matches
from assistant.language.text import storable
from assistant.memory import topic_filter
from assistant.memory.editing import Editor, checked_fact
from assistant.memory.forgetting.traces import telling_keys
from assistant.memory.indexing import embed_pending_facts
from assistant.memory.recall.quoting import quotable
from assistant.memory.recall.search import Search
from assistant.store.connections import App
from assistant.store.events import LoggedEvent
from assistant.store.lists import ListChange
from assistant.store.records import Hit, message_hit
from assistant.store.store import Store
from assistant.store.visibility import MEMORY, SCREEN, Scope
from models.protocols import Encoders

_ON_HEALTH = 0.9
SENSITIVE = frozenset({"health", "safety"})
USUAL_KINDS = frozenset(CATEGORIES) - SENSITIVE

_GIVEN, _CONSIDERED, _PASSAGES = 8, 12, 4
_LONGEST_QUERY = 2000
_MOST_WAITING, _MOST_EVENTS = 200, 500
_UNRELATED_PASSAGE = -8  # in the reranker's logits
_TELLING, _MOST_OF_IT = 0.35, 0.5  # Thresholds: one word's rarity, and the share of a fact's words that match.


def allowed(store: Store, name: str) -> App:
    app = store.apps.find(name)
    if not app or not app.active:
        raise InputError(f"“{name[:60]}” is not allowed to use this memory; allow it on Tuckaway's Connections page.")
    return app


def search(store: Store, encoders: Encoders, name: str, text: str) -> list[Hit]:
    app, parsed = allowed(store, name), query.parse(storable(text[:_LONGEST_QUERY]), day_of(store.clock()))
    if not parsed.text:
        raise InputError("The query is empty; say what to look for.")
    space, shared = store.in_space(app.space_id), store.within(Scope(space=app.space_id, categories=app.kinds))
    while embed_pending_facts(space, encoders):  # This also gives a category to facts that were added by hand.
        pass
    topic_filter.screen_facts(space, encoders)

    def shape(hit: Hit) -> Hit | None:
        if hit.kind == "fact":
            return None if hit.outdated else hit
        # Share only user messages already learned from: others have no category yet, and a reply may repeat anything.
        is_known = hit.kind == "message" and hit.role == "user" and not store.jobs.is_queued("learn", hit.id)
        return quotable(space, parsed, hit) if is_known and not _is_about_the_diary(space, app, hit) else None

    sources = ["facts", "messages"] if app.reads_chats else ["facts"]
    found = Search(shared, encoders, parsed).hits(_CONSIDERED, sources, shape=shape)
    hits = list({hit.text: hit for hit in found if not _holds_the_withheld(space, encoders, app, hit)}.values())[
        :_GIVEN
    ]
    if app.reads_documents:
        passages = Search(space, encoders, parsed).hits(_PASSAGES, ["documents"])
        logits = encoders.rerank(parsed.text, [hit.with_heading for hit in passages]).tolist() if passages else []
        related = [
            hit for hit, logit in zip(passages, logits, strict=True) if logit > _UNRELATED_PASSAGE or not parsed.english
        ]
        hits += topic_filter.off_barred_topics(space, encoders, related)
    with store.transaction():  # The user may have revoked it, or forgotten something, during the search.
        if allowed(store, name) != app:
            raise InputError("This app's permission has just changed; search again.")
        hits = [hit for hit in hits if _still_stands(space, hit)]
        store.apps.note_reads(app, hits)
    return hits


def open_items(store: Store, encoders: Encoders, name: str) -> list[Item]:
    app, space = _reading_lists(store, name)
    items = topic_filter.open_items(space, encoders, topic_filter.list_items(space, encoders))
    _note_rows_read(space, app, [item.changes[0] for item in items])
    return items


def events_in(store: Store, encoders: Encoders, name: str, period: Period) -> list[LoggedEvent]:
    """Returns the newest logged events in `period`. Health events also need the app's health permission."""
    app, space = _reading_lists(store, name)
    if topic_filter.are_set(space):
        topic_filter.screen_messages(
            space, encoders, (each.message_id or 0 for each in log.events_in(space, period, MEMORY))
        )
    events = [each for each in log.events_in(space, period, MEMORY) if not each.struck]
    events = [each for each in events if each.kind not in ON_HEALTH or "health" in app.kinds][-_MOST_EVENTS:]
    events = topic_filter.off_barred(space, encoders, events, lambda event: event.what)
    _note_rows_read(space, app, events)
    return events


def _reading_lists(store: Store, name: str) -> tuple[App, Store]:
    app = allowed(store, name)
    if not app.reads_lists:
        raise InputError(f"“{app.name}” may not read lists or the log; allow that on Tuckaway's Connections page.")
    return app, store.in_space(app.space_id)


def _note_rows_read(space: Store, app: App, rows: Sequence[LoggedEvent | ListChange]) -> None:
    messages = space.log.by_id((row.message_id or 0 for row in rows), MEMORY).values()
    space.apps.note_reads(app, [message_hit(message, ()) for message in messages])


def _is_about_the_diary(space: Store, app: App, hit: Hit) -> bool:
    """True if the hit is a message that logged an event or changed a list, and the app may not read those."""
    return hit.kind == "message" and not app.reads_lists and bool(space.diary_rows_of([hit.id]))


def propose(store: Store, name: str, text: str) -> None:
    """Adds an app's fact to Review. A known fact is skipped silently, so that the app cannot probe for hidden facts."""
    with store.transaction():
        app = allowed(store, name)
        if not app.writes:
            raise InputError(
                f"“{app.name}” may only read this memory; that can be changed on Tuckaway's Connections page."
            )
        space, text = store.in_space(app.space_id), checked_fact(text, keep_secrets=False)
        if sum(fact.added_by == app.name for fact in space.facts.awaiting_review()) >= _MOST_WAITING:
            raise InputError(
                f"{_MOST_WAITING} facts from this app are waiting in Review; add more once they are settled."
            )
        if not Editor(space).same_as(text):
            space.facts.update(Editor(space).add(text, status="review").id, added_by=app.name)


def _holds_the_withheld(space: Store, encoders: Encoders, app: App, hit: Hit) -> bool:
    """True if the hit reveals a category that the app may not read. The store's own filter misses mere mentions."""
    withheld = frozenset(CATEGORIES) - app.kinds
    if hit.kind == "fact":  # Unrelated facts share names, so a fact is checked only for the sensitive categories.
        withheld &= SENSITIVE
    message = space.log.message(hit.id, SCREEN) if hit.kind != "fact" else None
    text = message.text if message else hit.text
    for fact in space.facts.of_kinds(withheld):
        keys = telling_keys(fact.text)
        shared = [match for match in matches(keys, text) if not match.inside_a_word and match.key.text != fact.subject]
        if coverage(keys, shared) >= _MOST_OF_IT or any(match.key.rarity >= _TELLING for match in shared):
            return True
    sensitive = withheld & SENSITIVE
    if "health" in sensitive and topics.probabilities([("health", hit.text)], encoders)[0] >= _ON_HEALTH:
        return True
    return bool(sensitive and topic_filter.of_kinds(tagger.read_one(hit.text, encoders), sensitive))


def _still_stands(space: Store, hit: Hit) -> bool:
    if hit.kind == "document":
        return bool(space.pages.by_id([hit.id]))
    return bool((space.facts if hit.kind == "fact" else space.log).by_id([hit.id], MEMORY))
