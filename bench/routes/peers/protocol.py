"""The input and output that the route benchmark expects of a peer."""

import sys
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


class Run:
    """One run, started as: script MATRICES SECONDS SEED OUT.

    The clock is CPU time. It leaves out imports, reading and reporting.
    """

    def __init__(self) -> None:
        numbers = np.array(Path(sys.argv[1]).read_text().split(), dtype=float)
        self.stops = int(numbers[0])
        self.matrices: NDArray[np.float64] = numbers[1:].reshape(-1, self.stops, self.stops)
        self.seconds = float(sys.argv[2])
        self.seed = int(sys.argv[3])
        self._out = Path(sys.argv[4])
        self._start = time.process_time()

    def elapsed(self) -> float:
        return time.process_time() - self._start

    def score(self, tours: NDArray[np.int_]) -> NDArray[np.float64]:
        """Returns a row of objectives for each row of tours."""
        return self.matrices[:, tours, np.roll(tours, -1, axis=1)].sum(axis=2).T

    def report(self, tours: Iterable[Iterable[int]]) -> None:
        now = self.elapsed()
        with self._out.open("a") as out:
            for tour in tours:
                print(*tour, file=out)
            print("@", now, file=out)
        self._start += self.elapsed() - now
