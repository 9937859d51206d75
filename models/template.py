"""Renders a model's own chat template so that no message can become a control token."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from models.errors import ModelError
from models.protocols import PromptMessage

# Noncharacters, which text never needs. The tokeniser is run separately on each side of a cut.
_CUT = "\ufdd0"
_END = "\ufdd1"
# llama.cpp's pre-tokeniser overflows its stack on very long runs.
_LONG_RUN = re.compile(r"\S{400}|\s{400}")


class ChatTemplate:
    def __init__(self, source: str, bos: str, eos: str, control_tokens: Iterable[str]) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.globals.update(
            bos_token=bos, eos_token=eos, raise_exception=_refuse, strftime_now=datetime.now().strftime
        )
        alternatives = "|".join(re.escape(token) for token in control_tokens if len(token) > 1)
        self._control_start = re.compile(f"(?={alternatives or '(?!)'}).", re.DOTALL)
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateError as error:
            raise ModelError("This model's chat template cannot be read; choose another model.") from error

    def pieces(self, messages: Sequence[PromptMessage], *, unfinished: bool = False, think: bool = True) -> list[str]:
        """The prompt, cut wherever a message spells a control token. `unfinished` ends it with the last text."""
        safe = [PromptMessage(role=message["role"], content=self._defuse(message["content"])) for message in messages]
        if unfinished:
            safe[-1]["content"] += _END
        try:
            prompt = self._render(safe, think)
        except jinja2.TemplateError:
            prompt = self._render(_without_system_role(safe), think)
        return prompt.partition(_END)[0].split(_CUT)

    def _render(self, messages: list[PromptMessage], think: bool) -> str:
        options = {} if think else {"enable_thinking": False}
        return self._template.render(messages=messages, add_generation_prompt=True, **options)

    def _defuse(self, text: str) -> str:
        text = text.replace(_END, "")
        return _LONG_RUN.sub(rf"\g<0>{_CUT}", self._control_start.sub(rf"\g<0>{_CUT}", text))


def _without_system_role(messages: list[PromptMessage]) -> list[PromptMessage]:
    """Gemma's and Mistral's templates refuse a system message."""
    system, first, *rest = messages
    return [PromptMessage(role="user", content=f"{system['content']}\n\n{first['content']}"), *rest]


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
