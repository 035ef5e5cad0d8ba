import re

from prometheus_client.parser import text_string_to_metric_families

from calq_api import schemas
from calq_tasks.schema import spec_schema
from tests.api.calls import refusal, submit
from tests.servers import until


def test_readyz_names_each_part_that_is_down_and_no_address(idle_api, working_api):
    def down():
        raise ConnectionError("redis://:password@10.0.0.1")

    detail = refusal(idle_api(checks={"broker": down}).get("/readyz"), 503)
    assert detail == "Not ready. worker: none is running; broker: it does not answer."
    until(lambda: working_api.get("/readyz").is_success)
    assert working_api.get("/readyz").json()["parts"] == ["store", "worker", "dask"]


def test_metrics_count_jobs_and_requests(idle_api):
    api = idle_api()
    submit(api)
    api.get("/a/path/that/is/no/label")
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(api.get("/metrics").text)
        for sample in family.samples
    }
    assert (samples["calq_jobs_unfinished",], samples["calq_workers",]) == (1, 0)
    assert samples["calq_http_request_seconds_count", "jobs.submit_job", "202"] == 1
    assert samples["calq_http_request_seconds_count", "unknown", "404"] == 1


def test_no_schema_of_the_api_shares_its_name_with_one_of_a_spec():
    assert not spec_schema()["$defs"].keys() & vars(schemas).keys()


def test_the_docs_page_needs_no_other_server(idle_api):
    api = idle_api()
    assets = re.findall(r'(?:src|href)="([^"]+)"', api.get("/docs").text)
    assert len(assets) >= 3
    assert all(asset.startswith("/docs/") and api.get(asset).is_success for asset in assets)
