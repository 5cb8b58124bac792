"""Showing a command's progress, so that whatever is printed next starts on a line of its own."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from annotation.domain.progress import Progress

SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """For a terminal. It is wiped at the end, which tqdm can fail to do for a bar that starts late."""
    shape = "{desc} {percentage:3.0f}% |{bar:20}| {elapsed}{postfix}"
    with tqdm(total=1.0, desc=title, bar_format=shape, mininterval=0.2, miniters=0, leave=False) as bar:

        def report(done: float, step: str) -> None:
            bar.set_postfix_str(step, refresh=False)
            bar.update(min(max(done, 0), 1) - bar.n)

        yield report


def progress_lines(title: str) -> Progress:
    """For a log or a pipe, where nothing can be wiped."""
    written_at = time.monotonic()

    def report(done: float, step: str) -> None:
        nonlocal written_at
        if time.monotonic() - written_at > SECONDS_BETWEEN_LINES:
            written_at = time.monotonic()
            print(f"{title} {done:.0%} {step}", file=sys.stderr)

    return report
