import re

import pytest

from calq.errors import InputError
from calq_api.server import listen
from calq_storage.settings import Settings
from tests.api.calls import PLAIN, refusal, status, submit, upload

SECRETS = {"lab": "the-secret-of-the-lab", "line": "the-secret-of-the-line"}
TOKENS = ",".join(f"{name}:{secret}" for name, secret in SECRETS.items())


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
    ],
)
def test_with_no_token_a_foreign_host_or_origin_is_refused(idle_api, headers):
    refusal(idle_api().get("/v1/jobs", headers=headers), 403)


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1:8000", "[::1]:8000"])
def test_with_no_token_the_servers_own_pages_are_answered(idle_api, host):
    answer = idle_api().get("/v1/jobs", headers={"Host": host, "Origin": f"http://{host}"})
    assert answer.status_code == 200


def test_with_no_token_only_loopback_is_bound(monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda address, family: address)
    assert listen("127.0.0.1", 1, Settings()) == ("127.0.0.1", 1)
    with pytest.raises(InputError, match="CALQ_TOKENS"):
        listen("0.0.0.0", 1, Settings())
    assert listen("0.0.0.0", 1, Settings(tokens=TOKENS)) == ("0.0.0.0", 1)


@pytest.mark.parametrize("given", ["", "Bearer ", "Bearer lab", f"Basic {SECRETS['lab']}"])
def test_with_tokens_every_route_that_holds_data_needs_one(idle_api, given):
    api = idle_api(tokens=TOKENS)
    paths = api.get("/openapi.json").json()["paths"]
    for path in paths.keys() - {"/healthz", "/readyz"}:
        for method in paths[path]:
            url = re.sub(r"\{\w+\}", "x", path)
            answer = api.request(method, url, headers={"Authorization": given})
            refusal(answer, 401)
            assert answer.headers["WWW-Authenticate"] == "Bearer"
    assert api.get("/healthz").status_code == api.get("/").status_code == 200


def test_a_job_records_its_submitter_whose_keys_are_their_own(idle_api, caplog, tmp_path):
    caplog.set_level("DEBUG")
    api, jobs = idle_api(tokens=TOKENS), set()
    for name, secret in SECRETS.items():
        api.headers["Authorization"] = f"Bearer {secret}"
        job = submit(api, PLAIN | {"dataset": upload(api)}, headers={"Idempotency-Key": "1"})
        assert status(api, job)["submitted_by"] == name
        assert f"job {job}: submitted by {name}" in caplog.text
        jobs.add(job)
    assert len(jobs) == 2
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"the-secret" not in stored + caplog.text.encode()
