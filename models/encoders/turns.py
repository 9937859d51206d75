"""Tokenises a message and the turn before it for the tagger, and keeps each token's span in its text."""

from sentencepiece import SentencePieceProcessor

from models.protocols import EARLIER, MARKER, MESSAGE, REPLY, TextToken, Turn

_OPENING, _CLOSING = 0, 2
_LINE_BREAK = "¶"  # SentencePiece would read a line break as a space, and pasted text often starts at one.
_KEPT = {EARLIER: 40, REPLY: 18}  # tokens, from the end
WINDOW = 150  # tokens of a message
_REPEATED = 30  # A later window starts with the message's opening, which says what any pasted text is.


def windows(pieces: SentencePieceProcessor, turn: Turn) -> list[list[TextToken]]:
    """The tagger's inputs: one, or several for a long message. Repeated tokens count as markers."""
    message, earlier, reply = turn
    context = [TextToken(_OPENING, MARKER)]
    for part, text in ((EARLIER, earlier), (REPLY, reply)):
        context += [*_tokens(pieces, text, part)[-_KEPT[part] :], TextToken(_CLOSING, MARKER)]
    own = _tokens(pieces, message, MESSAGE)
    found: list[list[TextToken]] = []
    opening = [token._replace(part=MARKER) for token in own[:_REPEATED]]
    while own or not found:
        lead = opening if found else []
        stop = _end_of_window(own, message, WINDOW - len(lead))
        found.append([*context, *lead, *own[:stop], TextToken(_CLOSING, MARKER)])
        own = own[stop:]
    return found


def types_of(window: list[TextToken]) -> list[int]:
    """BERT's segment of each token: 0 for the turn before, and 1 for the message."""
    first = [position for position, token in enumerate(window) if token.id == _CLOSING][1] + 1
    return [0] * first + [1] * (len(window) - first)


def _tokens(pieces: SentencePieceProcessor, text: str, part: int) -> list[TextToken]:
    found, offset = [], 0
    for line in text.split("\n"):
        cut = pieces.encode(line, return_type="offset_mapping")
        for token, (start, stop) in zip(cut["ids"], cut["offsets"], strict=True):
            found.append(TextToken(token, part, offset + stop - len(line[start:stop].lstrip()), offset + stop))
        offset += len(line) + 1
        if line and offset <= len(text):
            found.append(TextToken(pieces.piece_to_id(_LINE_BREAK), part, offset - 1, offset))
    return found


def _end_of_window(tokens: list[TextToken], text: str, room: int) -> int:
    """How many tokens go in the window: to the last sentence end in its second half, or else all that fit."""
    if len(tokens) <= room:
        return len(tokens)
    ends = (at for at in range(room, room // 2, -1) if text[tokens[at - 1].stop - 1] in ".!?\n。")
    return next(ends, room)
