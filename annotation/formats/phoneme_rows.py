"""The table of words and phones."""

from collections.abc import Iterable
from operator import itemgetter

import numpy as np
import pyarrow as pa

from annotation.domain.speech import Speech
from annotation.formats.batches import labels, seconds, texts


def batch(clips: Iterable[tuple[str, str, Speech | None]]) -> pa.RecordBatch:
    """From each clip's subject, name and speech."""
    tiers = [
        ((subject, clip, name), segments)
        for subject, clip, speech in clips
        if speech
        for name, segments in (("word", speech.words), ("phone", speech.phones))
    ]
    owner = np.repeat(np.arange(len(tiers)), [len(segments) for _, segments in tiers] or 0)
    rows = [segment for _, segments in tiers for segment in segments]
    columns = {
        name: texts(owner, [names[n] for names, _ in tiers])
        for n, name in enumerate(("subject", "clip", "tier"))
    }
    columns["label"] = labels([segment.label for segment in rows])
    for n, name in enumerate(("start", "end"), 1):
        columns[name] = seconds(np.fromiter(map(itemgetter(n), rows), float))
    return pa.RecordBatch.from_pydict(columns)
