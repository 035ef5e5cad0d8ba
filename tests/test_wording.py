import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calq.axis import Axis
from calq.wording import bands, file_names, within


@given(st.lists(st.tuples(st.sampled_from([1, 2, 30]), st.booleans()), min_size=2))
def test_bands_end_where_the_axis_says(points):
    steps, chosen = np.array(points).T
    kept = Axis(np.cumsum(steps, dtype=float), np.flatnonzero(chosen))
    ends = [tuple(kept.values[band][[0, -1]]) for band in kept.bands if chosen.any()]
    assert bands(kept.measured.tolist(), kept.values.tolist()) == ends


@pytest.mark.parametrize(
    ("value", "interval", "text"),
    [(1234.5678, 0.2, "1234.568"), (1234.5678, 300, "1235"), (-0.001, 5, "0.00"), (2.5, 0, "2.5")],
)
def test_a_prediction_has_the_decimals_that_its_interval_needs(value, interval, text):
    assert within(value, interval) == text


def test_files_past_the_first_few_are_not_counted():
    assert file_names(["a", "b"]) == "a, b"
    assert file_names(list("abcdefghij")) == "a, b, c and other files"
