"""What a question asks for."""

import re

from assistant.language.sentences import sentences
from assistant.language.text import pattern
from assistant.language.words import names, words

_ASKS = re.compile(
    r"\W*(?:(?:and|so|but|ok|okay|also|hey|hi|well|please)\W+)*(?:"
    r"(?:what|who|where|which|why|how)(?:['’]?s\b|\s+(?!I\b|we\b|a\b))"
    r"|when(?:['’]?s\b|\s+(?:is|are|was|were|do|does|did|will|can|should|am|have|has)\b)"
    r"|(?:am|is|are|was|were|do|does|did|can|could|will|would|should|shall|may|have|has|isn't|aren't|don't)\s+"
    r"(?:i|you|we|u|he|she|it|they|there|my|your|our|the|this|that|any\w*)\b)",
    re.IGNORECASE,
)
_AND_ASKS = re.compile(r"(?i),? and (?:also )?(?=wh(?:at|o|en|ere|ich|y)|how\b)")
_ASKS_FOR_REPLY = re.compile(
    r"(?i)\b(?:did|had) you\b|\byou(?:['’]ve| have| had)? (?:\w+ly )?(?:\w{3,}ed|said|told|gave|wrote|made|came up)\b"
    r"|\byour (?:\w+ )?(?:suggestion|recommendation|advice|answer|idea|recipe|list)s?\b"
    r"|\b(?:previous|earlier|last) (?:chat|conversation)\b|\bwe (?:talk|discuss|spoke|speak|chat)"
    r"|\bremind me (?:of|wh\w+|how)\b(?![^?.]*\b(?:I|my)\b)"
)
_ASKS_FOR_OWN_WORDS = re.compile(r"(?i)\bI (?:say|said|tell|told|mention\w*|ask\w*|wr[io]te)\b")
_ASKS_ABOUT_BEFORE = re.compile(r"(?i)\b(?:used? to|previous(?:ly)?|before|former(?:ly)?|originally|at first|my old)\b")
_LEANS = re.compile(
    r"(?i)\b(?:she|he|her|hers|him|his|they|them|their|its?|there|that one)\b|^\W*(?:and|what about|how about)\b"
)
# The answer to these can only come from memory, unlike "what should I cook?" or "why is my screen blue?".
_WH = r"(?:what|when|where|who|which|how (?:old|many|much|long|often))(?: \w+){0,3}?"
_ABOUT_THE_USER = re.compile(
    r"(?i)^\W*(?:(?:and|so|ok|hey|hi)\W+)?(?:"
    r"(?:(?:do you (?:know|remember|recall)|(?:can you )?(?:tell|remind) me)\W+)?"
    rf"(?:{_WH}(?:['’]?s| is| are| was| were| does| did) my|{_WH} (?:did i|am i|was i|have i)"
    rf"|{_WH} do i (?:live|work|have|own|like|drive|study|play)(?! to)|(?:what|when|where|who) my)"
    r"|do you (?:know|remember|recall) my)\b"
)
_ASKS_ABOUT_THE_PAST = re.compile(
    r"(?i)\W*(?:what|when|where|who|which|how)\b[^,.?]{0,40}?\b(?:did|was|were|have I|had I)\b[^.?!]*\W*$"
)
_WANTS_ADVICE = re.compile(
    r"(?i)\b(?:should|could|would|best|options?|supposed|wrong|mistake|doing|missing|chances|rights?|risk|if|need|this)\b"
)
_OPENS_FOR_A_DETAIL = pattern(r"\W*(?:wh(?:at|ere|en|o|ich)|how|did)\b(?! (?:should|can|could|to|do you)\b)")


def is_question(sentence: str) -> bool:
    """True if the sentence is a question, with or without a question mark."""
    return sentence.rstrip("\"'”) !").endswith(("?", "？")) or bool(_ASKS.match(sentence[:200]))


def questions_in(text: str) -> list[str]:
    """Returns each question in `text`, splitting two that are joined by "and"."""
    parts = [part for start, stop in sentences(text) for part in _AND_ASKS.split(text[start:stop])]
    return [part for part in parts if is_question(part)]


def asks_yes_or_no(text: str) -> bool:
    return not re.search(r"(?i)\b(?:wh(?:at|o|en|ere|ich|y|ose)s?|hows?|or)\b", text) and bool(_ASKS.match(text))


def has_a_negation(text: str) -> bool:
    return bool(
        re.search(r"(?i)\b(?:no|not|never|nor|\w+n['’]t|(?:ca|wo|do|does|did|has|have|is|are|was)nt|cannot)\b", text)
    )


def leans_on_the_last(text: str) -> bool:
    """True for a message with a word such as "it", or that opens with "and"."""
    return bool(_LEANS.search(text))


def is_follow_up(text: str) -> bool:
    has_own_subject = names(text) or re.search(r"(?i)\bmy\b", text)
    return len(words(text)) <= 9 and leans_on_the_last(text) and not has_own_subject


def asks_for_a_detail(text: str) -> bool:
    """True for a question about the user's life that wants no advice."""
    is_plain = len(text) < 160 and len(sentences(text)) == 1 and _ABOUT_THE_USER.search(text)
    about_the_past = _ASKS_ABOUT_THE_PAST.match(text) and re.search(r"(?i)\b(?:I|my|me)\b", text)
    return bool(is_plain or about_the_past) and not _WANTS_ADVICE.search(text)


def opens_asking_for_a_detail(text: str) -> bool:
    """True if `text` opens like a question about a detail. Uses only the first words, so it works during typing."""
    return bool(_OPENS_FOR_A_DETAIL.match(text))


def whose_words(text: str) -> str | None:
    """Returns "user" or "assistant" if `text` asks what that speaker said, and otherwise None."""
    if _ASKS_FOR_REPLY.search(text):
        return "assistant"
    return "user" if _ASKS_FOR_OWN_WORDS.search(text) else None


def asks_about_before(text: str) -> bool:
    return bool(_ASKS_ABOUT_BEFORE.search(text))


def asks_what_i_did(text: str) -> bool:
    return bool(re.search(r"(?i)\bdid I\b", text))
