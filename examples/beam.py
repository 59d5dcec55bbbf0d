"""Stands in for a solver of a tapered steel cantilever: ``beam.py WIDTH HEIGHT TAPER [coarse|fine]``."""

import json
import sys

LENGTH, LOAD, STIFFNESS, DENSITY = 1000, 2000, 210e3, 7.85e-6  # mm, N, MPa, kg/mm³

width, height, taper = map(float, sys.argv[1:4])
elements = 3 if sys.argv[4:] == ["coarse"] else 200
places = [(element + 0.5) / elements for element in range(elements)]
sections = [(LENGTH * (1 - place), height * (1 - taper * place)) for place in places]
step = LENGTH / elements
result = {
    "mass": sum(DENSITY * width * depth * step for _, depth in sections),
    "sag": sum(12 * LOAD * arm**2 * step / (STIFFNESS * width * depth**3) for arm, depth in sections),
    "stress": max(6 * LOAD * arm / (width * depth**2) for arm, depth in sections),
}
print(json.dumps(result))
