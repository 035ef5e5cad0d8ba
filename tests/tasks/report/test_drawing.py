from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from PIL import Image

from calq_tasks import report
from tests.tasks.report.jobs import CLASSES, FOREIGN, SCRIPT, job

pytestmark = pytest.mark.filterwarnings("error")


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_names_stay_text_in_a_plot():
    assert f"Reference {FOREIGN}" in texts(job("several").render("x-predicted.svg"))
    assert set(CLASSES.values()) <= set(texts(job("simca").render("label-spectra.svg")))
    svg = job("calibration").render("script_alert_1_script-spectra.svg")
    assert SCRIPT in texts(svg)
    assert not ElementTree.fromstring(svg).findall(".//{*}script")


def test_a_png_is_a_journal_column_at_300_dpi_on_white():
    image = Image.open(BytesIO(job("several").render("x-predicted.png")))
    assert image.width == 3.5 * 300
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert image.convert("L").getextrema()[0] < 50


def test_threads_give_the_same_bytes_as_one_after_another():
    simca = job("simca")
    names = report.names(simca.result)
    alone = [simca.render(name) for name in names]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(simca.render, names)) == alone


def test_the_users_matplotlib_settings_neither_matter_nor_change():
    name = "label-tuning.svg"
    usual = job("simca").render(name)
    with mpl.rc_context({"text.usetex": True, "axes.facecolor": "black", "font.size": 30}):
        before = dict(mpl.rcParams.copy())
        assert job("simca").render(name) == usual
        assert dict(mpl.rcParams.copy()) == before
