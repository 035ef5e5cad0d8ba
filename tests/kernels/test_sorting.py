import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from calq.kernels.lanes import LANES
from calq.kernels.sorting import buckets_for, rank


@njit
def call_rank(weights, places, buckets):
    rank(weights, places, buckets)


@settings(deadline=None, derandomize=True)
@given(st.integers(1, 400), st.integers(1, 400), st.sampled_from([0.01, 3, 100]), st.integers(0, 9))
def test_ranks_are_those_of_a_stable_sort(size, distinct, spread, seed):
    rng = np.random.default_rng(seed)
    weights = rng.choice([0.0, *rng.lognormal(0, spread, distinct)], size + LANES)
    expected, places = np.argsort(-weights[:size], kind="stable"), np.zeros(size, dtype=np.int64)
    call_rank(weights, places, buckets_for(size))
    np.testing.assert_array_equal(places, expected)
