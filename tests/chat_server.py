"""A small OpenAI-compatible server, which records what it is sent. Given `shown`, it has Ollama's own API too."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

IN_THE_CLOUD = {"remote_model": "gpt-oss:120b", "remote_host": "https://ollama.com:443"}  # As in Ollama's /api/tags.


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if self.path == "/api/ps":
            self.answer({"models": server.loaded})
        elif self.path != "/api/tags":
            self.answer({"data": [{"id": name} for name in server.models]})
        elif server.instead_of_tags:
            self.begin(server.instead_of_tags[0])
            self.wfile.write(server.instead_of_tags[1])
        else:
            self.answer({"models": [{"name": name} | more for name, more in server.models.items()]})

    def do_POST(self):
        body, server = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server
        if self.path.startswith("/api/"):
            if self.path == "/api/generate":
                server.loaded = [{"name": body["model"], "context_length": 4096}]
            self.answer(server.shown, 200 if server.shown else 404)
            return
        server.requests.append(body)
        if reason := server.refusal(body):
            self.answer({"error": {"message": reason}}, 500)
            return
        self.begin()
        if not body.get("stream"):
            calls = [{"function": {"name": name, "arguments": json.dumps(values)}} for name, values in server.calls]
            self.wfile.write(json.dumps({"choices": [{"message": {"content": None, "tool_calls": calls}}]}).encode())
            return
        try:
            for delta in server.deltas:
                self.wfile.write(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode())
                time.sleep(0.01)
            self.wfile.write(server.ending)
        except OSError:
            server.hung_up.set()

    def answer(self, content, status=None):
        self.begin(status)
        self.wfile.write(json.dumps(content).encode())

    def begin(self, status=None):
        status = status or self.server.status
        self.send_response(status if self.headers["Authorization"] == self.server.authorization else 401)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.calls, server.status, server.authorization, server.hung_up = [], [], 200, None, Event()
        server.models, server.instead_of_tags = {"llama3.2:3b": {}, "nomic-embed-text": {}}, None
        server.shown, server.loaded, server.refusal = {}, [], lambda _: None
        server.deltas = [{"reasoning_content": "Hmm."}, {"content": "Hello "}, {"content": "there."}]
        server.ending = b'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\ndata: [DONE]\n\n'
        server.address = f"127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
