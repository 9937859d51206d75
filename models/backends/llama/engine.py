"""llama.cpp, as it runs inside the chat model's process."""

import ctypes
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Event

import llama_cpp as llama

from models.backends.llama import loading
from models.backends.llama.cache import Cache
from models.backends.llama.choosing import Chooser
from models.backends.llama.context import Context, read_together, wipe_all_but
from models.backends.llama.generation import Generation
from models.backends.llama.kv_cache_saver import KvCacheSaver
from models.backends.llama.sampling import Sampler, choose_sampling
from models.backends.llama.side import SideContexts
from models.backends.llama.vocabulary import Vocabulary
from models.backends.templates.replies import ReplyReader
from models.backends.templates.template import ChatTemplate
from models.errors import ModelError
from models.protocols import ChatModelInfo, Options, Piece, PrefillProgress, Prompt, PromptMessage, ToolCall
from models.tuning import Tuning

_BLANK = PromptMessage(role="user", content="")
_CHOICES_CONTEXT = 2048
_MOST_TOKENS_TO_CHOOSE, _MOST_TOKENS_ASIDE = 160, 500  # An outside tool may be given a file's text.


class LlamaEngine:
    def __init__(self, cancel: Event, path: Path, context: int, tuning: Tuning) -> None:
        self._cancel, self._tuning, self._gpu = cancel, tuning, loading.start()
        try:
            self._load(path, context)
        except ModelError:
            if not self._gpu:
                raise
            self._gpu = False  # The card may be too small, or in use.
            self._load(path, context)
        self._side: SideContexts | None = None
        self._stock: dict[Context, Prompt | None] = {}
        file, layout = path.stat(), (self._gpu, tuning.flash_attention, llama.__version__)
        kind = hashlib.sha256(repr((path, file.st_size, file.st_mtime_ns, layout)).encode()).hexdigest()[:16]
        self._savers = {context: KvCacheSaver(context, kind) for context in (self._chat, self._choices)}

    def _load(self, path: Path, context: int) -> None:
        self._model = model = loading.load(path, self._tuning, gpu=self._gpu)
        self._vocabulary = vocabulary = Vocabulary(model)
        try:
            source = llama.llama_model_chat_template(model, None)
            if not source:
                raise ModelError(f"{path.name} has no chat template; choose an 'instruct' or 'chat' model.")
            bos, eos = vocabulary.name(vocabulary.bos), vocabulary.name(vocabulary.eos)
            self._template = ChatTemplate(source.decode(), bos, eos, vocabulary.special_names())
            size = min(context, llama.llama_model_n_ctx_train(model))
            self._open_contexts(size)
        except ModelError:
            llama.llama_model_free(model)
            raise

    def _open_contexts(self, size: int) -> None:
        """Creates the contexts for chat and tool choice. They share a KV cache, so one pass can prefill both."""
        room_to_choose = _CHOICES_CONTEXT if self._template.native_tools else 0
        slots = 2 if room_to_choose else 1
        cache = Cache(self._model, size + room_to_choose, self._cancel, self._tuning, gpu=self._gpu, slots=slots)
        self._chat, self._choices = Context(cache, size), Context(cache, room_to_choose, slot=1)

    def info(self) -> ChatModelInfo:
        return ChatModelInfo(
            context=self._chat.size,
            parameters=llama.llama_model_n_params(self._model),
            gpu=self._gpu,
            native_tools=self._template.native_tools,
            can_think=self._template.can_think,
        )

    def count(self, prompt: Prompt) -> int:
        return len(self._vocabulary.prompt_tokens(self._template.pieces(prompt)))

    def prefill(self, prompt: Prompt) -> Iterator[PrefillProgress]:
        tokens = self._reply_tokens(prompt) if prompt.is_finished else self._settled_tokens(prompt, prompt.messages)
        context = self._choices if prompt.tools else self._chat
        if prompt.aside:
            context = self._side_contexts().for_question(prompt.messages[0]["content"], len(tokens))
        if len(tokens) < context.size:
            self._turn_to(context, prompt, tokens)
            yield from context.read(
                tokens, need_logits=prompt.is_finished, checkpoints=self._checkpoints(prompt, tokens)
            )

    def sizes(self, texts: Sequence[str]) -> list[int]:
        return [
            sum(len(self._vocabulary.tokens(piece)) for piece in self._template.text_pieces(text)) for text in texts
        ]

    def choose(self, prompt: Prompt, no_tool: str, reply: Prompt | None) -> Iterator[PrefillProgress | ToolCall]:
        chooser = Chooser(self._vocabulary, self._template.dialect, prompt.tools)
        tokens = self._vocabulary.prompt_tokens(self._template.pieces(prompt)) + chooser.lead
        room = len(tokens) + _MOST_TOKENS_ASIDE
        context = (
            self._side_contexts().for_question(prompt.messages[0]["content"], room) if prompt.aside else self._choices
        )
        if len(tokens) < context.size:  # Otherwise the reply goes ahead without tools.
            self._turn_to(context, prompt, tokens)
            if reply:
                reply_tokens = self._reply_tokens(reply)
                self._turn_to(self._chat, reply, reply_tokens)
                read_together({context: tokens, self._chat: reply_tokens})
            yield from context.read(tokens, need_logits=True, checkpoints=self._checkpoints(prompt, tokens))
            yield from chooser.calls(context, no_tool, _MOST_TOKENS_ASIDE if prompt.aside else _MOST_TOKENS_TO_CHOOSE)

    def generate(self, prompt: Prompt, options: Options) -> Iterator[Piece]:
        dialect, pieces = self._template.dialect, self._reply_pieces(prompt)
        options = options if prompt.think else replace(options, thinking_tokens=0)
        tokens = self._vocabulary.prompt_tokens(pieces)
        self._turn_to(self._chat, prompt, tokens)
        yield from self._chat.read(tokens, need_logits=True, checkpoints=self._checkpoints(prompt, tokens))

        if dialect.calls and dialect.calls.is_bare_json:
            dialect = replace(dialect, calls=None)  # With no tools on offer, JSON is only JSON.
        request = next((message["content"] for message in reversed(prompt.messages) if message["role"] == "user"), "")
        reader = ReplyReader(dialect, thinking=self._template.opens_thinking(pieces[-1]), request=request)
        sampling = choose_sampling(self._metadata, options.temperature, think=prompt.think)
        with closing(Sampler.following(sampling, self._vocabulary.size)) as sampler:
            yield from Generation(self._chat, self._vocabulary, sampler, dialect, reader, options).run()
        if prompt.write_key and prompt.write_key.messages == len(prompt.messages):
            self._savers[self._chat].allow(prompt.write_key, self._chat.tokens)

    def complete(self, messages: Sequence[PromptMessage], grammar: str, max_tokens: int) -> str:
        tokens = self._reply_tokens(Prompt(messages))
        side = self._side_contexts().for_question(messages[0]["content"], len(tokens) + max_tokens)
        list(side.read(tokens, need_logits=True))
        answer = b""
        with closing(Sampler.obeying(grammar, self._vocabulary.handle)) as sampler:
            for _ in range(min(max_tokens, side.size - len(side.tokens))):
                token = sampler.sample(side)
                if self._vocabulary.ends_reply(token):
                    break
                if not self._vocabulary.is_control(token):
                    answer += self._vocabulary.spelling(token)
                side.append([token])
        return answer.decode(errors="replace")

    def save(self) -> None:
        for saver in self._savers.values():
            saver.save()

    def drop_cache(self) -> None:
        """Overwrites the KV caches, but for the prompt prefixes that hold none of the user's text."""
        for saver in self._savers.values():
            saver.allow(None, [])
        wipe_all_but({context: self._stock_tokens(context) for context in self._savers if context.size})
        if self._side:
            self._side.wipe()

    def _turn_to(self, context: Context, prompt: Prompt, tokens: list[int]) -> None:
        saver, write_key = self._savers.get(context), prompt.write_key
        if not saver:
            return
        self._stock[context] = (
            replace(prompt, messages=[*prompt.stock, _BLANK], write_key=None) if prompt.stock else None
        )
        saver.turn_to(tokens, write_key)
        if not write_key or not write_key.messages:
            saver.allow(None, [])
        elif write_key.messages == len(prompt.messages):
            saver.allow(write_key, tokens)
        else:
            saver.allow(write_key, self._settled_tokens(prompt, [*prompt.messages[: write_key.messages], _BLANK]))

    def _stock_tokens(self, context: Context) -> list[int]:
        stock = self._stock.get(context)
        return self._settled_tokens(stock, stock.messages) if stock else []

    def _side_contexts(self) -> SideContexts:
        self._side = self._side or SideContexts(self._model, self._cancel, self._tuning, gpu=self._gpu)
        return self._side

    def _reply_tokens(self, prompt: Prompt) -> list[int]:
        return self._vocabulary.prompt_tokens(self._reply_pieces(prompt))

    def _reply_pieces(self, prompt: Prompt) -> list[str]:
        pieces = self._template.pieces(prompt)
        if not prompt.think:
            pieces[-1] += self._template.dialect.answer_opener
        return pieces

    def _settled_tokens(self, prompt: Prompt, messages: Sequence[PromptMessage]) -> list[int]:
        """The tokens up to the end of the last message's text, less one that may yet merge with what follows."""
        pieces = self._template.pieces(replace(prompt, messages=messages), unfinished=True)
        return self._vocabulary.prompt_tokens(pieces)[:-1]

    def _checkpoints(self, prompt: Prompt, tokens: list[int]) -> set[int]:
        """Up to five positions where later prompts are likely to diverge. Empty if the model can rewind."""
        if self._chat.cache.can_rewind:
            return set()
        messages = list(prompt.messages)
        asked = [number for number, message in enumerate(messages) if message["role"] == "user"]
        beginnings = [
            *([*messages[:number], _BLANK] for number in asked[:1]),  # A new chat.
            *([*messages[:number], _BLANK] for number in asked[-2:]),  # A changed draft, or an edit of the turn before.
            *(messages[: number + 1] for number in asked[-1:]),  # A retry, or the next turn.
            messages,  # The next tool step.
        ]
        return {len(os.path.commonprefix([self._settled_tokens(prompt, start), tokens])) for start in beginnings}

    def _metadata(self, key: str) -> str:
        value = ctypes.create_string_buffer(128)
        found = llama.llama_model_meta_val_str(self._model, key.encode(), value, len(value)) >= 0
        return value.value.decode(errors="replace") if found else ""
