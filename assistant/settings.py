"""Every setting, declared once. The command line, the Settings page and the manual are built from this list."""

import math
from dataclasses import dataclass
from typing import Any

from assistant.categories import CATEGORIES
from assistant.errors import InputError
from assistant.language.text import storable

_SWITCH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}
_MAX_TEXT = 2000


@dataclass(frozen=True)
class Setting:
    key: str
    label: str
    default: bool | int | float | str | list[str]
    help: str
    bounds: tuple[float, float] = (0, 0)
    choices: tuple[str, ...] = ()
    unit: str = ""
    zero: str = ""  # What 0 means.

    @property
    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, int | float):
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            return f"{kind} from {self.bounds[0]:.10g} to {self.bounds[1]:.10g}"
        if isinstance(self.default, list):
            return f"any of {', '.join(self.choices)}" if self.choices else "a comma-separated list"
        return f"one of {', '.join(self.choices)}" if self.choices else f"text of up to {_MAX_TEXT} characters"

    def parse(self, value: object) -> Any:
        try:
            return self._parse(", ".join(map(str, value)) if isinstance(value, list) else storable(str(value)).strip())
        except (KeyError, ValueError) as error:
            raise InputError(f"{self.key} must be {self.allowed}.") from error

    def _parse(self, text: str) -> Any:
        if isinstance(self.default, bool):
            return _SWITCH[text.lower()]
        if isinstance(self.default, int | float):
            number = type(self.default)(text)
            if not self.bounds[0] <= number <= self.bounds[1] or math.isnan(number):
                raise ValueError(text)
            return number
        is_list = isinstance(self.default, list)
        items = [item.strip() for item in text.split(",") if item.strip()] if is_list else [text]
        if len(text) > _MAX_TEXT or (self.choices and not set(items) <= set(self.choices)):
            raise ValueError(text)
        return items if is_list else text


_ALL = (
    Setting(
        "learning.mode",
        "Learn from chats",
        "automatic",
        "With “ask”, new facts wait in Review until you keep them.",
        choices=("automatic", "ask", "off"),
    ),
    Setting(
        "learning.never_categories",
        "Never remember these kinds",
        [],
        "No fact of these kinds is learned.",
        choices=tuple(CATEGORIES),
    ),
    Setting(
        "learning.never_topics",
        "Never remember these topics",
        [],
        "Nothing on these topics is learned, or shown to the model again. Separate them with commas.",
    ),
    Setting(
        "retention.chat_days",
        "Keep chats for",
        0,
        "Counted from a chat's last message. Its facts stay.",
        (0, 36500),
        unit="days",
        zero="Forever",
    ),
    Setting("retention.keep_summaries", "Leave a summary", False, "An expiring chat leaves a few of its sentences."),
    Setting(
        "retention.event_days",
        "Keep logged events for",
        0,
        "What you spent or did. It stays when its chat expires.",
        (0, 36500),
        unit="days",
        zero="Forever",
    ),
    Setting(
        "retention.max_facts",
        "Keep at most",
        0,
        "The weakest go first. Pinned and critical facts always stay.",
        (0, 1_000_000),
        unit="facts",
        zero="No limit",
    ),
    Setting(
        "decay.half_life_days",
        "Memories fade by half in",
        180,
        "Faded memories rank lower but are still found. Using one restores it.",
        (0, 36500),
        unit="days",
        zero="Never",
    ),
    Setting("decay.erase_faded", "Erase faded facts", False, "Erases facts whose strength is under 5%."),
    Setting(
        "window.tokens",
        "Short-term memory",
        3072,
        "How much of a chat the model reads. The rest is summarised.",
        (256, 131072),
        unit="tokens",
    ),
    Setting(
        "window.idle_minutes",
        "Clear short-term memory after",
        0,
        "After a pause this long, a chat goes on from its summary.",
        (0, 525600),
        unit="minutes",
        zero="Never",
    ),
    Setting("model.chat", "Chat model", "", "A catalogue id or a GGUF file. Empty picks the best one installed."),
    Setting(
        "model.context",
        "Context length",
        4096,
        "Room for the chat and the reply. More needs more memory.",
        (1024, 131072),
        unit="tokens",
    ),
    Setting(
        "model.temperature",
        "Temperature",
        0.3,
        "Higher gives more varied replies. Setting it overrules the model's advice.",
        (0, 2),
    ),
    Setting("model.follow_advice", "Follow the model's advice", True, "Uses the temperature that its makers advise."),
    Setting(
        "model.thinking_tokens",
        "Think for at most",
        512,
        "In a chat with thinking turned on. After this, the reply begins.",
        (32, 32768),
        unit="tokens",
    ),
    Setting(
        "model.unload_minutes",
        "Free the models' memory after",
        15,
        "After a pause this long. They load again when you start to type.",
        (0, 10080),
        unit="minutes",
        zero="Never",
    ),
    Setting(
        "model.saved_reading_mb",
        "Room for quick reopening",
        1000,
        "What the model has read of recent chats is saved, encrypted, so that it need not read them again.",
        (0, 100_000),
        unit="MB",
        zero="None",
    ),
    Setting("model.instructions", "Custom instructions", "", "Given to the model in every chat of this space."),
    Setting(
        "diary.week_starts",
        "A week starts on",
        "automatic",
        "For totals and charts. Automatic is Sunday if you spend dollars, and otherwise Monday.",
        choices=("automatic", "monday", "sunday"),
    ),
    Setting("reminders.hide_text", "Hide the text in notifications", False, "They then say only that one is due."),
    Setting("reminders.tray", "Keep running in the tray", True, "When you close the window with a reminder to come."),
    Setting("reminders.offers", "Offer reminders for plans", True, "When you tell of something with a date."),
    Setting("reminders.coming_up", "Show what is coming up", True, "In an empty chat, for the next two weeks."),
    Setting("reminders.follow_up", "Ask how things went", True, "In an empty chat, in the week after a plan's date."),
    Setting("voice.read_aloud", "Read every reply aloud", False, "With your computer's own voice. Esc stops it."),
    Setting(
        "appearance.theme",
        "Theme",
        "system",
        "Light, dark, or the same as your computer.",
        choices=("system", "light", "dark"),
    ),
    Setting("appearance.text_size", "Text size", 14, "The size of text in the window.", (11, 22), unit="px"),
)
SETTINGS = {setting.key: setting for setting in _ALL}


def declared(key: str) -> Setting:
    if key not in SETTINGS:
        raise InputError(f"There is no setting called {key!r}; run `tuckaway settings` to list them.")
    return SETTINGS[key]
