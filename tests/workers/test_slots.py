from calq_workers.slots import Slots
from tests.storage.records import job


def test_jobs_that_have_crashed_run_one_at_a_time_until_one_stores_a_shard():
    slots, first, second = Slots(8), job(), job()
    assert slots.isolate(first)
    slots.acquit(second)
    assert not slots.isolate(second)
    slots.acquit(first)
    assert slots.isolate(second)
