"""The data that suites run on, and how a time, a ratio and a peak of memory are taken."""

import os
import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import calq
from calq.arrays import Floats
from calq.axis import Axis
from calq.problem import Problem
from calq.simulate import mixtures

SIZES = ((80, 700), (136, 1500), (1000, 2000), (10_000, 700), (200, 15_000))
QUICK_SIZES = SIZES[:2]
REAL = {"corn_m5": "protein", "nirsoil": "nitrogen"}
"""Files in the `data` folder of `CALQ_TEST_SHARED`, with their targets."""
HEADER = (
    "| task | data | calq | peer | peer's time | speed-up | peak MB | note |\n" + "|---" * 8 + "|"
)

Call = Callable[[], object]


@dataclass(frozen=True, eq=False)
class Data:
    name: str
    spectra: Floats
    reference: Floats
    axis: Floats

    def __str__(self) -> str:
        return f"{self.name} {self.spectra.shape[0]:,} × {self.spectra.shape[1]:,}"

    def problem(self, **fields: Any) -> Problem:
        """A new one at each call, so that nothing is shared between timings."""
        groups = np.arange(len(self.spectra))
        return Problem(self.spectra, self.reference, groups, Axis.whole(self.axis), **fields)


def simulated(rows: int, points: int) -> Data:
    made = mixtures(rows, points, constituents=12, noise=0.002)
    reference = np.array(made.columns["c1"].cells, dtype=np.float64)
    reference += np.random.default_rng(0).normal(0, 0.01, rows)  # The laboratory's own error.
    return Data("simulated", made.spectra, reference, made.axis)


def real_files() -> Iterator[Path]:
    """Those of the public data sets that are on this machine."""
    shared = Path(os.environ.get("CALQ_TEST_SHARED", Path(__file__).parents[2] / "shared"))
    return (path for name in REAL if (path := shared / "data" / f"{name}.csv").exists())


def datasets(quick: bool) -> Iterator[Data]:
    """Simulated data at each size, then the real data."""
    for rows, points in QUICK_SIZES if quick else SIZES:
        yield simulated(rows, points)
    for path in list(real_files())[: 1 if quick else None]:
        read = calq.read_spectra(path)
        cells = read.columns[REAL[path.stem]].cells
        known = np.array([bool(cell) for cell in cells])
        reference = np.array([float(cell) for cell in cells if cell])
        yield Data(path.stem, read.spectra[known], reference, read.axis)


def seconds(
    call: Call, budget: float = 0.3, clock: Callable[[], float] = time.process_time
) -> float:
    """The shortest of as many calls as fit the budget. The default clock counts CPU time, which
    other programs disturb less; work done by other processes needs `time.perf_counter`."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def peak_bytes(call: Call) -> int:
    """The most that Python and NumPy hold during the call, above what they held before it."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@dataclass(frozen=True)
class Result:
    task: str
    data: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    peak_bytes: int | None = None
    note: str = ""

    def __str__(self) -> str:
        cells = [self.task, self.data, _duration(self.seconds), self.peer, "", "", "", self.note]
        if self.peer_seconds is not None:
            gain = self.peer_seconds / self.seconds
            ratio = f"{gain:.1f}×" if gain >= 1 else f"takes {1 / gain:.2f}×"
            cells[4:6] = _duration(self.peer_seconds), ratio
        if self.peak_bytes is not None:
            cells[6] = f"{self.peak_bytes / 1e6:.1f}"
        return f"| {' | '.join(cells)} |"


def compare(
    task: str, data: Data, ours: Call, peers: Mapping[str, Call], per: int = 1, peer_per: int = 1
) -> Result:
    """calq beside the fastest of the peers. Where a call repeats a step, `per` and `peer_per`
    say how often, and the times are for one step."""
    peak = peak_bytes(ours)  # This also warms it up.
    taken = seconds(ours) / per
    times = {name: seconds(peer) / peer_per for name, peer in peers.items()}
    fastest = min(times, key=times.__getitem__, default="")
    note = "over the memory limit" if peak > 5 * data.spectra.nbytes + 256e6 else ""
    return Result(task, str(data), taken, fastest, times.get(fastest), peak, note)


def _duration(time_taken: float) -> str:
    unit, scale = (
        ("s", 1) if time_taken >= 1 else ("ms", 1e3) if time_taken >= 1e-3 else ("µs", 1e6)
    )
    return f"{time_taken * scale:.3g} {unit}"
