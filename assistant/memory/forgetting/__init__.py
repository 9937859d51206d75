"""Forget means gone: what to erase, erasing it, and scrubbing the file."""
