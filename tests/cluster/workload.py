"""Real jobs of many shards, and what the logs say was done for them."""

import re
from collections import defaultdict
from contextlib import suppress
from secrets import token_hex

import httpx

from tests.servers import until

_STORED = re.compile(r"job (\w+): attempt (\d+) stored shard (\w+)")


def long_spec(seed=0, chains=60):
    frog = {"method": "random_frog", "chains": chains, "iterations": 3000}
    return {"targets": ["c1"], "selection": [frog], "seed": seed}


def insistently(request):
    """The first answer that is not an outage's."""

    def answered():
        with suppress(httpx.TransportError):
            answer = request()
            assert answer.status_code != 500, answer.text
            return answer.status_code != 503 and answer

    return until(answered, 300, "an answer")


def submit_insistently(client, spec):
    key = {"Idempotency-Key": token_hex(8)}
    answer = insistently(lambda: client.post("/v1/jobs", json=spec, headers=key))
    assert answer.status_code == 202, answer.text
    return answer.json()["id"]


def stored_shards(log, job_id=None):
    """(job, attempt, key), for each time that a shard was computed and stored."""
    found = [(job, int(attempt), key) for job, attempt, key in _STORED.findall(log)]
    return [shard for shard in found if job_id in (None, shard[0])]


def redone(log):
    """For each (job, attempt), how many of its shards had been stored before."""
    counts, seen = defaultdict(int), set()
    for job, attempt, key in sorted(stored_shards(log)):
        counts[job, attempt] += (job, key) in seen
        seen.add((job, key))
    return counts
