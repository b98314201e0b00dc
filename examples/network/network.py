"""Tells a rattle from a hum in a window of readings.

The network slides four filters over the window, averages what each lets through, and
weighs the averages. It learns from made-up windows when it starts; yours would load weights.
"""

import json
import math
import random
import sys

WINDOW, FILTERS, TAPS = 100, 4, 3


class Network:
    def __init__(self, rng: random.Random) -> None:
        self.filters = [[rng.gauss(0, 0.5) for _ in range(TAPS)] for _ in range(FILTERS)]
        self.weights = [rng.gauss(0, 0.5) for _ in range(FILTERS)]
        self.bias = 0.0

    def forward(self, window: list[float]) -> tuple[float, list[float], list[list[float]]]:
        """Returns the probability of a rattle, each filter's average, and its gradient."""
        patches = [window[i : i + TAPS] for i in range(len(window) - TAPS + 1)]
        averages, gradients = [], []
        for taps in self.filters:
            active = [p for p in patches if dot(taps, p) > 0]
            gradients.append([sum(p[k] for p in active) / len(patches) for k in range(TAPS)])
            averages.append(dot(taps, gradients[-1]))
        return (1 + math.tanh((dot(self.weights, averages) + self.bias) / 2)) / 2, averages, gradients

    def learn(self, window: list[float], rattles: bool, rate: float = 0.5) -> None:
        probability, averages, gradients = self.forward(window)
        step = rate * (rattles - probability)
        for j in range(FILTERS):
            self.filters[j] = [t + step * self.weights[j] * g for t, g in zip(self.filters[j], gradients[j])]
            self.weights[j] += step * averages[j]
        self.bias += step


def dot(a: list[float], b: list[float]) -> float:
    return sum(x * y for x, y in zip(a, b))


def trained() -> Network:
    rng = random.Random(1)
    network = Network(rng)
    for i in range(200):
        rattles = i % 2 == 1
        pace, phase = rng.uniform(1.2, 2.5) if rattles else rng.uniform(0.1, 0.4), rng.uniform(0, math.tau)
        network.learn([math.sin(phase + pace * k) + rng.gauss(0, 0.1) for k in range(WINDOW)], rattles)
    return network


def main() -> None:
    network = trained()
    for line in sys.stdin:
        request = json.loads(line)
        record, answer = request["record"], {"id": request["id"]}
        readings = record.pop("readings")
        if None in readings:
            answer["error"] = "the window has a gap"
        else:
            answer["record"] = {**record, "rattle": round(network.forward(readings)[0], 3)}
        print(json.dumps(answer), flush=request["more"] == 0)


if __name__ == "__main__":
    main()
