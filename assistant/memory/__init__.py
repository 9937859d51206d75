"""The three layers of memory, in one encrypted file."""
