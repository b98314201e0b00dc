"""Weighted sums of the objectives, each solved by one run of LKH (elkai)."""

import heapq
from collections.abc import Generator
from typing import TypeAlias

import elkai
import numpy as np
from numpy.typing import NDArray
from protocol import Run

Vector: TypeAlias = NDArray[np.float64]
Point = tuple[float, ...]
# Yields weights, and is sent the objectives of the tour that they gave.
Weights = Generator[Vector, Vector, None]

LARGEST_COST = 100_000  # LKH takes integers, and multiplies them by 100
TIE_BREAK = 1e-4


def dichotomic() -> Weights:
    """Splits the gap with the largest area first (Aneja and Nair, 1979)."""
    left = yield np.array([1, TIE_BREAK])
    right = yield np.array([TIE_BREAK, 1])
    gaps: list[tuple[float, Point, Point]] = [(0.0, tuple(left), tuple(right))]
    while gaps:
        _, a, b = heapq.heappop(gaps)
        if a[0] >= b[0] or a[1] <= b[1]:
            continue
        c: Point = tuple((yield np.array([a[1] - b[1], b[0] - a[0]])))
        if a[0] < c[0] < b[0]:
            heapq.heappush(gaps, ((c[0] - a[0]) * (c[1] - a[1]), a, c))
            heapq.heappush(gaps, ((b[0] - c[0]) * (b[1] - c[1]), c, b))


def scattered(run: Run) -> Weights:
    """Takes the extremes, the middle, and then uniformly random weights."""
    count = len(run.matrices)
    scale = 1 / run.matrices.mean(axis=(1, 2))
    for row in np.eye(count):
        yield (row + TIE_BREAK) * scale
    yield scale
    rng = np.random.default_rng(run.seed)
    while True:
        yield rng.dirichlet(np.ones(count)) * scale


def solve(run: Run, weights: Vector) -> Vector:
    costs = np.tensordot(weights, run.matrices, axes=1)
    costs = np.rint(costs * (LARGEST_COST / costs.max())).astype(int)
    tour = elkai.DistanceMatrix(costs.tolist()).solve_tsp(runs=1)[:-1]
    run.report([tour])
    return run.score(np.array([tour]))[0]


def main() -> None:
    run = Run()
    source = dichotomic() if len(run.matrices) == 2 else scattered(run)
    weights = next(source)
    try:
        while run.elapsed() < run.seconds:
            weights = source.send(solve(run, weights))
    except StopIteration:
        pass  # every supported point is found


if __name__ == "__main__":
    main()
