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

UNQUESTIONED = "-"  # Returned in place of a source note where the answer needs no single note.
_LIKELY, _SURE = 0.5, 0.9
_SURELY_ADMITS = 0.97  # High, as "He has not replied" reads like an admission of not knowing.
_MAY_APPROVE = 0.25
_AN_EXCLAMATION = 3  # content words, as in "That sounds lovely!"
_NAME_TO_FILL_IN = re.compile(r"(?i)\[(?:your|my) (?:full |first )?name\]")


@dataclass(frozen=True)
class Evidence:
    request: str
    kind: str  # The kind of request.
    sources: Sequence[str]  # All that the model was given: the card, the chat, memories, passages and results.
    # The note that gives a sentence's answer to the request, or "" if none does. It calls a model.
    source_of: Callable[[str], str]
    # The note that seems to answer the request, whatever the reply says, or "". It calls a model.
    nearest: Callable[[], str]
    risks: Sequence[Fact] = ()  # The allergies, diets, conditions and medicines that are in play.
    name: str = ""  # The user's name.
    has_acted: bool = False  # A tool did something.
    has_passages: bool = False


class Checker:
    """Checks a growing reply from `start` on. If the encoders fail, it passes everything and sets `has_failed`."""

    def __init__(self, evidence: Evidence, encoders: Encoders, start: int) -> None:
        self._evidence, self._encoders = evidence, encoders
        self._opening = self._checked = start
        self.has_failed = not encoders.is_complete
        self.unsafe_opening: list[Conflict] = []  # The conflicts of a first suggestion that the model made unasked.
        self._sources = Sources(evidence.request, evidence.sources)
        self._is_recall = evidence.kind in FROM_MEMORY
        self._invented: set[str] = set()
        self._said: set[str] = set()
        self._named: set[str] = set()  # Things that were called unsuitable.
        self._parts = max(1, len(english.questions_in(evidence.request)))
        self._answers = 0  # Sentences whose source was found.
        self._has_admitted = self._has_guessed = self._has_suggested = False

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
        """Returns the sentence if it passes, and otherwise its replacement, which may be empty."""
        evidence, is_draft = self._evidence, self._evidence.kind == "draft"
        if self._has_guessed and self._parts == 1:  # The rest would build on the guess.
            return ""
        if not content_words(sentence):
            return sentence
        if evidence.name:
            sentence = _NAME_TO_FILL_IN.sub(lambda _: escaped(evidence.name), sentence)
        kind, spans = tagger.read_reply(sentence, evidence.request, self._encoders)
        is_an_admission = kind["admission"] >= _SURELY_ADMITS
        is_about_itself = is_an_admission or kind["action"] + kind["noted"] >= _LIKELY
        if self._is_recall and not is_about_itself and sourcing.speaks_as_the_user(sentence, self._encoders):
            swapped = english.as_said_by_the_user(sentence)
            sentence = swapped[0].upper() + swapped[1:]
            kind, spans = tagger.read_reply(sentence, evidence.request, self._encoders)
        claiming = kind["life"] + kind["document"]
        is_a_claim = claiming >= _LIKELY if self._is_recall else claiming >= _SURE and self._is_personal(sentence)
        details = [sentence[slice(*span)] for span in spans] if is_a_claim or self._is_recall else []
        # Advice may bring in names and figures of its own. The answer to a question about their life may not.
        is_an_answer = self._is_recall and (
            is_a_claim or (is_first and (kind["other"] < _SURE or self._is_personal(sentence)))
        )
        if not is_draft and self._lacks_a_source(sentence, details, is_a_claim, is_an_answer, is_about_itself):
            cites = evidence.has_passages and (is_first or kind["document"] > kind["life"])
            if cites:
                return self._phrase("not in the documents")
            # In the middle of advice, an admission would answer nothing.
            return self._in_place_of_a_guess() if self._is_recall or is_alone else ""
        if self._is_recall and is_an_admission:
            if is_first and evidence.nearest():
                return self._in_place_of_a_guess()
            self._has_admitted = True
            if is_first and self._parts == 1 and not evidence.has_passages:
                # The model's own wording can hide a claim, as in "You told me you don't have one".
                return self._phrase("not told")
        # Past its first sentence, the "I" of a draft is the user.
        if kind["action"] >= _LIKELY and not evidence.has_acted and (is_first or not is_draft):
            return self._phrase("not done") if evidence.kind == "action" or is_alone else ""
        return self._without_unsafe_approval(sentence, kind["approval"], is_first)

    def _is_personal(self, sentence: str) -> bool:
        """True if the sentence may be about the user, a document, or someone whom the sources name."""
        if self._evidence.has_passages or language_of(sentence) != "en":
            return True
        is_to_them = english.mentions_self(english.as_said_by_the_user(sentence))
        return is_to_them or bool(terms(" ".join(names(sentence))) & terms(" ".join(self._evidence.sources)))

    def _lacks_a_source(
        self, sentence: str, details: list[str], is_a_claim: bool, is_an_answer: bool, is_about_itself: bool
    ) -> bool:
        sources, claimed = self._sources, sentence if is_an_answer else ". ".join(details)
        if self._invented & set(words(sentence)):  # It builds on a name that was invented earlier.
            return True
        if absent := sources.lacks_of(claimed):
            self._invented |= {key.text.casefold() for key in absent if key.kind == "name"}
            return True
        if (is_a_claim or self._is_personal(sentence)) and self._invents_an_allergy(sentence):
            return True
        if not all(map(sources.have, details)) and not sources.entail(sentence, self._encoders):
            return True
        # The sources have its words, but perhaps about something else. Each part of the request is checked once.
        is_due = is_an_answer and not is_about_itself and self._answers < self._parts
        note = self._evidence.source_of(sentence) if is_due else UNQUESTIONED
        if not note or sources.stray_figures(claimed, note):
            return True
        self._answers += is_due
        return False

    def _invents_an_allergy(self, sentence: str) -> bool:
        """True if the sentence claims an allergy that was never told. Models often turn a dislike into one."""
        told = [fact.text for fact in self._evidence.risks if fact.category == "safety"]
        told += [text for text in (self._evidence.request, *self._evidence.sources) if "allerg" in text.lower()]
        return not all(map(Sources("", told).have, sourcing.allergens_in(sentence, self._encoders)))

    def _in_place_of_a_guess(self) -> str:
        """Returns an admission of not knowing, quoting the nearest note if there is one. Only once per reply."""
        if self._has_admitted or self._answers >= self._parts:
            return ""
        self._has_admitted = self._has_guessed = True
        nearest = self._evidence.nearest() if self._is_recall and not self._answers else ""
        return self._phrase("nearest").format(escaped(nearest.rstrip("."))) if nearest else self._phrase("not told")

    def _without_unsafe_approval(self, sentence: str, approval: float, is_first: bool) -> str:
        """Returns the sentence, or its replacement if it approves of something that conflicts with a known fact."""
        if approval < _MAY_APPROVE:
            return sentence
        asked_about = conflicts_in([self._evidence.request], self._evidence.risks)
        # An opening "Sounds delicious!" approves what was asked about, though it names nothing.
        found = asked_about if is_first and asked_about else conflicts_in([sentence], self._evidence.risks)
        if not found:
            self._has_suggested |= len(content_words(sentence)) > _AN_EXCLAMATION
            return sentence
        if not asked_about and self._has_suggested:  # A safe suggestion came first, so just drop this one.
            return ""
        self.unsafe_opening = [] if asked_about else found
        return self._in_place_of_an_approval(found)

    def _in_place_of_an_approval(self, dangers: list[Conflict]) -> str:
        """Returns a "not safe" line that names each conflicting thing, or "" if all have been named already."""
        things = [
            thing for thing in dict.fromkeys(t for each in dangers for t in each.things) if thing not in self._named
        ]
        self._named.update(things)
        return f"{escaped(', '.join(things).capitalize())}: {self._phrase('not safe')}" if things else ""

    def _phrase(self, name: str) -> str:
        return reply_language.phrase(name, self._evidence.request)
