"""What the speech model's folder holds once it has been made ready to run."""

ENCODER, DECODER = "encoder.onnx", "decoder.onnx"
VOCABULARY = "vocabulary.npy"  # Token embeddings.
ARRAYS = "arrays.npz"  # The decoder's position embeddings, and the mel filters.
TOKENISER, SPECIAL_TOKENS = "tokenizer.json", "generation_config.json"  # As they were published.
