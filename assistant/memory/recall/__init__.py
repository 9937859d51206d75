"""Finding memories for a message, and choosing the few that go into the prompt."""
