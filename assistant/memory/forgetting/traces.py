"""Finds the facts and sentences that give a statement away, wherever they came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from assistant.attributes import RELATION
from assistant.classifiers.revealing import SURE, Suspect, is_in_a_longer_name
from assistant.language import english
from assistant.language.likeness import Key, Match, coverage, exactly, keys_of, matches
from assistant.language.sentences import passages, sentences, trimmed
from assistant.language.text import BLANK, Span, overlaps, without
from assistant.language.words import commonness, content_words, is_unspaced, words
from assistant.memory.forgetting.weighing import OFFERED, RevealScorer
from assistant.store import mentions, places
from assistant.store.log import Log
from assistant.store.places import FEEDBACK, TEXT, THINKING, Place
from assistant.store.records import Fact, Message
from assistant.store.store import Store
from assistant.store.visibility import SCREEN
from models.protocols import Vectors

_NEAREST = 12
_NAMES_A_TOPIC = 4.0  # on the Zipf scale
_SEARCHED_BY_MEANING = 20  # statements
_OPENING = 4  # letters of a word's prefix to search by: an inflection or a typo seldom comes earlier


@dataclass(frozen=True)
class Trace:
    """A span of stored text to show in the preview, and the spans within it to blank."""

    place: Place
    whole: str
    shown: Span
    spans: tuple[Span, ...]
    probability: float = 1.0
    message: Message | None = None

    @property
    def sure(self) -> bool:
        return self.probability >= SURE


@dataclass(frozen=True)
class _Candidate:
    trace: Trace
    suspect: Suspect
    found: list[Match]  # Counted from the start of the sentence.


def telling_keys(statement: str) -> tuple[Key, ...]:
    """The statement's keys that are rare enough to search by: the "tea" of "I like tea", but not the "like"."""
    keys = keys_of(statement)
    floor = min(0.3, max((key.rarity for key in keys), default=0) / 2)
    return tuple(key for key in keys if key.rarity >= floor)


def fields_of(message: Message) -> dict[Place, str]:
    fields = {TEXT: message.text, THINKING: message.thinking, FEEDBACK: message.feedback}
    return {Place(column, message.id): text for column, text in fields.items() if text}


class Tracer:
    """Finds the facts and sentences that reveal the statements. `needed` are details that must not be blanked.

    The user spared those details, or a kept fact has them. `topics` are the statements that are not stored facts.
    """

    def __init__(
        self,
        store: Store,
        statements: list[str],
        scorer: RevealScorer,
        needed: Iterable[str] = (),
        topics: Sequence[str] = (),
    ) -> None:
        self._store, self._statements, self._scorer = store, statements, scorer
        self.needed, self._topics = list(needed), topics
        self._vectors: dict[str, Vectors] = {}
        if scorer.encoders and statements:
            searched = statements[:_SEARCHED_BY_MEANING]
            self._vectors = dict(zip(searched, scorer.encoders.embed(searched, "passage"), strict=True))

    def in_facts(self, known: Iterable[int]) -> dict[Fact, tuple[str, float]]:
        """Maps other facts to the statement that each reveals and the probability. Call first: it fills `needed`."""
        store, pairs, known = self._store, [], set(known)
        for statement in self._statements:
            ids = self._with_its_words(store.log, "facts", statement)
            if statement in self._vectors:
                ids.update(store.fact_index.nearest(self._vectors[statement], _NEAREST))
            pairs += [(fact, statement) for fact in store.facts.by_id(ids - known, SCREEN).values()]
        found: dict[Fact, tuple[str, float]] = {}
        judged = self._scorer.probabilities([Suspect(statement, fact.text, by_user=True) for fact, statement in pairs])
        for (fact, statement), probability in zip(pairs, judged, strict=True):
            probability = (
                1.0 if _has_the_same_words(fact.text, statement) else _for_a_fact(fact, statement, probability)
            )
            if probability >= max(OFFERED, found.get(fact, ("", 0.0))[1]):
                found[fact] = statement, probability
        found |= {
            fact: (topic, 1.0) for topic in self._topics for fact in self._told_with(topic) if fact.id not in known
        }
        for fact, statement in pairs:
            if found.get(fact, ("", 0.0))[1] < SURE:
                self.needed += [name for name in _names_needed_by(fact, statement) if name not in self.needed]
        return found

    def _told_with(self, topic: str) -> Iterator[Fact]:
        """Yields each fact that was the only one in a sentence that names the topic, though it lacks that name itself.

        "I owe Jo 900 from bingo" teaches a debt, and is what "the bingo thing" means.
        """
        store, name = self._store, _naming_key(topic)
        messages = store.log.by_id(self._with_its_words(store.log, "messages", topic) if name else [], SCREEN)
        taught = [each for each in store.facts.spans_in(messages) if not each.fact.derived]
        for message in messages.values():
            for span in (each for each in sentences(message.text) if matches(name, message.text[slice(*each)])):
                facts = {each.fact for each in taught if each.message_id == message.id and overlaps(each.span, [span])}
                facts = {fact for fact in facts if fact.attribute != RELATION}
                yield from (fact for fact in facts if len(facts) == 1 and not fact.is_vital)

    def in_log(self, log: Log, only: set[int] | None = None) -> list[Trace]:
        """Traces in the log that reveal a statement. Skips a fact's source spans: they share that fact's fate."""
        candidates: list[_Candidate] = []
        certain: list[Trace] = []
        unindexed = mentions.with_unindexed_text(log)
        outside = places.outside_messages(log) if only is None else {}
        for statement in self._statements:
            close = self._close_in_meaning(statement) if only is None else {}
            ids = only if only is not None else {*close, *unindexed, *self._with_its_words(log, "messages", statement)}
            taught = self._store.facts.spans_in(ids)
            for message in log.by_id(ids, SCREEN).values():
                if message.role == "summary" and self._store.summaries.sources_of([message.id]):
                    continue  # The summary is deleted when one of its source messages changes.
                own = [span for message_id, span, fact in taught if message_id == message.id and not fact.derived]
                # Search a question in full, even if it taught a fact: it reveals more than that fact's span.
                asked = [
                    span for span in sentences(message.text) if own and english.is_question(message.text[slice(*span)])
                ]
                own = [span for span in own if not overlaps(span, asked)]
                for place, text in fields_of(message).items():
                    is_text = place.column == TEXT
                    spans = without(_sentences_of(text), own if is_text else [])
                    traces = [Trace(place, text, trimmed(text, *span, " ,"), (), message=message) for span in spans]
                    candidates += self._candidates(statement, traces, close.get(message.id) if is_text else None)
                certain += self._unique_details_within(own, message, statement)
            for place, text in outside.items():
                candidates += self._candidates(statement, [Trace(place, text, s, ()) for s in _sentences_of(text)])
        return self._weighed(candidates) + certain

    def _unique_details_within(self, spans: list[Span], message: Message, statement: str) -> list[Trace]:
        """Traces of the statement's unique details in other facts' source spans, as a reworded fact may lack them."""
        found = matches(tuple(key for key in keys_of(statement) if key.unique), message.text) if spans else []
        return [
            Trace(Place(TEXT, message.id), message.text, span, (match.span,), message=message)
            for span in spans
            for match in found
            if overlaps(match.span, [span]) and not self._is_needed(match)
        ]

    def _with_its_words(self, log: Log, table: mentions.Table, statement: str) -> set[int]:
        keys = telling_keys(statement)
        openings = [key.text if is_unspaced(key.text) else _opening(key) for key in keys if key.kind != "number"]
        runs = [key.text.lstrip("0")[-7:] or "0" for key in keys if key.kind == "number" and len(key.text) > 2]
        runs += [key.text for key in keys if key.kind != "number" and (key.unique or key.inflects)]
        openings += [key.text for key in keys if key.kind == "number"]
        return mentions.with_words_beginning(log, table, openings) | mentions.containing(log, table, runs)

    def _close_in_meaning(self, statement: str) -> dict[int, Span]:
        if statement not in self._vectors:
            return {}
        index, vector = self._store.passage_index.current(), self._vectors[statement]
        best = index.best_passages(index.nearest(vector, 2 * _NEAREST, self._store.lookups.ids_to_search()), vector)
        return {message_id: closest.span for message_id, closest in best.items()}

    def _candidates(self, statement: str, traces: list[Trace], close: Span | None = None) -> Iterator[_Candidate]:
        keys = telling_keys(statement)
        for trace in traces:
            sentence = trace.whole[slice(*trace.shown)]
            found = matches(keys, sentence)
            if found or (close and overlaps(trace.shown, [close]) and content_words(sentence)):
                by_user = not trace.message or trace.message.role in ("user", "summary")
                suspect = Suspect(statement, sentence.replace(BLANK, ""), by_user or trace.place.column == FEEDBACK)
                yield _Candidate(trace, suspect, [match for match in found if not match.inside_a_word])

    def _weighed(self, candidates: list[_Candidate]) -> list[Trace]:
        judged = self._scorer.probabilities([candidate.suspect for candidate in candidates])
        likely = [
            (each, probability)
            for each, probability in zip(candidates, judged, strict=True)
            if self._probability(each, probability) >= OFFERED
        ]
        # Blanking just the details is enough if the rest of the sentence then reveals nothing.
        nameless = [each.suspect._replace(sentence=self._without_details(each)) for each, _ in likely]
        by_details = [suspect for suspect, (each, _) in zip(nameless, likely, strict=True) if suspect != each.suspect]
        still_tells = dict(zip(by_details, replace(self._scorer, model=None).probabilities(by_details), strict=True))
        best: dict[tuple[Place, Span], Trace] = {}
        for (candidate, probability), rest in zip(likely, nameless, strict=True):
            trace, start = candidate.trace, candidate.trace.shown[0]
            spans = self._details(candidate) if still_tells.get(rest, 1) < SURE else _clauses(candidate)
            spans = [(start + begin, start + end) for begin, end in spans]
            trace = replace(trace, spans=tuple(spans), probability=self._probability(candidate, probability))
            best[trace.place, trace.shown] = _merged(best.get((trace.place, trace.shown)), trace)
        return list(best.values())

    def _probability(self, candidate: _Candidate, judged: float) -> float:
        unneeded = [match for match in candidate.found if not self._is_needed(match)]
        whole = candidate.trace.whole[slice(*candidate.trace.shown)]
        statement, sentence = candidate.suspect.fact.rstrip(".!。"), candidate.suspect.sentence
        is_quoted = len(words(statement)) > 2 and exactly(statement, sentence)
        if is_quoted or any(
            match.key.unique and not is_in_a_longer_name(statement, whole, match) for match in unneeded
        ):
            return 1.0
        is_the_users = candidate.trace.message and candidate.trace.message.role == "user"
        if candidate.suspect.fact in self._topics and is_the_users and not english.is_question(whole):
            name = _naming_key(candidate.suspect.fact)
            if any(match.key in name and match.exact for match in unneeded):
                return 1.0
        if candidate.suspect.fact in self._topics and not candidate.found:
            # The models flag anything near a topic, such as a headache for "panic attacks", so never be sure.
            return SURE / 2 if judged >= SURE else 0
        return min(judged, SURE / 2) if candidate.found and not unneeded else judged

    def _is_needed(self, match: Match) -> bool:
        return match.key.text.casefold() in " ".join(self.needed).casefold().split()

    def _details(self, candidate: _Candidate) -> list[Span]:
        return [match.span for match in candidate.found if match.key.is_detail and not self._is_needed(match)]

    def _without_details(self, candidate: _Candidate) -> str:
        sentence = candidate.trace.whole[slice(*candidate.trace.shown)]
        for start, stop in sorted(set(self._details(candidate)), reverse=True):
            sentence = f"{sentence[:start]}it{sentence[stop:]}"
        return sentence.replace(BLANK, "")


def _naming_key(topic: str) -> tuple[Key, ...]:
    """The rare word by which the user points at a topic, if it has one. A person's name points at too much."""
    rare = [key for key in keys_of(topic) if key.kind == "word" and commonness(key.text) < _NAMES_A_TOPIC]
    return tuple(sorted(rare, key=lambda key: key.rarity)[-1:])


def _has_the_same_words(*texts: str) -> bool:
    """True if the texts have the same keys, like "my birthday is on 14 March" and "my birthday on March 14th"."""
    plain = [re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text) for text in texts]
    return all(coverage(keys_of(one), matches(keys_of(one), other)) > 0.99 for one, other in permutations(plain))


def _for_a_fact(fact: Fact, statement: str, probability: float) -> float:
    keys = telling_keys(statement)
    shared = {match.key for match in matches(keys, fact.text) if not match.inside_a_word}
    if fact.derived:  # It is only Tuckaway's inference, so erase it if it shares any key.
        return 1.0 if shared else probability
    # A shared name is not enough: erasing "Odile lives on Quillfen Lane" must not erase "Odile paints".
    is_about_them = english.subject_of(statement) in {key.text for key in shared} and not english.given_names(statement)
    says_more = is_about_them or any(key.is_detail and key not in shared for key in keys)
    if says_more and shared and all(key.kind == "name" for key in shared):
        return min(probability, SURE / 2)
    return 1.0 if not says_more and any(key.unique for key in shared) else probability


def _names_needed_by(kept: Fact, statement: str) -> list[str]:
    people = {kept.subject, *english.given_names(kept.text)}
    shared = {match.key for match in matches(keys_of(statement), kept.text) if match.exact}
    return [key.text for key in shared if key.unique or (key.kind == "name" and key.text in people)]


def _opening(key: Key) -> str:
    return key.text.lower()[: _OPENING - 1 if key.inflects and len(key.text) <= _OPENING + 1 else _OPENING]


def _sentences_of(text: str) -> list[Span]:
    """The spans of the text's sentences, with long ones split to a length that the encoders can read."""
    return [
        (start + begin, start + end) for start, stop in sentences(text) for begin, end in passages(text[start:stop])
    ]


def _clauses(candidate: _Candidate) -> list[Span]:
    """The span from the first clause with one of the fact's words to the last, so the rest of the sentence stays."""
    sentence = candidate.trace.whole[slice(*candidate.trace.shown)]
    clauses = english.clauses_of(sentence)
    with_words = [span for span in clauses if overlaps(span, [match.span for match in candidate.found])] or clauses
    return [trimmed(sentence, with_words[0][0], with_words[-1][1], " ,;")]


def _merged(first: Trace | None, second: Trace) -> Trace:
    """Merges two traces of one sentence, which can reveal two statements. A sure trace replaces a doubtful one."""
    if first and first.sure == second.sure:
        return replace(
            first, spans=(*first.spans, *second.spans), probability=max(first.probability, second.probability)
        )
    return first if first and first.sure else second
