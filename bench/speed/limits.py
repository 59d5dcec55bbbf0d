"""What the machine can do at best: read memory, and multiply."""

import ctypes
import os
import platform
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, reduce
from operator import xor
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from .data import Rows

_STREAMS = (1, 2, 4, 8)
_PARTS = 16
"""For each core, so that none waits long for the last."""


@dataclass(frozen=True)
class Limits:
    bytes_a_second: float
    operations_a_second: float

    @classmethod
    def measure(cls, cores: int, quick: bool) -> "Limits":
        """From a read of 512 MiB, which no cache holds, and BLAS's product of large `float32` matrices."""
        pool = np.ones((2**12 if quick else 2**19, 256), np.float32)
        square = np.ones((256 if quick else 2048,) * 2, np.float32)
        with threadpool_limits(cores):
            product = min(repeat(lambda: square @ square, number=1, repeat=3))
        return cls(pool.nbytes / best_read(pool, cores, 3), 2 * len(square) ** 3 / product)

    def least_seconds(self, bytes_read: float, operations: float) -> float:
        return max(bytes_read / self.bytes_a_second, operations / self.operations_a_second)

    def __str__(self) -> str:
        return f"reads {self.bytes_a_second / 1e9:.1f} GB/s, {self.operations_a_second / 1e9:.0f} GFLOP/s"


def best_read(pool: Rows, cores: int, rounds: int) -> float:
    """The median seconds of the quickest way to read the pool: `read.rs` in any of its forms, or BLAS."""
    read_all, words = _compiled(), pool.reshape(-1).view(np.uint32)
    parts, ones = np.array_split(words, _PARTS * cores), np.ones(pool.shape[1], np.float32)
    with ThreadPoolExecutor(cores) as threads, threadpool_limits(cores):

        def read(streams: int) -> int:
            return reduce(
                xor, threads.map(lambda part: read_all(part.ctypes.data, len(part), streams), parts)
            )

        if read(max(_STREAMS)) != np.bitwise_xor.reduce(words):
            raise RuntimeError("the bare read missed some of the pool")
        # BLAS goes last, since its threads spin for a while afterwards.
        ways = [*(partial(read, streams) for streams in _STREAMS), partial(np.matmul, pool, ones)]
        return min(median(repeat(way, number=1, repeat=rounds)) for way in ways)


def _compiled() -> Callable[[int, int, int], int]:
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder, "read.so"), Path(__file__).with_name("read.rs")
        options = ["--edition=2024", "--crate-type=cdylib", "-Copt-level=3", "-Ctarget-cpu=native"]
        subprocess.run(["rustc", *options, "-o", library, source], check=True)
        function = ctypes.CDLL(str(library)).read_all
    function.argtypes, function.restype = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t], ctypes.c_uint32
    return function


def describe(cores: int) -> str:
    system = f"{platform.system()} {platform.machine()}"
    return f"{system}, {cores} cores, {_vector_instructions()}, Python {platform.python_version()}"


def _vector_instructions() -> str:
    """The widest that askless's kernels use here. They take AVX-512 only with the extensions of Ice Lake."""
    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    found = {*extensions["baseline"], *extensions.get("found", ())}
    if "AVX512_ICL" in found and "disable_dispatch_avx512" not in os.environ.get("RUSTFLAGS", ""):
        return "AVX-512"
    if found & {"X86_V4", "AVX512_SKX"}:
        return "AVX2 for askless's kernels and AVX-512 for the rest"
    return "AVX2" if found & {"X86_V3", "AVX2"} else "NEON" if "NEON" in found else "SSE"
