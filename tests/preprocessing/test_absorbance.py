import numpy as np
import pytest
from numpy.testing import assert_allclose

from calq.errors import RowError
from calq.preprocessing import Absorbance
from tests.preprocessing.spectra import peaks, treated


def test_a_tenth_of_the_light_is_one_unit():
    assert_allclose(treated(Absorbance(), np.array([[1, 0.1, 0.001]])), [[0, 1, 3]])


@pytest.mark.parametrize("value", [0, -0.2])
def test_an_intensity_that_is_not_positive_is_refused_with_its_place(value):
    spectra = peaks()
    spectra[4, 17] = value
    with pytest.raises(RowError, match=f"Row 5: the value at 17 is {value}"):
        treated(Absorbance(), spectra)
