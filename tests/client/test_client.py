import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pandas as pd
import pytest

import calq
from calq.client import JobError, RefusedError
from tests.lab_files import AXIS, ENDLESS, FORMULA, PLAIN_PLS, lab_file
from tests.servers import calq_server, until

TOKEN = "a-secret-of-enough-length"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with calq_server(tmp_path_factory.mktemp("server"), tokens=f"lab:{TOKEN}") as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with calq.Client(server.url, TOKEN) as connected:
        yield connected


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return lab_file(tmp_path_factory.mktemp("data") / "lab.csv", [FORMULA, "-x", "'tis"])


@pytest.fixture(scope="module")
def job(client, data):
    submitted = client.submit(PLAIN_PLS, dataset=client.upload(data), targets=["fat"])
    client.wait(submitted, progress=False)
    return submitted


def test_a_data_frame_arrives_with_every_bit_and_its_ids(client):
    spectra = np.random.default_rng(1).normal(size=(12, len(AXIS)))
    frame = pd.DataFrame(spectra, columns=AXIS, index=[f"{i:03d}" for i in range(12)])
    frame = frame.rename_axis("sample").assign(fat=np.arange(12.0) / 7)
    uploaded = client.upload(frame)
    assert uploaded["first_spectrum"] == spectra[0].tolist()
    assert uploaded["sample_column"] == "sample"
    assert uploaded["id"] == calq.read_spectra(frame).id


def test_many_files_and_their_folder_read_as_they_do_on_disk(client, tmp_path):
    files = [tmp_path / f"scan{number}.csv" for number in range(30)]
    for number, file in enumerate(files):
        file.write_text("\n".join(f"{point},{np.sin(point + number):.4f}" for point in AXIS))
    on_disk = calq.read_spectra(tmp_path)
    assert on_disk.rows == 30
    assert client.upload(files)["id"] == client.upload(tmp_path)["id"] == on_disk.id


def test_tables_hold_the_names_that_were_uploaded(client, job, data):
    ids = [row["sample"] for row in csv.DictReader(io.StringIO(data.read_text()))]
    tables = client.tables(job)
    assert b"'=1+1" in client.artifact(job, "predictions.csv")
    assert sorted(tables["predictions"]["sample"]) == sorted(ids)
    assert tables["metrics"]["rmsep"][0] == client.result(job)["targets"]["fat"]["best"]["rmsep"]


def test_a_model_predicts_alike_on_the_server_and_downloaded(client, job, data, tmp_path):
    model = client.result(job)["targets"]["fat"]["best"]["model_id"]
    file = client.download_model(model, tmp_path / "fat.calq")
    here = calq.load_model(file).predict(data).value
    spectra = calq.read_spectra(data).spectra
    for answer in [client.predict(model, data), client.predict(model, spectra, axis=AXIS)]:
        np.testing.assert_allclose([row["value"] for row in answer["predictions"]], here, 1e-12)
    assert len(client.predict(model, spectra[0])["predictions"]) == 1

    client.delete_model(model)
    assert model not in [each["id"] for each in client.models()]
    saved = {path.name for path in client.download(job, tmp_path / "without")}
    assert "report.html" in saved
    assert "fat.calq" not in saved
    assert client.upload_model(file)["id"] == model


def test_download_saves_the_result_the_tables_the_report_and_the_model(client, job, tmp_path):
    names = {path.name for path in client.download(job, tmp_path)}
    assert names >= {"result.json", "report.html", "tables.xlsx", "metrics.csv", "fat.calq"}
    assert json.loads((tmp_path / "result.json").read_text()) == client.result(job)


def test_errors_carry_the_servers_explanation(client, server, job):
    with pytest.raises(calq.InputError, match='Did you mean "fat"') as refused:
        client.submit(dataset=job["dataset"], targets=["fatt"])
    assert (refused.value.status, refused.value.field) == (422, "targets[0]")
    with pytest.raises(RefusedError, match="needs a token"):
        calq.Client(server.url, "wrong").status(job)
    with pytest.raises(calq.InputError, match=r"nowhere\.csv cannot be read"):
        client.upload("nowhere.csv")


def test_waiting_ends_at_the_timeout_or_on_cancelling(client, job):
    endless = client.submit(ENDLESS, dataset=job["dataset"], targets=["fat"])
    seen = []
    with pytest.raises(TimeoutError, match="is still"):
        client.wait(endless, timeout=0.6, progress=seen.append)
    assert {status["id"] for status in seen} == {endless["id"]}
    client.cancel(endless)
    with pytest.raises(JobError, match="was cancelled"):
        client.wait(endless)


def test_lists_go_past_the_first_page(client, tmp_path):
    files = [lab_file(tmp_path / f"{i}.csv", [f"s{i}"], rows=3) for i in range(55)]
    ids = [client.upload(file)["id"] for file in files]
    assert [each["id"] for each in client.datasets()][:55] == ids[::-1]


class KillingTransport(httpx.HTTPTransport):
    """The server dies after it has taken the first job, and before its answer arrives."""

    def __init__(self, server):
        super().__init__()
        self.server, self.killed = server, False

    def handle_request(self, request):
        response = super().handle_request(request)
        if request.url.path == "/v1/jobs" and not self.killed:
            assert response.status_code == 202
            self.server.kill()
            self.killed = True
            raise httpx.ReadError("connection reset")
        return response


def test_a_job_is_submitted_once_and_awaited_through_a_restart(tmp_path, data):
    with calq_server(tmp_path, lease_seconds=2) as server, ThreadPoolExecutor() as pool:
        transport = KillingTransport(server)
        client = calq.Client(server.url, transport=transport, patience=300)
        spec = PLAIN_PLS | {"dataset": client.upload(data), "targets": ["fat"]}
        result = pool.submit(lambda: client.wait(client.submit(spec), progress=False))
        until(lambda: transport.killed)
        server.start()
        assert result.result(300)["targets"]["fat"]["best"]["rmsep"] < 0.1
        assert [job["state"] for job in client.jobs()] == ["succeeded"]
