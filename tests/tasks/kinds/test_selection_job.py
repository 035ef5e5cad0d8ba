import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from calq.simulate import mixtures
from tests.jobs import outcome


def test_uve_has_the_lowest_rmsecv_of_its_variables():
    data, uve = mixtures(25, 60), {"method": "uve", "max_components": 5}
    (found,) = outcome(data, "c1", kind="selection", selection=[uve], cv="leave_one_out")[
        "candidates"
    ]
    x, y = data.spectra[:, np.isin(data.axis, found["variables"])], data.columns["c1"].numbers
    errors = [
        cross_val_predict(PLSRegression(k, scale=False), x, y, cv=LeaveOneOut()).ravel() - y
        for k in range(1, 6)
    ]
    assert found["rmsecv"] == pytest.approx(np.sqrt(np.mean(np.square(errors), axis=1)).min())
