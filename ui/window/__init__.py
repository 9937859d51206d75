"""The window. Its thread only draws: every call into the core goes through a Session queue."""
