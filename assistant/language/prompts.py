"""Builds few-shot prompts for side questions to the chat model."""

import json
from collections.abc import Mapping

from models.protocols import PromptMessage


def with_examples(instruction: str, examples: Mapping[str, object], question: str) -> list[PromptMessage]:
    """Returns a few-shot prompt whose examples have JSON answers. All but the question stays in the KV cache."""
    messages = [PromptMessage(role="system", content=instruction)]
    for asked, answer in examples.items():
        written = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        messages += [PromptMessage(role="user", content=asked), PromptMessage(role="assistant", content=written)]
    return [*messages, PromptMessage(role="user", content=question)]
