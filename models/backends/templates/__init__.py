"""Each model's own chat format: rendering a prompt, and parsing what the model writes."""
