import re
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from calq_tasks import report
from calq_tasks.report.catalogue import plots_of
from calq_tasks.report.plots import PLOTS
from tests.tasks.report.jobs import JOBS, job

_MODEL = {"spectra", "tuning", "outliers"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("calibration", _MODEL | {"predicted", "residuals", "ranking", "importance", "cars_path"}),
        ("simca", _MODEL | {"confusion", "distances"}),
        ("repeats", _MODEL | {"confusion", "ranking", "repeats", "convergence"}),
        ("selection", {"spectra", "importance", "cars_path"}),
        ("robustness", {"robustness", "levels", "spectra"}),
        ("prediction", {"values", "outliers", "predicted", "residuals"}),
        ("unknowns", {"values", "outliers"}),
        ("labelling", {"labels", "outliers", "confusion"}),
        ("transfer", {"agreement", "instruments"}),
    ],
)
def test_each_kind_has_its_plots(name, expected):
    assert {plot.name for plot in plots_of(job(name).result)} == expected


def test_the_test_jobs_show_every_plot_but_that_of_a_large_sweep():
    shown = {plot.name for name in JOBS for plot in plots_of(job(name).result)}
    assert set(PLOTS) - shown == {"sweep"}


@given(st.lists(st.text(), min_size=1, max_size=12, unique=True))
@example(["Fat", "fat", "fât", "../../fat", "2_fat", "脂肪", "水分", "x" * 500])
def test_file_names_are_safe_and_distinct_whatever_the_targets_are_called(targets):
    result = {"spec": {"kind": "robustness"}, "targets": dict.fromkeys(targets, None)}
    names = report.names(result)
    assert len(set(names)) == len(names) == 2 + 6 * len(targets)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,70}\.[a-z]+", name) for name in names)


def test_an_unknown_name_is_refused():
    with pytest.raises(KeyError):
        job("simca").render("label-residuals.svg")


def test_listing_the_names_loads_no_numerical_package():
    code = (
        "import sys; from calq_tasks import report;"
        "report.names({'spec': {'kind': 'robustness'}, 'targets': {'a': {}}});"
        "print(*sorted({'matplotlib', 'numpy', 'jinja2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
