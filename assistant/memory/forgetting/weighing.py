"""How likely a sentence is to give a fact away: by its words, by the encoders, and by a capable chat model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from assistant.classifiers import revealing
from assistant.classifiers.revealing import SURE, Suspect
from assistant.errors import Cancelled
from assistant.language import english
from assistant.language.likeness import Match, coverage, keys_of, matches
from assistant.language.words import commonness, is_unspaced, language_of
from models.protocols import ChatModel, Encoders, PromptMessage

OFFERED = 0.1
_BY_WORDS, _SHARES_A_WORD = 0.99, 0.2
_MOST_JUDGED = 400  # About ten seconds. Any further suspects, the least likely, are scored by words alone.
_AT_ONCE = 16
_EVERYDAY = 4.0  # "Mark" and "Rose" are also words.
_WORTH_ASKING = 0.6
_MOST_ASKED = 6
_INSTRUCTION = (
    "A person wants a fact about them kept secret. Would a reader learn that fact, or one of its private details, from"
    " the sentence? Sharing a word or a topic is not enough. Reply yes or no."
)
_QUESTION = "Fact: {}\nSentence: {}"
_EXAMPLES = (
    ("I am getting divorced.", "How common is divorce in Sweden?", "no"),
    ("I am getting divorced.", "My solicitor says that the house must be split between us.", "yes"),
    ("I play the cello.", "I bought my niece a violin.", "no"),
    ("I play the cello.", "Which rosin is best for my bow?", "yes"),
)


@dataclass(frozen=True)
class RevealScorer:
    """Scores the probability that each sentence reveals its fact. With no encoders or model, it uses words alone."""

    encoders: Encoders | None = None
    model: Callable[[], ChatModel | None] | None = None  # Loaded only if there is a doubt to settle.
    cancel: Event = field(default_factory=Event)

    def probabilities(self, suspects: list[Suspect]) -> list[float]:
        probabilities = {suspect: _by_words(suspect) for suspect in suspects}
        judged = sorted(probabilities, key=lambda suspect: -probabilities[suspect])[:_MOST_JUDGED]
        for start in range(0, len(judged), _AT_ONCE):
            if self.cancel.is_set():
                raise Cancelled
            if self.encoders:
                batch = judged[start : start + _AT_ONCE]
                probabilities.update(zip(batch, revealing.probabilities(batch, self.encoders), strict=True))
        doubtful = sorted(
            (each for each in probabilities if _WORTH_ASKING <= probabilities[each] < SURE),
            key=lambda each: -probabilities[each],
        )
        for suspect in doubtful[:_MOST_ASKED]:
            if self.model and (model := self.model()) and _model_says_so(suspect, model, self.cancel):
                probabilities[suspect] = SURE
        return [probabilities[suspect] for suspect in suspects]


def _by_words(suspect: Suspect) -> float:
    keys, text = keys_of(suspect.fact), suspect.in_first_person
    found = [match for match in matches(keys, text) if not match.inside_a_word]
    covered = coverage(keys, found)
    is_theirs = english.mentions_self(text) or len(keys) > 2 or language_of(suspect.fact) != "en"
    if (covered >= 0.9 and is_theirs) or any(_is_private_detail(suspect, match) for match in found):
        return _BY_WORDS
    if covered >= 0.5 and any(english.is_owned(text, match.span[0]) and match.key.rarity > 0.25 for match in found):
        return _BY_WORDS
    return _SHARES_A_WORD * covered


def _is_private_detail(suspect: Suspect, match: Match) -> bool:
    key, start = match.key, match.span[0]
    if key.kind == "number":
        return key.rarity >= 0.7
    is_a_name_here = commonness(key.text) < _EVERYDAY or (start > 0 and suspect.in_first_person[start].isupper())
    is_given = key.text in english.given_names(suspect.fact) and is_a_name_here
    return key.kind == "name" and (is_given or is_unspaced(key.text))


def _model_says_so(suspect: Suspect, model: ChatModel, cancel: Event) -> bool:
    messages = [PromptMessage(role="system", content=_INSTRUCTION)]
    for fact, sentence, answer in _EXAMPLES:
        messages.append(PromptMessage(role="user", content=_QUESTION.format(fact, sentence)))
        messages.append(PromptMessage(role="assistant", content=answer))
    messages.append(PromptMessage(role="user", content=_QUESTION.format(suspect.fact, suspect.in_first_person[:400])))
    return model.complete(messages, 'root ::= "yes" | "no"', 2, cancel) == "yes"
