"""docker-compose.yml: what it says, and how its cluster behaves."""

import json
import os
import signal

import psutil
import pytest
from redis import Redis

from tests.api.calls import PLAIN, assert_identical, ended, status, submit
from tests.cluster.compose import SECRETS, TOKEN, Cluster, compose_config, services
from tests.cluster.faulty import FATAL_SEED
from tests.cluster.workload import insistently, long_spec, stored_shards
from tests.needs import ROOT
from tests.servers import until


def test_every_service_is_checked_and_restarted_and_only_the_api_is_published():
    assert [name for name, service in services().items() if "ports" in service] == ["api"]
    for service in services().values():
        assert service["restart"] == "unless-stopped"
        assert service["healthcheck"]["test"][0] == "CMD"
        assert "container_name" not in service  # It would forbid --scale.


def test_every_service_but_the_api_is_only_on_a_network_that_the_machine_cannot_reach():
    private = json.loads(compose_config(SECRETS).stdout)["networks"]["default"]
    assert private["internal"]
    assert private["driver_opts"] == {"com.docker.network.bridge.inhibit_ipv4": "true"}
    for name, service in services().items():
        assert set(service["networks"]) == {"default", *(["published"] if name == "api" else [])}


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    checked = compose_config({name: value for name, value in SECRETS.items() if name != secret})
    assert checked.returncode != 0
    assert f"Set {secret} in .env" in checked.stderr


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), dict.fromkeys(services(), 1))
    cluster.processes["worker-0"].environment["CALQ_MAX_ATTEMPTS"] = "2"
    cluster.processes["scheduler-0"].environment[
        "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"
    ] = "0"
    cluster.processes["dask-worker-0"].command.append("--preload=tests.cluster.faulty")
    cluster.processes["dask-worker-0"].environment["PYTHONPATH"] = os.pathsep.join(
        [str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])]
    )
    with cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    running.await_ready()
    return running


def test_every_health_check_passes_and_every_port_is_on_loopback(cluster):
    for name, process in cluster.processes.items():
        until(lambda name=name: cluster.healthy(name), what=name)
        sockets = psutil.Process(process.pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}, name


def test_a_job_gives_what_the_library_gives_and_no_log_holds_a_secret(cluster):
    spec = long_spec(chains=6)
    job = submit(cluster.client(), spec)
    assert_identical(cluster.client(), job, spec)
    for service in ("api", "worker", "dask-worker"):
        assert f"job {job}" in cluster.logs(service)
        assert not any(secret in cluster.logs(service) for secret in (TOKEN, *SECRETS.values()))


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("redis-0", "broker: "),
        ("dask-worker-0", "dask: the scheduler has no workers"),
        ("scheduler-0", "dask: the scheduler does not answer"),
        ("worker-0", "worker: "),
        ("s3-0", "store: "),
    ],
)
def test_readyz_names_the_part_that_is_down(cluster, name, said):
    with cluster.without(name):
        until(lambda: said in cluster.client().get("/readyz").text, what=said)
        assert cluster.client().get("/healthz").status_code == 200


def test_jobs_are_accepted_and_run_while_redis_is_frozen(cluster):
    client = cluster.client()
    cluster.processes["redis-0"].signal(signal.SIGSTOP)
    try:
        assert_identical(client, submit(client, timeout=20), PLAIN)
    finally:
        cluster.processes["redis-0"].signal(signal.SIGCONT)


def test_the_worker_consumes_again_after_redis_restarts(cluster):
    cluster.kill("redis-0")
    cluster.await_ready()
    submit(cluster.client())
    with Redis.from_url(cluster.environment("worker")["CALQ_BROKER"]) as redis:
        until(lambda: any(client["cmd"] == "brpop" for client in redis.client_list()))
        until(lambda: redis.llen("calq") == 0)


def test_a_cancelled_job_frees_its_core_after_the_shard_that_is_running(cluster):
    client = cluster.client()
    job = submit(client, long_spec(chains=1000))
    until(lambda: status(client, job)["progress"]["done"])
    client.post(f"/v1/jobs/{job}/cancel")
    before = len(stored_shards(cluster.logs("dask-worker"), job))
    assert ended(client, submit(client))["state"] == "succeeded"
    assert len(stored_shards(cluster.logs("dask-worker"), job)) <= before + 1


def test_a_job_that_keeps_killing_its_dask_worker_fails_with_the_reason(cluster):
    client = cluster.client()
    fatal = submit(client, PLAIN | {"seed": FATAL_SEED})
    assert "keeps killing its Dask workers" in ended(client, fatal)["error"]
    assert insistently(lambda: client.get("/readyz")).status_code == 200
    assert_identical(client, submit(client), PLAIN)
