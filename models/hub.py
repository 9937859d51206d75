"""Requests to Hugging Face.

huggingface_hub supplies the proxies, certificates and token. Its own downloader cannot resume after a restart, so
only its session is used. Import this module late: the window should not wait for an HTTP library.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote

from huggingface_hub import constants, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, httpx

from models import hub_failures
from models.catalogue import Entry, RemoteFile
from models.errors import DownloadError

# Otherwise huggingface_hub fetches a list of coding tools, and reports which of them it finds.
constants.HF_HUB_DISABLE_TELEMETRY = True

_TIMEOUT = httpx.Timeout(max(60, constants.HF_HUB_DOWNLOAD_TIMEOUT), connect=15)


@dataclass(frozen=True)
class Listing:
    revision: str
    task: str  # What the model is for, such as "text-generation"; often empty.
    files: list[RemoteFile]  # Only the large ones, as the others come with no SHA-256.


def listing(repository: str, revision: str) -> Listing:
    at_revision = "" if revision == "main" else f"/revision/{quote(revision, safe='')}"
    with _get(f"{_endpoint()}/api/models/{repository}{at_revision}?blobs=true", repository, {}) as response:
        response.read()
    try:
        info = response.json()
        large = [file for file in info["siblings"] if file.get("lfs")]
        files = [RemoteFile(file["rfilename"], int(file["lfs"]["size"]), file["lfs"]["sha256"]) for file in large]
        return Listing(info["sha"], info.get("pipeline_tag") or "", files)
    except (ValueError, KeyError, TypeError) as error:
        raise DownloadError(
            f"{response.url.host} did not answer as Hugging Face does; sign in to this network if it asks you to, "
            "or check HF_ENDPOINT."
        ) from error


@contextmanager
def contents(entry: Entry, file: RemoteFile, start: int) -> Iterator[httpx.Response]:
    """Streams a file: from byte `start` if the status is 206, and otherwise from the beginning."""
    url = hf_hub_url(entry.repository, file.name, revision=entry.revision, endpoint=_endpoint())
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with _get(url, entry.repository, headers) as response:
        yield response


@contextmanager
def _get(url: str, repository: str, headers: dict[str, str]) -> Iterator[httpx.Response]:
    """Streams a GET, and raises DownloadError if it fails. A redirect to another host drops the token."""
    headers = build_hf_headers(library_name="tuckaway", headers=headers)
    if not headers.get("authorization", "").isascii():
        raise DownloadError(hub_failures.BAD_TOKEN)
    try:
        with _session().stream("GET", url, headers=headers, timeout=_TIMEOUT) as response:
            hf_raise_for_status(response)
            yield response
    except OfflineModeIsEnabled as error:
        raise DownloadError("Downloads are turned off by HF_HUB_OFFLINE; unset it and try again.") from error
    except HfHubHTTPError as error:
        raise DownloadError(hub_failures.refusal(error, repository)) from error
    except (httpx.UnsupportedProtocol, httpx.InvalidURL) as error:
        raise DownloadError("HF_ENDPOINT is not a web address; give one that starts with https://.") from error
    except httpx.RequestError as error:
        raise DownloadError(hub_failures.connection_failure(error)) from error


def _session() -> httpx.Client:
    try:
        return get_session()
    except OSError as error:
        raise DownloadError("The certificates in SSL_CERT_FILE cannot be read; point it at a PEM file.") from error
    except (ImportError, ValueError, httpx.InvalidURL) as error:  # SOCKS needs a package that is not included.
        raise DownloadError(
            "The proxy setting cannot be used; give an http:// address in HTTPS_PROXY, and unset ALL_PROXY."
        ) from error


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
