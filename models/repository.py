"""Chooses the model that a Hugging Face address means."""

import hashlib
import re
from pathlib import PurePosixPath

from models import companions, hub, parts
from models.address import Address
from models.catalogue import Entry, RemoteFile
from models.companions import Candidate
from models.errors import DownloadError

# No "..", drive letter or backslash: a name from the server becomes a file on this computer.
_STEP = r'\w[^/\\:*?"<>|\x00-\x1f]*'
_SAFE_GGUF = re.compile(rf"(?i)(?:{_STEP}/)*{_STEP}\.gguf")
_SEARCH_TASKS = ("feature-extraction", "sentence-similarity", "text-ranking")


def look_up(address: Address) -> Entry:
    """Returns a catalogue entry for the model at `address`, pinned to its present revision and checksums."""
    listing = hub.listing(address.repository, address.revision)
    files = {file.name: file for file in listing.files if _SAFE_GGUF.fullmatch(file.name)}
    if not files:
        raise DownloadError(
            f"{address.repository} has no GGUF file; look for a GGUF version under Quantizations on its page."
        )
    if listing.task in _SEARCH_TASKS:
        raise DownloadError(f"{address.repository} is a model for search, not for chat; choose a chat model.")
    candidates = _candidates(files)
    named = address.path.lower().endswith(".gguf")
    chosen = _named(address, candidates) if named else _best(address, candidates)
    for name in parts.names(chosen.name):
        if name not in files:
            raise DownloadError(f"{address.repository} lacks the part {name}; choose another file or repository.")
    wanted = tuple(files[name] for name in parts.names(chosen.name))
    # The id hashes the files, so that another folder or a later revision is not mistaken for this download.
    contents = hashlib.sha256(repr(wanted).encode()).hexdigest()[:8]
    return Entry(
        id="--".join([*address.repository.lower().split("/"), contents]),
        name=PurePosixPath(parts.unnumbered(chosen.name)).stem,
        repository=address.repository,
        revision=listing.revision,
        licence="",
        files=wanted,
        from_address=True,
    )


def _candidates(files: dict[str, RemoteFile]) -> list[Candidate]:
    sizes: dict[str, int] = {}
    for file in files.values():
        first = parts.names(file.name)[0]
        sizes[first] = sizes.get(first, 0) + file.size
    return [Candidate(name, size) for name, size in sizes.items()]


def _named(address: Address, candidates: list[Candidate]) -> Candidate:
    chosen = next((file for file in candidates if address.path in parts.names(file.name)), None)
    if not chosen:
        raise DownloadError(f"{address.repository} has no file {address.path}; check the name on its page.")
    if companions.is_companion(chosen):
        raise DownloadError(
            f"{address.path} is not a chat model, but a file that helps one; give just {address.repository}."
        )
    return chosen


def _best(address: Address, candidates: list[Candidate]) -> Candidate:
    folder = f"{address.path}/" if address.path else ""
    if not any(file.name.startswith(folder) for file in candidates):
        raise DownloadError(f"{address.repository} has no GGUF file at {address.path}; give just the repository.")
    models = [file for file in companions.chat_models(candidates) if file.name.startswith(folder)]
    if not models:
        raise DownloadError(
            f"No chat model was recognised in {address.repository}/{folder}, only files such as draft heads, "
            "projectors or embedders; choose another, or give a file's own address."
        )
    if address.tag:
        models = _with_tag(address, models)
    return min(models, key=_preference)


def _with_tag(address: Address, models: list[Candidate]) -> list[Candidate]:
    tag = companions.tag_in(address.tag)  # A publisher may add to it, as in UD-Q4_K_XL.
    matching = [file for file in models if tag and file.tag == tag and address.tag in file.name.upper()]
    if not matching:
        offered = ", ".join(sorted({file.tag for file in models if file.tag}))
        remedy = f"choose one of {offered}" if offered else "leave out the tag"
        raise DownloadError(f"{address.repository} has no {address.tag} model; {remedy}.")
    return matching


def _preference(file: Candidate) -> tuple[int, ...]:
    """A sort key: Q4_K_M first, or else the nearest that has four bits or more; then the plainest name."""
    return (
        file.tag != "Q4_K_M",
        file.bits < 4,
        abs(file.bits - 4),
        "_K" not in file.tag,
        file.has_companion_word,
        len(file.name),
    )
