"""A cantilever beam: the lightest against the stiffest, under a load that changes."""

import json
import sys

LENGTH, MODULUS, DENSITY, YIELD = 2.0, 2.1e11, 7850.0, 2.5e8


def evaluate(width: float, height: float, load: float) -> dict[str, list[float]]:
    mass = DENSITY * LENGTH * width * height
    deflection_mm = 1000 * 4 * load * LENGTH**3 / (MODULUS * width * height**3)
    stress = 6 * load * LENGTH / (width * height**2)
    return {"objectives": [mass, deflection_mm], "constraints": [stress / YIELD - 1]}


for line in sys.stdin:
    request = json.loads(line)
    width, height = request["variables"]
    answer = evaluate(width, height, request["parameters"]["load"])
    print(json.dumps(answer), flush=True)
