"""Masks passwords, codes, card numbers and keys before anything is stored."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from assistant.classifiers import secret_values
from assistant.classifiers.secret_values import CERTAIN, Suspect
from assistant.classifiers.secret_wording import words_in
from assistant.errors import Cancelled, ModelError
from assistant.language.text import storable
from assistant.language.words import commonness, language_of
from assistant.security.secret_formats import Secret, by_format
from models.protocols import Encoders

_BY_WORDING_ALONE = 0.5  # logits
_IN_CONTEXT = 0.65
_WORDING_WEIGHT = 0.1
_IN_A_DRAFT = -1.0  # It may be half typed, and little is lost by a mistake.
_MOST_IN_DOUBT = 8  # in one text
_MASKED_ANYWHERE = 16  # characters: a shorter value may be part of something else


def mask(
    text: str, known: Iterable[Secret] = (), asked: str = "", encoders: Callable[[], Encoders] | None = None
) -> tuple[str, list[Secret]]:
    """`known` secrets are masked wherever they are repeated. `asked` is the question that `text` answers.

    `encoders` is called only if there is a doubt to settle.
    """
    text, found = mask_known(text, known)
    suspects = _suspects(text, asked)
    verdicts = {each: each.logit >= _BY_WORDING_ALONE for each in suspects}
    doubtful = sorted((each for each in suspects if each.logit < CERTAIN), key=lambda each: -each.logit)
    if encoders and (doubtful := doubtful[:_MOST_IN_DOUBT]):
        with suppress(ModelError, Cancelled):  # The message must be saved all the same.
            odds = secret_values.odds_in_context(doubtful, encoders())
            for each, chance in zip(doubtful, odds, strict=True):
                # The entailment model reads English, so elsewhere it can raise a doubt but not lay one to rest.
                stands = verdicts[each] and language_of(each.context) != "en"
                verdicts[each] = stands or chance + _WORDING_WEIGHT * each.logit >= _IN_CONTEXT
    likely = [_secret(each) for each, is_secret in verdicts.items() if is_secret]
    return _masked(text, likely), found + likely


def without_any_suspect(text: str) -> str:
    """The same whether or not the encoders are there, and so fit to be hashed."""
    text, _ = mask_known(text, [])
    return _masked(text, list(map(_secret, _suspects(text, ""))))


def mask_known(text: str, known: Iterable[Secret]) -> tuple[str, list[Secret]]:
    """For what a model wrote, which has no secret but those that it was given. Its example code is left alone."""
    found = [*by_format(text), *(secret for secret in known if secret.value in text)]
    return _masked(text, found), list({secret.value: secret for secret in found}.values())


def masked(text: str) -> str:
    return mask(storable(text))[0]


def masked_draft(text: str, known: Iterable[Secret], asked: str) -> str:
    """One word that is in no dictionary may be a password typed into the wrong window."""
    words = words_in(text[:200])
    if len(text.split()) == 1 and words and words[0].may_be_a_value and not commonness(words[0].text):
        return ""
    text, _ = mask_known(storable(text), known)
    return _masked(text, [_secret(each) for each in _suspects(text, asked) if each.logit >= _IN_A_DRAFT])


def notice(secrets: Iterable[Secret]) -> str:
    kinds = " and ".join(dict.fromkeys(secret.kind for secret in secrets))
    return f"Your {kinds} was used for this reply only, and was not saved."


def _suspects(text: str, asked: str) -> list[Suspect]:
    return secret_values.suspects(text, asked if asked.rstrip().endswith(("?", "？")) else "")


def _secret(suspect: Suspect) -> Secret:
    if not any(map(str.isalpha, suspect.value)):
        return Secret("PIN", suspect.value)
    return Secret("API key" if re.fullmatch(r"(?=.*\d)[\w.=-]{20,}", suspect.value) else "password", suspect.value)


def _masked(text: str, secrets: list[Secret]) -> str:
    kinds = {secret.value: secret.kind for secret in secrets}
    patterns = [
        re.escape(value) if len(value) >= _MASKED_ANYWHERE else rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])"
        for value in sorted(kinds, key=len, reverse=True)
    ]
    return re.sub("|".join(patterns), lambda match: f"[{kinds[match[0]]} not saved]", text) if kinds else text
