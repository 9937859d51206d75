"""Finds GGUF files that other apps already hold, and in Hugging Face repositories."""

import re
from pathlib import Path

import platformdirs

from models.catalogue import Entry, RemoteFile
from models.errors import DownloadError

REPOSITORY = re.compile(
    r"(?:https://huggingface\.co/)?(\w[\w.-]*/\w[\w.-]*)(?:/(?:(?:blob|resolve)/main/)?(\w[\w.-]*\.gguf))?/?"
)
_NOT_A_CHAT_MODEL = re.compile(r"(?i)mmproj|embed|-\d{5}-of-\d{5}")
_PREFERRED = ("q4_k_m", "q4_k", "q4", "q5", "q8")


def in_other_apps() -> list[tuple[str, Path]]:
    """Each with the name of the app that holds it."""
    home = Path.home()
    folders = {
        "LM Studio": [home / ".lmstudio/models", home / ".cache/lm-studio/models"],
        "Jan": [
            home / "jan/models",
            *(base / "Jan/data" for base in (platformdirs.user_data_path(roaming=True), home / ".config")),
        ],
        "GPT4All": [platformdirs.user_data_path() / "nomic.ai/GPT4All"],
    }
    found = [(app, path) for app, roots in folders.items() for root in roots for path in sorted(root.rglob("*.gguf"))]
    return [(app, path) for app, path in found if path.is_file() and not _NOT_A_CHAT_MODEL.search(path.name)]


def in_repository(repository: str, name: str | None) -> Entry:
    """Without a file name, the usual 4-bit one. The entry is pinned to the revision and checksum given now."""
    from models.download import model_info

    info = model_info(repository)
    files = [
        file
        for file in info.get("siblings", [])
        if re.fullmatch(r"\w[\w.-]*\.gguf", file["rfilename"]) and file.get("lfs")
    ]
    files = [
        file
        for file in files
        if (file["rfilename"] == name if name else not _NOT_A_CHAT_MODEL.search(file["rfilename"]))
    ]
    if not files:
        raise DownloadError(
            f"{repository} lists no {name or 'single-file GGUF model'}; check the name, or choose another."
        )
    file = next((file for tag in _PREFERRED for file in files if tag in file["rfilename"].lower()), files[0])
    stem = file["rfilename"].removesuffix(".gguf")
    remote = RemoteFile(file["rfilename"], file["lfs"]["size"], file["lfs"]["sha256"])
    return Entry(stem, stem, repository, info["sha"], "", (remote,))
