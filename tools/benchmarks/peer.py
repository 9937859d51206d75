"""The fair peer: llama-server, built from the same source and with the same flags as Tuckaway's engine."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx2

from models.machine import physical_cores


class Peer:
    def __init__(self, port):
        self._client = httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False)

    def is_ready(self):
        with suppress(httpx2.TransportError):
            return self._client.get("/health").is_success
        return False

    def stream(self, messages, most_tokens):
        """Each piece of the reply's text, and lastly the server's own timings."""
        request = {
            "messages": messages,
            "max_tokens": most_tokens,
            "temperature": 0,
            "stream": True,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        with self._client.stream("POST", "/v1/chat/completions", json=request) as response:
            for line in response.raise_for_status().iter_lines():
                if line.startswith("data: {"):
                    event = json.loads(line.removeprefix("data: "))
                    if text := event["choices"] and event["choices"][0]["delta"].get("content"):
                        yield text
                    if "timings" in event:
                        yield event["timings"]


@contextmanager
def running(program, model, *flags):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    usual = ["-m", model, "--port", port, "-c", 4096, "-np", 1, "-t", physical_cores(), "--jinja", "--offline"]
    command = list(map(str, [program, *usual, *flags]))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            peer = Peer(port)
            while not peer.is_ready():
                if process.poll() is not None:
                    raise RuntimeError(f"llama-server did not start with {flags}")
                time.sleep(0.1)
            yield peer
        finally:
            process.kill()
