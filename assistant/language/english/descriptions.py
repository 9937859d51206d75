"""Finds the subject of a question that describes it without a name: "my sister's husband"."""

import re

from assistant.language.english.questions import is_question
from assistant.language.english.subjects import NAME, PETS, RELATIVES, mentions_self
from assistant.language.text import pattern
from assistant.language.words import STOP_WORDS, content_words, stem, terms

_ANY_KIND = ("best", "old", "new", "favourite", "favorite", "usual", "local", "little", "big", "first", "last")
_POSSESSED = pattern(rf"\b(my|our|(?<!^){NAME}['’]s) ((?:[\w-]+(?:['’]s)? ?){{1,4}})")
_DEFINED = pattern(r"\bthe (?:\w+ ){1,2}(?:where |that )?(?:I|we)(?:['’]\w+| am| are)? \w+(?: (?:for|at|in|to|with))?")
_A_PERSON = pattern(rf"(?:{RELATIVES}|{PETS})(?:['’]s)?")


def description(question: str) -> str:
    match = _POSSESSED.search(question)
    if not is_question(question):
        return ""
    if not match:
        return "".join(_DEFINED.findall(question)[:1])
    found: list[str] = []
    for word in match[2].split():
        if word.lower() in STOP_WORDS or (found and found[-1].endswith(("'s", "’s")) and not _A_PERSON.fullmatch(word)):
            break
        found.append(word)
    awaits_a_verb = re.search(r"(?i)\b(?:do|does|did|can|will) $", question[: match.start()])
    if len(found) > 1 and not _A_PERSON.fullmatch(found[-1]) and (awaits_a_verb or found[-1].endswith(("ing", "ed"))):
        found.pop()
    return re.sub("['’]s$", "", " ".join([match[1], *found])) if found else ""


def has_the_owner(text: str, description: str) -> bool:
    """True if `text` mentions the owner in `description`: Anna for "Anna's husband", the user for "my plumber"."""
    owner = description.split()[0]
    return owner[:-2].lower() in text.lower() if owner.endswith(("'s", "’s")) else mentions_self(text)


def names_the_kind(text: str, description: str) -> bool:
    return bool({stem(word) for word in content_words(description) if word not in _ANY_KIND} & terms(text))
