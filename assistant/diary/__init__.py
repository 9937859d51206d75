"""Lists, the log of events, the answers that code works out from them, and the overview of a day."""
