"""Masks passwords, codes, card numbers and keys before anything is stored.

A secret proven by a checksum or a key format is destroyed. A suspected one is held back, for the user to judge.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from assistant.classifiers import secret_values
from assistant.classifiers.secret_values import CERTAIN, Suspect
from assistant.classifiers.secret_wording import words_in
from assistant.errors import Cancelled, ModelError
from assistant.language.text import MASK, storable
from assistant.language.words import commonness
from assistant.security.secret_formats import Secret, by_format
from models.protocols import Encoders

UNCHECKED = "The memory models could not run, so only a simple check looked for secrets here."
_BY_WORDING_ALONE = 1.0  # logits
_IN_A_DOCUMENT = 3.0
_IN_CONTEXT = 0.5
_IN_A_DRAFT = -1.0  # A low threshold: a secret may be half typed, and a false positive loses little.
_MOST_IN_DOUBT = 8  # in one text
_MASKED_ANYWHERE = 16  # characters: a shorter value may be part of something else


class Masking(NamedTuple):
    text: str
    secrets: list[Secret]
    by_wording_alone: bool = False  # There was a doubt, and the encoders that settle it could not run.


def mask(
    text: str, known: Iterable[Secret] = (), asked: str = "", encoders: Callable[[], Encoders] | None = None
) -> Masking:
    """Replaces the secrets in `text` with markers, including repeats of `known` ones.

    `asked` is the question that `text` answers. `encoders` is called only if a suspect is in doubt.
    """
    text, found = mask_known(text, known)
    suspects, has_failed = _suspects(text, asked), False
    verdicts = {each: each.logit >= _BY_WORDING_ALONE for each in suspects}
    doubtful = sorted((each for each in suspects if each.logit < CERTAIN), key=lambda each: -each.logit)
    if encoders and (doubtful := doubtful[:_MOST_IN_DOUBT]):
        try:
            chances = secret_values.probabilities_in_context(doubtful, encoders())
            verdicts |= {each: chance >= _IN_CONTEXT for each, chance in zip(doubtful, chances, strict=True)}
        except (ModelError, Cancelled):  # The message must be saved all the same.
            has_failed = True
    likely = [_secret(each) for each, is_secret in verdicts.items() if is_secret]
    return Masking(with_markers(text, likely), found + likely, has_failed)


def in_a_document(text: str) -> list[Secret]:
    """Finds a document's secrets, all held back as the file still has them. Stricter, as pages are full of codes."""
    suspects = [_secret(each) for each in _suspects(text, "") if each.logit >= _IN_A_DOCUMENT]
    return [*suspects, *(replace(each, is_held=True) for each in by_format(text))]


def placed(written: str, masked: str, secrets: Iterable[Secret]) -> list[tuple[int, Secret]]:
    """Returns each held-back secret with the offset of its marker in `masked`, the masked form of `written`."""
    longest_first, found, shift = sorted(secrets, key=lambda each: -len(each.value)), [], 0
    for marker in MASK.finditer(masked):
        for secret in longest_first:
            if secret.marker == marker[0] and written.startswith(secret.value, marker.start() + shift):
                found += [(marker.start(), secret)] if secret.is_held else []
                shift += len(secret.value) - len(marker[0])
                break
    return found


def without_any_suspect(text: str) -> str:
    """Masks every secret and suspect. The result does not depend on the encoders, so it is stable enough to hash."""
    text, _ = mask_known(text, [])
    marked = with_markers(text, list(map(_secret, _suspects(text, ""))))
    return _not_held(marked)


def mask_known(text: str, known: Iterable[Secret]) -> tuple[str, list[Secret]]:
    """Masks only `known` secrets and those proven by format. For model output, whose example code must stay."""
    found = [*by_format(text), *(secret for secret in known if secret.value in text)]
    return with_markers(text, found), list({secret.value: secret for secret in found}.values())


def masked(text: str) -> str:
    """Returns `text` with its secrets destroyed. For a title, name or instruction, where nothing can be held back."""
    return _not_held(mask(storable(text)).text)


def masked_draft(text: str, known: Iterable[Secret], asked: str) -> str:
    """Returns a draft with its secrets destroyed, or "" if it is one unknown word, which may be a stray password."""
    words = words_in(text[:200])
    if len(text.split()) == 1 and words and words[0].may_be_a_value and not commonness(words[0].text):
        return ""
    text, _ = mask_known(storable(text), known)
    suspects = [_secret(each) for each in _suspects(text, asked) if each.logit >= _IN_A_DRAFT]
    return _not_held(with_markers(text, suspects))


def notice(secrets: Sequence[Secret]) -> str:
    destroyed, held = (
        " and ".join(dict.fromkeys(each.kind for each in secrets if each.is_held == is_held))
        for is_held in (False, True)
    )
    sentences = [
        destroyed and f"Your {destroyed} was used for this reply only, and was not saved.",
        held and f"What looks like your {held} is held back, from the model too, until you keep or erase it.",
    ]
    return " ".join(filter(None, sentences))


def _not_held(text: str) -> str:
    return MASK.sub(lambda marker: marker[0].replace("held back", "not saved"), text)


def _suspects(text: str, asked: str) -> list[Suspect]:
    return secret_values.suspects(text, asked if asked.rstrip().endswith(("?", "？")) else "")


def _secret(suspect: Suspect) -> Secret:
    kind = "API key" if re.fullmatch(r"(?=.*\d)[\w.=-]{20,}", suspect.value) else "password"
    return Secret(kind if any(map(str.isalpha, suspect.value)) else "PIN", suspect.value, is_held=True)


def with_markers(text: str, secrets: list[Secret]) -> str:
    markers = {secret.value: secret.marker for secret in secrets}
    patterns = [
        re.escape(value) if len(value) >= _MASKED_ANYWHERE else rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])"
        for value in sorted(markers, key=len, reverse=True)
    ]
    return re.sub("|".join(patterns), lambda match: markers[match[0]], text) if markers else text
