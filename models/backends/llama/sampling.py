"""How the next token is sampled: as the model's makers advise, unless the user set a temperature."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import llama_cpp as llama

from models.backends.llama.context import Context

_PENALTY_WINDOW = 64
_WIDEST_TOP_K = 100  # Sorting a whole vocabulary for every token is slow.


@dataclass(frozen=True)
class Sampling:
    temperature: float
    top_k: int = 40
    top_p: float = 1.0
    min_p: float = 0.0
    repeat_penalty: float = 1.0
    presence_penalty: float = 0.0


@dataclass(frozen=True)
class _Advice:
    plain: Sampling
    thinking: Sampling | None = None


_WITHOUT_ADVICE = Sampling(0.3, min_p=0.05, repeat_penalty=1.05)
# From the makers' model cards, by GGUF architecture.
_QWEN3 = _Advice(Sampling(0.7, top_k=20, top_p=0.8), thinking=Sampling(0.6, top_k=20, top_p=0.95))
_QWEN35 = _Advice(
    Sampling(0.7, top_k=20, top_p=0.8, presence_penalty=1.5),
    thinking=Sampling(1.0, top_k=20, top_p=0.95, presence_penalty=1.5),
)
_GEMMA = _Advice(Sampling(1.0, top_k=64, top_p=0.95))
_PUBLISHED = {
    "smollm3": _Advice(Sampling(0.6, top_p=0.95)),
    **dict.fromkeys(("qwen3", "qwen3moe"), _QWEN3),
    **dict.fromkeys(("qwen35", "qwen35moe"), _QWEN35),
    **dict.fromkeys(("gemma3", "gemma3n", "gemma4"), _GEMMA),
}
_FILE_KEYS = {
    "temperature": "temp",
    "top_k": "top_k",
    "top_p": "top_p",
    "min_p": "min_p",
    "repeat_penalty": "penalty_repeat",
}


def choose_sampling(metadata: Callable[[str], str], temperature: float | None, *, think: bool) -> Sampling:
    """Returns the sampling settings. The GGUF file's values, which `metadata` gives, overrule the published ones."""
    in_file: dict[str, Any] = {}
    for field, key in _FILE_KEYS.items():
        with suppress(ValueError):
            in_file[field] = float(metadata(f"general.sampling.{key}"))
    if advice := _PUBLISHED.get(metadata("general.architecture")):
        sampling = advice.thinking if think and advice.thinking else advice.plain
    else:
        sampling = Sampling(_WITHOUT_ADVICE.temperature) if in_file else _WITHOUT_ADVICE
    sampling = replace(sampling, **in_file)
    return replace(
        sampling,
        temperature=sampling.temperature if temperature is None else temperature,
        top_k=int(sampling.top_k) if 0 < sampling.top_k < _WIDEST_TOP_K else _WIDEST_TOP_K,
    )


class Sampler:
    def __init__(self, *stages: Any) -> None:
        self._chain = llama.llama_sampler_chain_init(llama.llama_sampler_chain_default_params())
        for stage in stages:
            llama.llama_sampler_chain_add(self._chain, stage)

    @classmethod
    def following(cls, sampling: Sampling, vocabulary_size: int) -> "Sampler":
        return cls(
            llama.llama_sampler_init_top_k(sampling.top_k),  # First, so that the rest have few tokens to look at.
            llama.llama_sampler_init_penalties(
                vocabulary_size, _PENALTY_WINDOW, sampling.repeat_penalty, 0.0, sampling.presence_penalty
            ),
            llama.llama_sampler_init_min_p(sampling.min_p, 1),
            llama.llama_sampler_init_temp(sampling.temperature),
            llama.llama_sampler_init_top_p(sampling.top_p, 1),  # After the temperature, as in transformers.
            llama.llama_sampler_init_dist(llama.LLAMA_DEFAULT_SEED),
        )

    @classmethod
    def obeying(cls, grammar: str, vocabulary: llama.llama_vocab_p) -> "Sampler":
        return cls(
            llama.llama_sampler_init_grammar(vocabulary, grammar.encode(), b"root"), llama.llama_sampler_init_greedy()
        )

    def sample(self, context: Context) -> int:
        return llama.llama_sampler_sample(self._chain, context.cache.handle, context.cache.logits_row[context.slot])

    def close(self) -> None:
        llama.llama_sampler_free(self._chain)
