"""A Dask cluster as a plain executor."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from ..core.errors import InputError

_CONNECT_S = 10


@contextmanager
def cluster_executor(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--scheduler needs Dask. Install it with: pip install "trail-finder[cluster]"') from error
    try:
        client = Client(address, timeout=_CONNECT_S)
    except (OSError, ValueError) as error:
        raise InputError(f"The scheduler at {address} cannot be reached: {error}") from error
    with client:
        yield client.get_executor(pure=False)
