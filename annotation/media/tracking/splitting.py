"""Splitting the face mesh into plain networks.

The mesh with accurate lips and eyes has operations that only MediaPipe's runtime knows. They do no more
than cut three patches out of a feature map, so the network is split around them.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import tflite
from flatbuffers import flexbuffers

# Where a TFLite subgraph's table names these of its vectors.
_INPUTS, _OUTPUTS, _OPERATORS = 6, 8, 10


class Refiner(NamedTuple):
    """The part that places the lips or one eye again, from a patch levelled on two of their points."""

    model: bytes
    points: np.ndarray
    level: tuple[int, int]


class SplitMesh(NamedTuple):
    trunk: bytes  # gives the coarse mesh, the face score and the feature map
    refiners: list[Refiner]


def graph_of(model: bytes) -> Any:
    return tflite.Model.GetRootAs(model).Subgraphs(0)


def tensor_named(model: bytes, name: str) -> int:
    graph = graph_of(model)
    return next(n for n in range(graph.TensorsLength()) if graph.Tensors(n).Name() == name.encode())


@cache
def split_mesh(mesh: bytes) -> SplitMesh:
    graph, codes = graph_of(mesh), tflite.Model.GetRootAs(mesh).OperatorCodes

    def custom(name: bytes) -> list[Any]:
        operators = map(graph.Operators, range(graph.OperatorsLength()))
        return [operator for operator in operators if codes(operator.OpcodeIndex()).CustomCode() == name]

    refiners = []
    regions, patches = custom(b"Landmarks2TransformMatrix"), custom(b"TransformTensorBilinear")
    for region, patch, name in zip(regions, patches, ("lips", "left_eye", "right_eye"), strict=True):
        settings = flexbuffers.Loads(region.CustomOptionsAsNumpy().tobytes())
        level = settings["left_rotation_idx"], settings["right_rotation_idx"]
        head = between(mesh, patch.Outputs(0), [tensor_named(mesh, f"conv_{name}")])
        refiners.append(Refiner(head, np.array(settings["subset_idxs"]), level))
    outputs = [tensor_named(mesh, "output_mesh"), tensor_named(mesh, "conv_faceflag"), patches[0].Inputs(0)]
    return SplitMesh(between(mesh, graph.Inputs(0), outputs), refiners)


def between(whole: bytes, source: int, outputs: Sequence[int]) -> bytes:
    """A model of only the operations that lead from one tensor to some others."""
    graph, needed, kept = graph_of(whole), set(outputs), []
    for operator in map(graph.Operators, reversed(range(graph.OperatorsLength()))):
        if needed.intersection(operator.OutputsAsNumpy()) - {source}:
            kept.append(operator._tab.Pos)
            needed.update(operator.InputsAsNumpy())

    def start_of(vector: int) -> int:
        return graph._tab.Vector(graph._tab.Offset(vector))

    # A vector is its length and then its items, so a shorter one fits in its place.
    # A table in a vector is given by its distance from that item.
    distances = [at - start_of(_OPERATORS) - 4 * n for n, at in enumerate(reversed(kept))]
    model = bytearray(whole)
    for vector, items in ((_INPUTS, [source]), (_OUTPUTS, outputs), (_OPERATORS, distances)):
        np.frombuffer(model, "<i4", len(items) + 1, start_of(vector) - 4)[:] = len(items), *items
    return bytes(model)
