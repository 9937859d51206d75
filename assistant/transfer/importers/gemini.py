"""Gemini's part of Google Takeout: a log of activity, newest first, as JSON or as a web page.

An entry holds one prompt and its reply. Newer exports say which chat it was in; otherwise each day is a chat.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from io import TextIOBase

from assistant.errors import InputError
from assistant.language.days import day_of
from assistant.transfer.importers.records import ImportedChat, ImportedMessage, Item, Json, Skipped, timestamp
from assistant.transfer.importers.turns import ATTACHED, UNEXPECTED_SHAPE

MAX_CHARACTERS = 200_000_000  # It must all be in memory, to be put in order.

_CHAT = re.compile(r"gemini\.google\.com/app/(?:c/)?([\w-]{1,100})")
_LABEL = re.compile(r"Prompted\s|[^:：\n]{2,40}[:：]\s*")  # What Google puts before a prompt, in the user's language.
_CELL = re.compile(r'<div class="content-cell[^>]{0,200}>')
_TIME_LINE = re.compile(
    r"<br/?>((?:[A-Z][a-z]{2,3}\.)?[A-Za-z\d ,]{9,20}\d{1,2}:\d\d:\d\d(?:\s(?i:[ap]\.?m\.?))?)"
    r" [A-Z]{1,5}[\d:+-]{0,6}(?=<br|</div)"
)
_ATTACHED = re.compile(r"<br/?>(?:Attached (\d{1,3}) files?\.|(\d{1,3}) generated images?\.).*", re.DOTALL)
_NOT_A_PROMPT = "Gemini activity that is not a prompt"


@dataclass(frozen=True)
class _Activity:
    at: float
    chat: str
    title: str
    reply: str


def is_activity(entry: Json) -> bool:
    return "time" in entry and bool(re.search("Gemini|Bard", str([entry.get("header"), entry.get("products")])))


class Log:
    def __init__(self) -> None:
        self._activities: list[_Activity] = []
        self._size = 0

    def add(self, entry: Json) -> list[Item]:
        at, chat = timestamp(entry["time"]), _CHAT.search(str([entry.get("titleUrl"), entry.get("details")]))
        if at is None or not isinstance(entry["title"], str):
            raise ValueError("no time, or no text")
        reply = "".join(item["html"] for item in entry.get("safeHtmlItem") or [])
        self._activities.append(_Activity(at, chat[1] if chat else str(day_of(at)), entry["title"], reply))
        self._size += len(entry["title"]) + len(reply)
        if self._size > MAX_CHARACTERS:
            raise _too_long()
        files = entry.get("attachedFiles")
        return [Skipped(ATTACHED, len(files))] if files and isinstance(files, list) else []

    def chats(self) -> Iterator[Item]:
        chats: dict[str, ImportedChat] = {}
        label = self._label_of_prompts()
        for activity in sorted(self._activities, key=lambda each: each.at):
            title = activity.title.lstrip()
            opening = next((each for each in ("Prompted ", "Prompted\xa0", label) if title.startswith(each)), "")
            if not opening and (label or not activity.reply):
                yield Skipped(_NOT_A_PROMPT)
                continue
            chat = chats.setdefault(activity.chat, ImportedChat(f"gemini:{activity.chat}", ""))
            # Messages have no ids, so their text and time in whole seconds identify them, in both JSON and HTML.
            chat.messages.append(ImportedMessage("user", title.removeprefix(opening), int(activity.at), None))
            if activity.reply:
                chat.messages.append(ImportedMessage("assistant", _text_of(activity.reply), int(activity.at), None))
        yield from chats.values()

    def _label_of_prompts(self) -> str:
        """Returns the prefix, such as "Prompted ", that most entries with a reply share, or ""."""
        answered = [_LABEL.match(each.title) for each in self._activities if each.reply]
        labels = Counter(found[0] for found in answered if found)
        return next((label for label, count in labels.most_common(1) if 2 * count > len(answered)), "")


def read_page(stream: TextIOBase, name: str) -> Iterator[Item]:
    page, log, dated = stream.read(MAX_CHARACTERS + 1), Log(), 0
    if len(page) > MAX_CHARACTERS:
        raise _too_long()
    cards = page.split('<div class="outer-cell')[1:]
    for card in cards:
        try:
            yield from log.add(_as_entry(card))
            dated += 1
        except UNEXPECTED_SHAPE:
            yield Skipped("Gemini activity that could not be read")
    if cards and not dated:
        raise InputError(
            f"The dates in {name} are not in English; in Takeout, choose JSON as the format for My Activity."
        )
    yield from log.chats()


def _as_entry(card: str) -> Json:
    from dateutil import parser

    content = _CELL.split(card)[1]
    *_, when = _TIME_LINE.finditer(content.partition("<p")[0])  # The reply begins with a paragraph.
    attached = _ATTACHED.search(content, 0, when.start())
    title = re.sub("<br/?>", "\n", _ATTACHED.sub("", content[: when.start()]))
    reply = re.sub(r"\A(?:<br/?>|</div>|\s)+", "", content[when.end() :])
    return {
        "time": parser.parse(when[1].replace("\u202f", " ")).isoformat(),  # In the user's own zone.
        "title": html.unescape(re.sub("<[^<>]*>", "", title)),
        "titleUrl": _CELL.split(card)[-1],
        "safeHtmlItem": [{"html": reply}],
        "attachedFiles": attached and [""] * int(attached[1] or attached[2]),
    }


def _text_of(reply: str) -> str:
    from assistant.documents.readers.markup import from_html  # Late: few imports need its libraries.

    try:
        sections = from_html(re.sub(r"(?i)<(/?)h[1-6]\b", r"<\1p", reply))  # Keep headings in the text.
    except RecursionError:
        return ""
    return "\n\n".join(section.text for section in sections)


def _too_long() -> InputError:
    return InputError(f"Gemini's activity is over {MAX_CHARACTERS // 10**6} MB; split the file and import the parts.")
