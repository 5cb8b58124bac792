"""Keeping what was heard in each stretch of a long sound, so that a second attempt need not listen again."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from annotation.media import cache
from annotation.media.alignment import sphinx
from annotation.media.alignment.sphinx import Choices, Heard, Phone
from annotation.media.files import atomic_write


class Listener:
    """An answer's file is named after all that it depends on. With no `folder`, nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def recognise(self, samples: np.ndarray) -> str:
        return self._answer(sphinx.recognise, samples)

    def decode(self, samples: np.ndarray, choices: Choices, **options: bool) -> list[Heard]:
        found = self._answer(sphinx.decode, samples, choices, **options)
        return [Heard(place, list(map(Phone._make, phones)), score) for place, phones, score in found]

    def _answer(
        self, ask: Callable[..., Any], samples: np.ndarray, *choices: Choices, **options: bool
    ) -> Any:
        if self._folder is None:
            return ask(samples, *choices, **options)
        question = samples.tobytes() + json.dumps([choices, options]).encode()
        path = self._folder / f"{hashlib.sha256(question).hexdigest()[:32]}.json"
        if kept := cache.fetch(path):
            return json.loads(kept)
        answer = ask(samples, *choices, **options)
        with suppress(OSError), atomic_write(path) as partial:
            partial.write_text(json.dumps(answer))
        return answer
