"""Feeds damaged files to the readers that we wrote. Each must be read, or refused with a sentence for the user.

    python -m tests.fuzzing ROUNDS [SEED]

A round may take five seconds of the processor, and the process one more gigabyte of memory than it began with.
"""

import io
import json
import random
import resource
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

import psutil

from assistant.errors import InputError
from assistant.transfer.importers import streaming
from assistant.transfer.importers.records import ImportedChat
from assistant.transfer.importers.sources import Source
from tests.assistant.transfer import exports

SECONDS, MEMORY = 5, 1 << 30
ODD_VALUES = [
    None,
    True,
    -1,
    2**70,
    1e308,
    "",
    "\ude02",
    "9" * 5000,
    "<p>" * 3000,
    "【" * 3000,
    [],
    {},
    [[]],
    {"": None},
]
ODD_BYTES = [b'"', b"\\", b"[", b"]", b"{", b"}", b",", b"\n", b"\0", b"\xff", b"[" * 3000, b"<br>" * 3000, b"PK"]
TIME = "2025-03-01T09:00:00Z"
DOCUMENTS = [
    [exports.chatgpt_chat("a", ["Hi", "Hello"])],
    {"conversations": [exports.claude_chat("a", ["Hi", "Hello"])]},
    {"conversations_memory": "- Rows", "memory_files": [{"content": "- Paints"}]},
    [exports.open_webui_chat("a", "Hi")],
    [exports.gemini_activity("Prompted Hi", TIME, "<p>Hello</p><table><tr><td>1</td></tr></table>")],
    exports.lm_studio_chat("a", "Hi", "Hello"),
    json.loads(exports.jan_messages("t", ["Hi"])),
    [{"chat": "a", "id": 1, "role": "user", "at": TIME, "text": "Hi"}],
]
OTHER_FILES = [
    exports.jan_messages("t", ["Hi", "Hello"]),
    exports.gemini_page("Prompted\xa0Hi<br>Mar 1, 2025, 9:05:00 PM GMT<br><p>Hello</p>"),
]


class TooSlow(BaseException):
    pass


def with_an_odd_value(value, chance):
    if not value or not isinstance(value, dict | list) or chance.random() < 0.12:
        return chance.choice(ODD_VALUES)
    copy = value.copy()
    place = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if chance.random() < 0.1:
        del copy[place]
    else:
        copy[place] = with_an_odd_value(copy[place], chance)
    return copy


def with_odd_bytes(data, chance):
    at = chance.randrange(len(data) + 1)
    inserted = chance.choice([b"", chance.randbytes(1), chance.choice(ODD_BYTES), data[at : at + 80] * 50])
    return data[:at] + inserted + data[at + chance.choice([0, 1, len(inserted), 20, len(data)]) :]


def damaged_file(chance):
    if chance.random() < 0.2:
        data = with_odd_bytes(chance.choice(OTHER_FILES), chance)
    else:
        document = chance.choice(DOCUMENTS)
        for _ in range(chance.randrange(3)):
            document = with_an_odd_value(document, chance)
        data = json.dumps(document, indent=chance.choice([None, 1])).encode()
        data = with_odd_bytes(data, chance) if chance.random() < 0.3 else data
    if chance.random() < 0.25:
        data = exports.zipped({chance.choice(["conversations.json", "Gemini/a.html", "messages.jsonl"]): data})
        data = with_odd_bytes(data, chance) if chance.random() < 0.6 else data
    return data


def outcome_of(path):
    try:
        source = Source([path])
        list(source.check())
    except InputError:
        return "refused"
    for item in source.items():
        for message in item.messages if isinstance(item, ImportedChat) else []:
            assert isinstance(item.title, str) and message.role in ("user", "assistant")
            assert isinstance(message.text, str) and isinstance(message.ref, str | None)
            assert message.at is None or 0 < message.at < 10**10
    return "read"


def agrees_with_json(chance):
    """Wherever a chunk happens to end."""
    values = [with_an_odd_value(chance.choice(DOCUMENTS), chance) for _ in range(3)]
    usual, streaming._CHUNK = streaming._CHUNK, chance.randrange(30, 90)
    try:
        assert [value for _, value in streaming.entries(io.StringIO(json.dumps(values)), set())] == values
    finally:
        streaming._CHUNK = usual


def fuzz(rounds, seed=0):
    def too_slow(*_):
        raise TooSlow

    signal.signal(signal.SIGVTALRM, too_slow)
    limit = psutil.Process().memory_info().vms + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(seed, seed + rounds):
            chance = random.Random(number)
            path = Path(folder, chance.choice(["gemini.json", "rows.jsonl"]))
            path.write_bytes(damaged_file(chance))
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
            try:
                outcomes[outcome_of(path)] += 1
                agrees_with_json(chance)
            except BaseException as error:
                error.add_note(f"Seed {number}")
                raise
    return outcomes


if __name__ == "__main__":
    print(json.dumps(fuzz(*map(int, sys.argv[1:]))))
