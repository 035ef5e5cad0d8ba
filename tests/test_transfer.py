import numpy as np
import pandas as pd
import pytest
from chemotools.adaptation import DirectStandardization, PiecewiseDirectStandardization
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from calq.axis import Axis
from calq.errors import InputError, RowError
from calq.models.pls import PLS
from calq.outliers import fit_domain
from calq.packing import pack, unpack
from calq.preprocessing import SNV, SavitzkyGolay
from calq.preprocessing.step import fit_chain
from calq.problem import Problem
from calq.simulate import mixtures
from calq.transfer import DS, PDS, TRANSFERS, SlopeBias, Transfer, fit_transfer

EVERY_SETTING = [method for kind in TRANSFERS for method in kind.grid()]


def instruments(samples=10, points=60, seed=0):
    """The second has another gain, a baseline, and its axis shifted by a third of a point."""
    source = mixtures(samples, points, constituents=6, noise=1e-5, seed=seed).spectra
    shifted = np.array([np.interp(np.arange(points) + 0.3, np.arange(points), x) for x in source])
    return source, 1.1 * shifted + np.linspace(0, 0.1, points)


def contrast(spectra):
    return spectra[:, 20] - spectra[:, 35]


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def test_ds_equals_chemotools_on_the_centred_differences():
    (source, target), (_, new) = instruments(), instruments(seed=1)
    centre, offset = target.mean(axis=0), (source - target).mean(axis=0)
    oracle = DirectStandardization().fit(target - centre, X_source=source - target - offset)
    method = DS(components=20)
    assert_allclose(
        method.spectra(method.fit(source, target, None), new),
        new + offset + oracle.transform(new - centre),
        atol=1e-8,
    )


@pytest.mark.parametrize(("half_window", "components"), [(1, 1), (4, 2), (7, 3)])
def test_pds_equals_chemotools_on_the_differences(half_window, components):
    (source, target), (_, new) = instruments(), instruments(seed=1)
    oracle = PiecewiseDirectStandardization(half_window, components, scale=False)
    oracle.fit(target, X_source=source - target)
    method = PDS(half_window=half_window, components=components)
    assert_allclose(
        method.spectra(method.fit(source, target, None), new),
        new + oracle.transform(new),
        atol=1e-8,
    )


def test_slope_and_bias_undo_a_gain_exactly():
    source, new = instruments()[0], instruments(seed=1)[0]
    transfer = fit_transfer(source, 1.3 * source + 0.2, np.arange(10), contrast, ["slope_bias"])
    assert transfer.method == SlopeBias(slope=True)
    assert_allclose(transfer.values(contrast(transfer.spectra(1.3 * new + 0.2))), contrast(new))


@given(st.sampled_from(EVERY_SETTING), st.integers(3, 8), st.integers(36, 70))
def test_a_rebuilt_transfer_treats_a_row_alone_as_in_a_batch(method, samples, points):
    (source, target), (_, new) = instruments(samples, points), instruments(7, points, seed=1)
    source[:, :12] = target[:, :12] = 0.1
    transfer = fit_transfer(source, target, np.arange(samples), contrast, [method])
    rebuilt = Transfer(type(method)(**method.model_dump()), unpack(pack(transfer.state)))
    assert np.isfinite(transfer.spectra(new)).all()
    assert np.array_equal(rebuilt.spectra(new[3:4])[0], transfer.spectra(new)[3])
    assert np.array_equal(rebuilt.values(contrast(new)), transfer.values(contrast(new)))


def test_the_error_is_that_of_leaving_out_each_sample_with_all_its_rows():
    source, target = instruments(12)
    groups, errors = np.arange(12) // 3, []
    for sample in range(4):
        out = groups == sample
        offset = (source - target)[~out].mean(axis=0)
        errors.append(contrast(target[out] + offset) - contrast(source[out]))
    (ranked,) = fit_transfer(source, target, groups, contrast, [DS(components=0)]).ranking
    assert ranked.error == pytest.approx(rms(np.array(errors)))


def test_without_a_numeric_model_the_spectra_decide():
    (source, target), (wanted, new) = instruments(15), instruments(seed=1)
    transfer = fit_transfer(source, target, np.arange(15), None)
    assert transfer.ranking[0].method == transfer.method
    assert {ranked.method.method for ranked in transfer.ranking} == {"ds", "pds"}
    assert rms(transfer.spectra(new) - wanted) < 0.01 * rms(new - wanted)


def test_the_state_grows_with_the_points_not_with_their_square():
    source, target = instruments(4, 15_000)
    for kind in TRANSFERS:
        state = kind().fit(source, target, contrast)
        assert sum(array.size for array in state.values()) < 20 * 15_000


def test_a_candidate_whose_spectra_the_model_refuses_is_passed_over():
    source, target = instruments()

    def fussy(spectra):
        if np.abs(spectra[:, None] - source).max(axis=2).min(axis=1).max() > 1e-3:
            raise RowError(0, "refused")
        return contrast(spectra)

    candidates = [DS(components=0), PDS(half_window=0)]
    transfer = fit_transfer(source, 2 * source, np.arange(10), fussy, candidates)
    assert [ranked.method for ranked in transfer.ranking] == candidates[1:]
    with pytest.raises(InputError, match="cannot predict"):
        fit_transfer(source, target, np.arange(10), fussy, candidates[:1])


@pytest.mark.parametrize(
    ("groups", "candidates", "message"),
    [
        (np.arange(10) % 2, None, "at least 3 samples"),
        (np.arange(9), None, "the same samples"),
        (np.arange(10), ["slope_bias"], "not classes"),
        (np.arange(10), ["pdss"], 'Did you mean "pds"'),
    ],
)
def test_what_cannot_be_transferred_is_refused(groups, candidates, message):
    with pytest.raises(InputError, match=message):
        fit_transfer(*instruments(), groups, None, candidates)


@pytest.mark.parametrize("steps", [[], [SNV()], [SavitzkyGolay(window=15, order=2, derivative=1)]])
def test_ten_pairs_cut_the_error_of_corn_protein_on_another_instrument_fourfold(shared, steps):
    corn = pd.read_csv(shared / "data" / "corn.csv")
    m5, mp5 = (corn[corn.instrument == name].iloc[:, -700:].to_numpy() for name in ("m5", "mp5"))
    protein = corn[corn.instrument == "m5"].protein.to_numpy()
    test = np.argsort(protein, kind="stable")[2::4]
    calibration = np.setdiff1d(np.arange(80), test)
    raw = Problem(
        m5[calibration], protein[calibration], np.arange(60), Axis.whole(np.arange(700.0))
    )
    chain, problem = fit_chain(steps, raw)
    pls = PLS(max_components=15)
    state, domain = pls.fit(problem, pls.tune(problem).setting), fit_domain(raw)[0]

    def predict(spectra):
        return pls.predict(state, chain.apply(spectra))

    before = rms(predict(mp5[test]) - protein[test])
    for seed in range(5):
        pairs = np.random.default_rng(seed).choice(calibration, 10, replace=False)
        transfer = fit_transfer(m5[pairs], mp5[pairs], pairs, predict)
        spectra = transfer.spectra(mp5[test])
        assert rms(transfer.values(predict(spectra)) - protein[test]) < before / 4
        assert np.mean(domain.distances(spectra)[1] > domain.q_limit) <= 0.1
        foreign = transfer.spectra(mixtures(5, 700).spectra)
        assert (domain.distances(foreign)[1] > domain.q_limit).all()
