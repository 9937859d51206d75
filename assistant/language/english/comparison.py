"""The topics and figures that two texts have in common."""

from assistant.language.english.dates import NUMBER_WORDS
from assistant.language.words import commonness, content_words, numbers, stem, terms, words

# Each family is a set of different words for one topic.
_FAMILIES = [
    set(family.split())
    for family in (
        "live living moved move relocated based home address flat apartment house",
        "work working job employer employed hired retired career promoted",
        "rent landlord landlady lease",
        "earn salary wage income raise",
        "car drive driving",
        "married divorced single engaged dating wife husband girlfriend boyfriend partner",
        "vegan vegetarian meat diet",
        "study studying student graduated degree university college",
        "name called",
        "age old turned",
    )
]


def kindred_words(text: str) -> list[str]:
    """Returns the less common content words of `text`, plus every word of the `_FAMILIES` that it touches."""
    own = content_words(text)
    return [
        *(word for word in own if commonness(word) < 5.5 and not word.isdigit()),
        *(word for family in _FAMILIES if family.intersection(own) for word in sorted(family)),
    ]


def are_tied(first: str, second: str) -> bool:
    return bool({stem(word) for word in kindred_words(first)} & terms(second))


def amounts(text: str) -> set[str]:
    spelled = (str(NUMBER_WORDS[word]) for word in words(text) if word in NUMBER_WORDS and word != "one")
    return figures(text) | set(spelled) | ({"2"} if "twice" in words(text) else set())


def figures(text: str) -> set[str]:
    return {number.replace(",", "") for number in numbers(text)}
