"""What holds for every step in the table."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calq.axis import Axis
from calq.errors import InputError, RowError
from calq.packing import pack, unpack
from calq.preprocessing import EPO, SNV, STEPS, AirPLS, AsLS, WaveletDenoise
from calq.preprocessing.filter import Filter
from calq.preprocessing.step import fit_chain
from tests.preprocessing.spectra import peaks, problem_of, treated

ALL = [EPO(factor="level", components=2) if step is EPO else step() for step in STEPS]
BY_BAND = [step for step in ALL if isinstance(step, Filter | AsLS | AirPLS | WaveletDenoise)]
every_step = pytest.mark.parametrize("step", ALL, ids=lambda step: step.method)
band_steps = pytest.mark.parametrize("step", BY_BAND, ids=lambda step: step.method)


def named(name):
    return next(step for step in ALL if step.method == name)


@every_step
@given(points=st.integers(60, 131), row=st.integers(0, 11))
def test_a_row_gets_the_same_bits_alone_as_in_a_batch(step, points, row):
    spectra = peaks(12, points)
    chain, after = fit_chain([step], problem_of(spectra))
    assert after.spectra.shape == spectra.shape
    assert np.array_equal(chain.apply(spectra[row : row + 1].copy())[0], after.spectra[row])


@every_step
def test_the_input_is_not_written_to_and_the_state_can_be_saved(step):
    spectra = peaks()
    spectra.flags.writeable = False
    problem = problem_of(spectra)
    state = step.fit(problem)
    assert bool(state) == step.learns
    result = step.apply(spectra, problem.axis, state)
    assert not np.shares_memory(result, spectra)
    assert np.array_equal(step.apply(spectra, problem.axis, unpack(pack(state))), result)


@every_step
def test_a_constant_variable_is_harmless(step):
    spectra = peaks()
    spectra[:, 40] = 0.1
    assert np.abs(treated(step, spectra)).max() < 100


@band_steps
def test_nothing_crosses_a_gap(step):
    spectra = peaks()
    axis = Axis.within(np.arange(200.0), [(0, 69), (120, 199)])
    apart = [treated(step, spectra[:, :70]), treated(step, spectra[:, 120:])]
    assert np.array_equal(treated(step, axis.cut(spectra), axis), np.hstack(apart))


@band_steps
def test_a_band_narrower_than_the_window_is_refused(step):
    with pytest.raises(InputError, match="band from 150 to 150 has only 1"):
        step.check(Axis.within(np.arange(200.0), [(0, 99), (150, 150)]))
    step.check(Axis.whole(np.arange(60.0)))


@pytest.mark.parametrize("name", ["snv", "msc", "emsc", "detrend", "normalize", "asls", "airpls"])
@pytest.mark.parametrize("level", [0.0, 0.1, -3e7])
def test_a_flat_spectrum_is_refused_by_row(name, level):
    spectra = peaks()
    chain, _ = fit_chain([named(name)], problem_of(spectra))
    spectra[7] = level
    with pytest.raises(RowError, match=f"Row 8: the spectrum is flat, so {name}"):
        chain.apply(spectra)


@pytest.mark.parametrize(
    "step",
    [
        *(step for step in ALL if isinstance(step, Filter | WaveletDenoise)),
        type(named("savitzky_golay"))(window=15, derivative=2),
    ],
    ids=lambda step: step.describe(),
)
def test_a_flat_spectrum_is_still_refused_after_a_filter(step):
    spectra = peaks()
    spectra[3] = 0.37
    with pytest.raises(RowError, match="Row 4"):
        fit_chain([step, SNV()], problem_of(spectra))


def test_the_common_steps_import_no_heavy_package():
    script = """
import sys
import numpy as np
from calq.axis import Axis
from calq.preprocessing import *
from calq.preprocessing.step import fit_chain
from calq.problem import Problem

spectra = np.random.default_rng(0).random((5, 80))
problem = Problem(spectra, np.arange(5.0), np.arange(5), Axis.whole(np.arange(80.0)))
steps = SNV, MSC, Detrend, Difference, SavitzkyGolay, Norris, WaveletDerivative
fit_chain([step() for step in steps], problem)
print(sorted({"sklearn", "scipy.signal", "chemotools", "pandas"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
