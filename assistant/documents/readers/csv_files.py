"""CSV files, with any of the usual delimiters."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

from assistant.documents.readers import formats
from assistant.documents.readers.formats import Section
from assistant.documents.readers.outline import Outline
from assistant.documents.readers.plain import text_of

_SAMPLE = 20_000  # characters
_NEARLY_ALL = 0.75
_EXCELS_HINT = re.compile(r'(?i)"?sep=([^\w\n"])"?[;,\t]*\n')


def read(path: Path) -> list[Section]:
    csv.field_size_limit(formats.MOST_CHARACTERS)
    text, outline = text_of(path), Outline()
    if hint := _EXCELS_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        rows = {each: _rows_of_one_width(text[:_SAMPLE], each) for each in "\t;|,"}
        # A comma comes last, as every row may have one in a figure.
        delimiter = next(each for each, count in rows.items() if count >= _NEARLY_ALL * max(rows.values()))
    outline.table(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
    return outline.sections()


def _rows_of_one_width(sample: str, delimiter: str) -> int:
    """Counts the rows of the commonest width under this delimiter. csv.Sniffer fails on a title above the table."""
    widths = Counter(map(len, csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)))
    return max((count for width, count in widths.items() if width > 1), default=0)
