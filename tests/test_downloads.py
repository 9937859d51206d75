import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from models import catalogue, discovery
from models.catalogue import Entry, RemoteFile
from models.errors import Cancelled, DownloadError
from models.folder import ModelFolder

BODY = b"GGUF" + random.Random(0).randbytes(2_000_000)
DIGEST = hashlib.sha256(BODY).hexdigest()
ENTRY = Entry("tiny", "Tiny", "owner/tiny", "abc", "MIT", (RemoteFile("tiny.gguf", len(BODY), DIGEST),))


@pytest.fixture
def hub(monkeypatch):
    state = SimpleNamespace(body=BODY, status=200, cut_at=None, honours_range=True, starts=[], listing=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body, start = state.body, int(self.headers.get("Range", "bytes=0-")[6:-1]) * state.honours_range
            if self.path.startswith("/api/"):
                body = json.dumps({"sha": "abc", "siblings": state.listing}).encode()
            state.starts.append(start)
            self.send_response(206 if start else state.status)
            self.send_header("Content-Length", str(len(body) - start))
            self.end_headers()
            self.connection.settimeout(2)
            try:
                self.wfile.write(body[start : state.cut_at])
            except OSError:
                self.close_connection = True

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield state
        server.shutdown()


def install(folder, progress=lambda *_: None, cancel=None):
    folder.install([ENTRY], progress, cancel or threading.Event())
    return folder.path(ENTRY).read_bytes()


def test_a_download_reports_progress_and_leaves_only_the_model(hub, tmp_path):
    seen = []
    assert install(ModelFolder(tmp_path), lambda label, done, total: seen.append(done / total)) == BODY
    assert seen == sorted(seen) and seen[0] < 0.5 and seen[-1] == 1
    assert [path.name for path in tmp_path.glob("tiny*")] == ["tiny.gguf"]


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_cancelled_download_resumes(hub, tmp_path, honours_range):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        install(ModelFolder(tmp_path), lambda *_: cancel.set(), cancel)
    assert not ModelFolder(tmp_path).chat_models()
    hub.honours_range = honours_range
    assert install(ModelFolder(tmp_path)) == BODY
    assert (hub.starts[-1] > 0) == honours_range


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"cut_at": 900_000}, "connection failed"), ({"body": BODY[::-1]}, "checksum"), ({"status": 403}, "HTTP 403")],
)
def test_a_failure_names_its_cause_and_a_retry_works(hub, tmp_path, fault, cause):
    vars(hub).update(fault)
    with pytest.raises(DownloadError, match=cause):
        install(ModelFolder(tmp_path))
    assert not ModelFolder(tmp_path).has(ENTRY)
    vars(hub).update(cut_at=None, body=BODY, status=200)
    assert install(ModelFolder(tmp_path)) == BODY


@pytest.mark.parametrize(
    ("gib", "model"),
    [(3.8, "smollm2-360m"), (5.8, "qwen3-1.7b"), (7.6, "qwen3-4b-instruct"), (64, "qwen3-4b-instruct")],
)
def test_the_recommendation_suits_the_memory(gib, model):
    assert catalogue.recommended(int(gib * 2**30)).id == model


def test_the_best_model_present_comes_first(tmp_path):
    for name in ("smollm2-360m", "qwen3-1.7b", "qwen3-4b-instruct"):
        (tmp_path / f"{name}.gguf").touch()
    assert ModelFolder(tmp_path).chat_models() == ["qwen3-4b-instruct", "qwen3-1.7b", "smollm2-360m"]


def test_a_repository_gives_its_usual_four_bit_file(hub, tmp_path):
    names = ("README.md", "mmproj-Q4_K_M.gguf", "tiny-Q8_0.gguf", "../tiny-Q4_K_M.gguf", "tiny-Q4_K_M.gguf")
    hub.listing = [{"rfilename": name, "lfs": {"size": len(BODY), "sha256": DIGEST}} for name in names]
    ModelFolder(tmp_path).install([discovery.in_repository("owner/tiny", None)], lambda *_: None, threading.Event())
    assert (tmp_path / "tiny-Q4_K_M.gguf").read_bytes() == BODY
    with pytest.raises(DownloadError, match="lists no"):
        discovery.in_repository("owner/tiny", "other.gguf")
