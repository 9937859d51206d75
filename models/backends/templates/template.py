"""Renders a prompt with a model's own chat template, so that no message can become a control token."""

from collections.abc import Iterable
from dataclasses import asdict, replace

from models.backends.templates import probing
from models.backends.templates.defusing import END, ControlTokenEscaper, split_at_cuts, switches_in
from models.backends.templates.rendering import Renderer, Unrenderable
from models.errors import ModelError
from models.protocols import Prompt, PromptMessage, ToolCall, ToolSchema


class ChatTemplate:
    def __init__(self, source: str, bos: str, eos: str, control_tokens: Iterable[str]) -> None:
        try:
            renderer = Renderer(source, bos, eos)
            _refuse_speech_models(renderer)
            traits = probing.learn(renderer)
        except Unrenderable as error:
            raise ModelError(f"This model's chat template cannot be read ({error}); choose another model.") from error
        self.layout = traits.layout
        self.dialect = traits.dialect
        self._defuser = ControlTokenEscaper(control_tokens, switches_in(renderer.tree))

    @property
    def native_tools(self) -> bool:
        return self.layout.tools

    @property
    def can_think(self) -> bool:
        prompt = Prompt([PromptMessage(role="user", content="Hello")])
        return self.pieces(prompt) != self.pieces(replace(prompt, think=True))

    def pieces(self, prompt: Prompt, *, unfinished: bool = False) -> list[str]:
        """Renders the prompt, split where a message spells a control token. `unfinished` stops at the last text."""
        messages = [self._defused(message) for message in prompt.messages]
        tools = [ToolSchema(**self._defuser.defuse(asdict(tool))) for tool in prompt.tools]
        if unfinished:
            messages[-1]["content"] += END
        try:
            text = self.layout.render(replace(prompt, messages=messages, tools=tools))
        except Unrenderable as error:  # Its message is not shown, as it can quote the chat.
            raise ModelError("This model's chat template refused the conversation; start a new chat.") from error
        if self.dialect.thinking and not prompt.think and self.opens_thinking(text):
            text += self.dialect.thinking.closer  # The template cannot turn thinking off, so close the block empty.
        return split_at_cuts(text.partition(END)[0])

    def text_pieces(self, text: str) -> list[str]:
        """A text escaped and split as it would be in a message."""
        return split_at_cuts(self._defuser.defuse(text))

    def opens_thinking(self, prompt_end: str) -> bool:
        thinking = self.dialect.thinking
        return thinking is not None and prompt_end.rstrip().endswith(thinking.opener)

    def _defused(self, message: PromptMessage) -> PromptMessage:
        calls = [ToolCall(**self._defuser.defuse(asdict(call))) for call in message.get("calls", [])]
        return PromptMessage(role=message["role"], content=self._defuser.defuse(message["content"]), calls=calls)


def _refuse_speech_models(renderer: Renderer) -> None:
    if any(name.startswith("tts_") for name in renderer.variables):  # llama.cpp's helpers for pronouncing text.
        raise ModelError("This model makes speech or music, and cannot chat. Choose an 'instruct' or 'chat' model.")
    if "<asr_text>" in renderer.constants:
        raise ModelError("This model transcribes speech, and cannot chat. Choose an 'instruct' or 'chat' model.")
