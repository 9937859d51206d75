"""Tokenises a text, or a pair of texts, for a memory model, and looks up the token embeddings."""

import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from models.encoders import files

_MOST_TOKENS = 256


class Tokeniser:
    def __init__(self, folder: Path) -> None:
        about = json.loads((folder / files.ABOUT).read_bytes())
        self._opening, self._closing, self._width = about["opening"], about["closing"], about["width"]
        self._vocabulary = folder / files.VOCABULARY
        self._folder = folder
        self._cut = self.pieces.encode if (folder / files.SENTENCE_PIECES).exists() else _word_piece_cutter(folder)

    @cached_property
    def pieces(self) -> SentencePieceProcessor:
        return SentencePieceProcessor(model_proto=(self._folder / files.SENTENCE_PIECES).read_bytes())

    def inputs(self, *texts: str) -> dict[str, NDArray]:
        ids, types = [self._opening], [0]
        for number, part in enumerate(_shortened([self._cut(text) for text in texts])):
            ids += [*part, self._closing]
            types += [number] * (len(part) + 1)
        return self.inputs_for(ids, types)

    def inputs_for(self, ids: list[int], types: list[int]) -> dict[str, NDArray]:
        return {"vectors": self._vectors(ids)[None], "types": np.array([types], np.int64)}

    def _vectors(self, ids: list[int]) -> NDArray[np.float32]:
        """Reads the tokens' embeddings. A memory map would page in far more, and count it as this process's RAM."""
        rows = np.empty((len(ids), self._width), np.float16)
        with self._vocabulary.open("rb", buffering=0) as stream:
            for row, token in zip(rows, ids, strict=True):
                stream.seek(token * row.nbytes)
                stream.readinto(row)
        return rows.astype(np.float32)


def _word_piece_cutter(folder: Path) -> Callable[[str], list[int]]:
    tokenizer = Tokenizer.from_file(str(folder / files.WORD_PIECES))
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # A typed "[SEP]" stays text.
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids


def _shortened(parts: list[list[int]]) -> list[list[int]]:
    """Truncates the token lists to fit the model, the longer of a pair first."""
    room = _MOST_TOKENS - 1 - len(parts)
    parts = [part[:room] for part in parts]
    while sum(map(len, parts)) > room:
        max(parts, key=len).pop()
    return parts
