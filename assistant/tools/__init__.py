"""What the assistant can do besides talk, and how a request finds its tool."""
