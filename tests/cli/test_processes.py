"""What shows only in a process of its own: imports, Ctrl-C, and work with no server."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

import calq
from tests.lab_files import ENDLESS, PLAIN_PLS, lab_file
from tests.servers import CALQ, Process, calq_server, until

NUMERICAL = {"numpy", "scipy", "numba", "pandas", "sklearn", "matplotlib", "dask", "pyarrow"}


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CALQ_STORE", str(tmp_path / "store"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    lab_file("lab.csv")
    (tmp_path / "pls.json").write_text(json.dumps(PLAIN_PLS))
    (tmp_path / "long.json").write_text(json.dumps(ENDLESS))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with calq_server(tmp_path_factory.mktemp("server")) as running:
        yield running


def command(line, launcher=CALQ):
    done = subprocess.run([*launcher, *line.split()], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done


def imports_of(line):
    done = command(line, [sys.executable, "-X", "importtime", "-m", "calq_cli"])
    return done.stdout, set(re.findall(r"\| +(\w+)[\w.]*$", done.stderr, re.MULTILINE))


def test_help_and_the_remote_commands_load_no_numerical_package(server, monkeypatch):
    monkeypatch.setenv("CALQ_SERVER", server.url)
    job, loaded = imports_of("submit lab.csv -t fat --spec pls.json")
    for line in [
        "--help",
        "jobs",
        *(f"{c} {job}" for c in ["wait", "status", "cancel", "download"]),
    ]:
        loaded |= imports_of(line)[1]
    assert "httpx" in loaded
    assert not loaded & NUMERICAL


def test_with_no_server_a_run_works_on_the_users_store():
    output, loaded = imports_of("run lab.csv -t fat --spec pls.json --json")
    best = json.loads(output)["targets"]["fat"]["best"]
    assert best["rmsep"] < 0.1
    assert "numpy" in loaded
    assert not loaded & {"matplotlib", "sklearn"}
    assert "RMSEP" in command(f"predict {best['model_id']} lab.csv").stdout


def test_with_no_server_waiting_runs_a_submitted_job():
    job = command("submit lab.csv -t fat --spec pls.json").stdout
    assert "predicts fat" in " ".join(command(f"wait {job}").stdout.split())


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
@pytest.mark.parametrize("remote", [False, True], ids=["here", "on a server"])
def test_the_same_command_resumes_after_ctrl_c(remote, request, tmp_path, monkeypatch):
    if remote:
        monkeypatch.setenv("CALQ_SERVER", request.getfixturevalue("server").url)
    line = [*CALQ, "run", "lab.csv", "-t", "water", "--spec", "long.json"]

    def interrupted(attempt):
        run = Process(line, tmp_path / f"{attempt}.log", cwd=tmp_path, preexec_fn=_hear_ctrl_c)
        try:
            run.start().wait_for(lambda: "resampling" in run.log, 900)
            run.signal(signal.SIGINT)
            until(lambda: not run.alive, 30)
        finally:
            run.kill()
        assert run.popen.returncode == 130
        assert "Traceback" not in run.log
        return re.search(r"calq cancel (\w+)", run.log)[1]

    job = interrupted(1)
    try:
        assert interrupted(2) == job
    finally:
        command(f"cancel {job}")
    if remote:
        command(f"cancel {(third := interrupted(3))}")
        assert third != job


def _hear_ctrl_c():
    """A shell starts a background job, such as a test run, with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_the_demo_ends_in_a_report_and_credits_its_data(tmp_path):
    done = command("demo")
    folder = tmp_path / "calq-demo"
    target = json.loads((folder / "result.json").read_text())["targets"]["glucose"]
    selectors = {each["selection"]["method"] for each in target["candidates"]}
    assert selectors == {"none", "mc_uve", "random_frog", "cars"}
    assert target["best"]["r2p"] > 0.9
    assert "Cabaneros Lopez" in done.stderr
    assert (folder / "report.html").as_uri() in done.stdout
    assert len(calq.load_model(folder / "glucose.calq").predict(folder / "fermentation.csv")) == 34
