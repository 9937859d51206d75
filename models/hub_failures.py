"""Says why a request to Hugging Face failed and what to do, in one sentence."""

import re
import socket
import ssl
from http import HTTPStatus
from urllib.request import getproxies, proxy_bypass

from huggingface_hub import errors
from huggingface_hub.utils import httpx

BAD_TOKEN = "Your Hugging Face token is wrong or has expired; set HF_TOKEN to a new one, or remove it."
_PROXY_REFUSED = "The proxy refused the connection ({}); check the name and password in HTTPS_PROXY, or ask its owner."


def refusal(error: errors.HfHubHTTPError, repository: str) -> str:
    """The message for a server that answered with an error."""
    response = error.response
    status, host = response.status_code, response.url.host
    blames_token = re.search(r"(?i)credentials|token", response.headers.get("X-Error-Message", ""))
    if isinstance(error, errors.GatedRepoError):
        return f"{repository} is gated; accept its terms on its Hugging Face page, and set HF_TOKEN to your token."
    if status == HTTPStatus.UNAUTHORIZED and blames_token and "Authorization" in response.request.headers:
        return BAD_TOKEN
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{repository} has no such branch or revision; check the address."
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return f"A file of {repository} is no longer there; choose another model."
    if isinstance(error, errors.DisabledRepoError):
        return f"Hugging Face has disabled {repository}; choose another model."
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND):  # A 401 hides whether a private name exists.
        return f"{repository} was not found; check its spelling, or set HF_TOKEN if it is private."
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return _PROXY_REFUSED.format(f"HTTP {status}")
    if status == HTTPStatus.TOO_MANY_REQUESTS or isinstance(error, errors.EgressLimitError):
        return f"{host} is limiting your downloads; wait a few minutes, or set HF_TOKEN for a higher limit."
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return f"{host} has a fault of its own (HTTP {status}); try again later."
    return f"{host} refused {repository} (HTTP {status}); check that your network, and HF_TOKEN if set, allow it."


def connection_failure(error: httpx.RequestError) -> str:
    """The message for a server that did not answer, or stopped part-way."""
    url = error.request.url
    never_connected = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
    if isinstance(error, httpx.ProxyError):
        return _PROXY_REFUSED.format(error)
    if _caused_by(error, ssl.SSLCertVerificationError):
        return (
            f"The certificate of {url.host} is not trusted; if your network inspects traffic, set SSL_CERT_FILE to "
            "its certificate, and otherwise check this computer's date."
        )
    if never_connected and _caused_by(error, ssl.SSLError):
        return f"No secure connection to {url.host} could be made; check your firewall, HTTPS_PROXY and HF_ENDPOINT."
    if never_connected and _goes_through_proxy(url):
        return "The proxy cannot be reached; check HTTPS_PROXY, or this computer's proxy settings."
    if isinstance(error, httpx.TimeoutException):
        return f"{url.host} took too long to answer; check your connection, and try again to continue."
    if _caused_by(error, socket.gaierror):
        return f"The name {url.host} cannot be looked up, so you may be offline; check your internet connection."
    if never_connected:
        return f"{url.host} cannot be reached; check your internet connection and firewall."
    return f"The connection to {url.host} was lost; try again to continue from where it stopped."


def _caused_by(error: BaseException | None, kind: type[Exception]) -> bool:
    while error and not isinstance(error, kind):
        error = error.__cause__ or error.__context__
    return error is not None


def _goes_through_proxy(url: httpx.URL) -> bool:
    proxies = getproxies()
    return (url.scheme in proxies or "all" in proxies) and not proxy_bypass(url.host)
