"""Resumable, verified downloads. The only code in Tuckaway that uses the network."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import quote

import requests

from models.catalogue import Entry, RemoteFile
from models.errors import Cancelled, DownloadError

_CHUNK = 1 << 18
_TIMEOUT_S = (15, 300)


def download(entry: Entry, file: RemoteFile, target: Path, on_bytes: Callable[[int], None], cancel: Event) -> None:
    """Fetches one file. `target` appears only once its checksum is right."""
    if target.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(target.name + ".part")
    partial.touch()
    if partial.stat().st_size < file.size:
        try:
            _append_rest(f"{entry.repository}/resolve/{entry.revision}/{quote(file.name)}", partial, on_bytes, cancel)
        except requests.RequestException as error:
            raise _explain(error, entry.name) from error
    if partial.stat().st_size < file.size:
        raise DownloadError(f"The download of {entry.name} was cut short; try again to continue it.")
    with partial.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    if digest != file.sha256:
        partial.unlink()
        raise DownloadError(f"{entry.name} arrived damaged (wrong checksum); try again, or choose another model.")
    partial.replace(target)


def _append_rest(path: str, partial: Path, on_bytes: Callable[[int], None], cancel: Event) -> None:
    have = partial.stat().st_size
    headers = {"Range": f"bytes={have}-"} if have else {}
    with requests.get(f"{_hub()}/{path}", headers=headers, stream=True, timeout=_TIMEOUT_S) as response:
        response.raise_for_status()
        with partial.open("ab" if response.status_code == requests.codes.partial_content else "wb") as stream:
            for chunk in response.iter_content(_CHUNK):
                if cancel.is_set():
                    raise Cancelled("The download was cancelled; it will continue from here next time.")
                stream.write(chunk)
                on_bytes(stream.tell())


def model_info(repository: str) -> dict[str, Any]:
    try:
        response = requests.get(f"{_hub()}/api/models/{repository}", params={"blobs": "true"}, timeout=_TIMEOUT_S)
        response.raise_for_status()
        return response.json()
    except requests.RequestException as error:
        raise _explain(error, repository) from error


def _hub() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


def _explain(error: requests.RequestException, name: str) -> DownloadError:
    if error.response is not None:
        status = error.response.status_code
        return DownloadError(f"The server refused {name} (HTTP {status}); try again later, or choose another model.")
    return DownloadError(f"The connection failed while getting {name}; check your internet connection and try again.")
