"""A loaded model's vocabulary: converts between text and tokens."""

import ctypes
from collections.abc import Sequence

import llama_cpp as llama

_CONTROL = llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_UNKNOWN
_SPECIAL = _CONTROL | llama.LLAMA_TOKEN_ATTR_USER_DEFINED


class Vocabulary:
    def __init__(self, model: llama.llama_model_p) -> None:
        handle = llama.llama_model_get_vocab(model)
        assert handle, "a model with no vocabulary is refused when it is loaded"
        self.handle = handle
        self.size = llama.llama_vocab_n_tokens(handle)
        self.bos = llama.llama_vocab_bos(handle)
        self.eos = llama.llama_vocab_eos(handle)
        self._buffer = ctypes.create_string_buffer(1024)

    def prompt_tokens(self, pieces: Sequence[str]) -> list[int]:
        tokens = [token for piece in pieces for token in self.tokens(piece)]
        if llama.llama_vocab_get_add_bos(self.handle) and tokens[:1] != [self.bos]:
            tokens.insert(0, self.bos)
        return tokens

    def tokens(self, text: str) -> list[int]:
        data = text.encode(errors="replace")
        array = (llama.llama_token * (len(data) + 8))()
        return array[: llama.llama_tokenize(self.handle, data, len(data), array, len(array), False, True)]

    def spelling(self, token: int) -> bytes:
        """A token's text as bytes, because a character can span tokens."""
        size = llama.llama_token_to_piece(self.handle, token, self._buffer, len(self._buffer), 0, True)
        return self._buffer.raw[: max(size, 0)]

    def name(self, token: int) -> str:
        return llama.llama_vocab_get_text(self.handle, token).decode(errors="replace") if token >= 0 else ""

    def ends_reply(self, token: int) -> bool:
        return llama.llama_vocab_is_eog(self.handle, token)

    def is_control(self, token: int) -> bool:
        return bool(llama.llama_vocab_get_attr(self.handle, token) & _CONTROL)

    def is_special(self, token: int) -> bool:
        """True for control tokens, and added tokens such as `<think>`, which the tokeniser also finds in text."""
        return bool(llama.llama_vocab_get_attr(self.handle, token) & _SPECIAL)

    def special_names(self) -> list[str]:
        names = (self.name(token) for token in range(self.size) if self.is_special(token))
        return [name for name in names if name.strip()]
