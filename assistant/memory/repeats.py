"""Finds the sentences of a reply that repeat something which it was given."""

from assistant.language.likeness import TELLING, sentences_repeating
from assistant.language.text import Span, blanked
from assistant.language.words import content_words
from assistant.store.records import Message


def reply_sentences_repeating(
    reply: Message, source: str, ignoring_words_of: str = "", *, least_rarity: float = TELLING
) -> list[Span]:
    """The spans of the reply's sentences that repeat `source`, not counting words also in `ignoring_words_of`."""
    found = sentences_repeating(reply.text, source, ignoring_words_of, least_rarity)
    return [span for span in found if span[0] >= body_of(reply)[0]]


def body_of(message: Message) -> Span:
    """The span of a message's text, without the first line of a tool step, which only names the tool."""
    return (message.text.find("\n") + 1 if message.role == "tool" else 0), len(message.text)


def says_nothing_else(message: Message, spans: list[Span]) -> bool:
    """True if no content word is left once `spans` are blanked."""
    return not content_words(blanked(message.text, spans))
