"""The tracker's networks on LiteRT.

The mesh with accurate lips and eyes has operations that only MediaPipe's runtime knows. They do no more
than cut three patches out of a feature map, so the network is split around them into plain parts.
"""

import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from flatbuffers import flexbuffers

_redirecting = threading.Lock()


class Network:
    """One interpreter, for one thread at a time."""

    def __init__(self, model: bytes) -> None:
        self._interpreter = Interpreter(model_content=model, num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, image: np.ndarray, scale: float = 1) -> list[np.ndarray]:
        np.multiply(image, np.float32(scale), out=self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


@cache
def swallow_greeting(model: bytes) -> None:
    """LiteRT announces itself once on standard error, in the middle of a progress bar, and has no switch."""
    with _redirecting, Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(2), "wb") as kept:
        os.dup2(nowhere.fileno(), 2)
        try:
            Network(model)
        finally:
            os.dup2(kept.fileno(), 2)


class Refiner(NamedTuple):
    """The part that places the lips or one eye again, from a patch levelled on two of their points."""

    model: bytes
    points: np.ndarray
    level: tuple[int, int]


class SplitMesh(NamedTuple):
    trunk: bytes  # gives the coarse mesh, the face score and the feature map
    refiners: list[Refiner]


@cache
def split_mesh(mesh: bytes) -> SplitMesh:
    model = schema.ModelT.InitFromPackedBuf(mesh, 0)
    graph = model.subgraphs[0]
    named = {tensor.name.decode(): number for number, tensor in enumerate(graph.tensors)}

    def custom(name: bytes) -> list[Any]:
        return [op for op in graph.operators if model.operatorCodes[op.opcodeIndex].customCode == name]

    refiners = []
    regions, patches = custom(b"Landmarks2TransformMatrix"), custom(b"TransformTensorBilinear")
    for region, patch, name in zip(regions, patches, ("lips", "left_eye", "right_eye"), strict=True):
        settings = flexbuffers.Loads(bytes(region.customOptions))
        level = settings["left_rotation_idx"], settings["right_rotation_idx"]
        head = between(mesh, int(patch.outputs[0]), [named[f"conv_{name}"]])
        refiners.append(Refiner(head, np.array(settings["subset_idxs"]), level))
    outputs = [named["output_mesh"], named["conv_faceflag"], int(patches[0].inputs[0])]
    return SplitMesh(between(mesh, int(graph.inputs[0]), outputs), refiners)


def between(whole: bytes, source: int, outputs: Sequence[int]) -> bytes:
    """A model of only the operations that lead from one tensor to some others."""
    model = schema.ModelT.InitFromPackedBuf(whole, 0)
    graph = model.subgraphs[0]
    needed, operations = set(outputs), []
    for operation in reversed(graph.operators):
        if needed.intersection(operation.outputs) - {source}:
            operations.append(operation)
            needed.update(int(tensor) for tensor in operation.inputs if tensor >= 0)
    tensors, codes = sorted(needed), sorted({operation.opcodeIndex for operation in operations})
    renumbered = {old: new for new, old in enumerate(tensors)}
    for holder in (*operations, graph):
        ends = ([source], outputs) if holder is graph else (holder.inputs, holder.outputs)
        holder.inputs, holder.outputs = ([renumbered.get(tensor, -1) for tensor in end] for end in ends)
    for operation in operations:
        operation.opcodeIndex = codes.index(operation.opcodeIndex)
    graph.operators, graph.tensors = operations[::-1], [graph.tensors[tensor] for tensor in tensors]
    model.operatorCodes = [model.operatorCodes[code] for code in codes]
    model.metadata = model.metadataBuffer = model.signatureDefs = None
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
