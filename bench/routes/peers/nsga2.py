"""pymoo's NSGA-II with the permutation operators of its TSP example."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from protocol import Run
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.core.termination import NoTermination
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.sampling.rnd import PermutationRandomSampling


class Route(Problem):
    def __init__(self, run: Run) -> None:
        super().__init__(n_var=run.stops, n_obj=len(run.matrices), xl=0, xu=run.stops - 1, vtype=int)
        self.run = run

    def _evaluate(self, x: NDArray[np.int_], out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = self.run.score(x.astype(int))


def main() -> None:
    run = Run()
    algorithm = NSGA2(
        pop_size=100,
        sampling=PermutationRandomSampling(),
        crossover=OrderCrossover(),
        mutation=InversionMutation(),
        eliminate_duplicates=True,
    )
    algorithm.setup(Route(run), termination=NoTermination(), seed=run.seed)
    due = 0.0
    while run.elapsed() < run.seconds:
        algorithm.next()
        if run.elapsed() >= min(due, run.seconds):
            run.report(algorithm.opt.get("X").astype(int))
            due = 1.1 * run.elapsed()


if __name__ == "__main__":
    main()
