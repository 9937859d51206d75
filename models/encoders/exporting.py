"""Turns a published memory model into the files that `engine.py` runs, as it runs inside a child process."""

import base64
import json
from pathlib import Path
from threading import Event
from typing import Any

import torch
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentencepiece.sentencepiece_model_pb2 import ModelProto as SentencePieces

from models.disk import naming_full_disk
from models.encoders import files
from models.graphs import save_graph

# The layer whose hidden state is output. Later ones keep only the three labels, which call any two hobbies a conflict.
_ENTAILMENT_LAYER = 10


class Exporter:
    def __init__(self, cancel: Event) -> None:
        """Ignores `cancel`: the parent cancels by ending this process."""

    def export(self, source: Path, target: Path, role: files.Role) -> None:
        kind = SentenceTransformer if role == "embedder" else CrossEncoder
        model = kind(str(source), device="cpu", local_files_only=True, model_kwargs={"attn_implementation": "eager"})
        vocabulary = model[0].auto_model.get_input_embeddings().weight.detach()
        opening, closing = model.tokenizer("")["input_ids"]
        about = {"opening": opening, "closing": closing, "width": vocabulary.shape[1]}
        with naming_full_disk("preparing the memory models"):
            (target / files.ABOUT).write_text(json.dumps(about))
            (target / files.VOCABULARY).write_bytes(vocabulary.half().numpy().data)
            _save_tokeniser(model.tokenizer, target)
            save_graph(_OneText(model, role).eval(), inputs_like(vocabulary[None, 10:19]), target / files.GRAPH)


class _OneText(torch.nn.Module):
    """A model as the engine calls it: with one text or pair, and so with no padding."""

    def __init__(self, model: Any, role: files.Role) -> None:
        super().__init__()
        self.model, self.role = model, role

    def forward(self, vectors: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        output = self.model[0].auto_model(inputs_embeds=vectors, token_type_ids=types, output_hidden_states=True)
        if self.role == "embedder":
            pooled = self.model[1]({"token_embeddings": output.last_hidden_state})
            return torch.nn.functional.normalize(pooled["sentence_embedding"])
        if self.role == "reranker":
            return output.logits
        return torch.cat([output.logits, output.hidden_states[_ENTAILMENT_LAYER].mean(dim=1)], dim=1)


def inputs_like(vectors: torch.Tensor) -> dict[str, tuple[torch.Tensor, list[int]]]:
    """The inputs of a memory model's graph: token embeddings, and token types."""
    return {"vectors": (vectors, [1]), "types": (torch.zeros(vectors.shape[:2], dtype=torch.int64), [1])}


def _save_tokeniser(tokeniser: Any, folder: Path) -> None:
    description = json.loads(tokeniser.backend_tokenizer.to_str())
    if description["model"]["type"] != "Unigram":
        tokeniser.backend_tokenizer.save(str(folder / files.WORD_PIECES))
        return
    # The `tokenizers` library takes 280 MB and a second to load 250,000 pieces. SentencePiece needs far less.
    published = json.loads(Path(tokeniser.name_or_path, "tokenizer.json").read_bytes())
    (folder / files.SENTENCE_PIECES).write_bytes(_as_sentence_pieces(published).SerializeToString())


def _as_sentence_pieces(description: dict[str, Any]) -> SentencePieces:
    model, kinds = SentencePieces(), SentencePieces.SentencePiece
    special = {token["id"]: kinds.CONTROL for token in description["added_tokens"]}  # No text can spell these.
    special[description["model"]["unk_id"]] = kinds.UNKNOWN
    for number, (piece, score) in enumerate(description["model"]["vocab"]):
        model.pieces.add(piece=piece, score=score, type=special.get(number, kinds.NORMAL))
    steps = description["normalizer"].get("normalizers", [description["normalizer"]])
    characters = next(step["precompiled_charsmap"] for step in steps if step["type"] == "Precompiled")
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(characters)
    return model
