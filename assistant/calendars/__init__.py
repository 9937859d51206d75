"""Calendars that the user follows, read only."""
