"""Each part of the compose cluster dies, in a seeded order, while jobs run.

CALQ_TEST_FAULTS sets how many faults there are, and CALQ_TEST_SEED their order.
"""

import os
import re
import signal
import time
from collections import Counter
from itertools import count
from random import Random

from tests.api.calls import assert_identical, upload
from tests.cluster.compose import THREADS, Cluster
from tests.cluster.workload import insistently, long_spec, redone, stored_shards, submit_insistently
from tests.servers import until

COPIES = {"s3": 1, "redis": 1, "scheduler": 1, "dask-worker": 2, "worker": 2, "api": 1}
FAULTS = [*COPIES, "freeze"]
IN_FLIGHT = 2 * THREADS * COPIES["dask-worker"]
AT_ONCE = 2


class Storm:
    def __init__(self, cluster, random):
        self.cluster, self.random, self.client = cluster, random, cluster.client()
        self.dataset = upload(self.client)
        self.accepted = {}
        self.unfinished = []
        self.dask_workers_killed_during = Counter()
        self._numbers = count()

    def status(self, job):
        answer = insistently(lambda: self.client.get(f"/v1/jobs/{job}"))
        assert answer.status_code == 200, f"job {job} was lost: {answer.text}"
        return answer.json()

    def top_up(self):
        self.unfinished = [job for job in self.unfinished if not self.status(job)["ended"]]
        while len(self.unfinished) < AT_ONCE:
            spec = long_spec(seed=next(self._numbers) % 2) | {"dataset": self.dataset}
            job = submit_insistently(self.client, spec)
            self.accepted[job] = spec
            self.unfinished.append(job)

    def await_work(self):
        """Until new shards are being stored, so that the next fault meets running jobs."""
        before = len(stored_shards(self.cluster.logs("dask-worker")))

        def working():
            self.top_up()
            return len(stored_shards(self.cluster.logs("dask-worker"))) >= before + 4

        until(working, 300, f"jobs to go on; see {self.cluster.folder}")

    def holder(self):
        """(worker, job, attempt) of a job that is running and is not about to end."""
        self.top_up()
        for job in self.unfinished:
            status, attempts = self.status(job), self.attempts(job)
            if attempts and status["state"] == "running" and status["progress"]["fraction"] < 0.8:
                return attempts[max(attempts)], job, max(attempts)
        return None

    def attempts(self, job):
        return {
            int(number): name
            for name, process in self.cluster.processes.items()
            for number in re.findall(rf"job {job}: attempt (\d+) starts", process.log)
        }

    def strike(self, fault):
        if fault == "freeze":
            return until(self.freeze, 900, "a takeover")
        if fault == "worker":
            name = until(self.holder, 300)[0]
        else:
            name = f"{fault}-{self.random.randrange(COPIES[fault])}"
        if fault == "dask-worker":
            self.dask_workers_killed_during.update(self.unfinished)
        until(lambda: self.cluster.processes[name].alive)
        with self.cluster.without(name):
            time.sleep(self.random.uniform(0, 2))

    def freeze(self):
        """Whether another worker took over. The job may have ended just before the signal."""
        name, job, attempt = until(self.holder, 300)
        self.cluster.processes[name].signal(signal.SIGSTOP)
        until(lambda: max(self.attempts(job)) > attempt or self.status(job)["ended"], 300, job)
        self.cluster.processes[name].signal(signal.SIGCONT)
        return max(self.attempts(job)) > attempt


def test_no_job_is_lost_or_changed_and_only_work_in_flight_is_redone(tmp_path):
    wanted = int(os.environ.get("CALQ_TEST_FAULTS", len(FAULTS)))
    random = Random(int(os.environ.get("CALQ_TEST_SEED", 0)))
    rounds = (random.sample(FAULTS, len(FAULTS)) for _ in range(wanted))
    faults = [fault for shuffled in rounds for fault in shuffled][:wanted]

    with Cluster(tmp_path, COPIES) as cluster:
        cluster.await_ready()
        storm = Storm(cluster, random)
        for fault in faults:
            storm.await_work()
            storm.strike(fault)
        cluster.await_ready()
        for job, spec in storm.accepted.items():
            assert_identical(storm.client, job, spec)
        listed = storm.client.get("/v1/jobs", params={"limit": 500}).json()["items"]
        assert {job["id"] for job in listed} == set(storm.accepted)

    log = cluster.logs("dask-worker")
    repeats = redone(log)
    for (job, attempt), shards in repeats.items():
        interruptions = (attempt > 1) + storm.dask_workers_killed_during[job]
        assert shards <= IN_FLIGHT * interruptions, f"job {job}, attempt {attempt}"
    assert any(attempt > 1 for _, attempt in repeats), "no fault interrupted a job"
    print(
        f"\n{len(faults)} faults {dict(Counter(faults))}; {len(listed)} jobs, all identical, in "
        f"{len(repeats)} attempts; {sum(repeats.values())} of {len(stored_shards(log))} stored "
        "shards were stored twice"
    )
