"""The window and the command line. Everything here is private; docs/commands.md describes the public surface."""

__all__: list[str] = []
