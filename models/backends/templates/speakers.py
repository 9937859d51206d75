"""Keeps a reply to one speaker: no label before it, and no going on to write the user's next turn."""

import re

_SCRIPT_WORDS = re.compile(
    r"\b(?:dialog(?:ue)?|transcript|role-?play|screenplay|(?:chat|conversation|sample|example) log"
    r"|(?:conversation|chat|exchange) between|(?:sample|example) (?:conversation|chat|exchange))s?\b",
    re.IGNORECASE,
)
_LABELLED_LINE = re.compile(r"^\W{0,4}\w+\**:", re.MULTILINE)


def _labels(*names: str) -> tuple[str, ...]:
    return tuple(form.format(name) for name in names for form in ("{}:", "**{}:**", "**{}**:", "### {}:"))


_APP_LABELS = _labels("tuckaway")
_ASSISTANT_LABELS = _APP_LABELS + _labels("assistant", "ai")
_USER_LABELS = _labels("user", "human")


class OneSpeaker:
    """Trims a reply, and drops speaker labels unless `request`, the user's message, asks for a dialogue."""

    def __init__(self, request: str = "") -> None:
        self.written = ""  # All that was fed.
        self._shown = ""
        self.stopped = False
        self._held = ""
        self._script_wanted = bool(_SCRIPT_WORDS.search(request))

    def feed(self, text: str) -> str:
        self.written += text
        before = len(self._shown)
        for character in text:
            if not self.stopped:
                self._held += character
                self._release()
        return self._shown[before:]

    def finish(self) -> str:
        rest = self._held.rstrip() if self._shown else self._held.strip()
        self._held = ""
        return rest

    def _release(self) -> None:
        words = self._held.lstrip()
        labels = self._unwanted_labels(self._held.removesuffix(words))
        if words.lower() in labels:
            self._held = ""
            self.stopped = bool(self._shown)
        elif words and not any(label.startswith(words.lower()) for label in labels):
            settled = self._held.rstrip()
            self._shown += settled if self._shown else settled.lstrip()
            self._held = self._held[len(settled) :]

    def _unwanted_labels(self, gap: str) -> tuple[str, ...]:
        if not self._shown:
            return _APP_LABELS if self._script_wanted else _ASSISTANT_LABELS
        return _USER_LABELS if gap.endswith("\n") and not self._is_script() else ()

    def _is_script(self) -> bool:
        """Whether a "User:" line here belongs to a dialogue, a log or a list of fields."""
        in_code = self._shown.count("```") % 2 == 1
        introduced = self._shown.rstrip("*").endswith(":") or _SCRIPT_WORDS.search(self._shown)
        return bool(self._script_wanted or in_code or introduced or _LABELLED_LINE.search(self._shown))
