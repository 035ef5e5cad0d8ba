import copy
import json
import re
from dataclasses import replace
from html import unescape
from io import BytesIO
from statistics import mean, stdev
from zipfile import ZipFile

import numpy as np
import pytest

from calq.dataset import Column
from calq.simulate import mixtures
from calq_tasks import report
from calq_tasks.local import run
from calq_tasks.report import page as pages
from calq_tasks.report.catalogue import plots_of
from tests.tasks.report.jobs import FORMULA, JOBS, SCRIPT, SNV, Job, data, job, page, with_model

pytestmark = pytest.mark.filterwarnings("error")
PLS = {"models": [{"method": "pls"}]}


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html.decode().split("<body>")[1])).split())


def assert_complete(made, html):
    assert len(html) < 10_000_000
    saved = re.findall(rb'download="([^"]*)"', html)
    assert sorted(name.decode() for name in saved) == sorted(report.names(made.result)[2:])


@pytest.mark.parametrize("name", JOBS)
def test_a_report_runs_from_the_verdict_through_every_plot_to_the_spec(name):
    made, html = job(name), page(name)
    assert_complete(made, html)
    assert html.index(b'class="verdict') < html.index(b"<figure")
    assert all(target["verdict"] in words(html) for target in made.result["targets"].values())
    (spec,) = re.findall(r"<pre>(.*)</pre>", html.decode(), re.DOTALL)
    assert json.loads(unescape(spec)) == made.result["spec"]
    assert not re.search(r"\b(None|nan|inf)\b", words(html))


def test_each_criterion_passes_or_fails():
    text = words(page("calibration"))
    assert f"Fail {job('calibration').target['verdict']}" in text
    assert re.search(r"RMSEP at most 1.00e−06 \S+ Fail Test R² at least 0.0100 \S+ Pass", text)


def test_a_target_that_cannot_be_predicted_is_marked():
    noise = Column(tuple(map(str, np.random.default_rng(0).normal(size=40))))
    made = Job(run({"targets": ["y"], **PLS}, replace(data(), columns={"y": noise})))
    assert "Not predictive Nothing that was tried" in words(made.render(report.REPORT))
    assert "Not predictive" not in words(page("several"))


def test_a_model_that_fails_on_the_test_set_is_marked():
    result = copy.deepcopy(job("several").result)
    result["targets"][FORMULA]["fails_on_test"] = True
    html = Job(replace(job("several").finished, result=result)).render(report.REPORT)
    assert html.count(b'class="verdict bad"') == 1
    assert "Fails on the test set" in words(html)


def test_the_rows_and_the_region_are_named_under_the_title():
    assert "Region: 1100–1600, 1900–2500" in words(page("selection"))
    dataset = job("transfer").result["spec"]["dataset"]
    assert f"Model's instrument: dataset {dataset}, where <i>mm</i> is 0" in words(page("transfer"))


def test_the_reference_values_of_each_set_are_described():
    made = job("calibration")
    (details,) = made.details.values()
    tested = [s for s, test in zip(details["samples"], details["test"], strict=True) if test]
    values = data().columns[SCRIPT].numbers[np.isin(data().samples, tested)].tolist()
    shown = re.search(r" Test (\d+) (\S+) (\S+) (\S+) (\S+) Outside", words(page("calibration")))
    expected = [len(values), min(values), max(values), mean(values), stdev(values)]
    assert [float(figure) for figure in shown.groups()] == pytest.approx(
        expected, abs=0.005 * np.ptp(data().columns[SCRIPT].numbers)
    )


def test_the_workbook_holds_a_formula_as_text():
    with ZipFile(BytesIO(job("several").render(report.WORKBOOK))) as book:
        assert f"<t>{FORMULA}</t>".encode() in book.read("xl/sharedStrings.xml")
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in sheet
    assert f"<v>{job('several').target['best']['rmsep']:.16G}</v>" in sheet


def test_ten_thousand_rows_fit_in_ten_megabytes():
    made = Job(run({"targets": ["c1"], **PLS}, mixtures(10_000, 30)))
    assert_complete(made, made.render(report.REPORT))
    made = Job(with_model("calibration", {"kind": "prediction"}, data(10_000)))
    assert_complete(made, made.render(report.REPORT))


def test_thirty_classes_with_long_names_fit():
    names = Column(tuple(f"Cultivar number {row % 30} of the harvest" for row in range(360)))
    spec = {"targets": ["class"], "models": [{"method": "simca", "components": 1}]}
    made = Job(run(spec, replace(data(360), columns={"class": names})))
    assert_complete(made, made.render(report.REPORT))
    figure = made.figure("distances")
    assert figure.legends[0].get_window_extent().x0 >= 0


def test_a_noisy_axis_of_fifteen_thousand_points_fits():
    selection = [{"method": "mc_uve", "runs": 1, "resamples": 10}]
    spec = {"targets": ["c1"], "preprocessing": [SNV], "selection": selection}
    made = Job(run(spec, mixtures(20, 15_000, noise=0.1)))
    assert_complete(made, made.render(report.REPORT))


def test_a_sweep_of_ten_thousand_candidates_shows_its_leaders():
    result = copy.deepcopy(job("calibration").result)
    (target,) = result["targets"].values()
    last = target["candidates"][-1]
    target["candidates"] += [last | {"name": f"other {n}"} for n in range(9998)]
    result["spec"]["preprocessing"] *= 10_000
    made = Job(replace(job("calibration").finished, result=result))
    html = made.render(report.REPORT)
    assert_complete(made, html)
    assert "All 10,000 candidates" in words(html)
    assert "It is shortened here" in words(html)
    assert html.count(b"<tr>") < 60


@pytest.mark.parametrize("limit", [150_000, 700_000])
def test_plots_that_find_no_room_are_named(monkeypatch, limit):
    monkeypatch.setattr(pages, "MOST_BYTES", limit)
    html = job("several").render(report.REPORT)
    assert limit / 2 < len(html) <= limit < len(page("several"))
    assert all(plot.stem.encode() in html for plot in plots_of(job("several").result))
