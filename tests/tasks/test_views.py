import numpy as np
import pytest

from calq.errors import InputError
from calq.preprocessing import SNV, MinMax
from calq_tasks.local import GivenInputs
from calq_tasks.resolve import resolve
from calq_tasks.studies import partition_of
from calq_tasks.views import View, prepare
from tests.jobs import table


def test_a_spectrum_that_fails_only_in_an_inner_fold_is_named_by_its_own_row():
    spectra = 1 + np.random.default_rng(0).random((20, 8))
    spectra[[0, 12]] -= 1  # Without row 1, row 13 is the lowest at every point.
    dataset = table(spectra, y=np.arange(20.0))
    raw = {"dataset": dataset.id, "targets": ["y"], "models": ["pls"], "split": "none"}
    view = View(partition=partition_of(resolve(raw, GivenInputs([dataset])), dataset, "y"))
    with pytest.raises(InputError, match=r"Row 13\b.*flat"):
        prepare(view, (MinMax(), SNV()), dataset).relearn(np.arange(20) > 0)
