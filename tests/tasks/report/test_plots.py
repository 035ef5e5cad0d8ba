"""What the plots show is held against the result's figures, which are computed elsewhere."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calq_tasks.local import run
from calq_tasks.report.plots.spectra import thinned
from tests.tasks.report.jobs import SCRIPT, Job, data, job


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_the_plotted_predictions_give_the_reported_errors():
    made = job("calibration")
    best = made.target["best"]
    calibration, test, _ = made.figure("predicted").axes[0].lines
    assert rms(test.get_ydata() - test.get_xdata()) == pytest.approx(best["rmsep"])
    assert rms(calibration.get_ydata() - calibration.get_xdata()) == pytest.approx(
        best["rmsecv_nested"]
    )
    assert made.figure("residuals").axes[0].lines[1].get_ydata().mean() == pytest.approx(
        best["bias"]
    )


def test_the_ring_marks_the_chosen_components():
    best = job("calibration").target["best"]
    curve, ring, *_ = job("calibration").figure("tuning").axes[0].lines
    assert curve.get_ydata().tolist() == best["rmsecv_curve"]
    assert ring.get_xydata().tolist() == [[best["components"], best["rmsecv"]]]


def test_the_ranking_has_own_nested_and_test_errors_in_order():
    target = job("calibration").target
    entries = [*target["candidates"], target["baseline"]]
    lines = job("calibration").figure("ranking").axes[0].lines
    for line, key in zip(lines, ("rmsecv", "rmsecv_nested", "rmsep"), strict=True):
        assert line.get_xdata().tolist() == [entry[key] for entry in entries]


def test_a_spiked_spectrum_is_named_above_the_q_limit():
    axes = job("calibration").figure("outliers").axes[0]
    (name,) = [text for text in axes.texts if text.get_text().startswith(SCRIPT[:8])]
    assert name.xy[1] > axes.lines[-1].get_ydata()[0]


def test_the_shaded_bands_hold_the_chosen_variables_and_no_others():
    made = job("selection")
    axis, axes = np.array(made.result["axis"]), made.figure("importance").axes[0]
    inside = np.zeros(len(axis), dtype=bool)
    for path in axes.collections[0].get_paths():
        x = path.vertices[:, 0]
        inside |= (axis >= x.min() - 1e-9) & (axis <= x.max() + 1e-9)
    candidate = made.target["candidates"][1]
    assert axis[inside].tolist() == candidate["variables"]
    assert axes.lines[-1].get_ydata()[0] == candidate["threshold"]


@pytest.mark.parametrize(("runs", "label"), [(1, "Chosen:"), (3, "Lowest mean over 3 runs:")])
def test_the_cars_path_says_when_it_is_a_mean(runs, label):
    selection = [{"method": "cars", "runs": runs, "iterations": 20}]
    made = Job(run({"kind": "selection", "targets": [SCRIPT], "selection": selection}, data()))
    curves, figure = made.target["candidates"][0]["selection_curves"], made.figure("cars_path")
    for axes, key in zip(figure.axes, ("path_variables", "path_rmsecv"), strict=True):
        assert axes.lines[0].get_ydata().tolist() == curves[key]
    assert figure.legends[0].get_texts()[0].get_text().startswith(label)
    assert (b"means over 3 runs" in made.render("report.html")) == (runs > 1)
    beside = [axes.get_ylabel() for axes in made.figure("importance").axes]
    assert ("RMSECV" in beside) == (runs > 1)


def test_the_confusion_matrix_has_true_classes_in_rows():
    made = job("simca")
    matrix, axes = made.target["best"]["confusion"], made.figure("confusion").axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == matrix["classes"]
    assert len(axes.texts) == np.size(matrix["counts"])
    for text in axes.texts:
        column, row = map(int, text.get_position())
        assert int(text.get_text()) == matrix["counts"][row][column]


def test_the_robustness_matrix_boxes_the_calibrated_levels():
    made = job("robustness")
    axes, levels = made.figure("robustness").axes[0], made.target["levels"]
    boxed = {(int(box.get_y()), levels[int(box.get_x())]) for box in axes.patches}
    designs = made.target["designs"]
    assert boxed == {(row, level) for row, each in enumerate(designs) for level in each["levels"]}
    shown = [float(text.get_text()) for text in axes.texts]
    assert shown == pytest.approx([d["rmsep"][at] for d in designs for at in levels], rel=0.01)


@pytest.mark.parametrize(("ends", "descending"), [((400, 2500), False), ((2500, 12_000), True)])
def test_no_range_is_taken_for_a_unit(ends, descending):
    """These are Raman shifts in cm⁻¹, and mid-infrared wavelengths in nm."""
    made = job("several")
    result = made.result | {"axis": np.linspace(*ends, len(made.result["axis"])).tolist()}
    (axes,) = Job(replace(made.finished, result=result)).figure("spectra").axes
    assert axes.get_xlabel() == "Wavelength or wavenumber, as in the file"
    assert axes.xaxis_inverted() == descending


def test_a_flat_convergence_curve_has_no_negative_errors_on_its_axis():
    result = deepcopy(job("repeats").result)
    for candidate in result["targets"]["label"]["candidates"]:
        if candidate.get("convergence"):
            candidate["convergence"] = np.zeros_like(candidate["convergence"]).tolist()
    (axes,) = Job(replace(job("repeats").finished, result=result)).figure("convergence").axes
    low, high = axes.get_ylim()
    assert -0.1 * high < low <= 0


@given(st.integers(2, 20_000), st.integers(0, 2**32 - 1))
def test_thinning_keeps_the_extremes_and_the_ends(points, seed):
    axis, values = np.arange(float(points)), np.random.default_rng(seed).normal(size=points)
    x, y = thinned(axis, values)
    x, y = x[np.isfinite(x)], y[np.isfinite(y)]
    assert len(x) <= 1002
    assert (x[0], x[-1], y.min(), y.max()) == (0, points - 1, values.min(), values.max())
    assert np.array_equal(values[x.astype(int)], y)


def test_no_line_crosses_a_gap():
    axis = np.array([1.0, 2, 3, 4, 50, 51, 52, 53])
    assert np.flatnonzero(np.isnan(thinned(axis, axis)[0])).tolist() == [4, 9]
