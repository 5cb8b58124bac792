"""Writing millions of rows, a batch of columns at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from annotation.formats.csvfile import csv_text, disarmed


def texts(codes: np.ndarray, values: Sequence[str]) -> pa.DictionaryArray:
    """A column of few different texts, in which an empty one is missing."""
    different = {value: code for code, value in enumerate(dict.fromkeys(filter(None, values)))}
    indices = np.array([different.get(value, -1) for value in values], np.int32)[codes.astype(np.intp)]
    return pa.DictionaryArray.from_arrays(
        pa.array(indices, mask=indices < 0), pa.array(list(different), pa.string()), safe=False
    )


def labels(values: Sequence[str]) -> pa.DictionaryArray:
    encoded = pa.array(values, pa.string()).dictionary_encode()
    return texts(encoded.indices.to_numpy(), encoded.dictionary.to_pylist())


def seconds(values: np.ndarray) -> pa.Array:
    return pa.array(values.round(6) + 0.0)  # the sum turns -0 into 0


def append_csv(file: BinaryIO, batch: pa.RecordBatch) -> None:
    """The first batch brings the header."""
    if file.tell() == 0:
        file.write(csv_text(batch.schema.names, []).encode())
    columns, plain = [], True
    for column in batch.columns:
        if isinstance(column, pa.DictionaryArray):
            texts = [disarmed(text) for text in column.dictionary.to_pylist()]
            plain = plain and not set("".join(texts)) & set(',"\r\n')
            column = pa.DictionaryArray.from_arrays(column.indices, pa.array(texts, pa.string()), safe=False)
        columns.append(column)
    # Arrow quotes every text or none.
    options = arrow_csv.WriteOptions(
        include_header=False, batch_size=8192, quoting_style="none" if plain else "needed"
    )
    arrow_csv.write_csv(pa.RecordBatch.from_arrays(columns, batch.schema.names), file, options)


@contextmanager
def in_background(write: Callable[..., object]) -> Iterator[Callable[..., None]]:
    """Arrow writes on another core while the next batch is made. Only one batch waits."""
    pending: list[Future] = []

    def hand_over(*batches: Any) -> None:
        if pending:
            pending.pop().result()
        pending.append(thread.submit(write, *batches))

    with ThreadPoolExecutor(1) as thread:
        yield hand_over
    if pending:
        pending.pop().result()
