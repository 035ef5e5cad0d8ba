"""Plain HTTP calls, for any httpx client."""

import json
from functools import cache
from io import BytesIO

import httpx

from calq.reading import Upload, read_spectra
from calq.simulate import mixtures
from calq.writing import Table, csv_bytes
from calq_tasks import local
from tests.servers import until

PLAIN = {"targets": ["c1"], "models": [{"method": "pls"}]}


def client_of(app):
    return httpx.Client(base_url="http://localhost", transport=httpx.WSGITransport(app))


@cache
def table(samples=60, points=200, seed=0, target="c1"):
    made = mixtures(samples, points, seed=seed)
    columns = made.samples, made.columns["c1"].cells, made.spectra.tolist()
    rows = [[sample, value, *spectrum] for sample, value, spectrum in zip(*columns, strict=True)]
    return csv_bytes(Table(["sample", target, *made.axis], rows))


def upload(client, content=None):
    answer = client.post("/v1/datasets", files={"file": ("mixtures.csv", content or table())})
    assert answer.status_code == 201, answer.text
    return answer.json()["id"]


def submit(client, spec=PLAIN, **request):
    spec = spec if "dataset" in spec else {**spec, "dataset": upload(client)}
    answer = client.post("/v1/jobs", json=spec, **request)
    assert answer.status_code == 202, answer.text
    return answer.json()["id"]


def status(client, job_id, wait=0):
    answer = client.get(f"/v1/jobs/{job_id}", params={"wait": wait})
    assert answer.status_code == 200, answer.text
    return answer.json()


def ended(client, job_id, seconds=300):
    until(lambda: status(client, job_id, wait=5)["ended"], seconds, f"job {job_id}")
    return status(client, job_id)


def refusal(answer, code):
    """The detail of a problem document."""
    assert answer.status_code == code, answer.text
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert answer.json()["status"] == code
    return answer.json()["detail"]


def undisturbed(spec):
    """The same job on the usual table, run by the library alone."""
    return _run_locally(json.dumps({k: v for k, v in spec.items() if k != "dataset"}))


@cache
def _run_locally(spec):
    dataset = read_spectra(Upload("mixtures.csv", BytesIO(table())))
    return local.run(json.loads(spec), dataset, n_jobs=2)


def assert_identical(client, job_id, spec):
    """The job gave the library's result, tables and model files, bit for bit."""
    final, expected = ended(client, job_id), undisturbed(spec)
    assert final["state"] == "succeeded", final
    assert client.get(f"/v1/jobs/{job_id}/result").json() == json.loads(json.dumps(expected.result))
    for name, content in expected.artifacts.items():
        assert client.get(f"/v1/jobs/{job_id}/artifacts/{name}").content == content, name
    for model_id, content in expected.models.items():
        assert client.get(f"/v1/models/{model_id}").content == content
