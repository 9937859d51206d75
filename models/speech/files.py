"""What the speech model's folder holds once it has been made ready to run."""

ENCODER, DECODER = "encoder.onnx", "decoder.onnx"
VOCABULARY = "vocabulary.npy"  # A vector for each token.
ARRAYS = "arrays.npz"  # The decoder's position vectors, and the mel filters.
TOKENISER, SPECIAL_TOKENS = "tokenizer.json", "generation_config.json"  # As they were published.
