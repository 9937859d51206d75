"""Failures that a user can act on. Each message names the cause and the remedy."""


class TuckawayError(Exception):
    """The base of every error that is shown to the user as it is."""


class ModelError(TuckawayError):
    """A model is missing, damaged, too large, or its process died."""


class DownloadError(ModelError):
    pass


class Cancelled(TuckawayError):
    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


class SoundError(TuckawayError):
    """A recording, a microphone or the system's voice cannot be used."""
