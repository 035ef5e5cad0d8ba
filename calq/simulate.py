"""Seeded Beer-Lambert mixtures, for tests, benchmarks and examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.random import Generator, default_rng

from calq.arrays import Floats
from calq.dataset import Column, Dataset
from calq.errors import InputError
from calq.writing import Table, csv_bytes

_RANGE = (1100.0, 2500.0)
_BANDS = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Mixtures(Dataset):
    """A dataset with the truth behind it."""

    pure_spectra: Floats
    """Constituents × points: each one's absorbance at a concentration of 1."""
    adulterant_spectrum: Floats
    package_spectrum: Floats
    """The package's absorbance at a thickness of 1."""

    def to_csv(self, path: str | PathLike[str]) -> None:
        """Save a table that `calq.read_spectra` and `calq run` read."""
        described = zip(self.samples, *(c.cells for c in self.columns.values()), strict=True)
        rows = [[*cells, *x] for cells, x in zip(described, self.spectra.tolist(), strict=True)]
        Path(path).write_bytes(csv_bytes(Table(["sample", *self.columns, *self.axis], rows)))


def mixtures(
    samples: int = 100,
    points: int = 500,
    *,
    constituents: int = 3,
    scatter: float = 0.05,
    noise: float = 0.001,
    replicates: int = 1,
    adulterant: float = 0.0,
    thicknesses: Sequence[float] = (),
    material: int = 0,
    seed: int = 0,
) -> Mixtures:
    """Spectra from 1100 to 2500 nm: gain × (Σ concentration × pure spectrum) + baseline + noise.

    The columns `c1`, `c2`, ... hold the concentrations, drawn independently from 0.1 to 1.

    Parameters
    ----------
    scatter
        The standard deviation of each row's log gain, and of its baseline's offset and tilt.
    noise
        The standard deviation of the white noise, in absorbance.
    replicates
        The rows of each sample at each thickness, each with its own scatter and noise.
    adulterant
        The largest share of adulterant. Half the samples have a tenth of that or more, which
        dilutes its constituents. Adds the columns `adulterant` (the share) and `label`.
    thicknesses
        Each sample is measured in a package of each thickness. Adds the column `thickness`.
    material
        The seed of the pure spectra.
    seed
        The seed of the samples: another gives new samples of the same material.
    """
    if min(samples, points, constituents, replicates) < 1:
        raise InputError("samples, points, constituents and replicates must each be at least 1.")
    if min(scatter, noise, adulterant, *thicknesses) < 0 or adulterant > 1:
        raise InputError("Keep scatter, noise and thicknesses from 0 up, adulterant from 0 to 1.")
    axis = np.linspace(*_RANGE, points)
    shapes = default_rng([0, material])
    package, foreign, *pure = (_absorbance(axis, shapes) for _ in range(constituents + 2))

    # A stream for each effect, so that switching one on leaves the others as they were.
    mixing, adulterating, scattering, detecting = default_rng([1, seed]).spawn(4)
    shares = adulterant * adulterating.uniform(0.1, 1, samples) * np.resize([0, 1, 1, 0], samples)
    concentrations = mixing.uniform(0.1, 1, (samples, constituents)) * (1 - shares[:, None])
    layers = np.array(thicknesses if len(thicknesses) else [0], dtype=np.float64)
    sample = np.repeat(np.arange(samples), len(layers) * replicates)
    thickness = np.tile(np.repeat(layers, replicates), samples)

    log_gain, offset, tilt = scattering.normal(0, scatter, (3, len(sample), 1))
    amounts = np.column_stack([concentrations[sample], shares[sample], thickness])
    spectra = np.hstack([amounts * np.exp(log_gain), offset, tilt]) @ np.array(
        [*pure, foreign, package, np.ones(points), np.linspace(-0.5, 0.5, points)]
    )
    if noise:
        spectra += detecting.normal(0, noise, spectra.shape)

    columns = {f"c{index + 1}": amounts[:, index] for index in range(constituents)}
    if adulterant:
        columns["adulterant"] = shares[sample]
        columns["label"] = np.where(shares[sample] > 0, "adulterated", "pure")
    if len(thicknesses):
        columns["thickness"] = thickness
    return Mixtures(
        spectra,
        axis,
        tuple(f"S{number + 1:0{len(str(samples))}}" for number in sample.tolist()),
        {name: Column(tuple(map(str, cells.tolist()))) for name, cells in columns.items()},
        pure_spectra=np.array(pure),
        adulterant_spectrum=foreign,
        package_spectrum=package,
    )


def _absorbance(axis: Floats, rng: Generator) -> Floats:
    """A few Gaussian bands, as broad as those of the near infrared."""
    centres = rng.uniform(*_RANGE, (_BANDS, 1))
    widths = rng.uniform(15, 80, (_BANDS, 1))
    return rng.uniform(0.1, 0.6, _BANDS) @ np.exp(-0.5 * ((axis - centres) / widths) ** 2)
