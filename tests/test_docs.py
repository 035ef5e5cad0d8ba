"""The manual's commands work, its reference is current, and its links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from calq_tasks.spec import FIELDS
from docs.generate import FOLDER, pages
from tests.needs import ROOT, program
from tests.servers import calq_server

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture
def shell(tmp_path):
    """Runs a script in an empty folder, with a store of its own, and gives its output."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "CALQ_STORE": str(tmp_path / "store")}

    def run(script, interpreter=None, **settings):
        command = interpreter or [program("bash"), "-euo", "pipefail"]
        done = subprocess.run(
            [*command, "-c", script],
            cwd=tmp_path,
            env=environment | settings,
            capture_output=True,
            text=True,
            timeout=1200,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    return run


def test_the_readme_goes_from_the_demo_to_a_result_over_http(shell, tmp_path):
    program("curl")
    on_a_laptop, over_http = blocks("README.md", "sh")
    assert "RMSEP" in shell("calq demo")
    assert "Calibration report" in (tmp_path / "calq-demo/report.html").read_text("utf-8")
    assert "hour 00.0" in shell(on_a_laptop)
    with calq_server(tmp_path / "server") as server:
        shell(over_http, CALQ_SERVER=server.url)
    glucose = json.loads((tmp_path / "result.json").read_text("utf-8"))["targets"]["glucose"]
    assert len(glucose["candidates"]) == 4
    assert glucose["predictive"]
    assert "Calibration report" in (tmp_path / "report.html").read_text("utf-8")


def test_the_tutorial_runs(shell, tmp_path):
    said = shell("\n".join(blocks("docs/tutorial.md", "sh")))
    assert "passes the acceptance criteria" in " ".join(said.split())
    assert len((tmp_path / "predicted.csv").read_text().splitlines()) == 6
    with calq_server(tmp_path / "server") as server:
        script = "\n".join(blocks("docs/tutorial.md", "python"))
        assert "predicts c3" in shell(script, [sys.executable], CALQ_SERVER=server.url)


def test_there_is_a_working_example_of_each_kind_of_job(shell, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    (commands,) = blocks("examples/README.md", "sh")
    simulating, *jobs = commands.splitlines()
    shell(simulating)
    assert [json.loads(shell(f"{job} --json"))["spec"]["kind"] for job in jobs] == list(FIELDS)


def test_the_reference_is_what_the_code_generates():
    assert {page.name: page.read_text("utf-8") for page in FOLDER.iterdir()} == pages(), "make docs"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
