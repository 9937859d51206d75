"""The client of an OpenAI-compatible server, as it runs inside a child process."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import httpx2 as httpx

from models.backends.server import ModelServer
from models.backends.templates.dialect import KNOWN_THINKING
from models.backends.templates.replies import HERMES, ReplyReader
from models.errors import ModelError
from models.protocols import ChatModelInfo, Ended, Options, Piece, Prompt, PromptMessage, Thought, ToolCall

_MOST_TOKENS_TO_CHOOSE = 400
_PATIENCE_S = 280  # Less than the worker's timeout, which would treat the silence as a crash.
_UNKNOWN_SIZE = 7_000_000_000
_OLLAMA_CLOUD = "ollama.com"
_OLLAMA_SAMPLING = {"temperature": 0.8, "top_p": 0.9}  # Its documented defaults, for a model that sets none.
# The server would read these as control tokens. A zero-width space keeps them text.
_CONTROL = re.compile(
    r"<(?=[|｜]|/?(?:think|tool_\w+|(?:start|end)_of_turn|s|bos|eos)>)|\[(?=/?(?:INST|TOOL_|SYSTEM_))|/(?=(?:no_)?think\b|system_override)"
)


class _Refused(ModelError):
    pass


class ServerEngine:
    def __init__(self, cancel: Event, server: ModelServer) -> None:
        self._server, self._name = server, f"The model server at {server.address}"
        # No proxy and no redirect: the text goes to the address that the user gave, and nowhere else.
        self._http = httpx.Client(
            base_url=server.address,
            headers={"Authorization": f"Bearer {server.key}"} if server.key else {},
            timeout=httpx.Timeout(_PATIENCE_S, connect=10),
            trust_env=False,
        )

    def models(self) -> dict[str, dict[str, Any]]:
        """Maps each model's name to llama-server's metadata for it. Other servers give only the name."""
        with self._request("GET", "models", timeout=15) as response:
            return {str(each["id"]): dict(each.get("meta") or {}) for each in json.loads(response.read())["data"] or []}

    def info(self, context: int) -> ChatModelInfo:
        """What the server reports of its model. `context` is the most that is wanted."""
        name, shown = self._server.model, self._shown
        if not shown:
            meta = self.models().get(name, {})
            size = meta.get("n_params") or _size_in(name)
            return ChatModelInfo(min(context, meta.get("n_ctx") or context), size, native_tools=True)
        if not self._server.forwarded_to:
            self._ask_ollama("generate", model=name)  # With no prompt this only loads it, which settles its context.
        about, abilities = shown.get("model_info") or {}, shown.get("capabilities", ["tools"])
        limits = [each.get("context_length") for each in self._ollama_models("ps") if each.get("name") == name]
        limits += [context, about.get(f"{about.get('general.architecture')}.context_length")]
        return ChatModelInfo(
            min(filter(None, limits)),
            about.get("general.parameter_count") or _size_in(f"{shown['details'].get('parameter_size')} {name}"),
            native_tools="tools" in abilities,
            can_think="thinking" in abilities,
        )

    def forwarding(self, names: Sequence[str]) -> dict[str, str]:
        """Maps each model to the host that Ollama forwards it to, or "". A remote server has consent already."""
        if self._server.other_host:
            return dict.fromkeys(names, "")
        hosts = {
            each["name"].lower(): urlsplit(host).hostname or host
            for each in self._ollama_models("tags")  # Only this list shows that a name is a cloud model's alias.
            if (host := each.get("remote_host"))
        }
        return {
            name: hosts.get(name.lower()) or (_OLLAMA_CLOUD if name.lower().endswith((":cloud", "-cloud")) else "")
            for name in names
        }

    def check(self) -> None:
        self.models()
        self._require_consent()

    def generate(self, prompt: Prompt, options: Options) -> Iterator[Piece]:
        body = self._body(prompt, options.max_tokens, options.temperature) | {"stream": True}
        reader, count, ending = ReplyReader(HERMES), 0, None  # Some servers leave the thinking in the text.
        with self._send(body) as response:
            for choice in self._choices(response):
                delta, ending = choice.get("delta") or {}, choice.get("finish_reason") or ending
                if thought := delta.get("reasoning_content") or delta.get("reasoning"):
                    yield Thought(str(thought))
                count += bool(thought or delta.get("content"))
                yield from (part for part in reader.feed(delta.get("content") or "") if not isinstance(part, ToolCall))
        yield from (part for part in reader.finish() if not isinstance(part, ToolCall))
        yield Ended(count, complete=ending not in (None, "length"))

    def choose(self, prompt: Prompt, no_tool: str) -> list[ToolCall]:
        functions = [
            {"name": each.name, "description": each.description, "parameters": each.parameters} for each in prompt.tools
        ]
        tools = [{"type": "function", "function": function} for function in functions]
        body = self._body(prompt, _MOST_TOKENS_TO_CHOOSE, 0) | {"tools": tools, "tool_choice": "required"}
        try:
            with self._send(body) as response:
                message = json.loads(response.read())["choices"][0]["message"]
                written = [json.dumps(each["function"]) for each in message.get("tool_calls") or []]
        except _Refused:  # The model may not support tools. Any other cause will show when the reply is requested.
            return []
        reader = ReplyReader(HERMES)
        text = "".join(f"<tool_call>{each}</tool_call>" for each in written) or message.get("content") or ""
        return [
            part for part in reader.feed(text) + reader.finish() if isinstance(part, ToolCall) and part.name != no_tool
        ]

    def complete(self, messages: Sequence[PromptMessage], schema: dict[str, Any], max_tokens: int) -> Iterator[str]:
        """Yields "" for each chunk, to show that a slow server has not hung, and then the answer."""
        body = self._body(Prompt(list(messages), think=False), max_tokens, 0) | {
            "stream": True,
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        }
        text, ending = "", None
        with self._send(body) as response:
            for choice in self._choices(response):
                text += (choice.get("delta") or {}).get("content") or ""
                ending = choice.get("finish_reason") or ending
                yield ""
        if not ending:
            raise ModelError(f"{self._name} broke off its answer; see its log.")
        yield _without_thinking(text)

    @cached_property
    def _shown(self) -> dict[str, Any]:
        """Ollama's description of the model. It is empty for another server."""
        self._require_consent()  # Ollama forwards this request too.
        shown = self._ask_ollama("show", model=self._server.model)
        return shown if "details" in shown else {}

    def _ollama_models(self, path: str) -> list[dict[str, Any]]:
        return [each for each in self._ask_ollama(path).get("models") or [] if isinstance(each, dict)]

    def _ask_ollama(self, path: str, **body: str) -> dict[str, Any]:
        """The answer from Ollama's own API, or nothing if the server lacks it."""
        url = f"{self._server.address.removesuffix('/v1')}/api/{path}"
        options = {"json": body} if body else {"timeout": 15}
        with self._request("POST" if body else "GET", url, may_be_missing=True, **options) as response:
            return _json_object(response.read())

    def _require_consent(self) -> None:
        server = self._server
        if (host := self.forwarding([server.model])[server.model]) and host != server.forwarded_to:
            flags = ["--model", server.model, *(["--key"] if server.key else []), "--elsewhere"]
            command = shlex.join(["tuckaway", "connections", "model", server.address, *flags])
            raise ModelError(
                f"The model server forwards {server.model} to {host}, so nothing was sent; to agree, connect it again "
                f"on the Connections page or run `{command}`."
            )

    @contextmanager
    def _send(self, body: dict[str, Any]) -> Iterator[httpx.Response]:
        self._require_consent()  # Every time, as a model's name can become a cloud model's alias at any moment.
        with ExitStack() as stack:
            try:
                response = stack.enter_context(self._request("POST", "chat/completions", json=body))
            except _Refused as refusal:  # Older servers know no effort of "none".
                if not re.search("reasoning|think", str(refusal)) or not body.pop("reasoning_effort", None):
                    raise
                response = stack.enter_context(self._request("POST", "chat/completions", json=body))
            yield response

    def _body(self, prompt: Prompt, max_tokens: int, temperature: float | None) -> dict[str, Any]:
        body = {"model": self._server.model, "messages": _messages(prompt.messages), "max_tokens": max_tokens}
        body["chat_template_kwargs"] = {"enable_thinking": prompt.think}
        if not prompt.think:
            body["reasoning_effort"] = "none"  # Ollama and LM Studio ignore the template's switch.
        if self._shown:  # Ollama uses 1.0 for a value that is left out, whatever the model sets.
            advice = re.findall(r"(?m)^(temperature|top_p) +([\d.]+)$", self._shown.get("parameters", ""))
            body |= _OLLAMA_SAMPLING | {name: float(value) for name, value in advice}
        return body if temperature is None else body | {"temperature": temperature}

    @contextmanager
    def _request(
        self, method: str, path: str, *, may_be_missing: bool = False, **options: Any
    ) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **options) as response:
                status = response.status_code
                if status == 200 or (may_be_missing and status < 500):
                    yield response
                elif status in (401, 403):
                    raise ModelError(f"{self._name} refused the key; connect it again with the right one.")
                elif status == 404:
                    raise ModelError(f"{self._name} has no such model or path; check its address and its models.")
                else:
                    reason = _reason(_json_object(response.read()))
                    raise _Refused(f"{self._name} answered with error {status}{reason}; see its log.")
        except httpx.ReadTimeout as error:
            raise ModelError(f"{self._name} has stopped answering; restart it, or choose a smaller model.") from error
        except httpx.HTTPError as error:
            raise ModelError(
                f"{self._name} cannot be reached, or broke off; start it, or choose another model."
            ) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(
                f"{self._name} did not answer as an OpenAI-compatible server does; check its address and log."
            ) from error

    def _choices(self, response: httpx.Response) -> Iterator[dict[str, Any]]:
        for line in response.iter_lines():
            if line.startswith("data:") and (data := line[5:].strip()) != "[DONE]":
                if (chunk := json.loads(data)).get("error"):
                    raise ModelError(f"{self._name} broke off its answer{_reason(chunk)}; see its log.")
                yield from chunk["choices"][:1]


def _json_object(content: bytes) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return {**json.loads(content)}
    return {}


def _reason(answer: dict[str, Any]) -> str:
    """The server's own words for an error, in brackets, if it gave any."""
    error = answer.get("error")
    words = str((error.get("message") if isinstance(error, dict) else error) or "").split()
    return f" ({' '.join(words)[:200]})" if words else ""


def _size_in(name: str) -> int:
    size = re.search(r"(?i)(\d+(?:\.\d+)?)([bm])(?![a-z])", name)
    return int(float(size[1]) * (1e9 if size[2] in "bB" else 1e6)) if size else _UNKNOWN_SIZE


def _without_thinking(text: str) -> str:
    """Strips the thinking that some servers leave before the answer. A marker inside the JSON is only text."""
    text = text.strip()
    for span in KNOWN_THINKING:
        if text.startswith(span.opener.strip()):
            return text.partition(span.closer.strip())[2].strip()
    if not text.startswith(("{", "[", '"')):
        for span in KNOWN_THINKING:
            if span.closer.strip() in text:
                return text.partition(span.closer.strip())[2].strip()
    return text


def _messages(messages: Sequence[PromptMessage]) -> list[dict[str, Any]]:
    converted: list[dict[str, Any]] = []
    unanswered: list[str] = []
    for message in messages:
        converted.append({"role": message["role"], "content": _CONTROL.sub("\\g<0>\u200b", message["content"])})
        if message["role"] == "tool":
            converted[-1]["tool_call_id"] = unanswered.pop(0)
        if calls := message.get("calls"):
            unanswered = [f"{len(converted):05}{position:04}" for position in range(len(calls))]  # Mistral: 9 digits.
            converted[-1]["tool_calls"] = [
                {
                    "id": each,
                    "type": "function",
                    "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
                }
                for each, call in zip(unanswered, calls, strict=True)
            ]
    return converted
