"""`calq serve` and `calq run` on a folder, when they are killed, share it, or fill its disk."""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from calq_storage import Store
from tests.api.calls import (
    PLAIN,
    assert_identical,
    refusal,
    status,
    submit,
    table,
    undisturbed,
    upload,
)
from tests.cluster.faulty import FATAL_SEED, FAULTY_CALQ
from tests.cluster.workload import long_spec, redone, stored_shards
from tests.needs import lacking, program
from tests.servers import Process, calq_server, until

SPEC = long_spec(chains=40)
# No test may pass by waiting for a lease to lapse.
SETTINGS = {"log_level": "DEBUG", "threads": 2, "lease_seconds": 3600}


@pytest.fixture
def ration(tmp_path):
    """Until this file is removed, a process that is given it stores three shards and no more."""
    (file := tmp_path / "ration").write_text("3")
    return file


def test_serve_resumes_after_kill_9_and_after_sigterm(tmp_path, ration):
    ration.write_text("0")
    with calq_server(tmp_path, launcher=FAULTY_CALQ, test_ration=ration, **SETTINGS) as server:
        job = submit(server.client(), SPEC)
        server.kill()  # Straight after the 202.
        ration.write_text("3")
        for stop, shards in ((signal.SIGKILL, 3), (signal.SIGTERM, 6)):
            server.start()
            until(lambda shards=shards: len(stored_shards(server.log)) == shards)
            server.signal(stop)
            assert server.popen.wait(30) == (0 if stop == signal.SIGTERM else -stop)
        assert not Store.open(server.store).work(job).latest_lease().held
        ration.unlink()
        server.start()
        assert_identical(server.client(), job, SPEC)
    assert len(redone(server.log)) == 3
    assert sum(redone(server.log).values()) == 0


def test_two_servers_share_a_folder_and_one_takes_what_the_other_hands_back(tmp_path, ration):
    with calq_server(tmp_path, launcher=FAULTY_CALQ, test_ration=ration, **SETTINGS) as holder:
        job = submit(holder.client(), SPEC)
        until(lambda: stored_shards(holder.log))
        with calq_server(tmp_path, **SETTINGS) as other:
            assert status(other.client(), job)["state"] == "running"
            holder.signal(signal.SIGTERM)
            assert_identical(other.client(), job, SPEC)
    assert f"job {job}: attempt 2 starts" in other.log


def test_an_interrupted_run_resumes_and_an_unrelated_one_leaves_it_alone(tmp_path, ration):
    (tmp_path / "mixtures.csv").write_bytes(table())
    store = Store.open(tmp_path / "store")

    def run(name, spec):
        (tmp_path / name).write_text(json.dumps(spec))
        command = [*FAULTY_CALQ, "run", "mixtures.csv", "--spec", name, "--json"]
        settings = {"CALQ_STORE": store.objects.location, "CALQ_LEASE_SECONDS": 3600}
        settings["CALQ_TEST_RATION"] = ration
        return Process(command, tmp_path / f"{name}.log", settings, cwd=tmp_path).start()

    first = run("long.json", SPEC)
    try:
        [job] = first.wait_for(store.jobs.open_ids)
        first.wait_for(lambda: len(store.work(job).shard_keys()) >= 3)
    finally:
        first.kill()
    ration.unlink()
    assert run("plain.json", PLAIN).popen.wait(180) == 0
    assert store.work(job).latest_lease().number == 1

    assert run("long.json", SPEC).popen.wait(300) == 0
    assert len(store.jobs.page(10, None)[0]) == 2
    attempt = store.jobs.outcome(job).attempt
    assert attempt.startswith("2-")
    result = json.loads(store.results(job, attempt).result())
    assert result == json.loads(json.dumps(undisturbed(SPEC).result))


def test_a_job_that_keeps_killing_the_server_fails_with_the_reason(tmp_path):
    with calq_server(tmp_path, launcher=FAULTY_CALQ, max_attempts=2, **SETTINGS) as server:
        with suppress(httpx.TransportError):
            submit(server.client(), PLAIN | {"seed": FATAL_SEED})
        assert server.popen.wait(120) == -signal.SIGKILL
        assert Process.start(server).popen.wait(120) == -signal.SIGKILL
        server.start()
        [fatal] = server.client().get("/v1/jobs").json()["items"]
        error = server.client().get(f"/v1/jobs/{fatal['id']}?wait=60").json()["error"]
        assert "2 attempts" in error
        assert "worker died" in error
        assert_identical(server.client(), submit(server.client()), PLAIN)


@pytest.fixture
def small_disk(tmp_path, ration):
    """A server whose store and temporary files lie on 8 MB that only it has mounted."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mounting = [program("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    mounting += ['mount -t tmpfs -o size=8m tmpfs "$0" && TMPDIR="$0" exec "$@"', disk]
    if subprocess.run([*mounting, "true"], capture_output=True).returncode:
        lacking("needs the right to mount a tmpfs in a namespace of its own")
    launcher = [*mounting, *FAULTY_CALQ]
    with calq_server(
        tmp_path, launcher=launcher, store=disk, test_ration=ration, **SETTINGS
    ) as server:
        yield server, Path(f"/proc/{server.pid}/root{disk}")


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        for _ in range(4096):
            ballast.write(bytes(4096))


def test_a_full_disk_fails_requests_clearly_and_jobs_go_on_when_there_is_room(small_disk, ration):
    server, disk = small_disk
    api = server.client()
    ration.unlink()
    dataset, earlier = upload(api), submit(api)
    assert_identical(api, earlier, PLAIN)
    ration.write_text("0")
    running = submit(api, SPEC)
    until(lambda: status(api, running)["state"] == "running")

    fill(disk)
    ration.unlink()
    until(lambda: fill(disk) or f"job {running}: The disk that holds the store" in server.log)
    until(lambda: fill(disk) or "store: it is full" in api.get("/readyz").text)
    for content in (table(seed=1), table(200, seed=1)):  # The second is spooled to a file first.
        fill(disk)
        assert "full" in refusal(api.post("/v1/datasets", files={"file": ("a.csv", content)}), 507)
    assert "full" in refusal(api.post("/v1/jobs", json=PLAIN | {"dataset": dataset}), 507)
    assert_identical(api, earlier, PLAIN)

    (disk / "ballast").unlink()
    assert_identical(api, running, SPEC)
    assert [job["id"] for job in api.get("/v1/jobs").json()["items"]] == [running, earlier]
    assert [each["id"] for each in api.get("/v1/datasets").json()["items"]] == [dataset]


def test_a_job_whose_shards_fill_the_disk_can_be_cancelled(small_disk):
    server, disk = small_disk
    api = server.client()
    job = submit(api, SPEC)
    until(lambda: len(stored_shards(server.log)) == 3)
    until(lambda: fill(disk) or "store: it is full" in api.get("/readyz").text)
    assert api.post(f"/v1/jobs/{job}/cancel").json()["state"] == "cancelled"


_LOOPBACK_ONLY = """
import sys

def refuse_others(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        if arguments[1][0] != "127.0.0.1":
            print("FOREIGN", event, arguments[1], flush=True)
            raise PermissionError

sys.addaudithook(refuse_others)
from calq_cli.main import main
main()
"""


def test_serve_binds_and_reaches_nothing_but_loopback(tmp_path):
    with calq_server(tmp_path, launcher=[sys.executable, "-c", _LOOPBACK_ONLY]) as server:
        assert_identical(server.client(), submit(server.client()), PLAIN)
    assert "FOREIGN" not in server.log
