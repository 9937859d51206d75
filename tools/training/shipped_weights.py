"""Reads the shipped tagger's weights out of its 8-bit graph, so that training can go on from them."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper


def state_of(path: Path) -> dict[str, torch.Tensor]:
    """The weights at full precision, under torch's names. The graph does not hold the word table."""
    graph = onnx.load(path).graph
    arrays = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    state = {name: array for name, array in arrays.items() if name.startswith(("encoder.", "heads."))}
    for product in (node for node in graph.node if node.op_type == "MatMulIntegerToFloat"):
        # A matrix has lost its name, but its product is called "/heads/MatMul…" after the module.
        module = ".".join(product.output[0].split("/")[1:-1])
        state[f"{module}.weight"] = (arrays[product.input[1]] * arrays[product.input[3]]).T
    return state
