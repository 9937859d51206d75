"""Separates a model's reasoning from its reply, as it streams."""

_OPEN, _CLOSE = "<think>", "</think>"


def split(output: str, *, opened: bool = False, final: bool = False) -> tuple[str, str]:
    """The reasoning and the reply so far. Until `final`, what may be half a tag is held back."""
    body = output.lstrip()
    if body.startswith(_OPEN):
        body, opened = body.removeprefix(_OPEN).lstrip(), True
    elif _OPEN.startswith(body) and not final:
        return "", ""
    if not opened:
        return "", body
    reasoning, closed, reply = body.partition(_CLOSE)
    if not closed and not final:
        tag = reasoning.rfind("<")
        reasoning = reasoning[:tag] if tag >= 0 and _CLOSE.startswith(reasoning[tag:]) else reasoning
    return reasoning, reply.lstrip()
