import json
from concurrent.futures import ThreadPoolExecutor
from time import time

import pytest

from calq_storage import Store
from calq_storage.records import Lease
from tests.api.calls import PLAIN, assert_identical, ended, refusal, status, submit, table, upload
from tests.servers import until

SWEEP = {
    "targets": ["c1"],
    "preprocessing": [[], [{"method": "snv"}]],
    "selection": [{"method": "none"}, {"method": "mc_uve", "resamples": 50}],
}


@pytest.mark.parametrize(
    "spec", [PLAIN, SWEEP, SWEEP | {"kind": "selection", "selection": SWEEP["selection"][1:]}]
)
def test_a_job_gives_what_the_library_gives(working_api, spec):
    assert_identical(working_api, submit(working_api, spec), spec)


def test_every_listed_artifact_downloads_and_can_run_no_script(working_api):
    target = "<script>fat/é</script>"
    dataset = upload(working_api, table(target=target))
    job = submit(working_api, PLAIN | {"dataset": dataset, "targets": [target]})
    assert ended(working_api, job)["progress"]["fraction"] == 1
    names = [item["name"] for item in working_api.get(f"/v1/jobs/{job}/artifacts").json()["items"]]
    assert {"report.html", "metrics.csv"} <= set(names)
    for name in names:
        answer = working_api.get(f"/v1/jobs/{job}/artifacts/{name}")
        assert answer.status_code == 200, name
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
        assert answer.headers["Content-Security-Policy"].startswith("sandbox")
        assert "script" not in answer.headers["Content-Security-Policy"]
    assert "report.html" in refusal(working_api.get(f"/v1/jobs/{job}/artifacts/report.htm"), 404)

    assert working_api.delete(f"/v1/jobs/{job}").status_code == 204
    refusal(working_api.get(f"/v1/jobs/{job}/result"), 404)


def test_plots_have_the_unit_that_the_upload_gave(working_api):
    files = {"file": ("mixtures.csv", table(samples=21))}
    dataset = working_api.post("/v1/datasets", files=files, data={"unit": "nm"}).json()["id"]
    ended(working_api, job := submit(working_api, PLAIN | {"dataset": dataset}))
    listed = working_api.get(f"/v1/jobs/{job}/artifacts").json()["items"]
    plot = next(item["name"] for item in listed if item["name"].endswith("spectra.svg"))
    assert "Wavelength (nm)" in working_api.get(f"/v1/jobs/{job}/artifacts/{plot}").text


def test_a_bad_spec_is_refused_alike_when_submitted_and_when_validated(idle_api):
    api = idle_api()
    spec = {"dataset": upload(api), "targets": ["c1"], "models": [{"method": "plz"}]}
    answers = [api.post(path, json=spec) for path in ("/v1/jobs", "/v1/jobs/validate")]
    assert '"pls"' in refusal(answers[0], 422)
    assert answers[0].json() == answers[1].json()
    assert answers[0].json()["field"] == "models[0].method"
    assert api.get("/v1/jobs").json()["items"] == []


def test_a_validated_spec_can_be_submitted_as_it_is(idle_api):
    api = idle_api()
    validated = api.post("/v1/jobs/validate", json=PLAIN | {"dataset": upload(api)}).json()
    assert validated["estimate"]["seconds"] > 0
    assert status(api, submit(api, validated["spec"]))["kind"] == "calibration"


def test_a_spec_saved_on_windows_and_sent_by_plain_curl_is_read(idle_api):
    api = idle_api()
    content = json.dumps(PLAIN | {"dataset": upload(api)}).encode("utf-8-sig")
    as_form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert api.post("/v1/jobs", content=content, headers=as_form).status_code == 202
    assert "line 1 column" in refusal(api.post("/v1/jobs", content=b'{"a": }'), 400)


def test_a_queued_job_has_no_result_and_a_cancel_ends_a_long_poll(idle_api):
    api = idle_api()
    job = submit(api)
    assert status(api, job, wait=0.05)["state"] == "queued"
    refusal(api.get(f"/v1/jobs/{job}/result"), 409)
    refusal(api.delete(f"/v1/jobs/{job}"), 409)
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(status, api, job, 60)
        assert api.post(f"/v1/jobs/{job}/cancel").status_code == 202
        assert poll.result(30)["state"] == "cancelled"
    assert "cancelled" in refusal(api.get(f"/v1/jobs/{job}/result"), 409)


def test_a_repeated_key_gives_the_same_job_even_when_the_queue_is_full(idle_api):
    api, key = idle_api(max_waiting_jobs=1), {"Idempotency-Key": "monday"}
    spec = PLAIN | {"dataset": upload(api)}
    assert submit(api, spec, headers=key) == submit(api, spec, headers=key)
    assert "another spec" in refusal(
        api.post("/v1/jobs", json=spec | {"seed": 1}, headers=key), 422
    )
    full = api.post("/v1/jobs", json=spec)
    assert "CALQ_MAX_WAITING_JOBS" in refusal(full, 429)
    assert full.headers["Retry-After"]


def test_a_repeated_key_tells_of_a_cancel_that_the_worker_has_not_seen(idle_api, tmp_path):
    api, key = idle_api(), {"Idempotency-Key": "monday"}
    spec = PLAIN | {"dataset": upload(api)}
    job = submit(api, spec, headers=key)
    Store.open(tmp_path).work(job).claim(Lease(number=1, machine="", process=0, until=time() + 600))
    assert status(api, job)["state"] == "running"
    api.post(f"/v1/jobs/{job}/cancel")
    assert api.post("/v1/jobs", json=spec, headers=key).json()["state"] == "cancelled"


def test_a_job_that_is_deleted_during_a_long_poll_is_not_said_to_be_queued(idle_api, monkeypatch):
    api, other = idle_api(), idle_api()
    job = submit(api)

    def miss_the_ending(*_):
        other.post(f"/v1/jobs/{job}/cancel")
        other.delete(f"/v1/jobs/{job}")

    monkeypatch.setattr("calq_storage.jobs.Jobs.await_outcome", miss_the_ending)
    refusal(api.get(f"/v1/jobs/{job}?wait=1"), 404)


def test_long_polls_past_the_limit_are_refused_and_plain_ones_are_not(idle_api):
    api = idle_api(max_long_polls=1)
    job = submit(api)
    with ThreadPoolExecutor() as pool:
        polls = [pool.submit(api.get, f"/v1/jobs/{job}?wait=60") for _ in range(2)]
        until(lambda: any(poll.done() for poll in polls))
        assert status(api, job)["state"] == "queued"
        api.post(f"/v1/jobs/{job}/cancel")
    assert sorted(poll.result().status_code for poll in polls) == [200, 429]
