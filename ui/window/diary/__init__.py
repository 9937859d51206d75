"""Lists, the day, and the log of events."""
