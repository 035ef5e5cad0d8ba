import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from playwright.sync_api import expect

import calq
from calq.reading.options import ReadOptions
from calq_tasks.recipes import RECIPES
from tests.lab_files import AXIS, ENDLESS, FORMULA, MARKUP, PLAIN_PLS, RIVALS, lab_file
from tests.servers import calq_server
from tests.web.visits import TOKEN, Visit


@pytest.fixture
def data(tmp_path):
    return lab_file(tmp_path / "lab.csv")


def write_spec(tab, spec):
    tab.click("button", "Edit the spec")
    tab.page.get_by_label("The spec, as JSON").fill(json.dumps(spec, indent=1))


def start_job(tab, data, spec):
    tab.drop("Drop spectra", data)
    write_spec(tab, spec)
    tab.click("button", "Start the job")


def test_from_a_dropped_file_to_the_report_and_a_prediction(visit, server, data):
    tab = visit(server)
    page = tab.page
    tab.drop("Drop spectra", data)
    expect(page.get_by_text("40 spectra of 40 points")).to_be_visible()
    expect(page.locator(".plot path")).to_have_count(40)
    expect(page.get_by_role("radio")).to_have_count(len(RECIPES))
    page.get_by_role("checkbox", name="fat").check()
    page.get_by_label("Search budget").select_option("quick")
    page.get_by_label("Test set").select_option("Rows where set is test")
    expect(page.get_by_text("Ready: a calibration job")).to_be_visible()
    tab.click("button", "Start the job")

    expect(page.locator(".verdict")).to_contain_text("On 10 test samples")
    client = calq.Client(server.url)
    job = page.url.rsplit("/", 1)[1]
    target = client.result(job)["targets"]["fat"]
    with page.expect_download() as saved:
        tab.click("button", "metrics.csv")
    assert saved.value.path().read_bytes() == client.artifact(job, "metrics.csv")

    tab.click("link", "Open the report")
    expect(tab.report).to_contain_text(target["verdict"])
    expect(tab.report).to_contain_text(f"Data: lab.csv Job: {job}")
    with page.expect_download() as saved:
        tab.report.get_by_role("link", name="Save SVG").first.click()
    assert saved.value.path().read_bytes() == client.artifact(job, "fat-predicted.svg")
    page.go_back()
    tab.click("link", "Predict with the best model")
    tab.drop("Drop new spectra", data)
    seventh = client.predict(target["best"]["model_id"], data)["predictions"][7]
    row = page.get_by_role("row").filter(has=page.get_by_role("cell", name="007", exact=True))
    shown = float(row.get_by_role("cell").nth(1).inner_text())
    assert shown == pytest.approx(seventh["value"], abs=(seventh["high"] - seventh["low"]) / 100)
    tab.click("button", "Save with tables and a report")
    expect(page.locator(".verdict")).to_contain_text("Predicted fat for 40 rows")


def test_with_a_token_by_keyboard_on_a_narrow_screen(visit, guarded, data):
    tab = visit(guarded, width=360)
    page = tab.page

    def arrives_at(title):
        expect(page.get_by_role("heading", level=1)).to_contain_text(title)
        assert not tab.overflows()

    def choose_file():
        with page.expect_file_chooser() as chooser:
            tab.press("button", "Choose files")
        chooser.value.set_files(data)

    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.type(f"{TOKEN}\n")
    arrives_at("New calibration")
    choose_file()
    arrives_at("lab.csv")
    tab.press("checkbox", "grade", "Space")
    tab.press("radio", "auto", "ArrowDown")  # Past fuzhu, which takes no classes.
    expect(page.get_by_role("radio", name="melamine")).to_be_checked()
    tab.press("button", "Start the job")
    expect(page.locator(".verdict")).to_contain_text("grade")
    arrives_at("Classification: grade")
    tab.press("link", "Open the report")
    expect(tab.report).to_contain_text("grade")
    arrives_at("Report")
    tab.press("link", "Classification: grade")
    tab.press("link", "Predict with the best model")
    arrives_at("Model for grade")
    choose_file()
    expect(page.get_by_role("heading", name="Predictions for lab.csv")).to_be_focused()
    expect(page.get_by_role("cell", name="rich").first).to_be_visible()
    with page.expect_download() as saved:
        tab.press("button", "Download the model")
    assert calq.load_model(saved.value.path()).target == "grade"
    for name in ["Data", "Jobs", "Models"]:
        page.get_by_role("navigation").get_by_role("link", name=name).press("Enter")
        arrives_at(name)
    tab.press("button", "Sign out")
    arrives_at("Sign in")


def test_a_wrong_token_is_asked_for_again(visit, guarded):
    page = visit(guarded, expected=["401"]).page
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not know that token")


@pytest.mark.parametrize("name", [MARKUP, FORMULA, "<img src=x onerror=alert(1)>"])
def test_a_file_column_or_sample_shows_as_its_name_everywhere(visit, server, tmp_path, name):
    data = lab_file(tmp_path / "lab.csv", [name], targets=[name, "water"])
    tab = visit(server)
    page, title = tab.page, tab.page.get_by_role("heading", level=1)
    tab.drop("Drop spectra", data, name=f"{name}.csv")
    expect(title).to_have_text(f"{name}.csv")
    expect(page.get_by_role("cell", name=name)).to_be_visible()
    expect(page.locator(".plot title").first).to_have_text(name)
    page.get_by_role("checkbox", name=name).check()
    page.get_by_role("radio", name="melamine").check()
    tab.click("button", "Start the job")
    expect(page.locator(".verdict")).to_contain_text(f"predicts {name}")
    tab.click("link", "Open the report")
    expect(tab.report).to_contain_text(f"predicts {name}")
    expect(tab.report).to_contain_text(f"Data: {name}.csv")
    assert tab.report.locator("script, [onerror]").count() == 0
    page.go_back()
    tab.click("link", "Predict with the best model")
    expect(title).to_have_text(f"Model for {name}")
    tab.drop("Drop new spectra", data)
    expect(page.get_by_role("cell", name=name)).to_be_visible()
    for listing, row in {
        "Data": f"{name}.csv",
        "Jobs": f"Calibration: {name}",
        "Models": name,
    }.items():
        tab.click("link", listing)
        expect(title).to_have_text(listing)
        expect(page.get_by_role("link", name=row, exact=True).first).to_be_visible()


def test_errors_are_shown_in_place(visit, server, data):
    tab = visit(server, expected=["422"])
    page = tab.page
    tab.drop("Drop spectra", data)
    page.get_by_role("checkbox", name="fat").check()
    page.get_by_text("More settings").click()
    page.get_by_label("Samples to leave out").fill("nobody")
    expect(page.get_by_label("Samples to leave out")).to_have_attribute("aria-invalid", "true")
    expect(page.locator(".field .complaint")).to_contain_text("nobody")

    steps = [[], [{"method": "snv"}, {"method": "savitzky_golay", "windw": 7}]]
    write_spec(tab, {"targets": ["fat"], "preprocessing": steps})
    expect(page.locator(".faulty")).to_have_text('"windw": 7')
    expect(page.get_by_text('Did you mean "window"?').first).to_be_visible()
    editor = page.get_by_label("The spec, as JSON")
    editor.fill('{\n"targets": ["fat"]\n"seed": 1\n}')
    expect(page.get_by_text("Line 3: Expected a comma")).to_be_visible()

    editor.fill('{"targets": ["fat"]}')
    page.get_by_label("Methods").select_option("savitzky_golay")
    tab.click("button", "Add to the spec")
    expect(page.get_by_text("Ready: a calibration job")).to_be_visible()
    assert json.loads(editor.input_value())["preprocessing"][0][0]["window"] == 7


def test_a_file_is_refused_with_its_cause_and_can_be_read_differently(visit, server, data):
    broken = data.with_name("broken.csv")
    broken.write_text(data.read_text().replace("\n003,", "\n003,1,2,"))
    tab = visit(server, expected=["422"])
    tab.drop("Drop spectra", broken)
    expect(tab.page.get_by_role("alert")).to_contain_text("broken.csv")

    tab.drop("Drop spectra", data)
    tab.page.get_by_text("Add files, or read them differently").click()
    tab.page.get_by_text("Reading options").click()
    options = tab.page.locator("details details .field")
    expect(options).to_have_count(len(ReadOptions.model_fields))
    options.get_by_label("Spectra", exact=True).fill("1200:1400")
    tab.click("button", "Read again")
    expect(tab.page.get_by_text("40 spectra of 21 points")).to_be_visible()


def test_a_folder_is_read_as_it_is_on_disk(visit, server, tmp_path):
    folder = tmp_path / "scans"
    folder.mkdir()
    for number in range(1, 13):
        (folder / f"s{number}.csv").write_text("\n".join(f"{x},{number / x:.6f}" for x in AXIS))
    (folder / "fat.csv").write_text(
        "sample,fat\n" + "".join(f"s{n},{n / 7}\n" for n in range(1, 13))
    )
    (folder / ".DS_Store").write_bytes(b"\0\1")
    (folder / "protocol.pdf").write_bytes(b"%PDF-1.4\n\0\1")
    page = visit(server).page
    page.locator("input[webkitdirectory]").set_input_files(folder)
    expect(page.locator(".plot").or_(page.get_by_role("alert"))).to_be_visible()
    assert page.url.endswith(calq.read_spectra(folder).id), page.inner_text("main")


def test_the_editor_accepts_exactly_what_the_browser_parses(visit, server):
    page = visit(server).page
    verdicts = """async (text) => {
        const { linesOf } = await import("./web/parts/json-text.js");
        const accepts = (read) => { try { return !!read(text) } catch { return false } };
        return [accepts(linesOf), accepts(JSON.parse)];
    }"""
    pieces = st.sampled_from([*'{}[],:" \n\\', '"b"', "1", "01", "-1.5e3", "true", "nul", "[1]"])

    @given(st.lists(pieces, max_size=4))
    @example(['[1, {"b": null}]'])
    @example(["[1,]"])
    def agree(value):
        own, browsers = page.evaluate(verdicts, f'{{"a": {"".join(value)}}}')
        assert own == browsers

    agree()


def test_a_job_is_watched_through_a_restart_then_cancelled_and_deleted(visit, tmp_path, data):
    with calq_server(tmp_path) as server:
        tab = visit(server, expected=["net::ERR_"])
        page = tab.page
        start_job(tab, data, ENDLESS | {"targets": ["fat"]})
        expect(page.get_by_text(re.compile(r"about .* left"))).to_be_visible()
        server.kill()
        expect(page.get_by_text("Still trying")).to_be_visible()
        server.start()
        expect(page.get_by_text("Still trying")).to_be_hidden()
        tab.click("button", "Cancel the job")
        expect(page.get_by_text("The job was cancelled")).to_be_visible()
        tab.click("button", "Delete")
        expect(page.get_by_text("There are no jobs yet")).to_be_visible()


def test_a_job_is_followed_past_an_answer_that_breaks_off(visit, server, data):
    client = calq.Client(server.url)
    job = client.submit(ENDLESS, dataset=client.upload(data), targets=["fat"])["id"]
    tab = visit(server)
    tab.page.route(re.compile(r"\?wait="), lambda route: route.fulfill(body='{"id": '))
    tab.page.goto(f"{server.url}/#/jobs/{job}")
    expect(tab.page.get_by_text("Still trying")).to_be_visible()
    client.cancel(job)
    tab.page.unroute(re.compile(r"\?wait="))
    expect(tab.page.get_by_text("The job was cancelled")).to_be_visible()


def test_over_several_splits_the_table_begins_with_the_verdicts_figure(visit, server, data):
    client = calq.Client(server.url)
    job = client.submit(RIVALS, dataset=client.upload(data), targets=["fat"])
    target = client.wait(job, progress=False)["targets"]["fat"]
    page = visit(server).page
    page.goto(f"{server.url}/#/jobs/{job['id']}")
    winners, best = (page.get_by_role("row").nth(at) for at in (1, 2))
    expect(winners).to_contain_text(f"{target['search']['rmsep']:#.3g}")
    expect(best).to_contain_text(f"{target['best']['rmsep']:#.3g}{target['best']['r2p']:.4f}")


def test_a_request_to_another_host_is_noticed(browser, server):
    tab = Visit(browser, server.url, expected=["net::ERR_"])
    elsewhere = server.url.replace("127.0.0.1", "localhost")
    with tab.page.expect_event("requestfailed", lambda request: "localhost" in request.url):
        tab.page.evaluate("address => void setTimeout(() => (location = address))", elsewhere)
    tab.page.context.close()
    assert f"asked for {elsewhere}/" in tab.faults


def test_a_model_file_is_added_and_transferred(visit, server, data, tmp_path):
    client = calq.Client(server.url)
    job = client.submit(PLAIN_PLS, dataset=client.upload(data), targets=["water"])
    model = client.wait(job, progress=False)["targets"]["water"]["best"]["model_id"]
    file = client.download_model(model, tmp_path / "water.calq")
    client.delete_model(model)

    tab = visit(server)
    tab.click("link", "Models")
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("Models")
    tab.page.locator("input[type=file]").set_input_files(file)
    tab.page.get_by_text("Transfer to another instrument").click()
    tab.drop("The model's own instrument", data)
    tab.drop("The new instrument", lab_file(tmp_path / "plant.csv", gain=1.3))
    for name in ("lab.csv", "plant.csv"):
        expect(tab.page.get_by_role("status").filter(has_text=name)).to_be_visible()
    tab.click("button", "Start the transfer")
    expect(tab.page.locator(".verdict")).to_contain_text("from 40 paired samples")


def test_only_the_report_frame_allows_inline_styles_and_it_allows_no_script(server):
    def policy(path):
        with server.client() as client:
            return client.get(path).headers["Content-Security-Policy"]

    assert "default-src 'none'" in policy("/")
    assert "unsafe" not in policy("/") + policy("/web/index.html")
    assert "default-src 'none'" in policy("/web/frame.html")
    assert "script-src" not in policy("/web/frame.html")
