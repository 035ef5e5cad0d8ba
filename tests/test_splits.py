import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from calq.axis import Axis
from calq.problem import Problem
from calq.splits import SPXY, Alternate, KennardStone, Random, Ranking, farthest_first


def problem(samples, replicates=1, classes=0, seed=0):
    rng = np.random.default_rng(seed)
    reference = np.arange(samples) % classes if classes else rng.normal(size=samples)
    groups = np.tile(np.arange(samples), replicates)
    spectra = rng.normal(size=(len(groups), 5))
    axis = Axis.whole(np.arange(5.0))
    return Problem(spectra, reference[groups].astype(float), groups, axis, classes)


def test_ranking_gives_the_papers_136_and_44_and_keeps_the_extremes():
    fuzhu = problem(180)
    ranks = np.flatnonzero(Ranking().test_rows(fuzhu)[np.argsort(fuzhu.reference)])
    assert ranks.tolist() == list(range(3, 179, 4))
    assert len(ranks) == 44


def test_alternate_tests_every_second_sample():
    assert np.flatnonzero(Alternate().test_rows(problem(7))).tolist() == [1, 3, 5]


@pytest.mark.parametrize("split", [Ranking, Alternate, Random, KennardStone, SPXY])
@given(samples=st.integers(24, 60), classes=st.sampled_from([0, 2, 3]), seed=st.integers(0, 99))
def test_replicates_stay_together_and_each_class_is_on_both_sides(split, samples, classes, seed):
    given_rows = problem(samples, 3, classes, seed)
    test = split(test_fraction=0.3).test_rows(given_rows)
    assert not set(given_rows.groups[test]) & set(given_rows.groups[~test])
    assert abs(test.sum() / 3 - 0.3 * samples) <= 2 * max(classes, 1)
    if classes:
        assert set(given_rows.reference[test]) == set(given_rows.reference[~test])


@pytest.mark.parametrize("with_reference", [False, True])
@pytest.mark.parametrize("count", [20, 400])
def test_farthest_first_matches_the_textbook_on_a_full_distance_matrix(with_reference, count):
    rng = np.random.default_rng(count)
    spaces = [rng.normal(size=(count, 8)), rng.normal(size=(count, 1))][: 1 + with_reference]
    distances = sum(cdist(space, space) / cdist(space, space).max() for space in spaces)
    expected = list(np.unravel_index(distances.argmax(), distances.shape))
    while len(expected) < 0.75 * count:
        expected.append(distances[expected].min(axis=0).argmax())
    assert sorted(farthest_first(spaces, len(expected))) == sorted(expected)
