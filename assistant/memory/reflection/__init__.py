"""Idle work that draws on what is stored: summaries, merges, and proposed lessons."""
