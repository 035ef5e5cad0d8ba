import pytest

from calq_tasks.units import Unit, shards


class Idle(Unit):
    def run(self, inputs):
        return {}


@pytest.mark.parametrize(("count", "each"), [(9, 2), (6000, 2), (32_768, 8), (100_000, 16)])
def test_shards_grow_with_a_very_large_stage_up_to_two_seconds(count, each):
    units = [Idle(cost=0.125)] * count
    sizes = [len(shard.units) for shard in shards("stage", units)]
    assert (set(sizes[:-1]), sum(sizes)) == ({each}, count)
