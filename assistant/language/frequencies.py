"""wordfreq's lists, held as sorted hashes. Its own dictionaries take ten times the memory."""

import gzip
import math
from array import array
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

import msgpack  # type: ignore[import-untyped]
import numpy as np


class Frequencies:
    def __init__(self, bands: Iterable[list[bytes]]) -> None:
        """Indexes words by frequency band. Each band is 0.01 lower on the Zipf scale than the one before."""
        hashed = [np.fromiter(map(hash, band), np.int64) for band in bands]
        hashes = np.concatenate(hashed)
        order = np.argsort(hashes, kind="stable")
        band_of = np.repeat(np.arange(len(hashed), dtype=np.uint16), list(map(len, hashed)))
        self._hashes, self._bands = array("q", hashes[order].tobytes()), array("H", band_of[order].tobytes())
        self._zipf = [math.log10(10 ** (-band / 100)) + 9 for band in range(len(hashed))]  # Rounded as wordfreq's are.

    def zipf(self, word: str) -> float:
        key = hash(word.encode(errors="surrogatepass"))  # Hash bytes: as strings, "慡" and "aa" collide.
        position = bisect_right(self._hashes, key) - 1
        return self._zipf[self._bands[position]] if self._hashes[position] == key else 0.0


@cache
def frequencies(language: str, wordlist: str) -> Frequencies:
    from wordfreq import available_languages  # Slow to import.

    # Stream one band at a time: Python would not release the memory after loading all the words at once.
    with gzip.open(available_languages(wordlist)[language]) as file:
        bands = msgpack.Unpacker(file, raw=True)
        bands.read_array_header()
        bands.skip()  # The format's version.
        return Frequencies(bands)
