"""Running independent pieces of work on every core, with progress, and stopping them on cancel."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from typing import TypeVar

import loky

from annotation.domain.lifeline import hold, lifeline
from annotation.domain.progress import Progress, part, quiet

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")

# Starting a process and importing scikit-learn in it takes about this long, so shorter work stays here.
WORTH_PROCESSES_SECONDS = 3.0
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


def parallel_map(
    work: Callable[[Piece, Progress], Outcome],
    pieces: Sequence[Piece],
    progress: Progress,
    step: str,
    processes: int | None = None,
) -> list[Outcome]:
    """`work(piece, progress)` for each piece, in order."""
    processes = processes or loky.cpu_count()
    outcomes: list[Outcome] = []
    started = time.monotonic()
    for index, piece in enumerate(pieces):
        left = len(pieces) - index
        if processes > 1 and left > 1 and time.monotonic() - started > WORTH_PROCESSES_SECONDS:
            rest = part(progress, index / len(pieces), 1)
            with lifeline() as line:
                pool = loky.ProcessPoolExecutor(
                    min(processes, left), initializer=hold, initargs=(line,), env=ONE_THREAD
                )
                return outcomes + _in_pool(work, pieces[index:], rest, step, pool)
        here = part(lambda done, _: progress(done, step), index / len(pieces), (index + 1) / len(pieces))
        here(0, step)
        outcomes.append(work(piece, here))
    return outcomes


def _in_pool(
    work: Callable[[Piece, Progress], Outcome],
    pieces: Sequence[Piece],
    progress: Progress,
    step: str,
    pool: loky.ProcessPoolExecutor,
) -> list[Outcome]:
    try:
        futures = [pool.submit(work, piece, quiet) for piece in pieces]
        waiting = set(futures)
        while waiting:
            progress(1 - len(waiting) / len(futures), step)
            finished, waiting = wait(waiting, timeout=0.5, return_when=FIRST_EXCEPTION)
            for future in finished:
                future.result()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(kill_workers=True)
