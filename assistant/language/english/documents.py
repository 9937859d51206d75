"""Recognises references to documents, pages and summaries in a message."""

from assistant.language.english.numerals import in_digits
from assistant.language.text import pattern

_KINDS = r"documents?|docs?|files?|pdfs?|attachments?|spreadsheets?|slides|dokument\w*|datei\w*|fichiers?|archivos?"
_POINTS_AT_ONE = pattern(
    rf"\b(?:my|our|the|this|that|these|those|both|attached|de[mr]|mein\w*|dies\w*|[lc]e|m[ei]s|el|este) (?:{_KINDS})\b"
    r"|\bI(?:['’]ve| have| just)? (?:attached|uploaded|added|dropped)\b"
    r"|\b(?:does|do|did) (?:it|this|they|these) (?:say|mention|state|cover|include)\b"
)
_THIS_THING = pattern(r"(?<!about )\b(?:this|these|those|both|my)(?: two)? \w+|\b(?:please|exactly|actually|quickly)\b")
_PASTED = pattern(r"(?:[:\n]\s*|[\"“])(?:\S+\s+){8}")
_PAGE = pattern(r"\b(?:pages?|slides?|p\.|seite|página|pagina) ?\(?(\d{1,5})\b")
_ORDINALS = {"cover": 1, "front": 1, "title": 1, "first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
_NTH_PAGE = pattern(rf"\b({'|'.join(_ORDINALS)}) (?:page|slide)\b")
_WANTS_THE_WHOLE = pattern(
    r"\b(?:summar(?:y|i[sz]e|ies)|sum (?:\w+ ){0,2}up|tl;?dr|gist|overview|compare|comparison|(?:main|key) points)\b"
)
_OBJECT = pattern(r"\b(?:summari[sz]e|compare|(?:summary|overview|gist|points) of) (?:the )?([^,.?!]+)")
_NO_TOPIC = pattern(r"(?:this|that|these|those|it|them|both|two|three|all|whole|main|key|what|in|for|briefly|please)\b")


def points_at_documents(text: str) -> bool:
    return bool(_POINTS_AT_ONE.search(text))


def without_naming_documents(text: str) -> str:
    """Removes phrases that only point at a document, such as "this contract", so that they are not taken as a topic."""
    return _POINTS_AT_ONE.sub(" ", _THIS_THING.sub(" ", text))


def brings_its_own_text(request: str) -> bool:
    """True if the request includes the text to work on, as in "Summarise this: …"."""
    return bool(_PASTED.search(request))


def page_named_in(text: str) -> int | None:
    if match := _PAGE.search(text) or _PAGE.search(in_digits(text.lower())):
        return int(match[1])
    match = _NTH_PAGE.search(text)
    return _ORDINALS[match[1].lower()] if match else None


def topic_to_summarise(text: str) -> str:
    """Returns the topic that the user wants summarised, or "" if none is named, as in "summarise this"."""
    match = _OBJECT.search(text)
    return match[1] if match and not _NO_TOPIC.match(match[1]) else ""


def asks_for_a_summary(text: str) -> bool:
    return bool(_WANTS_THE_WHOLE.search(text))
