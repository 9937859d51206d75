"""Checks a reply sentence by sentence, against what the model was given and what the tools did."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.chat.events import Checked
from assistant.classifiers import reply_sentences, sourcing
from assistant.classifiers.request_kinds import FROM_MEMORY
from assistant.errors import ModelError
from assistant.hazards.conflicts import conflicts_in
from assistant.language import english, reply_language
from assistant.language.sentences import sentences
from assistant.language.words import content_words, words
from assistant.store.records import Fact
from models.protocols import Encoders

_LIKELY = 0.5
_MAY_APPROVE = 0.25
_MAY_BE_A_CLAIM = 0.1  # Less is not worth judging, unless a memory was asked for: "St John's." shows no sign.
_LONGEST_SENTENCE = 500  # characters that are read


@dataclass(frozen=True)
class Evidence:
    request: str
    kind: str  # Of the request.
    sources: Sequence[str]  # All that the model was given: the card, the chat, memories, passages and results.
    risks: Sequence[Fact] = ()  # The allergies, diets, conditions and medicines that are in play.
    has_acted: bool = False  # A tool did something.
    has_passages: bool = False
    is_from_a_small_model: bool = False  # It also makes things up out of the words that it was given.


class Checker:
    """Follows one reply as it grows, from `start`. If the memory models fail, it passes all and sets `has_failed`."""

    def __init__(self, evidence: Evidence, encoders: Encoders, start: int) -> None:
        self._evidence, self._encoders = evidence, encoders
        self._opening = self._checked = start
        self.has_failed = not encoders.is_complete
        self._invented: set[str] = set()
        self._said: set[str] = set()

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
        evidence, read = self._evidence, sentence[:_LONGEST_SENTENCE]
        if not content_words(read):
            return sentence
        kind = reply_sentences.kind_of(read, self._encoders)
        is_draft, is_recall = evidence.kind == "draft", evidence.kind in FROM_MEMORY
        if is_recall and sourcing.speaks_as_the_user(read, self._encoders):
            swapped = english.as_said_by_the_user(sentence)
            sentence = read = swapped[0].upper() + swapped[1:]
            kind = reply_sentences.kind_of(read, self._encoders)
        if not is_draft and self._lacks_a_source(read, kind["life"] + kind["document"], is_recall):
            cites = evidence.has_passages and (is_first or kind["document"] > kind["life"])
            if not (is_alone or is_recall or cites):  # In the middle of advice, an admission would answer nothing.
                return ""
            return self._phrase("not in the documents" if cites else "not told")
        # Past its first sentence, the "I" of a draft is the user.
        if kind["action"] >= _LIKELY and not evidence.has_acted and (is_first or not is_draft):
            return self._phrase("not done") if evidence.kind == "action" or is_alone else ""
        # An opening "Sounds delicious!" approves what was asked about, though it names nothing.
        approved = [
            read * (kind["approval"] >= _MAY_APPROVE),
            evidence.request * (is_first and kind["approval"] >= _LIKELY),
        ]
        if conflicts_in(approved, evidence.risks):
            return self._phrase("not safe")
        return sentence

    def _lacks_a_source(self, sentence: str, is_a_claim: float, is_recall: bool) -> bool:
        if self._invented & set(words(sentence)):  # It builds on a name that was invented earlier.
            return True
        said = sourcing.Said(sentence, self._evidence.request, self._evidence.sources, is_recall)
        if is_a_claim < _MAY_BE_A_CLAIM and not is_recall:
            return False
        allergies = [fact.text for fact in self._evidence.risks if fact.category == "safety"]
        if is_a_claim >= _LIKELY and sourcing.invents_an_allergy(said, allergies, self._encoders):
            return True
        details = sourcing.details_without_a_source(said)
        # Advice may bring in names and figures of its own. The answer to a question about their life may not.
        if not (details and is_recall and is_a_claim >= _LIKELY):
            # A rewording has no new name, figure or value, though a model may judge it a stranger to its source.
            is_new = details or self._evidence.is_from_a_small_model or sourcing.adds_a_value(said, self._encoders)
            if not is_new or sourcing.probability(said, self._encoders) < _LIKELY:
                return False
        self._invented |= {key.text.casefold() for key in details if key.kind == "name"}
        return True

    def _phrase(self, name: str) -> str:
        return reply_language.phrase(name, self._evidence.request)
