"""What a memory model's folder holds once it has been made ready to run."""

from typing import Literal

Role = Literal["embedder", "reranker", "entailment"]

FOLDER = "int8-1"  # A change in how the files are made needs a new number.
GRAPH = "model.onnx"
WORD_PIECES, SENTENCE_PIECES = "tokenizer.json", "tokenizer.model"  # A model has one of the two.
VOCABULARY = "vocabulary.f16"  # Token embeddings. Most of a model's size, and only a few rows are ever needed.
ABOUT = "about.json"  # The tokens that open and close a text, and the width of the token embeddings.
