import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from calq.axis import Axis
from calq.dataset import Column, Dataset, group_rows
from calq.errors import InputError
from calq.packing import pack, unpack
from tests.jobs import table


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=15))
def test_groups_are_the_rows_linked_by_id_or_spectrum(rows):
    ids, shapes = np.array(rows).T
    linked = (ids[:, None] == ids) | (shapes[:, None] == shapes)
    groups = group_rows(shapes[:, None] * np.ones(3), ids)
    assert groups.tolist() == connected_components(linked)[1].tolist()


def test_spectra_that_differ_at_any_one_point_are_no_twins():
    spectra = np.vstack([np.eye(50), -0.0 * np.ones(50), np.zeros(50)])
    assert group_rows(spectra).tolist() == [*range(51), 50]


def test_a_stored_dataset_opens_whole():
    dataset = table(np.eye(3), ["007", "b", "b"], fat=["1.5", "", "2"])
    opened = Dataset.from_bytes(dataset.to_bytes())
    assert (opened.id, opened.samples) == (dataset.id, ("007", "b", "b"))
    np.testing.assert_array_equal(opened.columns["fat"].numbers, [1.5, np.nan, 2])


def test_a_dataset_of_a_newer_format_is_refused():
    newer = pack(unpack(table(np.eye(3)).to_bytes()) | {"format": 2})
    with pytest.raises(InputError, match="newer calq"):
        Dataset.from_bytes(newer)


def test_one_typing_error_leaves_a_column_numeric():
    assert Column(("1.5", "2", "2..5")).numeric
    assert Column(("<0.1", "<0.1", "2")).numeric
    assert not Column(("pure", "2", "spiked")).numeric


def test_one_number_in_two_spellings_is_one_label():
    assert Column(("30", "30.0", "007")).labels.tolist() == ["30", "30", "007"]


def test_bands_end_at_a_regions_edges_and_at_gaps_in_the_measurement():
    measured = np.concatenate([np.arange(10.0), np.arange(100.0, 110)])
    axis = Axis.within(measured, [(0, 2), (105, 5)])
    assert [axis.values[band][[0, -1]].tolist() for band in axis.bands] == [
        [0, 2],
        [5, 9],
        [100, 105],
    ]
