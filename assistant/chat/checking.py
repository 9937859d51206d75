"""Checks a reply sentence by sentence, against what the model was given and what the tools did."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.chat import sourcing
from assistant.chat.events import Checked
from assistant.classifiers import reply_sentences
from assistant.errors import ModelError
from assistant.hazards.conflicts import conflicts_in
from assistant.language import reply_language
from assistant.language.sentences import sentences
from assistant.language.words import content_words, names, words
from assistant.store.records import Fact
from models.protocols import Encoders

_LIKELY = 0.5
_LONGEST_SENTENCE = 500  # characters that are read


@dataclass(frozen=True)
class Evidence:
    request: str
    given: str  # All that the prompt held: the card, the chat, memories, passages and tools' results.
    risks: Sequence[Fact] = ()  # The allergies, diets, conditions and medicines that are in play.
    has_acted: bool = False  # A tool did something.
    has_passages: bool = False


class Checker:
    """Follows one reply as it grows, from `start`. If the memory models fail, it passes all and sets `has_failed`."""

    def __init__(self, evidence: Evidence, encoders: Encoders, start: int) -> None:
        self._evidence, self._encoders = evidence, encoders
        self._opening = self._checked = start
        self.has_failed = not encoders.is_complete
        self._invented: set[str] = set()
        self._said_instead: set[str] = set()

    def next_of(self, reply: str, *, is_whole: bool) -> Checked | None:
        """The verdict on the first unchecked sentence, if it has ended. The caller applies it to the reply."""
        begin = self._checked
        spans = sentences(reply[begin:])
        if len(spans) < (1 if is_whole else 2):
            return None
        start, stop = (begin + each for each in spans[0])
        text, is_code = reply[begin:stop], reply.count("```", self._opening, stop) % 2
        try:
            instead = "" if is_code or self.has_failed else self._instead_of(reply[start:stop], begin == self._opening)
        except ModelError:
            instead, self.has_failed = "", True
        if instead:
            text = "" if instead in self._said_instead else reply[begin:start] + instead
            self._said_instead.add(instead)
        self._checked = begin + len(text)
        return Checked(begin, stop, text)

    def _instead_of(self, sentence: str, is_first: bool) -> str:
        """What must stand in the sentence's place, or nothing if it passes."""
        evidence, sentence = self._evidence, sentence[:_LONGEST_SENTENCE]
        if not content_words(sentence):
            return ""
        kind = reply_sentences.kind_of(sentence, self._encoders)
        cites = evidence.has_passages and kind["document"] > kind["life"]
        missing: set[str] = set()
        if kind["life"] + kind["document"] >= _LIKELY:
            missing = sourcing.unsourced(sentence, evidence.given, self._encoders)
        self._invented |= missing & set(words(" ".join(names(sentence))))
        if missing or self._invented & set(words(sentence)):  # What follows may build on an invented name.
            return reply_language.phrase("not in the documents" if cites else "not told", evidence.request)
        if kind["action"] >= _LIKELY and not evidence.has_acted:
            return reply_language.phrase("not done", evidence.request)
        # An opening "Sounds delicious!" approves what was asked about, though it names nothing.
        if kind["approval"] >= _LIKELY and conflicts_in([sentence, evidence.request * is_first], evidence.risks):
            return reply_language.phrase("not safe", evidence.request)
        return ""
