"""Seeded data for a case: overlapping clouds, one for each class, of unit variance."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cases import TEST_ROWS, Work

Rows = NDArray[np.float32]
"""For a sparse shape, a SciPy CSR array stands in."""
Integers = NDArray[np.int64]

_SEPARATION = 2.2
"""The distance of each class's centre from the origin, in standard deviations."""


@dataclass(frozen=True)
class Data:
    pool: Rows
    truth: Integers
    test: Rows
    test_truth: Integers

    @classmethod
    def generate(cls, work: Work) -> "Data":
        """The columns need no scaling, so askless, which scales, and its peers fit the same model."""
        if work.filled is not None:
            return cls._sparse(work, work.filled)
        random = np.random.default_rng(0)
        centres = random.standard_normal((work.classes, work.columns), dtype=np.float32)
        centres -= centres.mean(axis=0)
        centres *= _SEPARATION / np.linalg.norm(centres, axis=1, keepdims=True)
        truth = _classes(work, random)
        rows = random.standard_normal((len(truth), work.columns), dtype=np.float32)
        for start in range(0, len(rows), 65536):
            rows[start : start + 65536] += centres[truth[start : start + 65536]]
        rows /= np.sqrt(1 + centres.var(axis=0))
        return cls._split(rows, truth)

    @classmethod
    def _sparse(cls, work: Work, filled: int) -> "Data":
        """Like counts of words: columns by Zipf's law, of which a fifth are shifted by the row's class."""
        from scipy.sparse import csr_array

        random = np.random.default_rng(0)
        truth = _classes(work, random)
        columns = (work.columns ** random.random((len(truth), filled))).astype(np.int32) - 1
        columns[:, ::5] = (columns[:, ::5] + 101 * (1 + truth[:, None])) % work.columns
        starts = np.arange(0, columns.size + 1, filled, dtype=np.int32)
        values = np.full(columns.size, filled**-0.5, np.float32)
        rows = csr_array((values, columns.ravel(), starts), shape=(len(truth), work.columns))
        rows.sum_duplicates()
        return cls._split(rows, truth)

    @classmethod
    def _split(cls, rows: Rows, truth: Integers) -> "Data":
        return cls(rows[:-TEST_ROWS], truth[:-TEST_ROWS], rows[-TEST_ROWS:], truth[-TEST_ROWS:])

    def first(self, count: int) -> "Data":
        return (
            self
            if count >= len(self.truth)
            else replace(self, pool=self.pool[:count], truth=self.truth[:count])
        )

    @classmethod
    def load(cls, folder: Path) -> "Data":
        return cls(*(_load(folder / field.name) for field in fields(cls)))

    def save(self, folder: Path) -> None:
        for field in fields(self):
            _save(folder / field.name, getattr(self, field.name))

    def write_csv(self, path: Path) -> None:
        """The pool as a mixed table, in which every fifth column is a category."""
        import pandas as pd

        table = pd.DataFrame(self.pool).add_prefix("c")
        for name in table.columns[::5]:
            table[name] = "level " + table[name].round().astype(int).abs().astype(str)
        table.to_csv(path, index=False)


def _classes(work: Work, random: np.random.Generator) -> Integers:
    truth = random.integers(work.classes, size=work.rows + TEST_ROWS)
    # Every start, however short, has every class.
    truth[: work.classes] = np.arange(work.classes)
    return truth


def _save(stem: Path, array: Any) -> None:
    if isinstance(array, np.ndarray):
        np.save(stem, array)
    else:
        from scipy.sparse import save_npz

        save_npz(stem, array, compressed=False)


def _load(stem: Path) -> Any:
    if stem.with_suffix(".npy").exists():
        return np.load(stem.with_suffix(".npy"))
    from scipy.sparse import load_npz

    return load_npz(stem.with_suffix(".npz"))
