"""Checks a reply sentence by sentence, against what the model was given and what the tools did."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from assistant.chat import sourcing
from assistant.chat.events import Checked
from assistant.chat.sourcing import Sources
from assistant.classifiers import tagger
from assistant.classifiers.request_kinds import FROM_MEMORY
from assistant.errors import ModelError
from assistant.hazards.conflicts import Conflict, conflicts_in
from assistant.language import english, reply_language
from assistant.language.sentences import sentences
from assistant.language.text import escaped
from assistant.language.words import content_words, language_of, names, terms, words
from assistant.store.records import Fact
from models.protocols import Encoders

_LIKELY, _SURE = 0.5, 0.9
_MAY_APPROVE = 0.25
_NAME_TO_FILL_IN = re.compile(r"(?i)\[(?:your|my) (?:full |first )?name\]")


@dataclass(frozen=True)
class Evidence:
    request: str
    kind: str  # Of the request.
    sources: Sequence[str]  # All that the model was given: the card, the chat, memories, passages and results.
    # The sources without the memories that have no bearing on the request. It calls the tagger.
    sources_that_bear: Callable[[], Sequence[str]]
    answer: str = ""  # A memory that surely answers the request.
    risks: Sequence[Fact] = ()  # The allergies, diets, conditions and medicines that are in play.
    name: str = ""  # The user's.
    has_acted: bool = False  # A tool did something.
    has_passages: bool = False


class Checker:
    """Follows one reply as it grows, from `start`. If the memory models fail, it passes all and sets `has_failed`."""

    def __init__(self, evidence: Evidence, encoders: Encoders, start: int) -> None:
        self._evidence, self._encoders = evidence, encoders
        self._opening = self._checked = start
        self.has_failed = not encoders.is_complete
        self.unsafe_opening: list[Conflict] = []  # What the first sentence suggested, though nobody asked for it.
        self._sources = Sources(evidence.request, evidence.sources)
        self._is_recall = evidence.kind in FROM_MEMORY
        self._invented: set[str] = set()
        self._said: set[str] = set()
        self._named: set[str] = set()  # Things that were called unsuitable.
        self._has_answered = self._has_admitted = False

    def next_of(self, reply: str, *, is_whole: bool) -> Checked | None:
        """The verdict on the first unchecked sentence, if it has ended. The caller applies it to the reply."""
        begin = self._checked
        spans = sentences(reply[begin:])
        if len(spans) < (1 if is_whole else 2):
            return None
        start, stop = (begin + each for each in spans[0])
        sentence, is_code = reply[start:stop], reply.count("```", self._opening, stop) % 2
        is_first = begin == self._opening
        is_alone = is_first and len(spans) == 1  # Dropping it would leave no reply.
        try:
            final = sentence if is_code or self.has_failed else self._final(sentence, is_first, is_alone)
        except ModelError:
            final, self.has_failed = sentence, True
        text = reply[begin:start] + final if final and (final == sentence or final not in self._said) else ""
        self._said.add(final)
        self._checked = begin + len(text)
        return Checked(begin, stop, text)

    def _final(self, sentence: str, is_first: bool, is_alone: bool) -> str:
        """The sentence if it passes, and otherwise what stands in its place, which may be nothing."""
        evidence, is_draft = self._evidence, self._evidence.kind == "draft"
        if not content_words(sentence):
            return sentence
        if evidence.name:
            sentence = _NAME_TO_FILL_IN.sub(lambda _: escaped(evidence.name), sentence)
        kind, spans = tagger.read_reply(sentence, evidence.request, self._encoders)
        is_about_itself = kind["admission"] + kind["action"] + kind["noted"] >= _LIKELY
        if self._is_recall and not is_about_itself and sourcing.speaks_as_the_user(sentence, self._encoders):
            swapped = english.as_said_by_the_user(sentence)
            sentence = swapped[0].upper() + swapped[1:]
            kind, spans = tagger.read_reply(sentence, evidence.request, self._encoders)
        claiming = kind["life"] + kind["document"]
        is_a_claim = claiming >= _LIKELY if self._is_recall else claiming >= _SURE and self._is_personal(sentence)
        details = [sentence[slice(*span)] for span in spans] if is_a_claim or self._is_recall else []
        if not is_draft and self._lacks_a_source(sentence, details, is_a_claim, is_first and kind["other"] < _SURE):
            cites = evidence.has_passages and (is_first or kind["document"] > kind["life"])
            if cites:
                return self._phrase("not in the documents")
            # In the middle of advice, an admission would answer nothing.
            return self._in_place_of_a_guess() if self._is_recall or is_alone else ""
        if self._is_recall and kind["admission"] >= _LIKELY:
            if is_first and evidence.answer and not details:
                return self._in_place_of_a_guess()
            self._has_admitted = True
        self._has_answered |= is_a_claim and bool(details)
        # Past its first sentence, the "I" of a draft is the user.
        if kind["action"] >= _LIKELY and not evidence.has_acted and (is_first or not is_draft):
            return self._phrase("not done") if evidence.kind == "action" or is_alone else ""
        approved = self._dangers_approved(sentence, kind["approval"], is_first)
        return self._in_place_of_an_approval(approved) if approved else sentence

    def _is_personal(self, sentence: str) -> bool:
        """False for one that speaks of neither the user, a document nor anyone whom the sources name."""
        if self._evidence.has_passages or language_of(sentence) != "en":
            return True
        is_to_them = english.mentions_self(english.as_said_by_the_user(sentence))
        return is_to_them or bool(terms(" ".join(names(sentence))) & terms(self._sources.whole))

    def _lacks_a_source(self, sentence: str, details: list[str], is_a_claim: bool, is_first: bool) -> bool:
        sources = self._sources
        if self._invented & set(words(sentence)):  # It builds on a name that was invented earlier.
            return True
        # Advice may bring in names and figures of its own. The answer to a question about their life may not.
        is_an_answer = self._is_recall and (is_a_claim or is_first)
        if absent := sources.lacks_of(sentence if is_an_answer else ". ".join(details)):
            self._invented |= {key.text.casefold() for key in absent if key.kind == "name"}
            return True
        if (is_a_claim or self._is_personal(sentence)) and self._invents_an_allergy(sentence):
            return True
        if is_an_answer and details and self._evidence.kind == "detail":  # Not a true detail of someone else.
            sources = Sources(self._evidence.request, self._evidence.sources_that_bear())
        return not all(map(sources.have, details)) and not sources.entail(sentence, self._encoders)

    def _invents_an_allergy(self, sentence: str) -> bool:
        """A model often makes one of a dislike, whose words do stand in a source."""
        told = [fact.text for fact in self._evidence.risks if fact.category == "safety"]
        told += [text for text in (self._evidence.request, *self._evidence.sources) if "allerg" in text.lower()]
        return not all(map(Sources("", told).have, sourcing.allergens_in(sentence, self._encoders)))

    def _in_place_of_a_guess(self) -> str:
        """The memory that answers, in the user's words, or else an admission. A reply needs only one of those."""
        has_one_part = len(english.questions_in(self._evidence.request)) <= 1
        if self._has_admitted or (self._has_answered and has_one_part):
            return ""
        if self._evidence.answer and not self._has_answered:
            self._has_answered = True
            return self._phrase("told").format(escaped(self._evidence.answer.rstrip(".")))
        self._has_admitted = True
        return self._phrase("not told")

    def _dangers_approved(self, sentence: str, approval: float, is_first: bool) -> list[Conflict]:
        asked_about = conflicts_in([self._evidence.request], self._evidence.risks)
        # An opening "Sounds delicious!" approves what was asked about, though it names nothing.
        if is_first and approval >= _MAY_APPROVE and asked_about:
            return asked_about
        found = conflicts_in([sentence], self._evidence.risks) if approval >= _MAY_APPROVE else []
        if is_first and not asked_about:
            self.unsafe_opening = found
        return found

    def _in_place_of_an_approval(self, dangers: list[Conflict]) -> str:
        """It names each thing, once. Otherwise neither the reply nor its warning could say what is meant."""
        things = [
            thing for thing in dict.fromkeys(t for each in dangers for t in each.things) if thing not in self._named
        ]
        self._named.update(things)
        return f"{escaped(', '.join(things).capitalize())}: {self._phrase('not safe')}" if things else ""

    def _phrase(self, name: str) -> str:
        return reply_language.phrase(name, self._evidence.request)
