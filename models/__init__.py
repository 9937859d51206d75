"""Model runtimes. Everything here is private to Tuckaway; docs/commands.md describes the public surface."""

__all__: list[str] = []
