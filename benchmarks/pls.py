"""One PLS fit and its cross-validations, from the raw spectra, beside ikpls."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import calq
from benchmarks import pls_peers as ikpls
from benchmarks.harness import Data, Result, compare, datasets
from calq.cross_validation import CrossValidation, LeaveOneOut, MonteCarlo, Venetian, draw_samples
from calq.models.pls import PLS


def run(quick: bool) -> Iterator[Result]:
    for data in datasets(quick):
        yield from _on(data)


def _on(data: Data) -> Iterator[Result]:
    rows, algorithms = len(data.spectra), ikpls.algorithms(data)

    def tune(cv: CrossValidation, components: int = ikpls.COMPONENTS) -> np.ndarray:
        return PLS(max_components=components).tune(data.problem(cv=cv)).curve

    peers = {f"ikpls {a}": partial(ikpls.fit, data.spectra, data.reference, a) for a in algorithms}
    setting = {"components": ikpls.COMPONENTS}
    yield compare("one fit", data, lambda: PLS().fit(data.problem(), setting), peers)
    estimator = partial(calq.PLS(**setting).fit, data.spectra, data.reference)
    yield compare("one fit, as an estimator", data, estimator, peers)
    folds = data.problem().venetian(5)
    np.testing.assert_allclose(
        tune(Venetian()), np.sqrt(ikpls.fast_press(data, folds, 1) / rows), rtol=1e-6
    )
    for components in (10, 25):
        yield compare(
            f"5-fold, {components} components",
            data,
            partial(tune, Venetian(), components),
            {
                f"ikpls {a}, fast CV": partial(ikpls.fast_press, data, folds, a, components)
                for a in algorithms
            },
        )
    leave_one_out, fits = partial(tune, LeaveOneOut()), ikpls.few_fits(data)
    if ikpls.is_small(data):
        peers = {
            f"ikpls {a}, fast CV": partial(ikpls.fast_press, data, np.arange(rows), a)
            for a in algorithms
        }
        yield compare("leave-one-out", data, leave_one_out, peers)
    else:
        taken, a = min((ikpls.leave_one_out_seconds(data, a, fits), a) for a in algorithms)
        ours = compare("leave-one-out", data, leave_one_out, {})
        both = replace(ours, peer=f"ikpls {a}, fast CV", peer_seconds=taken)
        yield ikpls.scaled(both, f"{fits} folds")
    training = draw_samples(rows, 0.75, fits, np.random.default_rng(0))
    resampling = compare(
        "MCCV, a fit of 500",
        data,
        partial(tune, MonteCarlo()),
        {f"loop over ikpls {a}": partial(ikpls.press, data, training, a) for a in algorithms},
        per=MonteCarlo().resamples,
        peer_per=fits,
    )
    yield ikpls.scaled(resampling, f"{fits} fits")
