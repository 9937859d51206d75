"""Dictation, voice notes and reading aloud. Sound is only ever in memory."""
