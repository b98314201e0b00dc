"""pymoo's dynamic NSGA-II, version A with its defaults, on a DF problem.

Usage: dnsga2.py NUMBER SEED. The first environment lasts 50 generations and the
other 30 last 10 each. Prints a line of JSON for each environment.
"""

import json
import sys

import numpy as np
from pymoo.algorithms.moo.dnsga2 import DNSGA2
from pymoo.problems.dynamic import df


class RowwiseDF12(df.DF12):
    """pymoo's DF12 multiplies one term over the whole batch; this scores each row alone."""

    def _evaluate(
        self, x: np.ndarray, out: dict, *args: object, **kwargs: object
    ) -> None:
        rows = []
        for row in x:
            super()._evaluate(row[None, :], out)
            rows.append(out["F"][0])
        out["F"] = np.array(rows)


def main() -> None:
    number, seed = int(sys.argv[1]), int(sys.argv[2])
    problem = (RowwiseDF12 if number == 12 else getattr(df, f"DF{number}"))(time=0.0)
    algorithm = DNSGA2()
    algorithm.setup(problem, termination=("n_gen", 350), seed=seed)
    for environment in range(31):
        problem.time = environment / 10
        for _ in range(10 if environment else 50):
            algorithm.next()
        result = {
            "t": problem.time,
            "objectives": problem.evaluate(algorithm.pop.get("X")).tolist(),
            "evaluations": algorithm.evaluator.n_eval,
        }
        print(json.dumps(result))


if __name__ == "__main__":
    main()
