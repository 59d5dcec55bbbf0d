"""Textbook stand-ins for simulators, on the unit cube."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Problem:
    """A function, its number of inputs, and the runs that a surrogate of it may take."""

    function: Callable[[Array], Array]
    inputs: int
    budget: int


def scaled(unit: Array, *ranges: tuple[float, float]) -> Array:
    """One row per input, in its own units."""
    low, high = np.array(ranges).T
    return np.asarray((low + unit * (high - low)).T)


def _borehole(unit: Array) -> Array:
    well, reach, upper, upper_head, lower, lower_head, length, conductivity = scaled(
        unit, (0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110),
        (63.1, 116), (700, 820), (1120, 1680), (9855, 12045),
    )  # fmt: skip
    log = np.log(reach / well)
    resistance = log * (1 + 2 * length * upper / (log * well**2 * conductivity) + upper / lower)
    return np.asarray(2 * np.pi * upper * (upper_head - lower_head) / resistance)


def _piston(unit: Array) -> Array:
    mass, area, start, spring, pressure, ambient, gas = scaled(
        unit, (30, 60), (0.005, 0.02), (0.002, 0.01), (1000, 5000),
        (90000, 110000), (290, 296), (340, 360),
    )  # fmt: skip
    force = pressure * area + 19.62 * mass - spring * start / area
    work = pressure * start * ambient / gas
    volume = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * work) - force)
    return np.asarray(2 * np.pi * np.sqrt(mass / (spring + area**2 * work / volume**2)))


def _ishigami(unit: Array) -> Array:
    a, b, c = ((2 * unit - 1) * np.pi).T
    return np.asarray(np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a))


def _gramacy(unit: Array) -> Array:
    a, b = (8 * unit - 2).T
    return np.asarray(a * np.exp(-a * a - b * b))


PROBLEMS = {
    "borehole": Problem(_borehole, inputs=8, budget=80),
    "piston": Problem(_piston, inputs=7, budget=80),
    "ishigami": Problem(_ishigami, inputs=3, budget=80),
    "gramacy": Problem(_gramacy, inputs=2, budget=60),
}
