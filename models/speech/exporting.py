"""Turns the published Whisper into the files that `whisper.py` runs, as it runs inside a child process."""

import shutil
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import gelu
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from models.disk import naming_full_disk
from models.graphs import save_graph
from models.speech import files


class Exporter:
    def __init__(self, cancel: Event) -> None:
        """Ignores `cancel`: the parent cancels by ending this process."""

    @torch.no_grad()
    def export(self, source: Path, target: Path) -> None:
        whisper = WhisperForConditionalGeneration.from_pretrained(source, local_files_only=True).float().eval().model
        decoder, encoder, spectrum = whisper.decoder, _Encoder(whisper), torch.zeros(1, whisper.config.num_mel_bins, 60)
        heard = encoder(spectrum)
        inputs = {"vectors": (decoder.embed_tokens.weight[:3], [0]), "mask": (torch.zeros(3, 33), [0, 1])}
        inputs |= {f"{name}{at}": (each, [1]) for name in ("past", "heard") for at, each in enumerate(heard)}
        with naming_full_disk("preparing the speech model"):
            save_graph(encoder, {"spectrum": (spectrum, [2])}, target / files.ENCODER)
            save_graph(_DecoderStep(decoder), inputs, target / files.DECODER)
            np.save(target / files.VOCABULARY, decoder.embed_tokens.weight.half().numpy())
            filters = WhisperFeatureExtractor(whisper.config.num_mel_bins).mel_filters.astype(np.float32)
            np.savez(target / files.ARRAYS, positions=decoder.embed_positions.weight.numpy(), filters=filters)
            for name in (files.TOKENISER, files.SPECIAL_TOKENS):
                shutil.copyfile(source / name, target / name)


class _Encoder(torch.nn.Module):
    """Whisper's encoder for any length up to 30 seconds. Returns each decoder layer's keys and values."""

    def __init__(self, whisper: Any) -> None:
        super().__init__()
        self.encoder, self.decoder_layers = whisper.encoder, whisper.decoder.layers

    def forward(self, spectrum: Tensor) -> list[Tensor]:
        states = gelu(self.encoder.conv2(gelu(self.encoder.conv1(spectrum))))[0].T
        states = states + self.encoder.embed_positions.weight[: states.shape[0]]
        for layer in self.encoder.layers:
            normed = layer.self_attn_layer_norm(states)
            states = states + _attend(layer.self_attn, normed, *_keys_and_values(layer.self_attn, normed))
            states = states + _feed_forward(layer, states)
        states = self.encoder.layer_norm(states)
        return [each for layer in self.decoder_layers for each in _keys_and_values(layer.encoder_attn, states)]


class _DecoderStep(torch.nn.Module):
    """Decodes a few more tokens. Returns the logits after the last, and each layer's KV cache."""

    def __init__(self, decoder: Any) -> None:
        super().__init__()
        self.decoder = decoder
        self.output = torch.nn.Parameter(decoder.embed_tokens.weight.T.contiguous())

    def forward(self, states: Tensor, mask: Tensor, *caches: Tensor) -> list[Tensor]:
        past, heard, present = caches[: len(caches) // 2], caches[len(caches) // 2 :], []
        for at, layer in enumerate(self.decoder.layers):
            normed, own = layer.self_attn_layer_norm(states), slice(2 * at, 2 * at + 2)
            new = _keys_and_values(layer.self_attn, normed)
            present += [torch.cat(pair, dim=1) for pair in zip(past[own], new, strict=True)]
            states = states + _attend(layer.self_attn, normed, present[-2], present[-1], mask)
            states = states + _attend(layer.encoder_attn, layer.encoder_attn_layer_norm(states), *heard[own])
            states = states + _feed_forward(layer, states)
        return [self.decoder.layer_norm(states[-1:]) @ self.output, *present]


def _attend(attention: Any, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
    scores = _by_head(attention, attention.q_proj, states) * attention.head_dim**-0.5 @ keys.transpose(1, 2)
    mixed = (scores if mask is None else scores + mask).softmax(-1) @ values
    return _linear(attention.out_proj, mixed.transpose(0, 1).reshape(-1, attention.embed_dim))


def _keys_and_values(attention: Any, states: Tensor) -> list[Tensor]:
    return [_by_head(attention, projection, states) for projection in (attention.k_proj, attention.v_proj)]


def _by_head(attention: Any, projection: Any, states: Tensor) -> Tensor:
    return _linear(projection, states).reshape(-1, attention.num_heads, attention.head_dim).transpose(0, 1)


def _feed_forward(layer: Any, states: Tensor) -> Tensor:
    return _linear(layer.fc2, gelu(_linear(layer.fc1, layer.final_layer_norm(states))))


def _linear(layer: Any, states: Tensor) -> Tensor:
    """Applies a linear layer as a plain MatMul, which is what the quantiser looks for."""
    return states @ layer.weight.T if layer.bias is None else states @ layer.weight.T + layer.bias
