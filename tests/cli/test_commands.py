"""The commands, in this process, against a real server."""

import csv
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

import calq
from calq.reading.options import ReadOptions
from calq_cli.main import app
from tests.lab_files import ENDLESS, FORMULA, MARKUP, PLAIN_PLS, RIVALS, lab_file
from tests.servers import CALQ, calq_server

TOKEN = "a-secret-of-enough-length"
RUN = "run lab.csv --spec pls.json"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with calq_server(tmp_path_factory.mktemp("server"), tokens=f"lab:{TOKEN}") as running:
        yield running


@pytest.fixture(autouse=True)
def desk(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CALQ_SERVER", server.url)
    monkeypatch.setenv("CALQ_TOKEN", TOKEN)
    monkeypatch.setenv("CALQ_STORE", str(tmp_path / "unused store"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    lab_file("lab.csv")
    Path("pls.json").write_text(json.dumps(PLAIN_PLS))


def invoke(line, *more, code=0):
    done = CliRunner().invoke(app, [*shlex.split(line), *more], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def answer(line, *more):
    return json.loads(invoke(line, *more, "--json").stdout)


def refusal(line, *more):
    done = invoke(line, *more, code=1)
    assert not done.stdout
    return done.stderr.splitlines()[-1]


def test_inspect_says_what_was_read_and_takes_every_reader_option():
    shown = invoke("inspect lab.csv").stdout
    assert "40 spectra of 40 points" in shown
    assert re.search(r"grade +class +lean, rich", shown)
    assert answer("inspect lab.csv --spectra 1200:1400")["points"] == 21
    offered = set(re.findall(r"--(\w+)", invoke("inspect --help").stdout))
    assert offered >= set(ReadOptions.model_fields)


def test_references_may_be_named_by_their_option_alone():
    rows = list(csv.reader(Path("lab.csv").read_text().splitlines()))
    Path("spectra.csv").write_text("\n".join(",".join([row[0], *row[5:]]) for row in rows))
    Path("wet.csv").write_text("\n".join(",".join(row[:2]) for row in rows))
    result = answer("run spectra.csv --references wet.csv --spec pls.json -t fat")
    assert result["targets"]["fat"]["best"]["rmsep"] < 0.1


def test_flags_win_over_the_spec():
    Path("s.yaml").write_text("targets: [water]\nseed: 1\nmodels: [{method: pls, components: 2}]")
    spec = answer(
        "run lab.csv --spec s.yaml -t fat --seed 0 --test set=test --where grade=lean,rich "
        "--exclude 001,002 --exclude 003 --region 1400:1150"
    )["spec"]
    assert (spec["targets"], spec["seed"], spec["models"][0]["components"]) == (["fat"], 0, 2)
    assert spec["split"] == {"method": "column", "column": "set", "test": ["test"]}
    assert spec["where"] == {"grade": ["lean", "rich"]}
    assert (spec["exclude"], spec["region"]) == (["001", "002", "003"], [[1150, 1400]])


def test_the_commands_that_a_run_suggests_work():
    shown = invoke(f"{RUN} -t fat -t water").stdout
    assert shown.splitlines()[1].startswith("On 9 test samples")
    assert not list(Path().rglob("report.html"))
    download, predict = re.findall(r"^  calq (.*)", shown, re.MULTILINE)
    invoke(download)
    saved = {file.name for file in Path("results").iterdir()}
    assert saved >= {"result.json", "report.html", "tables.xlsx", "fat.calq", "water.calq"}
    by_id = answer(predict.replace("FILE", "lab.csv"))
    by_file = answer("predict results/fat.calq lab.csv")
    assert [row["value"] for row in by_id["predictions"]] == pytest.approx(
        [row["value"] for row in by_file["predictions"]], abs=1e-12
    )
    assert not Path("unused store").exists()


SNV_OR_NOT = {"preprocessing": [[], [{"method": "snv"}]], "acceptance": {"max_rmsep": 1e-9}}


@pytest.mark.parametrize(
    ("spec", "flags", "expected"),
    [
        (SNV_OR_NOT, "-t fat", ["RMSEP", "max_rmsep", "FAIL"]),
        ({"preprocessing": [[{"method": "snv"}]]}, "-t fat --split none", ["plain PLS"]),
        ({"models": [{"method": "lda"}]}, "-t grade", ["plain PLS-DA", "Sensitivity"]),
        ({}, "-t fat --kind selection --selector uve", ["Bands", "uve"]),
        (PLAIN_PLS, "-t fat --factor site", ["Calibrated at", "+ EPO", "Worst"]),
        ({"model": "../first/fat.calq"}, "", ["95 % from", "10 of 40 samples"]),
    ],
    ids=["calibration", "no test set", "classification", "selection", "robustness", "prediction"],
)
def test_every_kind_is_summarised_in_80_columns_verdict_first(spec, flags, expected):
    header, *rows = Path("lab.csv").read_text().splitlines()
    _, *others = Path(lab_file("other.csv", gain=1.1)).read_text().splitlines()
    sites = [f"site,{header}", *(f"lab,{r}" for r in rows), *(f"plant,{r}" for r in others)]
    Path("both.csv").write_text("\n".join(sites))
    if "model" in spec:
        invoke(f"{RUN} -t fat --out first")
    Path("specs").mkdir()
    Path("specs/s.json").write_text(json.dumps(spec))

    shown = invoke(f"run both.csv --spec specs/s.json {flags}").stdout
    job = re.search(r"Job: (\w+)", shown)[1]
    ((name, target),) = answer(f"wait {job}")["targets"].items()
    assert " ".join(shown.split()).startswith(f"{name} {target['verdict']}")
    assert max(map(len, shown.splitlines())) <= 80
    assert [words for words in expected if words not in shown] == []


def test_over_several_splits_the_table_begins_with_the_verdicts_figure():
    Path("s.json").write_text(json.dumps(RIVALS))
    shown = invoke("run lab.csv --spec s.json -t fat --out out").stdout
    search = json.loads(Path("out/result.json").read_text())["targets"]["fat"]["search"]
    (row,) = re.findall(r"^winners +- +- +(.*)", shown, re.MULTILINE)
    assert row.split()[2] == f"{search['rmsep']:#.3g}"
    assert "".join(f"<td>{cell}</td>" for cell in row.split()) in report_in("out")


def report_in(folder):
    return Path(folder, "report.html").read_text("utf-8")


def test_the_report_names_its_file_and_job_and_outlives_the_dataset():
    lab_file("monday.csv", rows=30)
    kept, orphan = (invoke("submit monday.csv --spec pls.json -t fat").stdout.strip() for _ in "12")
    invoke(f"wait {kept} --out kept")
    assert "<b>Data:</b> monday.csv" in report_in("kept")
    assert re.search(rf"{kept}, submitted \d{{4}}-.* UTC by lab", report_in("kept"))
    dataset = answer(f"wait {orphan}")["spec"]["dataset"]
    invoke(f"delete dataset {dataset}")
    invoke(f"download {orphan} --out orphan")
    assert f"<b>Data:</b> dataset {dataset}" in report_in("orphan")


def test_commas_separate_targets_and_regions_unless_a_name_holds_one():
    spec = answer(f"{RUN} -t fat,water --region 1150-1250,1350:1450")["spec"]
    assert (spec["targets"], spec["region"]) == (["fat", "water"], [[1150, 1250], [1350, 1450]])
    lab_file("lab.csv", targets=["Fat, %", "water"])
    assert answer(f"{RUN} -t 'Fat, %'")["spec"]["targets"] == ["Fat, %"]


def test_a_short_list_of_predictions_shows_the_outliers():
    invoke(f"{RUN} -t fat --out first")
    *_, odd = Path(lab_file("odd.csv", gain=9)).read_text().splitlines()
    Path("new.csv").write_text(Path("lab.csv").read_text() + odd.replace("039", "odd", 1))
    shown = invoke("predict first/fat.calq new.csv --out all.csv").stdout
    assert re.search(r"^odd .*OUTLIER", shown, re.MULTILINE)


def test_files_are_saved_though_nobody_reads_the_output():
    """As with `calq run … | head`."""
    reading, writing = os.pipe()
    os.close(reading)
    for line in (f"{RUN} -t fat --out out", "predict out/fat.calq lab.csv --out all.csv"):
        subprocess.run([*CALQ, *line.split()], stdout=writing)
    os.close(writing)
    assert "Calibration report" in report_in("out")
    assert len(Path("all.csv").read_text().splitlines()) == 41


def test_transfer_gives_a_model_for_the_other_instrument():
    invoke(f"{RUN} -t fat --out first")
    lab_file("plant.csv", gain=1.3)
    shown = invoke("transfer first/fat.calq lab.csv plant.csv --out plant.calq").stdout
    before = answer("predict first/fat.calq plant.csv")["validation"]["rmsep"]
    assert answer("predict plant.calq plant.csv")["validation"]["rmsep"] < before / 10
    assert "Transferred by" in shown
    (download,) = re.findall(r"^  calq (download .*)", shown, re.MULTILINE)
    invoke(f"{download} --out moved")
    assert re.search("New instrument:</b> plant.csv.*instrument:</b> lab.csv", report_in("moved"))
    assert "already exists" in refusal("transfer first/fat.calq lab.csv plant.csv -o plant.calq")


def test_a_job_is_submitted_followed_cancelled_and_deleted():
    Path("long.json").write_text(json.dumps(ENDLESS))
    job = invoke("submit lab.csv -t fat --spec long.json").stdout.strip()
    assert "is still" in refusal(f"wait {job} --timeout 0.2")
    assert job in invoke("jobs --limit 1").stdout
    assert "is cancelled" in invoke(f"cancel {job}").stdout
    assert re.search("State +cancelled", invoke(f"status {job}").stdout)
    assert "was cancelled" in refusal(f"wait {job}")
    assert "has no result" in refusal(f"download {job}")
    invoke(f"delete job {job}")
    assert job not in [each["id"] for each in answer("jobs")]


def test_models_and_datasets_are_listed_fetched_added_and_deleted():
    result = answer(f"{RUN} -t water --seed 5")
    model, dataset = result["targets"]["water"]["best"]["model_id"], result["spec"]["dataset"]
    assert model in invoke("models").stdout
    assert dataset in invoke("datasets").stdout
    invoke(f"download {model}")
    invoke(f"delete model {model}")
    invoke(f"delete dataset {dataset}")
    assert model not in invoke("models").stdout
    assert dataset not in invoke("datasets").stdout
    assert model in invoke("models water.calq").stdout
    assert answer("models --add water.calq")["id"] == model


def test_recipes_are_listed_and_shown():
    assert "fuzhu" in invoke("recipes").stdout
    assert "method: random_frog" in invoke("recipes fuzhu").stdout


def test_users_text_is_neither_markup_nor_an_escape_sequence():
    names = ["[bold]x[/red]", ":smile:", MARKUP, FORMULA, "a\x1b[2Jb"]
    lab_file("lab.csv", names, targets=["[/fat]\x1b]0;t\x07", "water"])
    target = answer("inspect lab.csv")["columns"][0]["name"]
    shown = invoke("inspect lab.csv").output + invoke(f"{RUN} -o out -t", target).output
    (model,) = Path("out").glob("*.calq")
    shown += invoke(f"predict {model} lab.csv -o p.csv").output + invoke("jobs").output
    shown += refusal("inspect", "[/x]\x1b[31m.csv")
    shown += invoke("jobs", "\x1b]0;title\x07", code=2).output
    assert not re.search("[\x1b\x07]", shown)
    assert [name for name in [*names[:4], "[/fat]", "[/x]\\x1b"] if name not in shown] == []
    assert "\n'=1+1," in Path("p.csv").read_text()


def test_no_output_replaces_a_users_file():
    Path("report.html").write_text("mine")
    jobs = answer("jobs --limit 1")
    assert "already holds report.html" in refusal(f"{RUN} -t fat --out .")
    assert answer("jobs --limit 1") == jobs
    invoke(f"{RUN} -t fat --out out")
    assert "one of the files to read" in refusal("predict out/fat.calq lab.csv -o lab.csv --force")
    assert Path("report.html").read_text() == "mine"
    assert calq.read_spectra("lab.csv").points == 40


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run lab.csv -t fatt", 'Did you mean "fat"?'),
        ("run lab.csv", "Choose from: fat, water"),
        ("run -t fat", "Name the files"),
        ("run absent.csv -t fat", "absent.csv cannot be read"),
        ("run lab.csv --spec absent.json", "absent.json: No such file"),
        ("run lab.csv -t fat --where grade", "--where takes COLUMN=VALUE"),
        ("run lab.csv -t fat --region wide", "--region takes FROM:TO"),
        ("run lab.csv -t fat --out lab.csv", "is a file, not a folder"),
        ("predict absent.calq lab.csv", 'no file "absent.calq"'),
        ("predict lab.csv lab.csv", "lab.csv: "),
        ("predict lab.csv fat.calq", "Name one model first"),
        ("predict . lab.csv", "is a folder"),
        ("run lab.csv -t fat --out report.html", "--out takes a folder"),
        ("inspect lab.csv --layout sideways", "'rows' or 'columns'"),
        ("download 0123456789abcdef", "No job or model"),
        ("jobs --server localhost", "not a server's address"),
    ],
)
def test_an_error_is_one_message_that_names_the_cause(line, cause):
    message = refusal(line)
    assert message.startswith("Error: ")
    assert cause in message
