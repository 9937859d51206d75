"""The client of an OpenAI-compatible server, as it runs inside a child process."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import httpx2 as httpx

from models.backends.server import ModelServer
from models.backends.templates.dialect import KNOWN_THINKING
from models.backends.templates.replies import HERMES, ReplyReader
from models.errors import ModelError
from models.protocols import Ended, Options, Piece, Prompt, PromptMessage, Thought, ToolCall

_MOST_TOKENS_TO_CHOOSE = 400
_OLLAMA_CLOUD = "ollama.com"
# The server would read these as control tokens. A zero-width space keeps them text.
_CONTROL = re.compile(
    r"<(?=[|｜]|/?(?:think|tool_\w+|(?:start|end)_of_turn|s|bos|eos)>)|\[(?=/?(?:INST|TOOL_|SYSTEM_))|/(?=(?:no_)?think\b|system_override)"
)


class _Refused(ModelError):
    pass


class ServerEngine:
    def __init__(self, cancel: Event, server: ModelServer) -> None:
        self._server = server
        # No proxy and no redirect: the text goes to the address that the user gave, and nowhere else.
        self._http = httpx.Client(
            base_url=server.address,
            headers={"Authorization": f"Bearer {server.key}"} if server.key else {},
            timeout=httpx.Timeout(None, connect=10),
            trust_env=False,
        )

    def models(self) -> dict[str, dict[str, Any]]:
        """Each with what llama-server says of it. Other servers give only the name."""
        with self._request("GET", "models", timeout=15) as response:
            return {str(each["id"]): dict(each.get("meta") or {}) for each in json.loads(response.read())["data"] or []}

    def forwarding(self, names: Sequence[str]) -> dict[str, str]:
        """Only Ollama says what it forwards. A server on another computer has consent already, and is not asked."""
        if self._server.other_host:
            return dict.fromkeys(names, "")
        hosts = self._remote_hosts()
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
            for choice in _choices(response.iter_lines()):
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
        except _Refused:  # Its model takes no tools. If it is anything else, the reply will say.
            return []
        reader = ReplyReader(HERMES)
        text = "".join(f"<tool_call>{each}</tool_call>" for each in written) or message.get("content") or ""
        return [
            part for part in reader.feed(text) + reader.finish() if isinstance(part, ToolCall) and part.name != no_tool
        ]

    def complete(self, messages: Sequence[PromptMessage], schema: dict[str, Any], max_tokens: int) -> Iterator[str]:
        """The last item is the answer. The others are empty, and show that a slow server has not hung."""
        body = self._body(Prompt(list(messages), think=False), max_tokens, 0) | {
            "stream": True,
            "reasoning_effort": "none",
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        }
        text, ending = "", None
        with self._send(body) as response:
            for choice in _choices(response.iter_lines()):
                text += (choice.get("delta") or {}).get("content") or ""
                ending = choice.get("finish_reason") or ending
                yield ""
        if not ending:
            raise ModelError(f"The model server at {self._server.address} broke off its answer; see its log.")
        yield _without_thinking(text)

    def _remote_hosts(self) -> dict[str, str]:
        """From Ollama's own list, as the OpenAI-compatible one does not show that a name is a cloud model's alias."""
        tags = f"{self._server.address.removesuffix('/v1')}/api/tags"
        with self._request("GET", tags, may_be_missing=True, timeout=15) as response:
            try:
                listed = json.loads(response.read())["models"] or []
            except (ValueError, LookupError, TypeError):  # It is not Ollama.
                return {}
            return {
                each["name"].lower(): urlsplit(each["remote_host"]).hostname or each["remote_host"]
                for each in listed
                if isinstance(each, dict) and each.get("remote_host")
            }

    def _require_consent(self) -> None:
        server = self._server
        if (host := self.forwarding([server.model])[server.model]) and host != server.forwarded_to:
            flags = ["--model", server.model, *(["--key"] if server.key else []), "--elsewhere"]
            command = shlex.join(["tuckaway", "connections", "model", server.address, *flags])
            raise ModelError(
                f"The model server forwards {server.model} to {host}, so nothing was sent; to agree, connect it again "
                f"on the Connections page or run `{command}`."
            )

    def _send(self, body: dict[str, Any]) -> AbstractContextManager[httpx.Response]:
        self._require_consent()  # Every time, as a name can be given to a cloud model at any moment.
        return self._request("POST", "chat/completions", json=body)

    def _body(self, prompt: Prompt, max_tokens: int, temperature: float | None) -> dict[str, Any]:
        body = {"model": self._server.model, "messages": _messages(prompt.messages), "max_tokens": max_tokens}
        body["chat_template_kwargs"] = {"enable_thinking": prompt.think}
        return body if temperature is None else body | {"temperature": temperature}

    @contextmanager
    def _request(
        self, method: str, path: str, *, may_be_missing: bool = False, **options: Any
    ) -> Iterator[httpx.Response]:
        server = f"The model server at {self._server.address}"
        try:
            with self._http.stream(method, path, **options) as response:
                if may_be_missing and response.status_code < 500:
                    yield response
                    return
                if response.status_code in (401, 403):
                    raise ModelError(f"{server} refused the key; connect it again with the right one.")
                if response.status_code == 404:
                    raise ModelError(f"{server} has no such model or path; check its address, and its list of models.")
                if response.status_code != 200:
                    raise _Refused(
                        f"{server} answered with error {response.status_code}; see its log, and its context length."
                    )
                yield response
        except httpx.HTTPError as error:
            raise ModelError(f"{server} cannot be reached, or broke off; start it, or choose another model.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError(
                f"{server} did not answer as an OpenAI-compatible server does; check its address and log."
            ) from error


def _choices(lines: Iterator[str]) -> Iterator[dict[str, Any]]:
    for line in lines:
        if line.startswith("data:") and (data := line[5:].strip()) != "[DONE]":
            yield from json.loads(data)["choices"][:1]


def _without_thinking(text: str) -> str:
    """Some servers leave it before the answer, with or without its opener. A marker inside the JSON is only text."""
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
            unanswered = [f"{len(converted):05}{position:04}" for position in range(len(calls))]  # Mistral wants nine.
            converted[-1]["tool_calls"] = [
                {
                    "id": each,
                    "type": "function",
                    "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
                }
                for each, call in zip(unanswered, calls, strict=True)
            ]
    return converted
