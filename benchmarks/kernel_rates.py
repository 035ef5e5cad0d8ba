"""How near each kernel comes to the core's matrix-product rate.

Only the products of the fits that are asked for count as work: empty lanes, orthogonalisation and
bookkeeping do not. The core's rate is the best of the BLAS's and calq's own large product.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Call, Data, Result, datasets, seconds
from calq.cross_validation import MonteCarlo
from calq.kernels.lanes import aligned_zeros, lane_zeros
from calq.kernels.products import multiply_each
from calq.kernels.work import Route, cheapest_route
from calq.models.pls import PLS
from calq.selection import CARS, MCUVE, RandomFrog
from calq.selection.selector import Selector

COMPONENTS, RESAMPLES = 10, 500


def run(quick: bool) -> Iterator[Result]:
    square, matrix, vectors = np.ones((1000, 1000)), aligned_zeros(256, 256), lane_zeros(2, 64, 256)
    matrix[:] = vectors[:] = 1.0
    own = partial(multiply_each, vectors[0], matrix, vectors[1])
    products = {
        "BLAS product": (lambda: square @ square, 2 * 1000**3),
        "calq's product": (own, 2 * 256**2 * 512),
    }
    times = {name: seconds(call) for name, (call, _) in products.items()}
    rates = {name: flops / times[name] for name, (_, flops) in products.items()}
    for name, rate in rates.items():
        yield Result(name, "", times[name], note=f"{rate / 1e9:.0f} GFLOP/s")
    for data in datasets(quick):
        for task, call, flops in _kernels(data):
            rate = flops / (taken := seconds(call))
            note = f"{rate / 1e9:.0f} GFLOP/s, {rate / max(rates.values()):.0%} of the core's"
            yield Result(task, str(data), taken, note=note)


def _kernels(data: Data) -> Iterator[tuple[str, Call, float]]:
    (rows, points), problem = data.spectra.shape, data.problem(cv=MonteCarlo())

    def one_run(selector: Selector) -> dict[str, np.ndarray]:
        return selector.run(problem, np.random.default_rng(0))

    def fit_flops(variables: np.ndarray | int, gram: bool) -> np.ndarray:
        length = np.minimum(rows, 2 * variables) if gram else 2 * variables
        return 2 * rows * length * np.minimum(COMPONENTS, variables)

    gram = cheapest_route(rows, points, RESAMPLES, COMPONENTS) is Route.SAMPLE_GRAM
    setting, resampling = {"components": COMPONENTS}, RESAMPLES * fit_flops(points, gram)
    yield "one fit", partial(PLS().fit, problem, setting), 1.5 * fit_flops(points, False)
    yield "MCCV", partial(PLS().tune, problem), resampling
    yield "MC-UVE", partial(one_run, MCUVE()), resampling
    sizes = one_run(CARS())["variables"]
    yield "CARS", partial(one_run, CARS()), 6 * fit_flops(sizes, gram).sum()
    # From the mean size, so a lower bound: three folds and a refit, on cross-products or spectra.
    frog = RandomFrog(iterations=2000)
    size = one_run(frog)["sum"].sum()
    step = 4 * COMPONENTS * 2 * size * min(size, 2 * rows)
    yield "random frog", partial(one_run, frog), frog.iterations * step
