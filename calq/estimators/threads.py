"""Threads of our own, each with one BLAS thread, as in a job: more would change the rounding."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from calq.arrays import Floats
from calq.errors import RowError

T = TypeVar("T")
R = TypeVar("R")

_lock, _limit, _holders = Lock(), ExitStack(), 0
_libraries = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last of several threads to leave lifts it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def in_order(work: Callable[[T], R], units: Sequence[T], n_jobs: int | None) -> Iterator[R]:
    threads = min(effective_n_jobs(n_jobs), len(units))
    if threads <= 1:
        yield from map(work, units)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, units)


def by_rows(treat: Callable[[Floats], Floats], spectra: Floats, n_jobs: int | None) -> Floats:
    """`treat(spectra)`, for a function that treats each row alone."""
    step = -(-len(spectra) // effective_n_jobs(n_jobs))

    def block(start: int) -> Floats:
        try:
            return treat(spectra[start : start + step])
        except RowError as fault:
            raise RowError(start + fault.row, fault.cause) from None

    with one_blas_thread():
        blocks = list(in_order(block, range(0, len(spectra), step), n_jobs))
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
