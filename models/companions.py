"""Tells chat models from the GGUF files published beside them: draft heads, projectors, adapters and the like.

A name seldom settles it: "Eagle-7B" is a model, and "Llama-8B-eagle" a draft head. Size does, as a companion holds
only a fraction of its model's weights.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from models import parts

_TAG = re.compile(
    r"(?<![A-Z\d])(?:[IT]?Q\d(?:_(?:XXS|XS|XL|NL|[KSMLP\d]))*|(?:MXFP|NVFP|BF|FP?)(?:4|16|32))(?![A-Z\d])"
)
_PROJECTOR = re.compile(r"(?i)mmproj")
_FOR_SEARCH = re.compile(r"(?i)embed(?!ded)|rerank")
_FOR_CHAT = re.compile(r"(?i)chat|instruct")
_COMPANION_WORD = re.compile(
    r"(?i)draft|mtp|nextn|eagle|medusa|dflash|speculat|projector|vision|encoder|vocoder|vocab|imatrix|lora|adapter"
)
_STATED_WEIGHTS = re.compile(r"(?i)(?<![a-z\d])(?P<number>\d+(?:[._]\d+)?)(?P<unit>[bm])(?![a-z])")
_USUAL_WEIGHTS = 1e9  # Expected of a model whose name states no size.

# Shares of a whole model's weights. They are loose because weights are only estimated, from bytes.
_SHARE_OF_STATED = 0.25
_SHARE_OF_LARGEST = 0.4
_SHARE_OF_LARGEST_WITH_WORD = 0.7


@dataclass(frozen=True)
class Candidate:
    name: str  # Of its first part, with any folders.
    size: int  # Of all its parts.

    @property
    def tag(self) -> str:
        return tag_in(self.name)

    @property
    def bits(self) -> int:
        """The nominal bits per weight. A file with no tag is usually not quantised, so it counts as 16."""
        number = re.search(r"\d+", self.tag)
        return int(number[0]) if number else 16

    @property
    def weights(self) -> float:
        return self.size * 8 / (self.bits + 0.5)  # Scales take about half a bit more.

    @property
    def family(self) -> str:
        """The name without its quantisation or part number: the same for every quantisation of one model."""
        return re.sub(r"[\W_]", "", _TAG.sub("", parts.unnumbered(self.name).upper()))

    @property
    def has_companion_word(self) -> bool:
        return bool(_COMPANION_WORD.search(self.name))


def tag_in(name: str) -> str:
    """The quantisation, such as Q4_K_M; empty if the name gives none."""
    tags = _TAG.findall(name.upper())
    return tags[-1] if tags else ""


def is_companion(file: Candidate) -> bool:
    """True if the file's own name and size show that it is not a chat model."""
    if _PROJECTOR.search(file.name) or (_FOR_SEARCH.search(file.name) and not _FOR_CHAT.search(file.name)):
        return True
    return file.has_companion_word and file.weights < _SHARE_OF_STATED * _stated_weights(file.name)


def chat_models(files: list[Candidate]) -> list[Candidate]:
    """The quantisations of a repository's main model."""
    files = [file for file in files if not is_companion(file)]
    estimates = defaultdict(list)
    for file in files:
        estimates[file.family].append(file.weights)
    weights = {family: median(values) for family, values in estimates.items()}
    largest = max(weights.values(), default=0)

    def is_full_size(file: Candidate) -> bool:
        share = _SHARE_OF_LARGEST_WITH_WORD if file.has_companion_word else _SHARE_OF_LARGEST
        return weights[file.family] >= share * largest

    return list(filter(is_full_size, files))


def _stated_weights(name: str) -> float:
    """The number of weights that a name states, such as the 8B in Llama-8B, or else a usual number."""
    match = _STATED_WEIGHTS.search(name)
    if not match:
        return _USUAL_WEIGHTS
    return float(match["number"].replace("_", ".")) * (1e9 if match["unit"] in "bB" else 1e6)
