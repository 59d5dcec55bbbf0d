"""Textbook stand-ins for simulators, on the unit cube."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

REGRET_FLOOR = 1e-3
"""Coming closer than this to an optimum counts for nothing."""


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


def borehole(unit: Array, cheap: bool = False) -> Array:
    well, reach, upper, upper_head, lower, lower_head, length, conductivity = scaled(
        unit, (0.05, 0.15), (100, 50000), (63070, 115600), (990, 1110),
        (63.1, 116), (700, 820), (1120, 1680), (9855, 12045),
    )  # fmt: skip
    log = np.log(reach / well)
    resistance = log * (
        (1.5 if cheap else 1) + 2 * length * upper / (log * well**2 * conductivity) + upper / lower
    )
    return np.asarray((5 if cheap else 2 * np.pi) * upper * (upper_head - lower_head) / resistance)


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


def _exchanger(unit: Array) -> Array:
    """The heat passed by a counterflow exchanger."""
    hot, cold, area, film, fouling, gap = scaled(
        unit, (0.5, 3), (0.5, 3), (2, 12), (800, 4000), (0, 5e-4), (20, 80)
    )
    least, ratio = 4180 * np.minimum(hot, cold), np.minimum(hot, cold) / np.maximum(hot, cold) * 0.999999
    units = area / (1 / (film * hot**0.8) + 1 / (film * cold**0.8) + fouling) / least
    decay = np.exp(-units * (1 - ratio))
    return np.asarray(least * gap * (1 - decay) / (1 - ratio * decay))


def _reactor(unit: Array) -> Array:
    """The yield of B in a stirred tank in which A turns into B, and B into C."""
    heat, stay, feed, catalyst, poison = scaled(unit, (320, 400), (1, 30), (0.5, 2), (0.2, 1), (0, 0.3))
    first = 0.3 * catalyst * (1 - poison) * np.exp(5000 * (1 / 360 - 1 / heat)) * stay
    second = 0.04 * np.exp(7500 * (1 / 360 - 1 / heat)) * stay
    return np.asarray(feed * first / ((1 + first) * (1 + second)))


def _mount(unit: Array) -> Array:
    """The share of a vibration that a damped spring passes on."""
    mass, spring, damping, pace = scaled(unit, (8, 16), (2000, 6000), (0.2, 0.5), (10, 40))
    ratio = pace / np.sqrt(spring / mass)
    return np.asarray(np.hypot(1, 2 * damping * ratio) / np.hypot(1 - ratio**2, 2 * damping * ratio))


def branin(unit: Array) -> Array:
    a, b = scaled(unit, (-5, 10), (0, 15))
    ripple = (10 - 10 / (8 * np.pi)) * np.cos(a)
    return np.asarray((b - np.polyval([5.1 / 4, -5, 6], a / np.pi)) ** 2 + ripple + 10)


def forrester(unit: Array, cheap: bool = False) -> Array:
    x = unit[:, 0]
    truth = (6 * x - 2) ** 2 * np.sin(12 * x - 4)
    return np.asarray(0.5 * truth + 10 * x - 10 if cheap else truth)


def currin(unit: Array, cheap: bool = False) -> Array:
    """Negated, so that its peak is a minimum. The cheap level is its mean over four nearby points."""
    if cheap:
        return np.asarray(
            np.mean([currin(unit + np.array([a, b])) for a in (-0.05, 0.05) for b in (-0.05, 0.05)], axis=0)
        )
    a, b = unit.T
    ratio = np.polyval([2300, 1900, 2092, 60], a) / np.polyval([100, 500, 4, 20], a)
    return np.asarray(np.expm1(-0.5 / np.maximum(b, 1e-12)) * ratio)


def park(unit: Array, cheap: bool = False) -> Array:
    a, b, c, d = unit.T
    truth = (np.sqrt(a**2 + (b + c**2) * d) - a) / 2 + (a + 3 * d) * np.exp(1 + np.sin(c))
    return np.asarray((1 + np.sin(a) / 10) * truth - 2 * a + b**2 + c**2 + 0.5 if cheap else truth)


def _wells(unit: Array, widths: list[list[float]], centres: list[list[int]], cheap: bool) -> Array:
    depths = [1.02, 1.18, 2.8, 3.4] if cheap else [1, 1.2, 3, 3.2]
    squares = np.array(widths) * (unit[:, None] - 1e-4 * np.array(centres)) ** 2
    return np.asarray(-np.exp(-squares.sum(axis=-1)) @ depths)


def hartmann3(unit: Array, cheap: bool = False) -> Array:
    centres = [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    return _wells(unit, [[3, 10, 30], [0.1, 10, 35]] * 2, centres, cheap)


def hartmann6(unit: Array, cheap: bool = False) -> Array:
    widths: list[list[float]] = [
        [10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14],
    ]  # fmt: skip
    centres = [
        [1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381],
    ]  # fmt: skip
    return _wells(unit, widths, centres, cheap)


PROBLEMS = {
    "borehole": Problem(borehole, inputs=8, budget=80),
    "piston": Problem(_piston, inputs=7, budget=80),
    "ishigami": Problem(_ishigami, inputs=3, budget=80),
    "gramacy": Problem(_gramacy, inputs=2, budget=60),
    # No setting was chosen with these in view.
    "exchanger": Problem(_exchanger, inputs=6, budget=80),
    "reactor": Problem(_reactor, inputs=5, budget=80),
    "mount": Problem(_mount, inputs=4, budget=80),
}
