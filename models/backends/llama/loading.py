"""Starts llama.cpp, and loads a model's weights."""

import os
import sys
from pathlib import Path

import llama_cpp as llama
from llama_cpp._ggml import libggml, libggml_base_path
from llama_cpp._logger import set_verbose

from models.backends.llama.model_file import refuse_other_kinds
from models.errors import ModelError
from models.tuning import Tuning


def start() -> bool:
    """Initialises llama.cpp, and returns whether there is a GPU to use."""
    set_verbose(False)  # Thousands of lines at each load, which nobody reads.
    # The distributed build has a library for each kind of processor, and ggml loads the best that this one can run.
    # Outside Windows, a wheel has several copies of ggml, and only llama's own handle leads to the one that it uses.
    ggml = libggml if sys.platform == "win32" else llama.llama_cpp._lib
    ggml.ggml_backend_load_all_from_path(os.fsencode(libggml_base_path))
    llama.llama_backend_init()
    return llama.llama_supports_gpu_offload()


def load(path: Path, tuning: Tuning, *, gpu: bool) -> llama.llama_model_p:
    refuse_other_kinds(path)
    parameters = llama.llama_model_default_params()
    parameters.n_gpu_layers = -1 if gpu else 0
    parameters.use_extra_bufts = tuning.repack
    if tuning.repack and not gpu:
        parameters.load_mode = llama.LLAMA_LOAD_MODE_NONE  # A mapped file would stay in memory beside the new layout.
    model = llama.llama_model_load_from_file(os.fsencode(path), parameters)
    if not model or not llama.llama_model_get_vocab(model):
        raise ModelError(f"{path.name} is damaged or of an unknown kind; download it again or choose another.")
    return model
