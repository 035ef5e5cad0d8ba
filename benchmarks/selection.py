"""Each selector from the raw spectra to its importances, at 10 components, beside its peers.

No peer chooses how many variables to keep, so that last step is left out. docs/kernels.md says
how the peers' algorithms differ from ours.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from n4m.feature_selection import ranking, wrapper

from benchmarks import pls_peers as ikpls
from benchmarks.harness import Data, Result, compare, datasets, seconds
from calq.cross_validation import draw_samples
from calq.selection import CARS, MCUVE, SPA, UVE, VIP, IntervalPLS, RandomFrog
from calq.selection.selector import Selector, Tally, add_tallies

N4M = "nirs4all-methods"
_TEN = {"n_components": ikpls.COMPONENTS}


def run(quick: bool) -> Iterator[Result]:
    for data in datasets(quick):
        yield from _random_frog(data)
        for measure in (_cars, _mc_uve, _uve, _vip, _spa, _interval_pls):
            yield measure(data)
    for data in _real_at_headline_size():
        yield from _random_frog(data)
        yield from (_cars(data), _mc_uve(data))


def tally(selector: Selector, data: Data) -> Tally:
    problem = data.problem()
    return add_tallies(selector.run_unit(problem, unit) for unit in selector.units(problem.size))


def _real_at_headline_size() -> Iterator[Data]:
    """136 of the soils, evenly spread through the file and interpolated to 1,500 points."""
    for soil in (data for data in datasets(quick=False) if data.name == "nirsoil"):
        rows = np.linspace(0, len(soil.spectra) - 1, 136).round().astype(int)
        axis = np.linspace(soil.axis[0], soil.axis[-1], 1500)
        spectra = np.array([np.interp(axis, soil.axis, row) for row in soil.spectra[rows]])
        yield Data("nirsoil, interpolated", spectra, soil.reference[rows], axis)


def _random_frog(data: Data) -> Iterator[Result]:
    """The work of an iteration grows with the subset, whose size the walk finds for itself. The
    peer walks by another rule, so it is timed both held to our mean size and left free."""
    frog = RandomFrog(chains=5 if ikpls.is_small(data) else 1)
    steps = min(1000, 300_000 // len(data.spectra))
    found: list[Tally] = []
    per = frog.chains * frog.iterations
    ours = compare("", data, lambda: found.append(tally(frog, data)), {}, per)
    size = max(round(found[0]["sum"].sum() / frog.chains), ikpls.COMPONENTS + 1)

    def peer(iterations: int, **sizes: int) -> float:
        walk = wrapper.RandomFrog(ikpls.COMPONENTS, n_iterations=iterations, **_TEN, **sizes)
        return seconds(partial(walk.fit, data.spectra, data.reference))

    held = {"initial_size": size, "min_size": size - 1, "max_size": size + 1}
    for name, sizes in ((f"{N4M}, same size", held), (f"{N4M}, its own sizes", {})):
        # The peer's chain is cut short, so its set-up is not counted. Ours is.
        step = (peer(steps + 1, **sizes) - peer(1, **sizes)) / steps
        task = f"random frog, an iteration on {size} variables"
        both = replace(ours, task=task, peer=name, peer_seconds=step)
        yield ikpls.scaled(both, f"{steps:,} iterations")


def _cars(data: Data) -> Result:
    """A shorter run spans the same sizes of subset in longer strides."""
    selector = CARS(runs=1)
    steps = selector.iterations if ikpls.is_small(data) else 25
    peer = wrapper.CARS(n_iterations=steps, n_folds=5, **_TEN)
    peers = {N4M: partial(peer.fit, data.spectra, data.reference)}
    found = compare("CARS, a run", data, partial(tally, selector, data), peers)
    if ikpls.is_small(data) or found.peer_seconds is None:
        return found
    whole = found.peer_seconds * selector.iterations / steps
    return ikpls.scaled(replace(found, peer_seconds=whole), f"{steps} iterations")


def _mc_uve(data: Data) -> Result:
    selector = MCUVE(runs=10 if ikpls.is_small(data) else 1)
    training = draw_samples(len(data.spectra), 0.75, ikpls.few_fits(data), np.random.default_rng(0))
    loop = partial(ikpls.reliability, data.spectra, data.reference, training)
    peers = {f"loop over ikpls {a}": partial(loop, a) for a in ikpls.algorithms(data)}
    fits = selector.runs * selector.resamples
    ours = partial(tally, selector, data)
    found = compare("MC-UVE, a fit", data, ours, peers, fits, len(training))
    return ikpls.scaled(found, f"{len(training)} fits")


def _uve(data: Data) -> Result:
    """Only our time includes choosing the number of components; the peer is told it."""
    rows, selector = len(data.spectra), UVE()
    noise = np.random.default_rng(0).random((rows, selector.noise_variables)) * 1e-10
    training = np.arange(min(rows, ikpls.few_fits(data)))[:, None] != np.arange(rows)
    components = selector.chosen_components(data.problem())
    spectra = np.hstack([data.spectra, noise])
    loop = partial(ikpls.reliability, spectra, data.reference, training, components=components)
    peers = {f"loop over ikpls {a}": partial(loop, a) for a in ikpls.algorithms(data)}
    found = compare("UVE, a fit", data, partial(tally, selector, data), peers, rows, len(training))
    return ikpls.scaled(found, f"{len(training)} fits")


def _vip(data: Data) -> Result:
    peer = ranking.VariableSelect(20, **_TEN)
    peers = {N4M: partial(peer.fit, data.spectra, data.reference)}
    return compare("VIP", data, partial(tally, VIP(), data), peers)


def _spa(data: Data) -> Result:
    peers = {N4M: partial(wrapper.SPA(30, **_TEN).fit, data.spectra, data.reference)}
    return compare("SPA, a chain", data, partial(tally, SPA(starts=1), data), peers)


def _interval_pls(data: Data) -> Result:
    selector = IntervalPLS(direction="backward")
    width = -(-data.spectra.shape[1] // selector.intervals)
    peer = wrapper.BiPLS(interval_width=width, min_intervals=1, n_folds=5, **_TEN)
    # On large data the peer takes minutes.
    peers = {N4M: partial(peer.fit, data.spectra, data.reference)} if ikpls.is_small(data) else {}
    return compare("interval PLS, backward", data, partial(tally, selector, data), peers)
