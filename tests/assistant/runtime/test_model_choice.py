"""Which model a name or an address means, where it is kept, and how it is listed."""

from pathlib import Path
from threading import Event
from types import SimpleNamespace

import pytest

from assistant.errors import InputError
from models import address, catalogue
from models.address import Address
from models.errors import DownloadError, ModelError
from models.folder import ModelFolder, check_gguf
from models.repository import look_up

GB = 10**9
CROWDED = {
    "mmproj-Q4_K_M.gguf": 3 * GB,
    "mtp-Q4_K_M.gguf": 0.3 * GB,
    "Big-8B-eagle3-Q4_K_M.gguf": 0.4 * GB,
    "Big-0.6B-Q4_K_M.gguf": 0.4 * GB,
    "zz-Q3_K_S.gguf": 0.2 * GB,
    "Big-lora-F16.gguf": 0.2 * GB,
    "Embed-Q4_K_M.gguf": 5 * GB,
    "imatrix.gguf": 0.005 * GB,
    "Big-8B-Instruct-IQ4_K_M.gguf": 4.6 * GB,
    "Big-8B-Instruct-Q4_K_M.gguf": 4.9 * GB,
    "Big-8B-Instruct-UD-Q4_K_XL.gguf": 5.1 * GB,
    "Big-8B-Instruct-Q2_K.gguf": 3.2 * GB,
    "Big-8B-Instruct-Q2_K_L.gguf": 3.6 * GB,
    "BF16/Big-8B-Instruct-BF16-00001-of-00002.gguf": 0.01 * GB,
    "BF16/Big-8B-Instruct-BF16-00002-of-00002.gguf": 16 * GB,
}
SPLIT = {f"Q8_0/two words-Q8_0-0000{part}-of-00002.gguf": b"GGUF" * part for part in (1, 2)}


@pytest.fixture
def models(app, monkeypatch, tmp_path):
    """With no memory models to get, and files that are checked but not loaded."""

    def unloaded(path, context):
        check_gguf(path)
        return SimpleNamespace(info=lambda: None, close=lambda: None)

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("assistant.runtime.manager.LlamaChat", unloaded)
    monkeypatch.setattr(catalogue, "ENCODERS", ())
    return app.models


def use(models, name):
    models.use(name, lambda *_: None, Event())
    return Path(models.active())


def own_choices(models):
    return [choice for choice in models.choices() if not choice.in_catalogue]


def chosen(hub, files, suffix=""):
    hub.files = files
    return [file.name for file in look_up(address.parse(f"owner/repo{suffix}")).files]


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("own/re.po", {}),
        (" https://huggingface.co/own/re.po/ ", {}),
        ("http://www.HuggingFace.co/own/re.po?library=llama#use", {}),
        ("hf.co/own/re.po:q4_k_m", {"tag": "Q4_K_M"}),
        ("own/re.po/sub/a.gguf", {"path": "sub/a.gguf"}),
        ("huggingface.co/own/re.po/tree/v2", {"revision": "v2"}),
        ("https://hf.co/own/re.po/tree/main/Q8_0/", {"path": "Q8_0"}),
        ("https://hf.co/own/re.po/blob/refs%2Fpr%2F3/a%20b.gguf", {"revision": "refs/pr/3", "path": "a b.gguf"}),
        ("https://hf.co/own/re.po/blob/refs/pr/3/a.gguf", {"revision": "refs/pr/3", "path": "a.gguf"}),
        ("https://hf.co/own/re.po/resolve/main/x/a%2B.gguf?download=true", {"path": "x/a+.gguf"}),
        ("https://hf.co/own/re.po?show_file_info=x%2Fa.gguf", {"path": "x/a.gguf"}),
    ],
)
def test_an_address_is_read_as_people_copy_it(text, details):
    assert address.parse(text) == Address("own/re.po", **details)


@pytest.mark.parametrize(
    "text", ["", "word", "/own/repo", "../repo", "models/mine.gguf", "https://example.com/a/b", "hf.co/datasets/a"]
)
def test_other_text_is_no_address(text):
    assert address.parse(text) is None


@pytest.mark.parametrize(
    ("suffix", "endings"),
    [
        ("", ["Instruct-Q4_K_M.gguf"]),
        (":q4_k_m", ["Instruct-Q4_K_M.gguf"]),
        (":IQ4_K_M", ["IQ4_K_M.gguf"]),
        (":Q2_K", ["Q2_K.gguf"]),
        (":Q4_K_XL", ["UD-Q4_K_XL.gguf"]),
        (":UD-Q4_K_XL", ["UD-Q4_K_XL.gguf"]),
        ("/Big-0.6B-Q4_K_M.gguf", ["Big-0.6B-Q4_K_M.gguf"]),
        *[
            (suffix, ["00001-of-00002.gguf", "00002-of-00002.gguf"])
            for suffix in (":bf16", "/tree/main/BF16", "/BF16/Big-8B-Instruct-BF16-00002-of-00002.gguf")
        ],
    ],
)
def test_the_model_is_found_among_its_companions(hub, suffix, endings):
    assert all(name.endswith(end) for name, end in zip(chosen(hub, CROWDED, suffix), endings, strict=True))


@pytest.mark.parametrize(
    "files",
    [
        {"Eagle-7B-Q4_K_M.gguf": 4.4 * GB},
        {"Draftsman-Q4_K_M.gguf": 2 * GB},
        {"Embedded-Coder-Q8_0.gguf": 2 * GB},
        {"Q-4B-MTP-Q8_0.gguf": 4.3 * GB, "mtp-Q-4B-MTP-Q4_K_M.gguf": 0.2 * GB},
        {"M-7B-Q4_K_M-imatrix.gguf": 4.4 * GB, "M-7B-F16.gguf": 14 * GB},
        {"M-3B-Q8_0.gguf": 3.2 * GB, "draft-1.5B-Q4_K_M.gguf": 0.9 * GB},
        {"m-q5_k_m.gguf": 5 * GB, "m-q3_k_m.gguf": 3.5 * GB, "m-q8_0.gguf": 8 * GB},
        {"m-Q8_0.gguf": GB, "../m-Q4_K_M.gguf": GB, "/m-Q4_K_M.gguf": GB, "a\\..\\..\\m-Q4_K_M.gguf": GB},
    ],
)
def test_the_first_of_these_is_the_model(hub, files):
    assert chosen(hub, dict(reversed(files.items()))) == list(files)[:1]


@pytest.mark.parametrize(
    ("files", "suffix", "cause"),
    [
        (CROWDED, ":Q3_K_S", "one of BF16, IQ4_K_M, Q2_K, Q2_K_L, Q4_K_M, Q4_K_XL.$"),
        (CROWDED, ":F16", "no F16 model"),
        (CROWDED, "/mmproj-Q4_K_M.gguf", "not a chat model"),
        (CROWDED, "/other.gguf", "no file other.gguf"),
        (CROWDED, "/tree/main/other", "no GGUF file at other"),
        ({"model.safetensors": GB}, "", "has no GGUF file"),
        ({"../m.gguf": GB}, "/../m.gguf", "has no GGUF file"),
        ({"Big-8B-EAGLE3-F16.gguf": GB}, "", "No chat model"),
        ({"nomic-embed-text.Q8_0.gguf": GB}, "", "No chat model"),
        ({"m-00002-of-00002.gguf": GB}, "", "lacks the part m-00001-of-00002.gguf"),
    ],
)
def test_an_address_with_no_model_says_why(hub, files, suffix, cause):
    with pytest.raises(DownloadError, match=cause):
        chosen(hub, files, suffix)


def test_a_repository_for_search_is_refused(hub):
    hub.task = "sentence-similarity"
    with pytest.raises(DownloadError, match="not for chat"):
        chosen(hub, {"bge-m3-Q8_0.gguf": GB})


def test_a_split_model_is_downloaded_listed_and_removed_as_one(hub, models):
    hub.files = SPLIT
    first = use(models, "hf.co/owner/repo/tree/refs%2Fpr%2F3")
    assert hub.requests[0].path.startswith("/api/models/owner/repo/revision/refs%2Fpr%2F3?")
    (listed,) = own_choices(models)
    assert (listed.name, listed.size, listed.removable) == ("two words-Q8_0", 12, True) and "owner/repo" in listed.note
    models.remove(str(first).replace("00001-of", "00002-of"))
    assert not first.parent.exists() and not models.active()


def test_a_local_split_model_works_from_any_part_and_a_missing_one_is_named(models, tmp_path):
    first, second = (tmp_path / Path(name).name for name in SPLIT)
    second.write_bytes(b"GGUF")
    with pytest.raises(ModelError, match=f"{first.name} is missing"):
        use(models, str(second))
    first.write_bytes(b"GGUF")
    assert use(models, str(second)) == first
    with pytest.raises(InputError, match="left alone"):
        models.remove(str(first))


def test_files_of_one_name_are_kept_apart(hub, models):
    paths = {}
    for repository, body in [("one/repo", b"GGUF one"), ("two/repo", b"GGUF two"), ("one/repo", b"GGUF newer")]:
        hub.files = {"smollm3-3b.gguf": body}
        paths[body] = use(models, repository)
    assert all(path.read_bytes() == body for body, path in paths.items()) and len(own_choices(models)) == 3
    assert not any(choice.installed for choice in models.choices() if choice.in_catalogue)
    use(models, "one/repo")
    assert len(hub.starts) == 3


def test_the_makers_repository_means_the_catalogue_entry(hub, models, tmp_path):
    before = models.choices()[0]
    (tmp_path / "models").mkdir(exist_ok=True)
    (tmp_path / "models/smollm3-3b.gguf").write_bytes(b"GGUF")
    assert str(use(models, "https://huggingface.co/huggingfacetb/SmolLM3-3B/tree/main")) == "smollm3-3b"
    assert not hub.requests
    assert (round(before.size / GB, 1), round(models.choices()[0].size / GB, 1)) == (6.2, 1.9)


def test_an_unfinished_download_can_be_removed(models, tmp_path):
    staging = tmp_path / "models/smollm3-3b.download"
    staging.mkdir(parents=True)
    (staging / "config.json.part").touch()
    assert models.choices()[0].removable
    models.remove("smollm3-3b")
    assert not staging.exists()


@pytest.mark.parametrize(("gib", "model"), [(2.9, "smollm2-360m"), (5.8, "smollm3-3b"), (64, "smollm3-3b")])
def test_a_tested_model_that_fits_is_recommended(models, monkeypatch, gib, model):
    monkeypatch.setattr("assistant.runtime.manager.total_ram", lambda: int(gib * 2**30))
    choices = models.choices()
    assert [(choice.id, choice.fits) for choice in choices if choice.recommended] == [(model, True)]
    assert [choice.tested for choice in choices] == [choice.id.startswith("smollm") for choice in choices]
    assert choices == sorted(choices, key=lambda choice: not choice.tested)


@pytest.mark.linux
def test_the_best_model_present_comes_first(tmp_path):
    for name in catalogue.CHAT_MODELS:
        (tmp_path / f"{name}.gguf").touch()
    ranked = ModelFolder(tmp_path).chat_models()
    assert (ranked[0], ranked[-1]) == ("smollm3-3b", "smollm2-360m")
