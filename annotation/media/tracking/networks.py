"""Running a TFLite network: on LiteRT, or at half the speed on OpenCV for Intel Macs, which lack LiteRT."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from annotation.media.tracking.splitting import graph_of

Network = Callable[[np.ndarray, float], list[np.ndarray]]
"""Takes an image and a factor for its values. It serves one thread at a time."""

_redirecting = threading.Lock()


def load_network(model: bytes) -> Network:
    return (on_litert if find_spec("ai_edge_litert") else on_opencv)(model)


def on_litert(model: bytes) -> Network:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(model_content=model, num_threads=1)
    with _without_greeting():
        interpreter.allocate_tensors()
    source = interpreter.tensor(interpreter.get_input_details()[0]["index"])
    outputs = [output["index"] for output in interpreter.get_output_details()]

    def run(image: np.ndarray, scale: float) -> list[np.ndarray]:
        np.multiply(image, np.float32(scale), out=source()[0])
        interpreter.invoke()
        return [interpreter.get_tensor(output)[0] for output in outputs]

    return run


@contextmanager
def _without_greeting() -> Iterator[None]:
    """LiteRT announces itself on standard error, in the middle of a progress bar, and has no switch."""
    with _redirecting, Path(os.devnull).open("wb") as nowhere, os.fdopen(os.dup(2), "wb") as kept:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept.fileno(), 2)


def on_opencv(model: bytes) -> Network:
    graph, net = graph_of(model), cv2.dnn.readNetFromTFLite(np.frombuffer(model, np.uint8))
    names = [graph.Tensors(int(output)).Name().decode() for output in graph.OutputsAsNumpy()]

    def run(image: np.ndarray, scale: float) -> list[np.ndarray]:
        # OpenCV puts the channels first, and TFLite last.
        net.setInput(np.ascontiguousarray(image.transpose(2, 0, 1)[None] * np.float32(scale)))
        outputs = (output[0] for output in net.forward(names))
        return [(output.transpose(1, 2, 0) if output.ndim == 3 else output).copy() for output in outputs]

    return run
