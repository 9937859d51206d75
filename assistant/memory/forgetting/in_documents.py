"""Finds what to erase around documents: the replies that drew on one, and the passages that reveal a fact."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from assistant.classifiers.revealing import Suspect
from assistant.language.likeness import coverage, exactly, matches
from assistant.language.sentences import sentences
from assistant.language.text import BLANK, Span, blanked, overlaps
from assistant.memory.forgetting.traces import Trace, fields_of, telling_keys
from assistant.memory.forgetting.weighing import RevealScorer
from assistant.memory.repeats import reply_sentences_repeating
from assistant.store import mentions
from assistant.store.citations import replies_citing
from assistant.store.erasures import Cut
from assistant.store.log import Log
from assistant.store.places import FEEDBACK, HEADING, IN_A_PAGE, PAGE, TEXT, THINKING, Place
from assistant.store.records import Message, Page, page_hit
from assistant.store.rulings import BLANKED
from assistant.store.store import Store
from assistant.store.visibility import SCREEN

_IN_A_WINDOW = 40  # replies
_RARE = 0.4
_PAGES_LOOKED_AT = 12
_SENTENCES_A_PAGE = 2
_MOST_STATEMENTS = 20
_OFFERED = 0.5  # Below SURE: a document's passages are offered, but never ticked by default.
_MOST_OF_ITS_WORDS = 0.75


def replies_drawing_on(log: Log, document_ids: Iterable[int]) -> list[Trace]:
    """Traces covering each whole reply that was given a passage of these documents, as it may paraphrase it.

    Later replies in its chat could read it and its passages, so they lose the sentences that repeat either.
    """
    document_ids = list(document_ids)
    citing = log.by_id(replies_citing(log, document_ids), SCREEN)
    traces = [trace for reply in citing.values() for trace in _whole(reply)]
    for reply in citing.values():
        sources = [reply.text, *log.pages.texts_given_to(reply.id, document_ids)]
        for later in mentions.later_replies(log, reply, _IN_A_WINDOW):
            traces += _repeating(log, later, sources) if later.id not in citing else []
    return traces


def passages_holding(store: Store, statements: list[str], exact: list[str], scorer: RevealScorer) -> list[Trace]:
    """The sentences of documents that give a statement away, and wherever one has the `exact` words."""
    traces: dict[tuple[Place, Span], Trace] = {}
    doubtful: dict[Suspect, list[Trace]] = defaultdict(list)
    for statement in [*statements, *exact][:_MOST_STATEMENTS]:
        keys = telling_keys(statement)
        for page in store.pages.best_with_any_of([key.text for key in keys], _PAGES_LOOKED_AT):
            for place, text in _fields_of(page).items():
                if statement in exact:
                    traces |= {(place, each.spans[0]): each for each in _with_the_words(place, text, statement)}
                    continue
                spans = sorted(sentences(text), key=lambda span: -coverage(keys, matches(keys, text[slice(*span)])))
                for rank, span in enumerate(spans):
                    trace, line = Trace(place, text, span, (span,), _OFFERED), text[slice(*span)]
                    shared = [match for match in matches(keys, line) if not match.inside_a_word]
                    if any(match.key.unique for match in shared) or coverage(keys, shared) >= _MOST_OF_ITS_WORDS:
                        traces[place, span] = trace
                    elif shared and rank < _SENTENCES_A_PAGE:
                        doubtful[Suspect(statement, line[:400], by_user=True, in_a_chat=False)].append(trace)
    for suspect, probability in zip(doubtful, replace(scorer, model=None).probabilities(list(doubtful)), strict=True):
        traces |= {(each.place, each.shown): each for each in doubtful[suspect] if probability >= _OFFERED}
    return list(traces.values())


def names_of(store: Store, traces: Iterable[Trace]) -> dict[int, str]:
    """The citation (document name and page) for each trace that is in a document, by page id."""
    pages = store.pages.by_id(trace.place.row for trace in traces if trace.place.column in IN_A_PAGE)
    return {page_id: page_hit(page, (0, 0)).citation for page_id, page in pages.items()}


def blank(store: Store, cuts: list[Cut]) -> None:
    """Blanks the cuts in stored pages, and records their words so that they stay blank whenever a file is read."""
    cuts = [cut for cut in cuts if cut.place.column in IN_A_PAGE]
    for cut in cuts:
        store.rulings.add(BLANKED, cut.words)
    for page in store.pages.by_id(cut.place.row for cut in cuts).values():
        for place, text in _fields_of(page).items():
            if spans := [span for cut in cuts if cut.place == place for span in exactly(cut.words, text)]:
                store.pages.rewrite(page.id, **{place.column.removeprefix("pages."): blanked(text, spans)})


def _fields_of(page: Page) -> dict[Place, str]:
    return {Place(PAGE, page.id): page.text, Place(HEADING, page.id): page.heading}


def _with_the_words(place: Place, text: str, words: str) -> Iterator[Trace]:
    for span in exactly(words, text):
        around = [sentence for sentence in sentences(text) if overlaps(span, [sentence])]
        yield Trace(place, text, (around[0][0], around[-1][1]), (span,))


def _whole(reply: Message) -> Iterator[Trace]:
    for place, text in fields_of(reply).items():
        if place.column != FEEDBACK and text.strip(BLANK):
            yield Trace(place, text, (0, len(text)), ((0, len(text)),), message=reply)


def _repeating(log: Log, reply: Message, sources: list[str]) -> list[Trace]:
    asked = log.question_of(reply)
    spans = {
        span
        for text in sources
        for span in reply_sentences_repeating(reply, text, asked.text if asked else "", least_rarity=_RARE)
    }
    traces = [Trace(Place(TEXT, reply.id), reply.text, span, (span,), message=reply) for span in sorted(spans)]
    return traces + [trace for trace in _whole(reply) if trace.place.column == THINKING]
