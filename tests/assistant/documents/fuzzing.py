"""Damages a file of each kind at random, and has the reader's process read it under its caps.

python -m tests.assistant.documents.fuzzing ROUNDS
"""

import random
import re
import sys
import tempfile
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from assistant.documents.readers import formats
from assistant.documents.reading import Reader
from tests.assistant.documents import files

_TOKENS = re.compile(rb'\d+|<[^<>]{1,200}>|"[^"]{0,20}"')
_IN_THEIR_PLACE = (b"", b"0", b"-1", b"999999999", b'""', b'"1048576"', b"\xff", b"<table><td colspan=99999 rowspan=0>")


def originals(folder):
    files.photo(size=(300, 200)).save(folder / "photo.png")
    made = [files.epub(folder / "a.epub"), files.markdown(folder / "a.md"), files.pdf(folder / "a.pdf")]
    made += [files.write(folder / "a.csv", 'sep=;\nA;B\n1;"2"\n'), folder / "photo.png"]
    return made + [path for path in sorted(files.OFFICE.iterdir()) if formats.is_readable(path)]


def damaged(data, chance):
    """Changes bytes, or the figures and tags that a parser trusts."""
    for _ in range(chance.choice([1, 1, 4])):
        tokens = list(_TOKENS.finditer(data))
        if tokens and chance.random() < 0.7:
            token = chance.choice(tokens)
            data = data[: token.start()] + chance.choice([*_IN_THEIR_PLACE, token[0] * 50]) + data[token.end() :]
        elif data:
            at = chance.randrange(len(data))
            data = data[:at] + bytes([chance.randrange(256)]) + data[at + 1 :] * (chance.random() < 0.8)
    return data


def write_damaged(original, path, chance):
    if not zipfile.is_zipfile(original) or chance.random() < 0.2:
        return path.write_bytes(damaged(original.read_bytes(), chance))
    with zipfile.ZipFile(original) as archive:  # Otherwise its checksums would refuse nearly every change.
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice([name for name in parts if re.search("content|document|sheet|slide\\d|styles|html|opf", name)])
    return files.zipped(path, parts | {name: damaged(parts[name], chance)})


def fuzz(folder, rounds, seed):
    """Counts the outcomes. Any error but a stated reason is raised."""
    chance, outcomes = random.Random(seed), Counter()
    with closing(Reader()) as reader, patch.multiple(formats, MOST_SECONDS=60, MOST_MEMORY=1_500_000_000):
        for original in originals(folder) * rounds:
            write_damaged(original, path := folder / f"damaged{original.suffix}", chance)
            try:
                outcomes["read"] += bool(files.text_of(reader, path).encode())
            except formats.Unreadable as error:
                outcomes[str(error)] += 1
    return outcomes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for outcome, count in fuzz(Path(temporary), int(sys.argv[1]), seed=1).most_common():
            print(count, outcome)
