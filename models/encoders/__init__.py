"""The memory models: made small once, with sentence-transformers and torch, and from then on run without them."""
