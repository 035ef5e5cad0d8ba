import statistics
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.api.calls import PLAIN, ended, submit, upload
from tests.servers import calq_server

CLIENTS, JOBS, WARM_UP = 50, 500, 150


def test_500_jobs_from_50_clients_all_succeed_in_steady_memory(tmp_path):
    with calq_server(tmp_path) as server:
        spec, process = PLAIN | {"dataset": upload(server.client())}, psutil.Process(server.pid)

        def run_jobs(seeds):
            """Every call asserts its status code, so none is a 5xx."""
            done = []
            with server.client() as client:
                for seed in seeds:
                    key = {"Idempotency-Key": str(seed)}
                    job, again = (submit(client, spec | {"seed": seed}, headers=key) for _ in "12")
                    assert job == again
                    assert ended(client, job)["state"] == "succeeded"
                    done.append((job, process.memory_info().rss / 2**20))
            return done

        def run_all(seeds):
            with ThreadPoolExecutor(CLIENTS) as pool:
                shares = pool.map(run_jobs, (seeds[start::CLIENTS] for start in range(CLIENTS)))
                return dict(sorted(pair for share in shares for pair in share))

        run_all(range(JOBS, JOBS + WARM_UP))
        memory = run_all(range(JOBS))
        listed = server.client().get("/v1/jobs", params={"limit": JOBS}).json()["items"]

    assert {job["id"] for job in listed} == set(memory)
    assert len(memory) == JOBS
    megabytes = list(memory.values())
    first, last = statistics.median(megabytes[:100]), statistics.median(megabytes[-100:])
    print(f"\nResident memory: {first:.0f} MiB in the first 100 jobs, {last:.0f} in the last 100")
    assert last < 1.05 * first
    assert "Traceback" not in server.log
