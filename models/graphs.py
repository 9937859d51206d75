"""Exports a torch model as an 8-bit ONNX graph."""

from collections.abc import Mapping
from pathlib import Path

import onnx
import onnxruntime
import torch

from models.encoders.quantising import quantise

_OPSET = 17


def save_graph(
    model: torch.nn.Module,
    inputs: Mapping[str, tuple[torch.Tensor, list[int]]],
    path: Path,
    *,
    weights_apart: bool = True,
) -> None:
    """Saves `model` as 8-bit ONNX. `inputs` maps each input's name to an example and its variable-length axes."""
    traced, folded = path.with_name("traced.onnx"), path.with_name("folded.onnx")
    torch.onnx.export(
        model,
        tuple(example for example, _ in inputs.values()),
        str(traced),
        input_names=list(inputs),
        dynamic_axes={name: {axis: f"{name}_{axis}" for axis in axes} for name, (_, axes) in inputs.items()},
        opset_version=_OPSET,
        dynamo=False,
    )
    # Fold constants now, at full precision. This level of optimisation suits any processor.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded)
    onnxruntime.InferenceSession(traced, options, disabled_optimizers=["MatMulAddFusion"])
    graph = onnx.load(folded)
    traced.unlink()
    folded.unlink()
    quantise(graph)
    onnx.save(graph, path, save_as_external_data=weights_apart, location=path.with_suffix(".weights").name)
