"""Looks for the details of a reply's sentence in what the model was given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from assistant.classifiers import tagger
from assistant.classifiers.fitted import softmax
from assistant.language import english
from assistant.language.days import MONTHS
from assistant.language.likeness import Key, coverage, keys_of, matches
from assistant.language.sentences import sentences
from assistant.language.words import CALENDAR_WORDS, terms, words
from models.protocols import Encoders

_IN_A_PREMISE, _LONGEST_LINE = 3, 240  # sentences, and characters of each
_ENOUGH_OF_IT = 0.45  # The share of a detail's words that a source must have, the rarer ones counting for more.
_ENTAILED = 0.5
_A_CLAIM = 0.5
_MONTH = "|".join(MONTHS)
_A_DATE = re.compile(
    rf"(?i)\b(?:\d\d?\w* (?:of )?(?:{_MONTH})|(?:{_MONTH})(?: \d\d?(?:st|nd|rd|th)?\b)?)(?:,? \d{{4}})?"
)
_TOLD_ON = re.compile(r"Told on \d+ \w+ \d{4}")
_FIGURE = re.compile(r"(?P<number>\d+(?:[.,:]\d+)*)(?P<unit>[a-z]*)")


@dataclass(frozen=True)
class Sources:
    request: str
    texts: Sequence[str]  # The memories, passages, results and earlier turns that the model was given.

    @cached_property
    def whole(self) -> str:
        """The request and all the sources as one text, plus the full names of short forms such as "thurs"."""
        text = " ".join([self.request, *self.texts])
        short = {word.removesuffix("s") for word in words(text) if 3 <= len(word) <= 5}
        return " ".join([text, *(f"{name} {name}s" for name in CALENDAR_WORDS if {name[:3], name[:4]} & short)])

    def lacks_of(self, text: str) -> list[Key]:
        """Those of the text's names, figures, days and months that no source has."""
        keys = tuple(key for key in keys_of(text) if key.kind != "word" or _is_of_the_calendar(key))
        present = {match.key for match in matches(keys, self.whole)}
        return [key for key in keys if key not in present]

    def stray_figures(self, text: str, answering: str) -> list[Key]:
        """Returns the figures in `text` that the sources have only by chance: in a note's date or an unrelated note.

        `answering` is the note that is known to answer the request, if there is one.
        """
        notes = [_TOLD_ON.sub("", each) for each in self.texts]
        wanted, everything = terms(re.sub(r"\d", " ", f"{self.request} {text}")), " ".join([self.request, *notes])
        related = " ".join([self.request, answering, *(note for note in notes if wanted & terms(note))])
        stray: list[Key] = []
        for figure in _FIGURE.finditer(_A_DATE.sub("", text)):
            keys = tuple(key for key in keys_of(figure[0]) if key.kind == "number")
            is_quoted = figure["unit"] and figure[0] in everything
            lacks_its_point = "." in figure[0] and figure["number"].rstrip("0.") not in everything.replace(",", ".")
            stray += keys if not is_quoted and (lacks_its_point or not matches(keys, related)) else []
        return stray

    def have(self, detail: str) -> bool:
        """True if the sources have enough of the detail's words."""
        keys = keys_of(detail)
        return not keys or coverage(keys, matches(keys, self.whole)) >= _ENOUGH_OF_IT

    def entail(self, sentence: str, encoders: Encoders) -> bool:
        """True if the closest sentences of the sources entail this one, by the NLI model."""
        logits = encoders.entail([(self._premise(sentence), english.as_said_by_the_user(sentence))])[0, :3]
        return bool(softmax(logits)[1] >= _ENTAILED)

    def _premise(self, sentence: str) -> str:
        lines = [text[slice(*span)][:_LONGEST_LINE] for text in self.texts for span in sentences(text)]
        wanted, asked, chosen = terms(sentence), terms(self.request), list[str]()
        while lines and len(chosen) < _IN_A_PREMISE:
            chosen.append(max(lines, key=lambda line: (len(wanted & terms(line)), len(asked & terms(line)))))
            lines.remove(chosen[-1])
            wanted -= terms(chosen[-1])
            lines = [line for line in lines if (wanted | asked) & terms(line)]
        return ". ".join(line.rstrip(".") for line in chosen) or "Hello."


def with_dates_in_full(text: str) -> str:
    """Writes out the days and months that were cut short, as in "thurs"."""
    names = {name[:length]: name for name in CALENDAR_WORDS for length in (3, 4, 5)}
    return " ".join(names.get(word, word) for word in text.split())


def allergens_in(sentence: str, encoders: Encoders) -> list[str]:
    """Returns the things that a reply's sentence says someone is allergic to."""
    own = english.as_said_by_the_user(sentence)
    claims = tagger.read_one(own, encoders).claims if "allerg" in own.lower() else []
    allergies = [claim for claim in claims if claim.attribute == "allergy" and claim.probability >= _A_CLAIM]
    return [own[slice(*span)] for claim in allergies for span in claim.values]


def speaks_as_the_user(sentence: str, encoders: Encoders) -> bool:
    """True if the model opens by reading a memory back as its own, as in "My dog is called Rex"."""
    if not english.mentions_self(sentence.split()[0]) or english.mentions_self(english.as_said_by_the_user(sentence)):
        return False
    tags = tagger.read_one(sentence, encoders)
    stated = (each for each in tags.claims if each.probability >= _A_CLAIM and each.change == "states")
    opens_with_a_claim = any(each.span[0] <= len(sentence.split()[0]) + 1 for each in stated)
    return opens_with_a_claim or (bool(tags.people) and sentence.lower().startswith("my "))


def _is_of_the_calendar(key: Key) -> bool:
    return key.text.lower().removesuffix("s") in CALENDAR_WORDS and key.text != "may"
