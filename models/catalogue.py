"""The models that Tuckaway can download, pinned by revision and checksum."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from models.address import Address

Quantisation = Literal["Q8_0", "Q4_K_M"]

_GIB = 1 << 30


@dataclass(frozen=True)
class RemoteFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    repository: str
    revision: str
    licence: str
    files: tuple[RemoteFile, ...]
    note: str = ""
    query_prefix: str = ""
    passage_prefix: str = ""
    converts_to: Quantisation | None = None  # Set where the download is the published weights, not a GGUF file.
    converted_size: int = 0
    hears: bool = False  # It is a speech model.
    tested: bool = False  # Whether this project has run it.
    from_address: bool = False  # Named by the user, and so not in the catalogue.

    @property
    def size(self) -> int:
        """The size of the download, in bytes."""
        return sum(file.size for file in self.files)

    @property
    def installed_size(self) -> int:
        return self.converted_size or self.size


SMOLLM3 = Entry(
    id="smollm3-3b",
    name="SmolLM3 3B",
    repository="HuggingFaceTB/SmolLM3-3B",
    revision="fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    licence="Apache-2.0",
    note="Holds a good conversation, and uses tools",
    converts_to="Q4_K_M",
    converted_size=1_915_305_280,
    tested=True,
    files=(
        RemoteFile("chat_template.jinja", 5572, "a67c8ce5792ac7cabbdd2c00d55bcea8e5f634408502ac27473e5a02366cab39"),
        RemoteFile("config.json", 1915, "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1"),
        RemoteFile("generation_config.json", 182, "3458d62b3f9654f4bbe285223b0f4e5a1e67cae61c92bb6aeaadf04468bf9e01"),
        RemoteFile(
            "model-00001-of-00002.safetensors",
            4966315264,
            "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
        ),
        RemoteFile(
            "model-00002-of-00002.safetensors",
            1183919744,
            "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
        ),
        RemoteFile("tokenizer.json", 17208819, "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005"),
    ),
)
_QWEN3_4B = Entry(
    id="qwen3-4b-instruct",
    name="Qwen3 4B Instruct",
    repository="unsloth/Qwen3-4B-Instruct-2507-GGUF",
    revision="a06e946bb6b655725eafa393f4a9745d460374c9",
    licence="Apache-2.0",
    note="A little larger than SmolLM3",
    files=(
        RemoteFile(
            "Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
            2497281120,
            "3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597",
        ),
    ),
)
_QWEN35_4B = Entry(
    id="qwen3.5-4b",
    name="Qwen3.5 4B",
    repository="unsloth/Qwen3.5-4B-GGUF",
    revision="e87f176479d0855a907a41277aca2f8ee7a09523",
    licence="Apache-2.0",
    note="A newer Qwen of the same size",
    files=(
        RemoteFile(
            "Qwen3.5-4B-Q4_K_M.gguf", 2740937888, "00fe7986ff5f6b463e62455821146049db6f9313603938a70800d1fb69ef11a4"
        ),
    ),
)
_QWEN3_SMALL = Entry(
    id="qwen3-1.7b",
    name="Qwen3 1.7B",
    repository="ggml-org/Qwen3-1.7B-GGUF",
    revision="daeb8e2d528a760970442092f6bf1e55c3b659eb",
    licence="Apache-2.0",
    note="For computers with less memory",
    files=(
        RemoteFile(
            "Qwen3-1.7B-Q4_K_M.gguf", 1282439264, "d2387ca2dbfee2ffabce7120d3770dadca0b293052bc2f0e138fdc940d9bc7b5"
        ),
    ),
)
_QWEN35_9B = Entry(
    id="qwen3.5-9b",
    name="Qwen3.5 9B",
    repository="unsloth/Qwen3.5-9B-GGUF",
    revision="3885219b6810b007914f3a7950a8d1b469d598a5",
    licence="Apache-2.0",
    note="Larger and slower",
    files=(
        RemoteFile(
            "Qwen3.5-9B-Q4_K_M.gguf", 5680522464, "03b74727a860a56338e042c4420bb3f04b2fec5734175f4cb9fa853daf52b7e8"
        ),
    ),
)
_QWEN3_14B = Entry(
    id="qwen3-14b",
    name="Qwen3 14B",
    repository="Qwen/Qwen3-14B-GGUF",
    revision="530227a7d994db8eca5ab5ced2fb692b614357fd",
    licence="Apache-2.0",
    note="The largest here, for a fast computer",
    files=(
        RemoteFile(
            "Qwen3-14B-Q4_K_M.gguf", 9001752960, "500a8806e85ee9c83f3ae08420295592451379b4f8cf2d0f41c15dffeb6b81f0"
        ),
    ),
)
STARTER = Entry(
    id="smollm2-360m",
    name="SmolLM2 360M",
    repository="HuggingFaceTB/SmolLM2-360M-Instruct",
    revision="a10cc1512eabd3dde888204e902eca88bddb4951",
    licence="Apache-2.0",
    note="The starter: small and weak, but quick on any computer",
    converts_to="Q8_0",
    converted_size=386_404_512,
    tested=True,
    files=(
        RemoteFile("config.json", 846, "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"),
        RemoteFile("model.safetensors", 723674912, "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e"),
        RemoteFile("tokenizer.json", 2104556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"),
        RemoteFile("tokenizer_config.json", 3764, "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"),
    ),
)
ENGLISH_EMBEDDER = Entry(
    id="english",
    name="English search",
    repository="intfloat/e5-small-v2",
    revision="ffb93f3bd4047442299a41ebb6fa998a38507c52",
    licence="MIT",
    query_prefix="query: ",
    passage_prefix="passage: ",
    files=(
        RemoteFile("1_Pooling/config.json", 200, "987f7a67a38fa564c849bb5d277c52ab9088a84368fc0be31a354125aebb12a0"),
        RemoteFile("config.json", 615, "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f"),
        RemoteFile("model.safetensors", 133466304, "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1"),
        RemoteFile("modules.json", 387, "c6e29747481e8b5dd2b58401966aeac910de39092f90cda9a704b1545f902b04"),
        RemoteFile("sentence_bert_config.json", 57, "948201d8329907aae938fa62f9ceeed53f5694dacc2b87b9f3b78b37ee986529"),
        RemoteFile("tokenizer.json", 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        RemoteFile("tokenizer_config.json", 314, "ae83fa6ca0333117ff12606020af925d648667ef70d92ff7f27d781ba0ca4544"),
    ),
)
MULTILINGUAL_EMBEDDER = Entry(
    id="multilingual",
    name="Multilingual search",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    licence="Apache-2.0",
    files=(
        RemoteFile("1_Pooling/config.json", 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
        RemoteFile("config.json", 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
        RemoteFile("model.safetensors", 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
        RemoteFile("modules.json", 229, "8f4b264b80206c830bebbdcae377e137925650a433b689343a63bdc9b3145460"),
        RemoteFile("sentence_bert_config.json", 53, "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f"),
        RemoteFile("tokenizer.json", 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        RemoteFile("tokenizer_config.json", 526, "5036ea374ffedd706e3bef33e2e0d6953cb868ef8a490e76e32ba0faa37a6b9b"),
    ),
)
RERANKER = Entry(
    id="reranker",
    name="Relevance check",
    repository="cross-encoder/ms-marco-MiniLM-L6-v2",
    revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
    licence="Apache-2.0",
    files=(
        RemoteFile("config.json", 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
        RemoteFile("model.safetensors", 90870598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
        RemoteFile("tokenizer.json", 711396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        RemoteFile("tokenizer_config.json", 1330, "a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8"),
    ),
)
NLI = Entry(
    id="nli",
    name="Fact comparison",
    repository="cross-encoder/nli-deberta-v3-xsmall",
    revision="a150876415327c80daeff35ca6f68f5ed8cf5c24",
    licence="Apache-2.0",
    files=(
        RemoteFile("config.json", 1053, "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342"),
        RemoteFile("model.safetensors", 283353172, "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9"),
        RemoteFile("tokenizer.json", 8656624, "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964"),
        RemoteFile("tokenizer_config.json", 1346, "f3eecd07c370ef0bf7dd3780d3cd68cf9c8b00c267e21a208ddcd8f82bfec1a6"),
    ),
)
SPEECH = Entry(
    id="whisper-small",
    name="Whisper small",
    repository="openai/whisper-small",
    revision="973afd24965f72e36ca33b3055d56a652f456b4d",
    licence="Apache-2.0",
    hears=True,
    converted_size=330_000_000,
    files=(
        RemoteFile("config.json", 1967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
        RemoteFile("generation_config.json", 3868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
        RemoteFile("model.safetensors", 966995080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
        RemoteFile("tokenizer.json", 2480466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
    ),
)

# Tested models first.
_LARGE = (_QWEN35_9B, _QWEN3_14B)
CHAT_MODELS = {entry.id: entry for entry in (SMOLLM3, STARTER, _QWEN3_4B, _QWEN35_4B, _QWEN3_SMALL, *_LARGE)}
# Their embeddings are concatenated, with these weights in a similarity. The English model's scores lie five times
# closer together, so the two count about equally.
EMBEDDERS = {ENGLISH_EMBEDDER: 0.8, MULTILINGUAL_EMBEDDER: 0.2}
EMBEDDING_WIDTH = 768
ENCODERS = (*EMBEDDERS, RERANKER, NLI)


def multilingual_part(vectors: np.ndarray) -> np.ndarray:
    """Reweights embeddings so that a dot product with a whole one gives only the multilingual model's cosine."""
    return vectors * np.repeat([0, 1 / EMBEDDERS[MULTILINGUAL_EMBEDDER]], vectors.shape[-1] // 2).astype(np.float32)


def recommended(ram: int) -> Entry:
    """The chat model to recommend for this much RAM. It is always a tested one."""
    return SMOLLM3 if fits(SMOLLM3.installed_size, ram) else STARTER


def offered(ram: int) -> list[Entry]:
    """The chat models to list. A large one is left out where it would not fit."""
    return [entry for entry in CHAT_MODELS.values() if entry not in _LARGE or fits(entry.installed_size, ram)]


def converted_from(address: Address) -> Entry | None:
    """The entry that is made from the weights at this address, which has no GGUF file of its own."""
    for entry in CHAT_MODELS.values():
        if (
            entry.converts_to
            and address.repository.lower() == entry.repository.lower()
            and address.revision in ("main", entry.revision)
            and address.tag in ("", entry.converts_to)
        ):
            return entry
    return None


def fits(model_bytes: int, ram: int) -> bool:
    """Whether the weights leave room in RAM for the KV cache, the encoders and the window."""
    return model_bytes * 1.2 + 1.5 * _GIB <= ram
