"""Decides whether a message is about the user's documents, and which passages its reply gets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assistant.chat import uses
from assistant.classifiers import tagger
from assistant.language import english
from assistant.language.query import Query
from assistant.language.words import content_words, language_of, terms
from assistant.memory import topic_filter
from assistant.memory.recall.from_documents import named_in, passages_in
from assistant.store.log import Log
from assistant.store.records import Hit
from assistant.store.store import Store
from assistant.store.visibility import OWN_CHAT
from models.protocols import Encoders

_CONSIDERED = 6
# The reranker gives about -11 to what has nothing to do with a question, and over 0 to a plain answer.
_LEAST_LOGIT, _LEAST_LOGIT_IF_MEANT = -3.0, -9.0
_FEW_PAGES = 10
_BEHIND_THE_BEST = 6.0
_LEAST_LOGIT_IF_FOLLOWED = -6.0
# The cosine of a plain answer, and the logits that one unit of it is worth.
_IN_ONE_LANGUAGE, _ACROSS_LANGUAGES = (0.748, 150), (0.53, 30)
_TITLE = 150  # characters
_MOST_CITED, _GUESSED = 3, 2
_LAST_FEW = 5  # messages
_LONGEST_BARE_ANSWER = 8  # Characters. "Yes." rests on a passage, though it repeats none of its words.


@dataclass(frozen=True)
class DocumentSet:
    """The documents of one database that a chat may use. A temporary chat has a database of its own."""

    log: Log
    paths: dict[int, str]
    attached: list[int]
    last_cited: list[int]  # Those that the chat's last few replies drew on.

    @property
    def in_hand(self) -> list[int]:
        return list(dict.fromkeys(self.last_cited + self.attached))


@dataclass(frozen=True)
class Consulted:
    passages: Sequence[Hit] = ()
    were_asked: bool = False  # The user plainly asked what the documents say.
    are_attached: bool = False
    is_a_guess: bool = False  # The passages are only the nearest of a short attachment.


def document_sets_for(store: Store, log: Log, chat_id: int | None) -> list[DocumentSet]:
    """Returns the documents that a chat may use, by database. With memory off, only its attachments."""
    attached = {document.id: document.path for document in log.documents.attached_to(chat_id)}
    kept = store.documents.paths_for_all_chats() if chat_id is None or log.chat(chat_id).memory_on else {}
    parts = [(log, attached), (store.log, kept)] if log.is_temporary else [(log, kept | attached)]
    last_cited = _last_cited(store, log, chat_id) if chat_id and (kept or attached) else []
    return [
        DocumentSet(
            own, paths, [each for each in attached if each in paths], [each for each in last_cited if each in paths]
        )
        for own, paths in parts
        if paths
    ]


def _last_cited(store: Store, log: Log, chat_id: int) -> list[int]:
    """Returns the id of the document that the latest citing reply drew on most, as a list of one or none."""
    replies = [each for each in log.messages(chat_id, limit=_LAST_FEW, audience=OWN_CHAT) if each.role == "assistant"]
    given = uses.of_replies(store, log, (reply.id for reply in replies))
    for reply in sorted(replies, key=lambda each: -each.id):
        if sources := cited(reply.text, [use.hit for use in given.get(reply.id, [])]):
            return [sources[0].document_id or 0]
    return []


def consult(store: Store, document_sets: list[DocumentSet], query: Query, encoders: Encoders, count: int) -> Consulted:
    """Returns up to `count` passages that bear on the message."""
    if not document_sets:
        return Consulted()
    points, are_attached = (
        english.points_at_documents(query.text),
        any(document_set.attached for document_set in document_sets),
    )
    asks_nothing = tagger.only_tells(query.text, encoders) or (
        len(query.words) < 2 and not english.is_question(query.text)
    )
    if asks_nothing and not points and not are_attached:
        return Consulted()
    own = replace(query, text=query.own_text, words=content_words(query.own_text) or query.words, leaning="")
    named = _named_by(own, document_sets)
    meant = {
        *named,
        *(each for s in document_sets for each in (s.paths if points and not are_attached else s.attached)),
    }
    if not named and any(document_set.last_cited for document_set in document_sets):
        chosen = _for_a_follow_up(document_sets, query, own, encoders, meant)
    else:
        chosen = _bearing(_found(document_sets, query, encoders, named), query, document_sets, meant)
    if not chosen and are_attached and not asks_nothing:
        guesses = _from_short_attachments(document_sets, own, encoders)
        return Consulted(
            topic_filter.off_barred_topics(store, encoders, guesses), points, are_attached, is_a_guess=True
        )
    best = max((hit.relevance for hit in chosen if hit.relevance is not None), default=0)
    chosen = [hit for hit in chosen if hit.relevance is None or hit.relevance >= best - _BEHIND_THE_BEST]
    return Consulted(topic_filter.off_barred_topics(store, encoders, chosen[:count]), points, are_attached)


def _from_short_attachments(document_sets: list[DocumentSet], query: Query, encoders: Encoders) -> list[Hit]:
    """Returns their nearest passages. "How much is this?" has none of a receipt's words, and can mean nothing else."""
    vector, hits = encoders.embed([query.text], "query")[0], []
    for each in document_sets:
        short = {
            doc.id: doc.path for doc in each.log.documents.by_id(each.attached).values() if doc.pages <= _FEW_PAGES
        }
        hits += passages_in(each.log, short, query, vector, _GUESSED)
    return hits[:_GUESSED]


def _for_a_follow_up(
    document_sets: list[DocumentSet], query: Query, own: Query, encoders: Encoders, meant: set[int]
) -> list[Hit]:
    """Returns a follow-up's hits, favouring the last cited document. `own` is `query` without the earlier message."""
    followed, leans = (
        {each for document_set in document_sets for each in document_set.last_cited},
        english.leans_on_the_last(own.text),
    )
    hits = _found(document_sets, own, encoders, [])
    if turned := {hit.document_id or 0 for hit in hits if _is_titled(hit, own, document_sets)}:
        # "What about the hotel?" takes its topic from the last question.
        hits = _found(document_sets, query, encoders, list(turned)) if query.leaning else hits
        if there := _bearing(
            [hit for hit in hits if hit.document_id in turned], own, document_sets, turned if leans else meant
        ):
            return there
    staying = _bearing([hit for hit in hits if hit.document_id in followed], own, document_sets, followed)
    if leans:
        return staying
    staying = [hit for hit in staying if hit.document_id in meant or (hit.relevance or 0) >= _LEAST_LOGIT_IF_FOLLOWED]
    anywhere, own_best = (
        _bearing(hits, own, document_sets, meant),
        max((hit.relevance or 0 for hit in staying), default=0),
    )
    is_outdone = any((hit.relevance or 0) > max(0, own_best + _BEHIND_THE_BEST) for hit in anywhere)
    return staying if staying and not is_outdone else anywhere


def _bearing(hits: list[Hit], query: Query, document_sets: list[DocumentSet], meant: set[int]) -> list[Hit]:
    """Returns the hits that are relevant enough. The threshold is lower for the documents in `meant`."""
    # The threshold rises with the number of pages, as the best of many can score well by chance.
    chance = math.log10(
        max(
            1,
            sum(len(document_set.log.pages.ids_in(document_set.paths)) for document_set in document_sets) / _FEW_PAGES,
        )
    )

    def bears(hit: Hit) -> bool:
        if hit.relevance is None or (hit.page and hit.page == english.page_named_in(query.text)):
            return hit.document_id in meant
        return hit.relevance >= (_LEAST_LOGIT_IF_MEANT if hit.document_id in meant else _LEAST_LOGIT + chance)

    return list(filter(bears, hits))


def cited(reply: str, given: list[Hit]) -> list[Hit]:
    """Returns the given passages that the reply seems to draw on, judged by the words that they share."""
    if rows := [hit for hit in given if hit.is_rows]:
        return rows[:1]
    said = terms(reply)
    shared = {hit: len(said & terms(hit.text)) for hit in given if hit.file}
    most = max(shared.values(), default=0)
    could_share_words = len(reply.strip()) > _LONGEST_BARE_ANSWER and all(
        language_of(hit.text) == language_of(reply) for hit in shared
    )
    if could_share_words and not most:  # The reply probably says that the documents have no answer.
        return []
    pages: dict[str, Hit] = {}
    for hit in sorted(shared, key=lambda hit: -shared[hit]):
        is_a_new_document = all(hit.document_id != other.document_id for other in pages.values())
        if 2 * shared[hit] >= most and (len(pages) < _MOST_CITED or is_a_new_document):
            pages.setdefault(hit.citation, hit)
    return list(pages.values())


def _named_by(query: Query, document_sets: list[DocumentSet]) -> list[int]:
    without_figures = " ".join(word for word in query.words if not word.isdigit())  # A year alone names no file.
    return [each for document_set in document_sets for each in named_in(without_figures, document_set.paths)]


def _found(document_sets: list[DocumentSet], query: Query, encoders: Encoders, named: list[int]) -> list[Hit]:
    """Returns ranked passages. Attached, cited and named documents are also searched apart, so none is crowded out."""
    vector, hits = encoders.embed([query.text], "query")[0], []
    for document_set in document_sets:
        in_hand = {
            each: document_set.paths[each] for each in document_set.in_hand + named if each in document_set.paths
        }
        if 0 < len(in_hand) < len(document_set.paths):
            hits += passages_in(document_set.log, in_hand, query, vector, _CONSIDERED * 2 // 3)
        hits += passages_in(document_set.log, document_set.paths, query, vector, _CONSIDERED)
    hits = list({hit.text: hit for hit in hits}.values())
    in_english = [hit for hit in hits if query.english and language_of(hit.text) == "en"]
    reranked = encoders.rerank(query.text, [hit.with_heading for hit in in_english]).tolist() if in_english else []
    logits = dict(zip(in_english, reranked, strict=True))
    for hit in in_english:  # The reranker underrates a short follow-up, which has few of its passage's words.
        if any(hit.document_id in document_set.last_cited for document_set in document_sets):
            logits[hit] = max(logits[hit], _as_a_logit(hit) or logits[hit])
    ranked = [replace(hit, relevance=logits.get(hit, _as_a_logit(hit))) for hit in hits]
    return sorted(ranked, key=lambda hit: -(hit.relevance or 0) / 2 - hit.score)


def _as_a_logit(hit: Hit) -> float | None:
    """Maps a hit's cosine onto the logit scale of the English-only reranker. None if it has no embedding yet."""
    plain_answer, slope = _ACROSS_LANGUAGES if hit.is_translated else _IN_ONE_LANGUAGE
    return slope * (hit.similarity - plain_answer) if hit.similarity else None


def _is_titled(hit: Hit, query: Query, document_sets: list[DocumentSet]) -> bool:
    """True if the query has a word that is in the title of the hit's document and nowhere in the last cited one."""
    document_set = next(each for each in document_sets if hit.document_id in each.paths)
    title = terms(document_set.log.pages.opening_of(hit.document_id or 0)[:_TITLE].partition("\n")[0])
    said = [word for word in query.words if terms(word) & title]
    return any(
        not any(each.log.pages.keyword_scores([word], 1, each.last_cited) for each in document_sets) for word in said
    )
