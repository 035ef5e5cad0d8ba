"""How time grows with the work, and how it falls with the cores. Times are by the clock."""

import pickle
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from distributed import Client as DaskClient

import calq
from benchmarks.harness import Result, peak_bytes
from benchmarks.serving import LONG, TRIVIAL, finish, fresh, saved, serving, wall_seconds
from calq.packing import pack, unpack
from calq.simulate import mixtures
from calq_tasks import local
from calq_tasks.job import run_job
from calq_tasks.resolve import resolve
from calq_tasks.units import Output, Shard, Unit, shards
from tests.servers import Process, free_port

CORES = (16, 128, 1024)
_SECONDS_A_SHARD = 0.003  # To send, schedule and read one back: the job's own process does that.


def _growing(times: int) -> dict[str, dict[str, Any]]:
    frog = {"method": "random_frog", "chains": 2 * times, "iterations": 2000}
    sweep = {"method": "ridge", "penalty": {"sweep": [1e-4 * (1 + i) for i in range(60 * times)]}}
    return {
        "resamples": {
            "cv": {"method": "monte_carlo", "resamples": 2000 * times},
            "models": ["pls"],
        },
        "chains": {"kind": "selection", "selection": [frog]},
        "candidates": {"models": [sweep]},
    }


def run(quick: bool) -> Iterator[Result]:
    small, large = mixtures(80, 700), mixtures(136, 1500, constituents=12)
    for name in _growing(1):
        few, many = ({"targets": ["c1"]} | _growing(times)[name] for times in (1, 10))
        peaks = [peak_bytes(partial(local.run, fresh(spec), small)) for spec in (few, many)]
        once, tenfold = (wall_seconds(partial(local.run, fresh(s), small)) for s in (few, many))
        note = f"{tenfold / once:.1f}× the time; {peaks[0] / 1e6:.1f} MB for a tenth"
        yield Result(f"ten times the {name}", "80 × 700", tenfold, peak_bytes=peaks[1], note=note)
    if not quick:
        one, two = _on_dask_workers(large)
        yield Result("two Dask workers", "136 × 1,500", two, "one", one)
        yield from _projected("fuzhu", {"targets": ["c1"], "recipe": "fuzhu"}, small)
        yield from _projected("auto", {"targets": ["c1"]}, small)


def _on_dask_workers(dataset: calq.Dataset) -> Iterator[float]:
    dask, address = [sys.executable, "-m", "dask"], f"tcp://127.0.0.1:{(port := free_port())}"
    local_only = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", 1, "--no-nanny", "--preload", "calq_workers.preload"]
    with ExitStack() as running:
        folder = Path(running.enter_context(TemporaryDirectory()))

        def start(*command: object) -> None:
            running.callback(Process([*dask, *command, *local_only], folder / "log").start().kill)

        start("scheduler", "--port", port)
        start(*worker)
        cluster = running.enter_context(DaskClient(address, timeout=60))
        _, client = running.enter_context(serving(dask=address))
        named = {"dataset": client.upload(saved(dataset, folder))["id"]}
        for workers in (1, 2):
            if workers == 2:
                start(*worker)
            cluster.wait_for_workers(workers, timeout=120)
            finish(
                client, fresh(TRIVIAL | named | {"selection": [{"method": "mc_uve", "runs": 50}]})
            )
            yield wall_seconds(partial(finish, client, fresh(LONG | named)))


def _projected(name: str, spec: dict[str, Any], dataset: calq.Dataset) -> Iterator[Result]:
    """A stage takes its longest shard, its share of the work, or the time to hand it out.

    A hundred such targets would make each stage a hundred times as long a list of like units.
    """
    inputs, stages = local.GivenInputs([dataset]), []

    def timing(stage: str, units: Sequence[Unit]) -> Iterator[Output]:
        stages.append(timed := [])
        for unit in units:
            start = time.perf_counter()
            output = unit.run(inputs)
            running, packed = time.perf_counter() - start, pack([output])
            handling = wall_seconds(partial(_handle, Shard(stage, (unit,)), packed))
            timed.append(_Timed(unit.cost, running, handling, time.perf_counter() - start))
            yield output

    resolved = resolve(spec | {"dataset": dataset.id}, inputs)
    serial = wall_seconds(partial(run_job, resolved, inputs, timing))
    serial -= sum(unit.in_all for stage in stages for unit in stage)
    one_target = serial + sum(unit.running for stage in stages for unit in stage)
    for targets in (1, 100):
        total, on = targets * one_target, dict.fromkeys(CORES, targets * serial)
        for units in (stage * targets for stage in stages):
            taken = [sum(unit.running for unit in shard.units) for shard in shards("", units)]
            handing_out = _SECONDS_A_SHARD * len(taken) + sum(unit.handling for unit in units)
            for cores in CORES:
                on[cores] += max(*taken, sum(taken) / cores, handing_out)
        speed_ups = ", ".join(f"{total / on[cores]:.0f}× on {cores:,}" for cores in CORES)
        note = f"estimated {speed_ups}; {targets * serial:.2f} s serial"
        yield Result(f"{name} on many cores, {targets} × the work", "80 × 700", total, note=note)


class _Timed(NamedTuple):
    cost: float
    running: float
    handling: float
    in_all: float


def _handle(shard: Shard, outputs: bytes) -> object:
    """What the job's own process does for each unit that Dask runs."""
    return shard.key, pickle.dumps(shard), unpack(outputs)
