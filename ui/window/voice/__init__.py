"""Dictation, reading aloud, hands-free talk and voice notes."""
