import random

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from calq.packing import pack, unpack
from calq.simulate import mixtures
from calq_tasks.job import run_job
from calq_tasks.local import GivenInputs, run
from calq_tasks.resolve import resolve
from calq_tasks.units import shards

DATA = mixtures(40, 120, replicates=2)
SPEC = {
    "targets": ["c1", "c2"],
    "cv": {"method": "monte_carlo", "resamples": 20},
    "preprocessing": [[], ["msc"]],
    "selection": [
        "none",
        {"method": "mc_uve", "runs": 3, "resamples": 40},
        {"method": "cars", "runs": 2, "iterations": 20},
        {"method": "random_frog", "chains": 4, "iterations": 300},
    ],
    "seed": 7,
}


@pytest.fixture(scope="module")
def on_one_thread():
    return run(SPEC, DATA)


def test_two_threads_give_the_same_bytes_as_one(on_one_thread):
    assert run(SPEC, DATA, n_jobs=2) == on_one_thread


def test_shards_run_in_any_order_and_stored_give_the_same_bytes(on_one_thread):
    inputs = GivenInputs([DATA])

    def fan_out(stage, units):
        work = shards(stage, units)
        stored = {s.key: pack(s.run(inputs)) for s in random.Random(0).sample(work, len(work))}
        return (output for shard in work for output in unpack(stored[shard.key]))

    with threadpool_limits(1):
        assert (
            run_job(resolve(SPEC | {"dataset": DATA.id}, inputs), inputs, fan_out) == on_one_thread
        )


def test_another_seed_gives_other_numbers(on_one_thread):
    results = on_one_thread.result, run(SPEC | {"seed": 8}, DATA).result
    first, second = (result["targets"]["c1"]["baseline"]["rmsecv"] for result in results)
    assert first != second


def test_a_candidates_numbers_do_not_depend_on_its_company(on_one_thread):
    alone = run(
        SPEC | {"targets": ["c2"], "preprocessing": [["msc"]], "selection": SPEC["selection"][3:]},
        DATA,
    )
    (candidate,) = alone.result["targets"]["c2"]["candidates"]
    among = {each["name"]: each for each in on_one_thread.result["targets"]["c2"]["candidates"]}
    assert among[candidate["name"]] | {"model_id": None} == candidate | {"model_id": None}


@pytest.mark.parametrize(
    ("name", "method", "parameters"),
    [
        ("MCUVE", "mc_uve", {"runs": 60}),
        ("CARS", "cars", {"runs": 3}),
        ("RandomFrog", "random_frog", {"chains": 6, "iterations": 4000}),
        ("UVE", "uve", {}),
    ],
)
def test_the_library_and_a_job_give_identical_selections(name, method, parameters):
    import calq

    spec = {"kind": "selection", "targets": ["c1"], "selection": [{"method": method} | parameters]}
    (job,) = run(spec | {"seed": 3}, DATA, n_jobs=2).result["targets"]["c1"]["candidates"]
    for n_jobs in (1, 2):
        selector = getattr(calq, name)(random_state=3, n_jobs=n_jobs, **parameters)
        selector.fit(DATA.spectra, DATA.columns["c1"].numbers, groups=DATA.samples)
        np.testing.assert_array_equal(selector.importance_, job["importance"])
        assert DATA.axis[selector.get_support()].tolist() == job["variables"]
