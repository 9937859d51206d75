"""Tiny GGUF files with random weights. They talk nonsense, but through the same code as the real thing."""

import gguf
import numpy as np

WIDTH, HEADS, HEAD, FEED_FORWARD, LAYERS = 64, 2, 32, 96, 2
STATE, CONVOLUTION, WINDOW = 16, 4, 32

CONTROL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|vision_pad|>"]
ADDED = ["<think>", "</think>", "<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "<code>"]

# In Qwen3.5's manner: it opens the thinking block itself, and leaves it out of earlier turns.
TEMPLATE = r"""
{%- for tool in tools or [] %}{{ '<|im_start|>tool_offer\n' + tool | tojson + '<|im_end|>\n' }}{% endfor %}
{%- for message in messages %}
    {{- '<|im_start|>' + message.role + '\n' + message.content }}
    {%- for call in message.tool_calls or [] %}
        {{- '<tool_call>\n' + call.function | tojson + '\n</tool_call>' }}
    {%- endfor %}
    {{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|im_start|>assistant\n<think>\n' + ('' if enable_thinking else '\n</think>\n\n') }}
{%- endif %}"""


def _byte_tokens():
    """GPT-2's printable stand-in for each byte."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    return [chr(byte if byte in printable else 256 + others.index(byte)) for byte in range(256)]


TOKENS = [*_byte_tokens(), "ĠĠ", *CONTROL, *ADDED]


def build(path, architecture="qwen3", *, template=TEMPLATE, follows=None, metadata=None, tensors_a_part=0):
    """Writes a "qwen3", a hybrid "qwen35" or a sliding-window "gemma3", with a token a byte. Returns its first file.

    Left alone, it writes lower-case letters without end, each depending on the whole prompt. With `follows`, as in
    {"\\n": {"a": 0.7, "b": 0.3}}, the last token alone gives the odds of the next; after any other, the reply ends.
    """
    writer = gguf.GGUFWriter(path, architecture, split_max_tensors=tensors_a_part)
    _add_shape(writer, hybrid=architecture == "qwen35")
    _add_tokenizer(writer, template)
    for key, value in (metadata or {}).items():
        kind = gguf.GGUFValueType.UINT32 if type(value) is int else gguf.GGUFValueType.get_type(value)
        writer.add_key_value(key, value, kind)
    tensors = _random_tensors(hybrid=architecture == "qwen35")
    if architecture == "gemma3":
        writer.add_sliding_window(WINDOW)
        norms = [f"blk.{number}.post_{part}_norm.weight" for number in range(LAYERS) for part in ("attention", "ffw")]
        tensors |= dict.fromkeys(norms, np.ones(WIDTH))
    if follows:
        _script(tensors, follows)
    for name, weights in tensors.items():
        writer.add_tensor(name, weights.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    first = writer.format_shard_names(path)[0]
    writer.close()
    return first


def _add_shape(writer, hybrid):
    writer.add_block_count(LAYERS)
    writer.add_context_length(32768)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(FEED_FORWARD)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(HEADS)
    writer.add_key_length(HEAD)
    writer.add_value_length(HEAD)
    writer.add_layer_norm_rms_eps(1e-6)
    if hybrid:
        writer.add_rope_dimension_count(HEAD)
        writer.add_rope_dimension_sections([6, 5, 5, 0])
        writer.add_ssm_conv_kernel(CONVOLUTION)
        writer.add_ssm_inner_size(STATE * HEADS)
        writer.add_ssm_state_size(STATE)
        writer.add_ssm_time_step_rank(HEADS)
        writer.add_ssm_group_count(HEADS)
        writer.add_uint32("qwen35.full_attention_interval", 2)


def _add_tokenizer(writer, template):
    kinds = dict.fromkeys(CONTROL, gguf.TokenType.CONTROL) | dict.fromkeys(ADDED, gguf.TokenType.USER_DEFINED)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list(TOKENS)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in TOKENS])
    writer.add_token_merges(["Ġ Ġ"])  # llama.cpp wants at least one.
    writer.add_bos_token_id(TOKENS.index("<|endoftext|>"))
    writer.add_eos_token_id(TOKENS.index("<|im_end|>"))
    writer.add_add_bos_token(False)
    if template:
        writer.add_chat_template(template)


def _random_tensors(hybrid):
    random = np.random.default_rng(0)

    def matrix(rows, columns=WIDTH):
        return random.normal(size=(rows, columns)) / np.sqrt(columns)

    output = np.zeros((len(TOKENS), WIDTH))
    output[ord("a") : ord("z") + 1] = 30 * matrix(26)  # Some letter always outscores every other token, at 0.
    tensors = {"token_embd.weight": matrix(len(TOKENS)), "output_norm.weight": np.ones(WIDTH), "output.weight": output}
    for number in range(LAYERS):
        layer = {
            "attn_norm.weight": np.ones(WIDTH),
            "post_attention_norm.weight" if hybrid else "ffn_norm.weight": np.ones(WIDTH),
            "ffn_gate.weight": matrix(FEED_FORWARD),
            "ffn_up.weight": matrix(FEED_FORWARD),
            "ffn_down.weight": matrix(WIDTH, FEED_FORWARD),
        }
        layer |= _recurrent_layer(matrix) if hybrid and number == 0 else _attention_layer(matrix, gated=hybrid)
        tensors |= {f"blk.{number}.{name}": weights for name, weights in layer.items()}
    return tensors


def _attention_layer(matrix, gated):
    return {
        "attn_q.weight": matrix(HEADS * HEAD * (2 if gated else 1)),
        "attn_k.weight": matrix(HEADS * HEAD),
        "attn_v.weight": matrix(HEADS * HEAD),
        "attn_output.weight": matrix(WIDTH, HEADS * HEAD),
        "attn_q_norm.weight": np.ones(HEAD),
        "attn_k_norm.weight": np.ones(HEAD),
    }


def _recurrent_layer(matrix):
    inner = STATE * HEADS
    return {
        "attn_qkv.weight": matrix(3 * inner),
        "attn_gate.weight": matrix(inner),
        "ssm_conv1d.weight": matrix(3 * inner, CONVOLUTION),
        "ssm_dt.bias": np.zeros(HEADS),
        "ssm_a": np.full(HEADS, -0.001),  # It forgets slowly, so that a wrong state shows in the output.
        "ssm_beta.weight": matrix(HEADS),
        "ssm_alpha.weight": matrix(HEADS),
        "ssm_norm.weight": np.ones(STATE),
        "ssm_out.weight": matrix(WIDTH, inner),
    }


def _script(tensors, follows):
    """Silences the layers, and gives each scripted token a dimension of its own that holds its successors' odds."""
    for name, weights in tensors.items():
        if name.endswith(("ffn_down.weight", "attn_output.weight", "ssm_out.weight")):
            weights[:] = 0
    embeddings = np.zeros((len(TOKENS), WIDTH))
    embeddings[:, 0] = 1
    logits = np.full((len(TOKENS), WIDTH), -40.0)
    logits[TOKENS.index("<|im_end|>"), 0] = 0
    for dimension, (token, odds) in enumerate(follows.items(), 1):
        embeddings[_number(token)] = np.eye(WIDTH)[dimension]
        for successor, probability in odds.items():
            logits[_number(successor), dimension] = np.log(probability)
    tensors["token_embd.weight"] = embeddings
    tensors["output.weight"] = logits / np.sqrt(WIDTH)  # The last norm scales a unit vector up by as much.


def _number(token):
    return ord(token) if len(token) == 1 else TOKENS.index(token)
