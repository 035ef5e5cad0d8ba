"""schemathesis against a real server: no 5xx, and no answer that the OpenAPI document denies."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings

from tests.api.calls import ended, submit, table, upload
from tests.servers import calq_server

SECRET = "a-secret-for-tests-only"
AUTHORISED = {"Authorization": f"Bearer {SECRET}"}
EXAMPLES = int(os.environ.get("CALQ_TEST_EXAMPLES", 15))
# A spec that fits the schema is still refused if it does not fit its dataset.
CHECKS = ["--checks=all", "--exclude-checks=positive_data_acceptance"]
PHASES = os.environ.get("CALQ_TEST_PHASES", "fuzzing,stateful")  # "coverage" adds a minute.


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openapi")
    with calq_server(folder, tokens=f"tester:{SECRET}", max_job_seconds=2) as server:
        yield server


@pytest.fixture(scope="module")
def schema(server):
    return schemathesis.openapi.from_url(f"{server.url}/openapi.json", wait_for_schema=60)


@pytest.fixture
def known(server):
    """Things that exist, so that requests get past the 404. A DELETE may have taken the last."""
    with server.client(headers=AUTHORISED) as api:
        job = ended(api, submit(api))["id"]
        result = api.get(f"/v1/jobs/{job}/result").json()
        model = result["targets"]["c1"]["best"]["model_id"]
        return {"dataset_id": upload(api), "job_id": job, "model_id": model, "name": "metrics.csv"}


@pytest.mark.parametrize("ids", ["known", "made up"])
def test_every_operation_keeps_to_the_document(server, known, ids, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += [*CHECKS, f"--header=Authorization: Bearer {SECRET}"]
    command += [f"--max-examples={EXAMPLES}", "--seed=0", "--suppress-health-check=all"]
    command += [f"--phases={PHASES}", "--request-timeout=120", "--generation-database=none"]
    if ids == "known":
        lines = [f'"path.{name}" = "{value}"' for name, value in known.items()]
        (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        command.append("--exclude-method=DELETE")
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-8000:] + run.stderr[-2000:]
    assert "Traceback" not in server.log


def test_generated_specs_on_a_real_dataset_are_estimated_or_refused(schema, known):
    @given(schema["/v1/jobs/validate"]["POST"].as_strategy())
    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
    def validate(case):
        case.body |= {"dataset": known["dataset_id"], "targets": ["c1"]}
        assert case.call(headers=AUTHORISED, timeout=120).status_code in (200, 422)

    validate()


def test_real_uploads_and_predictions_keep_to_the_document(server, schema, known):
    with server.client(headers=AUTHORISED) as api:
        model = api.get(f"/v1/models/{known['model_id']}").content
        for path, file in {
            "/v1/datasets": ("a.csv", table()),
            "/v1/models": ("a.calq", model),
            "/v1/models/{model_id}/predictions": ("a.csv", table()),
        }.items():
            answer = api.post(path.format(**known), files={"file": file})
            assert answer.is_success
            answer.request.read()
            schema[path]["POST"].validate_response(answer)
