"""Importing this loads the word lists and weights, so that each forked child of crashes.py need not."""

from assistant import secrets
from assistant.language.likeness import keys_of

secrets.mask("My password is sunshine, and 4111 1111 1111 1111 is my card.")
keys_of("Моя сестра")
