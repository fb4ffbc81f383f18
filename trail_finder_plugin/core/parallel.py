"""One level of threads: a pool of ours, over a BLAS that is held to one thread meanwhile."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a tile's worth of network activations, and more no longer help under the GIL.
_MAX_THREADS = 6

# The BLAS limit belongs to the process, where jobs overlap: the first sets it and the last lifts it.
_lock = threading.Lock()
_pools: set[Executor] = set()
_blas_limit = ExitStack()


def map_ahead(pool: Executor, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `pool.map`, but only a few items ahead of the consumer, so that results cannot pile up."""
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > _MAX_THREADS:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


@contextmanager
def thread_pool() -> Iterator[Executor]:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    with _lock:
        if not _pools:
            _blas_limit.enter_context(threadpool_limits(1, "blas"))
        _pools.add(pool)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        with _lock:
            _pools.remove(pool)
            if not _pools:
                _blas_limit.close()
