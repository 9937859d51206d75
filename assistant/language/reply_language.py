"""The language in which a message is to be answered, and Tuckaway's own few sentences in it."""

import re
import tomllib
from pathlib import Path

from assistant.language.words import commonness, language_of, names, words

_REQUESTS = {
    "de": "Antworte mir auf Deutsch",
    "es": "Respóndeme en español",
    "fr": "Réponds-moi en français",
    "it": "Rispondimi in italiano",
    "nl": "Antwoord me in het Nederlands",
    "pl": "Odpowiedz mi po polsku",
    "pt": "Responde-me em português",
    "ru": "Ответь мне по-русски",
    "ja": "日本語で答えて",
    "ko": "한국어로 대답해 줘",
    "zh": "请用中文回答",
}
# Japanese also uses Chinese characters, so it is looked for first.
_SCRIPTS = {"ja": "[\u3040-\u30ff]", "ko": "[\uac00-\ud7af]", "zh": "[\u3400-\u9fff]"}
_PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))
_OPENING = 8  # words: what follows may be a text to translate
_EVERYDAY = 4.0  # on the Zipf scale
_CLEARLY_AHEAD = 5.0


def request_for(message: str) -> str:
    """Returns "Answer me in…" in the message's language, or "" for English. The model obeys only in that language."""
    return _REQUESTS.get(_language(message), "")


def phrase(name: str, message: str) -> str:
    """Returns the phrase called `name` in phrases.toml, in the message's language."""
    return _PHRASES[name][_language(message)]


def _language(message: str) -> str:
    """Returns the message's language code, or "en" if in doubt: the wrong language is worse than not asking."""
    start = message[:200]
    named = words(" ".join(names(start)))  # "Rio de Janeiro" is no sign of Portuguese.
    opening = [word for word in words(start) if word not in named][:_OPENING]
    language = language_of(" ".join(opening))
    if language == "other":
        return next((name for name, script in _SCRIPTS.items() if re.search(script, message)), "en")
    everyday = [word for word in opening if commonness(word, language) >= _EVERYDAY]
    lead = sum(commonness(word, language) - commonness(word) for word in opening)
    if len(everyday) < max(2, 0.6 * len(opening)) or lead < _CLEARLY_AHEAD:
        return "en"
    return language
