"""The memory models: exported to 8-bit ONNX once, with sentence-transformers and torch, then run without them."""
