"""Turns a SmolLM model's published safetensors into a quantised GGUF file, as it runs inside a child process.

It holds a few rows at a time and writes no full-size file in between, so it needs little memory and disk.
"""

import ctypes
import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from llama_cpp._ctypes_extensions import load_shared_library
from llama_cpp._ggml import libggml_base_path
from numpy.typing import NDArray

from models.catalogue import Quantisation
from models.disk import naming_full_disk
from models.machine import physical_cores

_ROWS_AT_ONCE = 512
_PRE_TOKENISERS = {"llama": "smollm", "smollm3": "smaug-bpe"}

_quantize_chunk = load_shared_library("ggml-base", libggml_base_path).ggml_quantize_chunk
_quantize_chunk.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, *[ctypes.c_int64] * 3, ctypes.c_void_p]
_quantize_chunk.restype = ctypes.c_size_t


@dataclass(frozen=True)
class _Tensor:
    name: str  # As llama.cpp knows it.
    kind: Kind
    source: gguf.utility.LocalTensor

    @property
    def byte_shape(self) -> tuple[int, ...]:
        return gguf.quant_shape_to_byte_shape(self.source.shape, self.kind)

    @property
    def size(self) -> int:
        return int(np.prod(self.byte_shape))


class Converter:
    def __init__(self, cancel: Event) -> None:
        """Ignores `cancel`: the parent cancels by ending this process."""

    def convert(self, source: Path, target: Path, name: str, quantisation: Quantisation) -> Iterator[tuple[int, int]]:
        """Writes the GGUF file, and yields the bytes written and the bytes in all."""
        config = _read_json(source / "config.json")
        writer = gguf.GGUFWriter(target, config["model_type"])
        writer.add_name(name)
        writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
        _add_shape(writer, config)
        _add_tokenizer(writer, source, config)
        _add_sampling_advice(writer, source)
        tensors = _tensors(source, config["num_hidden_layers"], quantisation)
        for tensor in tensors:
            writer.add_tensor_info(tensor.name, tensor.byte_shape, np.dtype(np.uint8), tensor.size, tensor.kind)
        with naming_full_disk(f"converting {name}"):
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            writer.close()
            yield from _append_tensors(target, tensors, config)


def _append_tensors(target: Path, tensors: list[_Tensor], config: dict[str, Any]) -> Iterator[tuple[int, int]]:
    """Appends the tensors, and yields progress. The GGUF writer's own NumPy writes do not say why they failed."""
    written, total = 0, sum(tensor.size for tensor in tensors)
    with target.open("ab") as stream:
        for tensor in tensors:
            stream.write(bytes(-stream.tell() % gguf.GGUF_DEFAULT_ALIGNMENT))
            stream.write(_converted(tensor, config).data)
            written += tensor.size
            yield written, total
        stream.flush()
        os.fsync(stream.fileno())  # The source is deleted next, so a power cut must not lose the result.


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(source / "tokenizer.json")
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    types = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED for token in added
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENISERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if (template := source / "chat_template.jinja").exists():
        writer.add_chat_template(template.read_text("utf-8"))
    else:
        writer.add_chat_template(_read_json(source / "tokenizer_config.json")["chat_template"])


def _add_sampling_advice(writer: gguf.GGUFWriter, source: Path) -> None:
    if (path := source / "generation_config.json").exists():
        advice = _read_json(path)
        writer.add_sampling_temp(advice["temperature"])
        writer.add_sampling_top_p(advice["top_p"])


def _tensors(source: Path, layers: int, quantisation: Quantisation) -> list[_Tensor]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    tensors = []
    for path in sorted(source.glob("*.safetensors")):
        for key, tensor in gguf.utility.SafetensorsLocal(path).tensors.items():
            name = names.get_name(key, try_suffixes=(".weight",))
            tensors.append(_Tensor(name, _kind_for(name, layers, quantisation), tensor))
    return tensors


def _kind_for(name: str, layers: int, quantisation: Quantisation) -> Kind:
    """The type to store a tensor in. Q4_K_M follows llama.cpp's mix: six bits where four would hurt most."""
    if name.endswith("norm.weight"):
        return Kind.F32
    if quantisation == "Q8_0":
        return Kind.Q8_0
    if not name.startswith("blk."):  # The embeddings, which are also the output layer.
        return Kind.Q6_K
    _, number, part, _ = name.split(".")
    layer, eighth = int(number), layers // 8
    sensitive_layer = layer < eighth or layer >= 7 * layers // 8 or (layer - eighth) % 3 == 2
    return Kind.Q6_K if sensitive_layer and part in ("attn_v", "ffn_down") else Kind.Q4_K


def _converted(tensor: _Tensor, config: dict[str, Any]) -> NDArray[np.uint8]:
    weights = tensor.source.mmap_bytes().view(np.uint16).reshape(tensor.source.shape)
    if tensor.kind == Kind.F32:
        return _widened(weights).view(np.uint8)
    if tensor.name.endswith("attn_q.weight"):
        weights = _interleave_rotary_halves(weights, config["num_attention_heads"])
    elif tensor.name.endswith("attn_k.weight"):
        weights = _interleave_rotary_halves(weights, config["num_key_value_heads"])
    result = np.empty(tensor.byte_shape, np.uint8)
    cuts = range(_ROWS_AT_ONCE, len(weights), _ROWS_AT_ONCE)
    with ThreadPoolExecutor(physical_cores()) as pool:
        list(pool.map(partial(_quantise, tensor.kind), np.split(weights, cuts), np.split(result, cuts)))
    return result


def _quantise(kind: Kind, rows: NDArray[np.uint16], result: NDArray[np.uint8]) -> None:
    floats = _widened(rows)
    _quantize_chunk(kind, floats.ctypes.data, result.ctypes.data, 0, *floats.shape, None)


def _widened(weights: NDArray[np.uint16]) -> NDArray[np.float32]:
    """Converts bfloat16, which NumPy lacks, to float32, of which it is the upper half."""
    return (weights.astype(np.uint32) << 16).view(np.float32)


def _interleave_rotary_halves(weights: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """Reorders rows for llama.cpp's RoPE, which rotates adjacent pairs where transformers rotates a head's halves."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, rows // heads // 2, columns).swapaxes(1, 2).reshape(rows, columns)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
