"""Each step and each transfer (from ten pairs), fitted and applied, beside its fastest peer."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pywt
from chemotools import adaptation, baseline, derivative, physics, projection, scale, scatter
from scipy import ndimage, signal
from sklearn import preprocessing
from sklearn.base import TransformerMixin, clone

from benchmarks.harness import Data, Result, compare, datasets
from calq import preprocessing as steps
from calq.arrays import Floats
from calq.preprocessing.step import Step, fit_chain
from calq.problem import Problem
from calq.transfer import DS, PDS, TransferMethod

Peer = Callable[[Floats], object]

_PAIRS = 10
_FEW_POINTS = 2000  # Above this, chemotools' MSC and EPO hold a points × points matrix of GBs.


def _fitted(transformer: TransformerMixin) -> Peer:
    return lambda spectra: clone(transformer).fit_transform(spectra)


def _continuous(spectra: Floats) -> Floats:
    padded = pywt.pad(spectra, ((0, 0), (50, 50)), "antireflect")
    return pywt.cwt(padded, [10], "gaus1", method="fft")[0][0, :, 50:-50]


def _denoised(spectra: Floats) -> Floats:
    smooth, *details = pywt.wavedec(spectra, "db4", "antireflect", 3)
    noise = np.median(np.abs(details[-1]), axis=1, keepdims=True) / 0.6745
    limit = noise * np.sqrt(2 * np.log(spectra.shape[1]))
    kept = [pywt.threshold(detail, limit, "soft") for detail in details]
    return pywt.waverec([smooth, *kept], "db4", "antireflect")


def _orthogonalised(spectra: Floats) -> Floats:
    epo = projection.ExternalParameterOrthogonalization(n_components=3)
    samples = np.arange(len(spectra)) // 2
    return epo.fit(spectra, X_external=spectra, sample_ids=samples).transform(spectra)


def _convolved(step: steps.Norris | steps.WaveletDerivative) -> Peer:
    return partial(ndimage.correlate1d, weights=step.weights(), mode="nearest")


PEERS: dict[Step, dict[str, Peer]] = {
    steps.Absorbance(): {
        "chemotools": _fitted(physics.IntensityConversion("transmittance", "absorbance"))
    },
    steps.SNV(): {"chemotools": _fitted(scatter.StandardNormalVariate())},
    steps.MSC(): {"chemotools": _fitted(scatter.MultiplicativeScatterCorrection())},
    steps.EMSC(): {"chemotools": _fitted(scatter.ExtendedMultiplicativeScatterCorrection())},
    steps.Detrend(): {
        "scipy": signal.detrend,
        "chemotools": _fitted(baseline.PolynomialCorrection()),
    },
    steps.Normalize(): {
        "scikit-learn": preprocessing.normalize,
        "chemotools": _fitted(scale.NormScaler()),
    },
    steps.AsLS(): {"chemotools": _fitted(baseline.AsLs())},
    steps.AirPLS(): {"chemotools": _fitted(baseline.AirPls())},
    steps.MinMax(): {"scikit-learn": _fitted(preprocessing.MinMaxScaler())},
    steps.Autoscale(): {"scikit-learn": _fitted(preprocessing.StandardScaler())},
    steps.Difference(): {"numpy": np.diff},
    steps.Difference(derivative=2): {"numpy": partial(np.diff, n=2)},
    steps.SavitzkyGolay(window=15, order=2, derivative=1): {
        "scipy": partial(signal.savgol_filter, window_length=15, polyorder=2, deriv=1),
        "chemotools": _fitted(derivative.SavitzkyGolay(15, 2, 1)),
    },
    steps.Norris(): {
        "scipy": _convolved(steps.Norris()),
        "chemotools": _fitted(derivative.NorrisWilliams(5, 5)),
    },
    steps.WaveletDerivative(): {"scipy": _convolved(steps.WaveletDerivative())},
    steps.WaveletDerivative(wavelet="gaus1", scale=10): {"PyWavelets": _continuous},
    steps.WaveletDenoise(): {"PyWavelets": _denoised},
    steps.EPO(factor="level", components=3): {"chemotools": _orthogonalised},
}
TRANSFER_PEERS: dict[TransferMethod, TransformerMixin] = {
    DS(components=_PAIRS): adaptation.DirectStandardization(),
    PDS(half_window=5, components=2): adaptation.PiecewiseDirectStandardization(
        5, 2, scale=False, storage="band"
    ),
}


def run(quick: bool) -> Iterator[Result]:
    for data in datasets(quick):
        yield from _steps(data)
        yield from _transfers(data)


def _steps(data: Data) -> Iterator[Result]:
    rows, points = data.spectra.shape
    positive = data.spectra - data.spectra.min() + 0.1
    axis, factors = data.problem().axis, {"level": np.arange(rows) % 2}
    problem = Problem(positive, data.reference, np.arange(rows) // 2, axis, factors=factors)
    for step, peers in PEERS.items():
        too_large = points > _FEW_POINTS and isinstance(step, steps.MSC | steps.EPO)
        calls = {} if too_large else {name: partial(f, positive) for name, f in peers.items()}
        yield compare(step.describe(), data, partial(fit_chain, [step], problem), calls)


def _transfers(data: Data) -> Iterator[Result]:
    source, new = data.spectra[:_PAIRS], 1.05 * np.roll(data.spectra, 1, axis=1) + 0.02

    def ours(method: TransferMethod) -> Floats:
        return method.spectra(method.fit(source, new[:_PAIRS], None), new)

    def theirs(peer: TransformerMixin) -> Floats:
        return clone(peer).fit(new[:_PAIRS], X_source=source).transform(new)

    for method, peer in TRANSFER_PEERS.items():
        peers = {"chemotools": partial(theirs, peer)}
        yield compare(method.describe(), data, partial(ours, method), peers)
