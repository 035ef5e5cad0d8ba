"""A real server for the suites that time the platform, and what they measure of it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import psutil
import pyarrow
import pyarrow.csv

import calq
from calq.client import Client
from calq.dataset import Dataset
from tests.servers import Server, calq_server

TRIVIAL = {"targets": ["c1"], "models": ["pls"]}
LONG = {"targets": ["c1"], "selection": [{"method": "mc_uve", "runs": 1500}]}
_seeds = count(1)


def fresh(spec: dict[str, Any]) -> dict[str, Any]:
    """With a seed of its own, a job finds nothing of another's in a cache."""
    return spec | {"seed": next(_seeds)}


def wall_seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


@contextmanager
def serving(**settings: Any) -> Iterator[tuple[Server, Client]]:
    with (
        TemporaryDirectory() as folder,
        calq_server(Path(folder), **settings) as server,
        calq.Client(server.url) as client,
    ):
        yield server, client


def saved(dataset: Dataset, folder: Path) -> Path:
    """As a CSV file, with the seven digits that an instrument writes."""
    columns = {"sample": dataset.samples} | {k: c.cells for k, c in dataset.columns.items()}
    columns |= dict(zip(map(str, dataset.axis), dataset.spectra.T.round(7), strict=True))
    path = folder / f"{dataset.id}.csv"
    pyarrow.csv.write_csv(pyarrow.table(columns), path)
    return path


def finish(client: Client, spec: dict[str, Any]) -> dict[str, Any]:
    return client.wait(client.submit(spec), progress=False)


@contextmanager
def resident(pid: int) -> Iterator[list[int]]:
    """The process's resident bytes, sampled for as long as the block runs."""
    process, done = psutil.Process(pid), Event()
    samples = [process.memory_info().rss]

    def sample() -> None:
        while not done.wait(0.01):
            samples.append(process.memory_info().rss)

    (sampler := Thread(target=sample)).start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()
