"""Forgetting: finding what to erase, erasing it, and scrubbing the database file."""
