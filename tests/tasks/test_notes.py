from dataclasses import replace

import numpy as np
import pytest

from calq.simulate import mixtures
from tests.jobs import outcome, table, with_columns

TRIPLICATES = mixtures(20, 30, replicates=3)
REFERENCE = TRIPLICATES.columns["c1"].numbers


def notes(data, **spec):
    return " ".join(outcome(data, "c1", models=["pls"], **spec)["notes"])


@pytest.mark.parametrize("order", [np.arange(1, 60), np.random.default_rng(0).permutation(60)])
def test_replicates_under_different_ids_are_pointed_out(order):
    assert "sets of 3 rows" in notes(table(TRIPLICATES.spectra[order], c1=REFERENCE[order]))


def test_marked_replicates_and_coarse_references_are_not():
    single = mixtures(100, 30)
    coarse = with_columns(single, c1=(2 * single.columns["c1"].numbers).round(1))
    assert "sets of" not in notes(TRIPLICATES) + notes(coarse)


def test_replicates_that_disagree_are_named():
    mistyped = with_columns(TRIPLICATES, c1=np.where(np.arange(60) == 4, 0.5, REFERENCE))
    assert "Replicates disagree on c1, and each keeps its own: S02." in notes(mistyped)
    assert "disagree" not in notes(TRIPLICATES)


def test_a_sample_that_outweighs_the_others_is_named():
    lopsided = replace(TRIPLICATES, samples=("check",) * 30 + TRIPLICATES.samples[30:])
    assert "check has 30" in notes(lopsided)
    assert "weigh most" not in notes(TRIPLICATES)
