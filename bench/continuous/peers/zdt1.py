"""NSGA-II on ZDT1: 30 variables, 100 solutions, 25,000 evaluations.

Usage: zdt1.py pygmo|pymoo SEED. Prints the objectives, and the CPU time without
the imports, as one line of JSON.
"""

import json
import sys
import time

import pygmo
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem


def with_pygmo(seed: int) -> list[list[float]]:
    population = pygmo.population(pygmo.zdt(1, 30), 100, seed=seed)
    nsga2 = pygmo.nsga2(gen=249, cr=0.9, eta_c=20, m=1 / 30, eta_m=20, seed=seed)
    return pygmo.algorithm(nsga2).evolve(population).get_f().tolist()


def with_pymoo(seed: int) -> list[list[float]]:
    nsga2 = NSGA2(
        pop_size=100,
        crossover=SBX(prob=0.9, eta=20),
        mutation=PM(prob=1.0, prob_var=1 / 30, eta=20),
    )
    result = minimize(get_problem("zdt1"), nsga2, ("n_eval", 25_000), seed=seed)
    return result.F.tolist()


def main() -> None:
    solve = {"pygmo": with_pygmo, "pymoo": with_pymoo}[sys.argv[1]]
    start = time.process_time()
    objectives = solve(int(sys.argv[2]))
    seconds = time.process_time() - start
    print(json.dumps({"objectives": objectives, "searchSeconds": seconds}))


if __name__ == "__main__":
    main()
