"""The MCP client of one server, as it runs inside a child process. Whatever the server prints stays in there."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from threading import Event
from typing import Any

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, ConnectionClosedError, MCPError, StdioServerParameters

from assistant.errors import ServerFailed
from assistant.language.text import storable

_MOST_TOOLS = 500
_LONGEST_RESULT = 100_000
_MOST_RUBBISH = 200  # lines. Many servers print a greeting first, and then work.
# Variables to inherit beyond the SDK's few: those that a download behind a proxy or a browser needs.
_INHERITED = re.compile(
    r"(?i)(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(WAYLAND_)?DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR"
    r"|DBUS_SESSION_BUS_ADDRESS|LANG|TMPDIR"
)


class Engine:
    def __init__(self, cancel: Event, command: list[str], environment: dict[str, str]) -> None:
        self._stack, self._rubbish = ExitStack(), 0
        self._portal = self._stack.enter_context(start_blocking_portal())
        # Every server knows the first handshake, and some exit when they are probed for the newer one.
        # A result is not held to its schema: by then the tool has run, and must not be reported as failed.
        launch = _launch(command, environment)
        client = Client(launch, mode="legacy", cache=None, message_handler=self._hear, validate_tool_results=False)
        try:
            self._client = self._stack.enter_context(self._portal.wrap_async_context_manager(client))
        except (OSError, ValueError) as error:
            raise ServerFailed("could not be started; check that its program is installed, and its command") from error
        except Exception as error:
            raise self._failure() from error
        self._rubbish = 0

    def tools(self) -> list[tuple[str, str, str]]:
        found: dict[str, Any] = {}
        cursor = None
        for _ in range(_MOST_TOOLS):
            page = self._ask(lambda cursor=cursor: self._client.list_tools(cursor=cursor))
            found |= {tool.name: tool for tool in page.tools}
            if not (cursor := page.next_cursor) or len(found) >= _MOST_TOOLS:
                break
        tools = list(found.values())[:_MOST_TOOLS]
        return [
            (storable(each.name), storable(each.description or ""), json.dumps(each.input_schema)) for each in tools
        ]

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """Calls a tool. Returns the result's text, and whether the call worked."""
        result = self._ask(lambda: self._client.call_tool(name, arguments))
        text = "\n".join(map(_text_of, result.content))
        text = text or (json.dumps(result.structured_content) if result.structured_content else "Done.")
        return storable(text[:_LONGEST_RESULT]), not result.is_error

    def _ask(self, request: Any) -> Any:
        try:
            return self._portal.call(request)
        except Exception as error:
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                raise ServerFailed(f"reported an error ({storable(error.message)[:200]})") from error
            raise self._failure() from error

    def _failure(self) -> ServerFailed:
        if self._rubbish:
            return ServerFailed("printed something that is not MCP; check that its command starts an MCP server")
        return ServerFailed("stopped or failed; check its command and its keys")

    async def _hear(self, message: object) -> None:
        self._rubbish += isinstance(message, Exception)
        if self._rubbish == _MOST_RUBBISH:
            for child in psutil.Process().children(recursive=True):
                child.kill()


def _launch(command: list[str], environment: dict[str, str]) -> StdioServerParameters:
    program, *arguments = (re.sub(r"\$\{env:(\w+)\}", lambda name: environment.get(name[1], ""), w) for w in command)
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    if sys.platform == "darwin" or (os.name == "posix" and not shutil.which(program)):
        inherited["PATH"] = os.pathsep.join(os.get_exec_path() + _login_path())
    return StdioServerParameters(
        command=program, args=arguments, env=inherited | environment, cwd=environment.get("PWD")
    )


def _login_path() -> list[str]:
    """The PATH of the user's shell. An app started from the desktop lacks what Homebrew, nvm and uv add there."""
    with suppress(KeyError, OSError, subprocess.TimeoutExpired):
        shell = [os.environ["SHELL"], "-ilc", "env"]
        # Detached, or an interactive shell would take over the terminal.
        listing = subprocess.run(shell, capture_output=True, timeout=10, start_new_session=True, check=False).stdout
        return re.findall(r"(?m)^PATH=(.+)", os.fsdecode(listing))
    return []


def _text_of(part: Any) -> str:
    """A part's text, or else its kind and any address."""
    content = getattr(part, "resource", part)
    return getattr(content, "text", None) or f"({part.type}) {getattr(content, 'uri', '')}".strip()
