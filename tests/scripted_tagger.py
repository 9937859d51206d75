"""A stand-in for the tagger, for testing logic quickly. Each sentence that tells of someone is one claim."""

import re

import numpy as np

from assistant.attributes import RELATIONS
from assistant.classifiers import tagger
from assistant.classifiers.tagger import Claim, Tags
from assistant.classifiers.tagger_heads import LABELS
from assistant.classifiers.tagger_people import Person
from assistant.language import english
from assistant.language.words import names, terms

# The group is the value.
_ATTRIBUTES = {
    "allergy": r"allergic to ([^.]+)",
    "medicine": r"\btakes? (\w+in)\b",
    "instruction": r"^(?:Always|Never|From now on,?) ([^.]+)",
    "name": r"^My name is (\w+)",
    "home": r"\b(?:lives? in|moved to) (\w+)",
    "age": r"\b(?:am|is) (\d+)\b(?= now|\.)(?<!rent is \d\d\d)",
    "job": r"\bworks? as an? (\w+)",
    "employer": r"\bworks? at (\w+)",
    "like": r"\b(?:likes?|loves?) ([^.]+)",
    "birthday": r"born on ([^.]+)",
    "plan": r"\b((?:until|tomorrow|next|on the \d+th|on \d+)\b[^.]*)",
}
_PERSON = re.compile(rf"[Mm]y ({'|'.join(RELATIONS)})\b(?: (?:is called )?([A-Z]\w+))?")
_REQUEST = re.compile(r"(?i)(?:please )?(?:remember|note) that ")


def read(turns, encoders):
    return [_tags(turn.message) for turn in turns]


def compare(pairs, encoders):
    """ "Now" marks an update, and "perhaps" a doubt."""
    return [
        {"update": 0.95 if re.search(r"\bnow\b", later) else 0.3 * ("perhaps" in later), "duplicate": 0, "new": 0}
        for _, later in pairs
    ]


def kind_of(text, encoders, earlier=""):
    if english.asks_for_a_detail(text):
        return "detail"
    return "news" if not english.questions_in(text) and tagger.only_tells(text, encoders) else "other"


def _tags(text):
    tags = Tags(intents=dict.fromkeys(LABELS["intent"], 0.0), noteworthy=np.zeros(len(text)))
    cued = [name for name in ("forget", "remember", "update") if english.has_cue(name, text)]
    tags.intents[cued[0] if cued else "none"] = 1.0
    for start, stop in english.own_sentences(text):
        start += len(request[0]) if (request := _REQUEST.match(text, start)) else 0
        sentence = text[start:stop]
        tells = (
            english.mentions_self(sentence)
            or english.subject_of(sentence)
            or sentence.startswith(("The ", "我"))
            or re.match(_ATTRIBUTES["instruction"], sentence)
        )
        if request or (tells and not english.is_question(sentence) and "remind" not in sentence.lower()):
            tags.claims.append(_claim(sentence, start))
            tags.noteworthy[start:stop] = 1
    return tags


def _claim(sentence, start):
    found = ((name, match) for name, source in _ATTRIBUTES.items() if (match := re.search(source, sentence)))
    attribute, match = next(found, ("other", None))
    values = ((start + match.start(1), start + match.end(1)),) if match else ()
    values = values or ((start, start + len(sentence)),) * (len(terms(sentence)) < 2)
    person = None
    if related := _PERSON.match(sentence):
        person = Person(related[2] or "", related[1], related[1], span=(start, start + related.end()))
    elif names(sentence) and sentence.startswith(names(sentence)[0]):
        person = Person(names(sentence)[0], span=(start, start + len(names(sentence)[0])))
    change = (
        "ends" if "no longer" in sentence else "changes" if re.search(r"\b(?:now|perhaps)\b", sentence) else "states"
    )
    return Claim((start, start + len(sentence)), 1, attribute, values, change, person, 1, {attribute: 1})
