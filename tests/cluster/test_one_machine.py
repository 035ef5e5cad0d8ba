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
from tests.api.calls import PLAIN, assert_identical, refusal, submit, table, undisturbed, upload
from tests.cluster.faulty import FATAL_SEED
from tests.cluster.workload import long_spec, redone, stored_shards
from tests.needs import lacking, program
from tests.servers import CALQ, Process, calq_server, until

SPEC = long_spec()
# No test may pass by waiting for a lease to lapse.
SETTINGS = {"log_level": "DEBUG", "threads": 2, "lease_seconds": 3600}


def test_serve_resumes_after_kill_9_and_after_sigterm(tmp_path):
    with calq_server(tmp_path, **SETTINGS) as server:
        job = submit(server.client(), SPEC)
        server.kill()  # Straight after the 202.
        for stop, shards in ((signal.SIGKILL, 3), (signal.SIGTERM, 7)):
            server.start()
            until(lambda shards=shards: len(stored_shards(server.log)) >= shards)
            server.signal(stop)
            assert server.popen.wait(30) == (0 if stop == signal.SIGTERM else -stop)
        assert not Store.open(server.store).work(job).latest_lease().held
        server.start()
        assert_identical(server.client(), job, SPEC)
    assert len(redone(server.log)) >= 3
    assert sum(redone(server.log).values()) == 0


def test_two_servers_share_a_folder_and_one_takes_the_jobs_that_the_other_hands_back(tmp_path):
    with calq_server(tmp_path, **SETTINGS) as one, calq_server(tmp_path, **SETTINGS) as two:
        job = submit(one.client(), SPEC)
        holder = until(lambda: next((each for each in (one, two) if stored_shards(each.log)), None))
        holder.signal(signal.SIGTERM)
        other = two if holder is one else one
        assert_identical(other.client(), job, SPEC)
        assert f"job {job}: attempt 2 starts" in other.log


def test_an_interrupted_run_resumes_and_an_unrelated_one_leaves_it_alone(tmp_path):
    (tmp_path / "mixtures.csv").write_bytes(table())
    store = Store.open(tmp_path / "store")

    def run(name, spec):
        (tmp_path / name).write_text(json.dumps(spec))
        command = [*CALQ, "run", "mixtures.csv", "--spec", name, "--json"]
        settings = {"CALQ_STORE": store.objects.location, "CALQ_LEASE_SECONDS": 3600}
        return Process(command, tmp_path / f"{name}.log", settings, cwd=tmp_path).start()

    first = run("long.json", SPEC)
    try:
        [job] = first.wait_for(store.jobs.open_ids)
        first.wait_for(lambda: len(store.work(job).shard_keys()) >= 3)
    finally:
        first.kill()
    assert run("plain.json", PLAIN).popen.wait(180) == 0
    assert store.work(job).latest_lease().number == 1

    assert run("long.json", SPEC).popen.wait(300) == 0
    assert len(store.jobs.page(10, None)[0]) == 2
    attempt = store.jobs.outcome(job).attempt
    assert attempt.startswith("2-")
    result = json.loads(store.results(job, attempt).result())
    assert result == json.loads(json.dumps(undisturbed(SPEC).result))


def test_a_job_that_keeps_killing_the_server_fails_with_the_reason(tmp_path):
    launcher = [sys.executable, "-m", "tests.cluster.faulty"]
    with calq_server(tmp_path, launcher=launcher, max_attempts=2, **SETTINGS) as server:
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
def small_disk(tmp_path):
    """A server whose store and temporary files lie on 8 MB that only it has mounted."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mounting = [program("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    mounting += ['mount -t tmpfs -o size=8m tmpfs "$0" && TMPDIR="$0" exec "$@"', disk]
    if subprocess.run([*mounting, "true"], capture_output=True).returncode:
        lacking("needs the right to mount a tmpfs in a namespace of its own")
    with calq_server(tmp_path, launcher=[*mounting, *CALQ], store=disk, **SETTINGS) as server:
        yield server, Path(f"/proc/{server.pid}/root{disk}")


def test_a_full_disk_fails_requests_clearly_and_jobs_go_on_when_there_is_room(small_disk):
    server, disk = small_disk
    api = server.client()
    dataset = upload(api)
    earlier, running = submit(api), submit(api, SPEC)
    assert_identical(api, earlier, PLAIN)

    def fill():
        with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
            for _ in range(4096):
                ballast.write(bytes(4096))
        return f"job {running}: The disk that holds the store" in server.log

    until(fill)
    for content in (table(seed=1), table(200, seed=1)):  # The second is spooled to a file first.
        fill()
        assert "full" in refusal(api.post("/v1/datasets", files={"file": ("a.csv", content)}), 507)
    assert "full" in refusal(api.post("/v1/jobs", json=PLAIN | {"dataset": dataset}), 507)
    assert_identical(api, earlier, PLAIN)

    (disk / "ballast").unlink()
    assert_identical(api, running, SPEC)
    assert [job["id"] for job in api.get("/v1/jobs").json()["items"]] == [running, earlier]
    assert [each["id"] for each in api.get("/v1/datasets").json()["items"]] == [dataset]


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
