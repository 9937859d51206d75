"""Finds the subject of a statement: whom it is about."""

import re

from assistant.language.text import pattern
from assistant.language.words import STOP_WORDS, commonness, names, stem

RELATIVES = (
    r"(?:(?:step|half|grand|god)-?)?(?:mother|father|mum|mom|dad|parents?|sister|brother|son|daughter|child|children)"
    r"(?:-in-law)?|wife|husband|partner|spouse|girlfriend|boyfriend|fianc[ée]e?|ex|kids?|baby|twins?|aunt|uncle|cousin"
    r"|niece|nephew|grandma|grandpa|granny|gran|nan|friend|neighbou?r|boss|manager|colleague|co-?worker|flatmate"
    r"|roommate|housemate|landlord|landlady|doctor|dentist|therapist|teacher|coach|mentor|vet"
)
PETS = r"dog|puppy|cat|kitten|horse|pony|rabbit|hamster|parrot|budgie|tortoise|turtle|ferret|snake|guinea pig|goldfish"
_MODIFIER = r"(?:(?:best|old|older|oldest|elder|eldest|young\w*|little|big|new|close|good|twin|next-door|late) )*"
NAME = r"(?-i:(?!I\b)[A-ZÀ-Þ][^\W\d_]+)"
RELATION = rf"(?:my|our) {_MODIFIER}(?P<relation>(?:(?:{RELATIVES})['’]s )?(?:{RELATIVES}|{PETS}))\b"
_PERSON = re.compile(rf"\b{RELATION}(?:,? (?P<name>{NAME}))?", re.IGNORECASE)
FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|me|mine|myself|we|our|ours|(?-i:us))\b", re.IGNORECASE)
_THIRD_PERSON = pattern(r"\b(?:he|him|his|she|her)\b")
_SOMEONE = re.compile(rf"(?i)\b({RELATIVES}|{PETS})s?\b")
_GIVES_A_NAME = pattern(
    rf"\b(?:called|named|name is|name['’]s|call me"
    rf"|hei(?:ß|ss)t|appelle|llama|chiama|chama|heet|зовут|звати) ([^\W\d_]+)"
    rf"|\b(?:{RELATIVES}|{PETS})(?: is)?,? ({NAME})|^({NAME})(?:['’]s| is| was) (?:my|our)\b"
)
_BESIDE_A_RELATION = pattern(rf"\b(?:my|our) {_MODIFIER}(?:{RELATIVES}|{PETS}),? ([^\W\d_]+)\b(?!['’]t)")
_NAMES_AMONG_STOP_WORDS = ("will", "don")
_OWNS = pattern(
    r"\b(?:my|our|(?:i|we)(?:['’]?m|['’]?ve|['’]re| am| are| have| was| had)?|being|as an?"
    r"|mein\w*|mon|ma|mes|mis?|мо[йяеёию]\w*) (?:[\w'’-]+ ){0,2}$"
)
_ARTICLE = pattern(r"\b(?:an?|the|of|some|my|your|this) $")
_SWAPPED = {
    "you are": "I am",
    "you're": "I'm",
    "you were": "I was",
    "you've": "I've",
    "you'll": "I'll",
    "you'd": "I'd",
    "are you": "am I",
    "your": "my",
    "yours": "mine",
    "yourself": "myself",
    "you": "I",
    **{f"{word} you": f"{word} me" for word in ("to", "for", "with", "about", "help", "give", "remind", "of")},
    "i am": "you are",
    "i'm": "you're",
    "i've": "you've",
    "i'll": "you'll",
    "i": "you",
    "my": "your",
    "me": "you",
}
_PERSONS = pattern(rf"\b(?:{'|'.join(sorted(_SWAPPED, key=len, reverse=True))})\b".replace("'", "['’]"))
_SAME = [
    {"mother", "mum", "mom", "parent"},
    {"father", "dad", "parent"},
    {"wife", "husband", "spouse", "partner", "girlfriend", "boyfriend"},
    {"kid", "child", "children", "son", "babi", "twin"},
    {"kid", "child", "children", "daughter", "babi", "twin"},
    {"dog", "puppi"},
    {"cat", "kitten"},
    {"boss", "manag"},
    {"grandma", "grandmoth", "granni", "gran", "nan"},
    {"grandpa", "grandfath"},
    {"neighbour", "neighbor"},
]


def subject_of(statement: str) -> str:
    """Returns the statement's subject: a name, a relation such as "brother", or "" for the user."""
    if person := _PERSON.match(statement):
        return person["name"] or person["relation"].lower()
    return _opening_name(statement)


def _opening_name(statement: str) -> str:
    first = next(iter(names(statement)), "")
    return first if first and statement.startswith(first) and not FIRST_PERSON.match(statement) else ""


def mentions_self(text: str) -> bool:
    return bool(FIRST_PERSON.search(text))


def mentions_someone(text: str) -> bool:
    return bool(_SOMEONE.search(text))


def speaks_of_another(text: str) -> bool:
    """True if `text` mentions someone else, by a relation such as "sister" or by a pronoun such as "she"."""
    return mentions_someone(text) or bool(_THIRD_PERSON.search(text))


def is_about_someone_else(question: str, memory: str) -> bool:
    """True if both texts mention relatives or pets, but different ones: the dog in one, the tortoise in the other."""
    asked, told = ({stem(word.lower()) for word in _SOMEONE.findall(text)} for text in (question, memory))
    asked = asked.union(*(group for group in _SAME if group & asked))
    return bool(asked and told and not asked & told)


def given_names(text: str) -> list[str]:
    """The names that a text gives to people and pets, also in lower case and where they are ordinary words."""
    found = [name for match in _GIVES_A_NAME.finditer(text) for name in match.groups() if name]
    found += [match[1] for match in _BESIDE_A_RELATION.finditer(text) if _may_be_a_name(match[1])]
    return [name for name in found if name.lower() in _NAMES_AMONG_STOP_WORDS or name.lower() not in STOP_WORDS]


def _may_be_a_name(word: str) -> bool:
    return word[0].isupper() or (commonness(word) < 5 and not word.endswith(("s", "ed", "ing", "ly")))


def is_owned(text: str, position: int) -> bool:
    """True if the speaker says that the word at `position` is theirs: "my bad knee", "I'm diabetic", "as a vegan"."""
    return bool(_OWNS.search(text, max(0, position - 40), position))


def follows_an_article(text: str, position: int) -> bool:
    return bool(_ARTICLE.search(text, max(0, position - 6), position))


def as_said_by_the_user(reply: str) -> str:
    return _PERSONS.sub(lambda match: _SWAPPED[match[0].lower().replace("’", "'")], reply)
