"""The report in Chromium, opened from a file."""

import pytest

from tests.tasks.report.jobs import CLASSES, FOREIGN, FORMULA, JOBS, SCRIPT, job, page


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a job's report, and fails the test on any message, dialog or request that it makes."""
    tab, file, events = browser.new_page(offline=True), tmp_path / "report.html", []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda what: events.append(what))
    tab.on("request", lambda r: r.url == file.as_uri() or events.append(r.url))

    def open_report(name):
        file.write_bytes(page(name))
        tab.goto(file.as_uri())
        return tab

    yield open_report
    tab.close()
    assert events == []


@pytest.mark.parametrize("name", JOBS)
def test_a_report_opens_offline_and_fits_a_phone(opened, name):
    tab = opened(name)
    widths = tab.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert widths
    assert all(widths)
    assert tab.locator("script, i, td b").count() == 0
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("name", "place", "texts"),
    [
        ("calibration", "h1", [SCRIPT]),
        ("calibration", ".notes", [SCRIPT]),
        ("calibration", "td", [SCRIPT]),
        ("calibration", "figcaption", [SCRIPT]),
        ("several", "h2", [FORMULA, FOREIGN]),
        ("simca", "td", CLASSES.values()),
        ("robustness", "th", ["<i>mm</i>"]),
        ("prediction", "td", [SCRIPT, FORMULA]),
        ("transfer", "td", [SCRIPT, FORMULA]),
    ],
)
def test_names_show_as_text(opened, name, place, texts):
    shown = " ".join(opened(name).locator(place).all_inner_texts())
    assert all(text in shown for text in texts)


@pytest.mark.parametrize("form", ["svg", "png"])
def test_a_link_saves_the_same_file_as_the_artifact(opened, form):
    tab = opened("simca")
    with tab.expect_download() as saving:
        tab.get_by_role("link", name=f"Save {form.upper()}").first.click()
    assert saving.value.suggested_filename == f"label-confusion.{form}"
    assert saving.value.path().read_bytes() == job("simca").render(f"label-confusion.{form}")


def test_no_table_is_wider_than_a_printed_page(opened):
    tab = opened("calibration")
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 680, "height": 1000})  # A4, less the margins.
    assert tab.evaluate("document.documentElement.scrollWidth") <= 680
