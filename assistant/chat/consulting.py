"""Decides whether a message is about the user's documents, and which passages its reply gets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assistant.classifiers import tagger
from assistant.language import english
from assistant.language.query import Query
from assistant.language.words import language_of, terms
from assistant.memory import bars
from assistant.memory.recall.from_documents import named_in, passages_in
from assistant.store.log import Log
from assistant.store.records import Hit
from assistant.store.store import Store
from models.protocols import Encoders

_CONSIDERED = 6
# The reranker gives about -11 to what has nothing to do with a question, and over 0 to a plain answer.
_LEAST_LOGIT, _LEAST_LOGIT_IF_MEANT = -3.0, -9.0
_FEW_PAGES = 10
_BEHIND_THE_BEST = 6.0
# It reads English alone. Otherwise it takes this cosine, or a little less if the documents are meant.
_LEAST_SIMILARITY = (0.745, 0.70)
_ACROSS_LANGUAGES = 0.035  # A translation lies this much further off.
_MOST_CITED = 3
_LONGEST_BARE_ANSWER = 8  # Characters. "Yes." rests on a passage, though it repeats none of its words.


@dataclass(frozen=True)
class Shelf:
    """The documents of one database that a chat may use. A temporary chat has a database of its own."""

    log: Log
    paths: dict[int, str]
    attached: list[int]


@dataclass(frozen=True)
class Consulted:
    passages: Sequence[Hit] = ()
    were_asked: bool = False  # The user plainly asked what the documents say.
    are_attached: bool = False


def shelves_for(store: Store, log: Log, chat_id: int | None) -> list[Shelf]:
    """With its memory off, a chat has only what is attached to it."""
    attached = {document.id: document.path for document in log.documents.attached_to(chat_id)}
    kept = store.documents.paths_for_all_chats() if chat_id is None or log.chat(chat_id).memory_on else {}
    if log.is_temporary:
        shelves = [Shelf(log, attached, list(attached)), Shelf(store.log, kept, [])]
    else:
        shelves = [Shelf(log, kept | attached, list(attached))]
    return [shelf for shelf in shelves if shelf.paths]


def consult(store: Store, shelves: list[Shelf], query: Query, encoders: Encoders, count: int) -> Consulted:
    if not shelves:
        return Consulted()
    points, are_attached = english.points_at_documents(query.text), any(shelf.attached for shelf in shelves)
    asks_nothing = tagger.only_tells(query.text, encoders) or (
        len(query.words) < 2 and not english.is_question(query.text)
    )
    if asks_nothing and not points and not are_attached:
        return Consulted()
    vector, hits, meant = encoders.embed([query.text], "query")[0], [], set[int]()
    without_figures = " ".join(word for word in query.words if not word.isdigit())  # A year alone names no file.
    for shelf in shelves:
        meant.update(
            shelf.paths if points and not are_attached else shelf.attached, named_in(without_figures, shelf.paths)
        )
        hits += passages_in(shelf.log, shelf.paths, query, vector, encoders, _CONSIDERED)
        if 0 < len(shelf.attached) < len(shelf.paths):  # A large library must not crowd them out.
            own = {document_id: shelf.paths[document_id] for document_id in shelf.attached}
            hits = passages_in(shelf.log, own, query, vector, encoders, _CONSIDERED) + hits[: _CONSIDERED // 2]
    hits = _reranked(list({hit.text: hit for hit in hits}.values()), query, encoders)
    # The more pages there are, the better the best of them fits by chance.
    chance = math.log10(max(1, sum(len(shelf.log.pages.ids_in(shelf.paths)) for shelf in shelves) / _FEW_PAGES))
    chosen = [hit for hit in hits if _bears_on(query, hit, chance, is_meant=hit.document_id in meant)]
    best = max((hit.relevance for hit in chosen if hit.relevance is not None), default=0)
    chosen = [hit for hit in chosen if hit.relevance is None or hit.relevance >= best - _BEHIND_THE_BEST]
    return Consulted(bars.off_barred_topics(store, encoders, chosen[:count]), points, are_attached)


def cited(reply: str, given: list[Hit]) -> list[Hit]:
    """Of the passages that a reply was given, those that it seems to draw on: the best of each document, at least."""
    said = terms(reply)
    shared = {hit: len(said & terms(hit.text)) for hit in given if hit.file}
    most = max(shared.values(), default=0)
    could_share_words = len(reply.strip()) > _LONGEST_BARE_ANSWER and all(
        language_of(hit.text) == language_of(reply) for hit in shared
    )
    if could_share_words and not most:  # It says that they do not say.
        return []
    pages: dict[str, Hit] = {}
    for hit in sorted(shared, key=lambda hit: -shared[hit]):
        is_a_new_document = all(hit.document_id != other.document_id for other in pages.values())
        if 2 * shared[hit] >= most and (len(pages) < _MOST_CITED or is_a_new_document):
            pages.setdefault(hit.citation, hit)
    return list(pages.values())


def _reranked(hits: list[Hit], query: Query, encoders: Encoders) -> list[Hit]:
    english = [hit for hit in hits if query.english and language_of(hit.text) == "en"]
    logits = encoders.rerank(query.text, [hit.with_heading for hit in english]).tolist() if english else []
    ranked = [replace(hit, relevance=logit) for hit, logit in zip(english, logits, strict=True)]
    ranked += [hit for hit in hits if hit not in english]
    return sorted(ranked, key=lambda hit: -(hit.relevance or 0) / 2 - hit.score)


def _bears_on(query: Query, hit: Hit, chance: float, *, is_meant: bool) -> bool:
    if is_meant and hit.page and hit.page == english.page_named_in(query.text):
        return True
    if hit.relevance is not None:
        return hit.relevance >= (_LEAST_LOGIT_IF_MEANT if is_meant else _LEAST_LOGIT + chance)
    if not hit.similarity:  # It has no vector yet.
        return is_meant
    is_translated = not query.english and language_of(query.text) != language_of(hit.text)
    return hit.similarity >= _LEAST_SIMILARITY[is_meant] - _ACROSS_LANGUAGES * is_translated
