"""Queue, leases, retries, fairness and cancelling, with a real Celery worker and Dask cluster."""

import gc
import json
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import Client
from distributed.scheduler import TaskGroup

from calq_storage import Store
from calq_storage.results import Results
from calq_storage.settings import Settings
from calq_storage.work import Work
from calq_workers import remote, sweeper
from calq_workers.embedded import EmbeddedStack
from calq_workers.lease import next_lease
from tests.servers import until
from tests.storage.records import outcome
from tests.workers import scripted
from tests.workers.scripted import gates, runs, scripted_job, started


@pytest.fixture(autouse=True)
def scripted_jobs(monkeypatch):
    monkeypatch.setattr("calq_tasks.job.run_job", scripted.run_job)
    for module in ("attempt", "embedded"):
        monkeypatch.setattr(f"calq_workers.{module}.compile_kernels", lambda: None)
    runs.clear()
    gates.clear()
    yield
    for gate in gates.values():
        gate.set()


@pytest.fixture
def store(tmp_path):
    return Store.open(tmp_path)


@pytest.fixture
def working(tmp_path):
    @contextmanager
    def start(only_job=False, threads=2, **settings):
        given = Settings(store=str(tmp_path), threads=threads, **settings)
        with EmbeddedStack(given, only_job) as stack:

            def submit(job):
                stack.wake(stack.store.jobs.submit(job).id)
                return job

            yield submit

    return start


def ending(store, job):
    return until(lambda: store.jobs.outcome(job.id))


def numbers(store, job):
    ended = ending(store, job)
    assert ended.state == "succeeded", ended.error
    return json.loads(store.results(job.id, ended.attempt).result())["numbers"]


def test_a_message_alone_starts_a_job_and_outputs_come_in_order(store, working, monkeypatch):
    monkeypatch.setattr(sweeper.Sweeper, "sweep", lambda self: None)
    with working() as submit:
        job = submit(scripted_job(["gated", *["pass"] * 39]))
        until(lambda: started(0) == 40)
        gates[0].set()
        assert numbers(store, job) == list(range(40))
        until(lambda: store.objects.children("work") == [])
    assert set(runs.values()) == {1}


def test_a_job_with_no_message_or_half_submitted_is_swept_up(store, working):
    silent, half = store.jobs.submit(scripted_job(["pass"])), scripted_job(["pass"], seed=1)
    store.objects.put({f"open/{half.id}": half.to_bytes()})
    with working():
        assert numbers(store, silent) == numbers(store, half) == [0]
    assert store.jobs.get(half.id) == half


def test_two_workers_and_doubled_messages_run_each_shard_once(store, working):
    with working() as first, working() as second:
        jobs = [scripted_job(["pass"] * 5, seed) for seed in range(10)]
        for job in jobs:
            first(second(first(job)))
        assert all(numbers(store, job) == list(range(5)) for job in jobs)
    assert set(runs.values()) == {1}


def test_dask_keeps_no_record_for_each_job(store, working):
    def groups():
        gc.collect()
        return sum(type(each) is TaskGroup for each in gc.get_objects())

    with working() as submit:
        numbers(store, submit(scripted_job(["pass"])))
        before = groups()
        for seed in range(10):
            numbers(store, submit(scripted_job(["pass"], seed)))
            time.sleep(0.05)  # For the scheduler to fall idle.
        assert groups() <= before


def test_only_job_adopts_no_other(store, working):
    other = store.jobs.submit(scripted_job(["pass"], seed=1))
    with working(only_job=True) as submit:
        assert numbers(store, submit(scripted_job(["flaky"]))) == [0]
    assert started(1) == 0
    assert list(store.jobs.unfinished()) == [other]


def test_only_job_drops_the_shards_of_a_job_that_was_cancelled_while_nothing_ran(store, working):
    job = store.jobs.submit(scripted_job(["pass"]))
    store.work(job.id).put_shard("key", b"outputs")
    store.jobs.end(job.id, outcome("cancelled"))
    with working(only_job=True):
        assert store.objects.children("work") == []


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_nothing_is_imported_from_a_folder_that_another_user_made(working, tmp_path, monkeypatch):
    (planted := tmp_path / "shared" / "dask-scratch-space").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(planted.parent))
    with working():
        added = [Path(each) for each in sys.path if each.startswith(str(planted.parent))]
        tops = {planted.parent / each.relative_to(planted.parent).parts[0] for each in added}
        assert planted not in tops
        assert all(top.stat().st_mode & 0o777 == 0o700 for top in tops)


def test_bad_input_fails_at_once_with_its_message(store, working):
    with working() as submit:
        ended = ending(store, submit(scripted_job(["refuse"])))
    assert (ended.state, ended.error, started(0)) == ("failed", "Row 3 is flat.", 1)


def test_a_lasting_fault_fails_after_the_stated_attempts_and_harms_no_other(store, working):
    with working(max_attempts=3) as submit:
        bad, good = submit(scripted_job(["crash"])), submit(scripted_job(["pass"], seed=1))
        assert "3 attempts" in ending(store, bad).error
        assert "ZeroDivisionError: a bug" in ending(store, bad).error
        assert numbers(store, good) == [0]
    assert started(0) == 3


def test_an_outage_never_counts_towards_the_limit(store, working):
    with working(max_attempts=1) as submit:
        assert numbers(store, submit(scripted_job(["outage"]))) == [0]
    assert started(0) == 4


def test_a_job_that_is_handed_back_resumes_from_its_sound_shards(store, working):
    job = scripted_job([*["pass"] * 6, "gated"])
    with working(lease_seconds=3600) as submit:
        submit(job)
        until(lambda: len(store.work(job.id).shard_keys()) == 6 and started(0) == 7)
    store.work(job.id).put_shard(min(store.work(job.id).shard_keys()), b"cut short by a power cut")
    with working():
        until(lambda: started(0) == 9)
        gates[0].set()
        assert numbers(store, job) == list(range(7))
    assert started(0) == 9  # The one in flight and the damaged one ran twice.


def test_a_live_lease_is_respected_until_it_lapses(store, working):
    job = store.jobs.submit(scripted_job(["pass"]))
    elsewhere = next_lease(None, 0, seconds=2).model_copy(update={"machine": "another"})
    store.work(job.id).claim(elsewhere)
    with working():
        assert ending(store, job).ended.timestamp() > elsewhere.until


def test_a_holder_that_sees_a_higher_lease_stops_and_ends_nothing(store, working, caplog):
    caplog.set_level("INFO", "calq_workers")
    with working() as submit:
        job = submit(scripted_job(["gated"]))
        until(lambda: started(0))
        work = store.work(job.id)
        work.claim(next_lease(work.latest_lease(), 0, seconds=3600))
        gates[0].set()
        until(lambda: f"job {job.id}: stopped here" in caplog.text)
    assert store.jobs.outcome(job.id) is None


def test_no_shard_of_an_attempt_starts_after_a_takeover(store, working, monkeypatch):
    monkeypatch.setattr("calq_workers.lease._BEAT_SECONDS", 3600)  # As if its holder were frozen.
    with working(threads=1) as submit:
        job = submit(scripted_job(["gated"] * 3))
        until(lambda: started(0))
        work = store.work(job.id)
        work.claim(next_lease(work.latest_lease(), 0, seconds=3600))
        gates[0].set()
        assert numbers(store, submit(scripted_job(["pass"], seed=1, seconds=3600))) == [0]
    assert started(0) == 1


def test_a_holder_stops_after_a_cancel_that_died_before_closing_the_job(store, working, caplog):
    caplog.set_level("INFO", "calq_workers")
    with working() as submit:
        job = submit(scripted_job(["gated"]))
        until(lambda: started(0))
        store.objects.create(f"outcomes/{job.id}", outcome("cancelled").to_bytes())
        until(lambda: f"job {job.id}: stopped here" in caplog.text)
    assert not store.jobs.is_open(job.id)


def test_shards_stored_while_a_job_is_being_taken_over_are_kept(store, working, monkeypatch):
    job = scripted_job(["pass", "gated"])
    work, claim = store.work(job.id), Work.claim
    with working() as submit:
        submit(job)
        until(lambda: len(work.shard_keys()) == 1 and started(0) == 2)
    [key] = work.shard_keys()
    [late] = work.get_shards([key])
    store.objects.delete(f"work/{job.id}/shards/{key}")
    monkeypatch.setattr(Work, "claim", lambda *given: work.put_shard(key, late) or claim(*given))
    gates[0].set()
    with working():
        assert numbers(store, job) == [0, 1]
    assert runs[0, 0] == 1


def test_a_job_that_is_deleted_while_its_result_is_written_leaves_none(
    store, working, monkeypatch, caplog
):
    caplog.set_level("INFO", "calq_workers")
    job, write = scripted_job(["pass"]), Results.write

    def delete_and_write(*given):
        store.jobs.end(job.id, outcome("cancelled"))
        store.jobs.delete(job)
        write(*given)

    monkeypatch.setattr(Results, "write", delete_and_write)
    with working() as submit:
        submit(job)
        until(lambda: f"job {job.id}: stopped here" in caplog.text or "succeeded" in caplog.text)
    assert [*store.objects.walk("results"), *store.objects.walk("outcomes")] == []


def test_a_job_whose_dataset_was_deleted_as_it_was_submitted_says_so(store, working):
    with working() as submit:
        assert "There is no dataset" in ending(store, submit(scripted_job(["load"]))).error


def test_no_shard_starts_after_a_cancel(store, working):
    with working() as submit:
        job = submit(scripted_job(["gated"] * 50))
        until(lambda: started(0) == 2)
        store.jobs.end(job.id, outcome("cancelled"))
        gates[0].set()
        assert numbers(store, submit(scripted_job(["pass"], seed=1))) == [0]
        until(lambda: store.objects.children("work") == [])
    assert started(0) == 2
    assert ending(store, job).state == "cancelled"


def test_long_jobs_queue_and_leave_room_for_a_quick_one(store, working):
    with working(threads=4, job_threads=3) as submit:
        long = [submit(scripted_job(["gated"], seed, seconds=3600)) for seed in range(6)]
        until(lambda: len(runs) == 2)
        assert numbers(store, submit(scripted_job(["pass"], seed=9))) == [0]
        assert len(runs) == 3
        for seed in range(6):
            gates[seed].set()
        assert all(numbers(store, job) == [0] for job in long)


def test_a_quick_job_overtakes_the_shards_of_a_long_one(store, working, monkeypatch):
    send, sent_for = Client.submit, set()

    def send_and_note(client, *arguments, key, **options):
        future = send(client, *arguments, key=key, **options)
        sent_for.add(key[1])
        return future

    monkeypatch.setattr(Client, "submit", send_and_note)
    with working(threads=1) as submit:
        long = submit(scripted_job(["gated"] * 100, seconds=3600))
        until(lambda: started(0))
        quick = submit(scripted_job(["gated"], seed=1))
        until(lambda: quick.id in sent_for)
        gates[0].set()
        until(lambda: started(1))
        assert started(0) <= 10
        gates[1].set()
        assert numbers(store, long) == list(range(100))


def test_progress_is_published_while_a_job_runs(store, working):
    with working() as submit:
        job = submit(scripted_job(["pass", "pass", "pass", "gated"], seconds=8))
        until(lambda: (lease := store.work(job.id).latest_lease()) and lease.progress.done == 3)
        progress = store.work(job.id).latest_lease().progress
    assert (progress.stage, progress.total, progress.fraction) == ("script", 4, 3 / 8)


def test_a_dask_worker_of_another_version_is_refused_by_name(store, working, monkeypatch):
    monkeypatch.setattr(remote, "__version__", "9.9")
    with working(max_attempts=1) as submit:
        error = ending(store, submit(scripted_job(["pass"]))).error
    assert 'Dask worker "inproc://' in error
    assert "runs calq 9.9" in error
    assert not runs


def test_a_job_of_another_version_is_refused_by_name(store, working):
    with working(max_attempts=1) as submit:
        error = ending(store, submit(scripted_job(["pass"], version="0.0.1"))).error
    assert "submitted to calq 0.0.1" in error


def test_a_dask_worker_on_another_store_is_reported(store, working, tmp_path):
    with working(max_attempts=1) as submit:
        remote.open_stores[str(tmp_path)] = Store.open(tmp_path / "another")
        assert "same store" in ending(store, submit(scripted_job(["pass"]))).error
