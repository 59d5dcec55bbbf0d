"""A Dask client as the cluster of a pool in shards. This only carries the library's messages."""

from __future__ import annotations

import functools
import itertools
import os
import warnings
from collections import deque
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

from . import _native
from ._keywords import PathLike

#: Seconds between looks for Ctrl-C.
_GLANCE = 0.1
#: The most replies fetched at once. The rest wait on the workers, so that memory here stays the same.
_FETCHED = 8


class Cluster:
    def __init__(self, client: Any) -> None:
        if not all(hasattr(client, method) for method in ("submit", "gather", "nthreads")):
            raise TypeError(f"client must be a dask.distributed.Client, not {type(client).__name__}")
        self._client = client
        #: The worker that last had each shard, and may have its features.
        self._homes: dict[Path, str] = {}

    def replies(self, order: bytes, tasks: Sequence[tuple[Path, bytes]]) -> Generator[bytes | None]:
        """The reply to each task, in order, and None now and then while there is none yet."""
        # At the top, asyncio would triple the time of `import askless`.
        import asyncio

        from distributed import wait

        with warnings.catch_warnings():
            # Data that is scattered would be lost with its worker; a task's result is made again.
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = self._client.submit(bytes, order, pure=False)
        waiting = deque((shard, self._submit(shared, shard, message)) for shard, message in tasks)
        try:
            while waiting:
                if not waiting[0][1].done():
                    try:
                        wait(waiting[0][1], timeout=_GLANCE)
                    except (TimeoutError, asyncio.TimeoutError):
                        yield None
                        continue
                first = (future for _, future in itertools.islice(waiting, _FETCHED))
                ready = list(itertools.takewhile(lambda future: future.done(), first))
                for future, (home, reply) in zip(ready, self._client.gather(ready), strict=True):
                    self._homes[waiting.popleft()[0]] = home
                    future.release()
                    yield reply
        finally:
            for future in [*(future for _, future in waiting), shared]:
                future.release()

    def _submit(self, order: Any, shard: Path, message: bytes) -> Any:
        home = self._homes.get(shard)
        place = {} if home is None else {"workers": [home], "allow_other_workers": True}
        return self._client.submit(askless_shard, order, message, pure=False, **place)


def askless_shard(order: bytes, message: bytes) -> tuple[str, bytes]:
    """One task, under the name that the dashboard shows. Gives the worker's address with the reply."""
    from distributed import get_worker

    worker = get_worker()
    return worker.address, _worker_in(worker.local_directory).work(order, message)


@functools.cache
def _worker_in(folder: str) -> _native.Worker:
    return _native.Worker(Path(folder, "askless"))


def sources(shards: Any) -> list[PathLike] | None:
    """A path or a list of paths as a list, or None for anything else, such as a table or a list of texts."""
    if isinstance(shards, str | os.PathLike):
        return [shards]
    listed = isinstance(shards, list | tuple) and len(shards) > 0
    return list(shards) if listed and all(isinstance(each, str | os.PathLike) for each in shards) else None
