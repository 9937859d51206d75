"""Asks the chat model, apart from the chat, which of a few notes answers a question.

In a chat it would rather guess than leave a question unanswered. Shown only the notes, after examples that have no
answer, it tells "the trip was told, and the hotel was not" far better than any of the memory models.
"""

import json
import re
from collections.abc import Sequence
from threading import Event
from typing import NamedTuple

from assistant.language.prompts import with_examples
from assistant.language.words import UNSPACED
from models.protocols import ChatModel, Prompt

_UNKNOWN = "unknown"
_MOST_TOKENS = 12
_WORD = re.compile(rf"[{UNSPACED}]|[£$€₹]?[^\W_{UNSPACED}]+")
_INSTRUCTION = (
    "You get a person's notes and their question. Copy the few words from the notes that answer it. Often the notes "
    "are on the same matter but lack the very thing that is asked for, or give it for someone or something else: "
    f'then answer "{_UNKNOWN}".'
)


def _shown(notes: Sequence[str], question: str) -> str:
    return "\n".join([*(f"- {note}" for note in notes), f"Question: {question}"])


_EXAMPLES = {
    _shown(["off to lisbon on 3 may with Jo", "Jo is my cousin."], "which hotel are we in"): _UNKNOWN,
    _shown(["gym is 32 a month now"], "what do they charge me for working out"): "32 a month",
    _shown(["Mr Obi is my solicitor."], "whats my accountant called"): _UNKNOWN,
    _shown(["asked Ben for my drill back again"], "did ben give the drill back"): _UNKNOWN,
    _shown(["Nia: cant have kiwi, lips swell", "Nia is my daughter."], "what do i warn school of for my girl"): "kiwi",
    _shown(["handed my notice in at Brights", "commute is 50 mins"], "why did i quit"): _UNKNOWN,
    _shown(["bins go out every other monday"], "is it weekly, the rubbish"): "every other monday",
    _shown(["Rex (age): 4", "Pip is my parrot."], "how old is pip"): _UNKNOWN,
    _shown(["band is at Al's", "band has moved to fridays"], "which night do i go drumming"): "fridays",
}
# Prefilled while idle, so that the first question does not wait for the examples.
OPENING = Prompt(with_examples(_INSTRUCTION, _EXAMPLES, "-"), aside=True)


class Answer(NamedTuple):
    note: str = ""
    words: str = ""  # The words that the model copied from the note.


def answer_in(notes: Sequence[str], question: str, model: ChatModel, cancel: Event) -> Answer:
    """Returns the note from which the model copies an answer. It is empty if the model finds none."""
    vocabulary = sorted({word for note in notes for word in _WORD.findall(note)})
    if not vocabulary:
        return Answer()
    choices = " | ".join(json.dumps(word, ensure_ascii=False) for word in vocabulary)
    grammar = f'root ::= "\\"" ("{_UNKNOWN}" | word (" " word){{0,2}}) "\\""\nword ::= {choices}\n'
    prompt = with_examples(_INSTRUCTION, _EXAMPLES, _shown(notes, question))
    answer = model.complete(prompt, grammar, _MOST_TOKENS, cancel, {"type": "string"})
    copied = set(_WORD.findall(answer.casefold())) - {_UNKNOWN}
    shared = {note: len(copied & set(_WORD.findall(note.casefold()))) for note in notes}
    return Answer(max(notes, key=shared.__getitem__), answer.strip('"')) if any(shared.values()) else Answer()
