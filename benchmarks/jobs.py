"""Each kind of job over HTTP and on the command line, beside the library, on one thread.

Times are by the clock. The command line's includes starting Python and reading the file. The
memory is the server's resident peak above what it held, warm, before the upload.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import calq
from benchmarks.harness import QUICK_SIZES, REAL, SIZES, Result, real_files
from benchmarks.serving import finish, fresh, resident, saved, serving, wall_seconds
from calq.model_file import SavedModel
from calq.simulate import mixtures
from calq_tasks import local
from tests.servers import CALQ

_TALL = (100_000, 200)
_SEARCH = {"preprocessing": [[], ["snv"]], "selection": ["none", {"method": "cars", "runs": 1}]}
_JOBS: dict[str, dict[str, Any]] = {
    "calibration": {"targets": ["c1"], **_SEARCH},
    "classification": {"targets": ["label"], "models": ["pls_da", "lda"]},
    "selection": {"targets": ["c1"], "selection": [{"method": "cars", "runs": 5}]},
    "robustness": {"targets": ["c1"], "factor": "thickness", "designs": [[1], [2]]},
    "prediction": {},
    "transfer": {"where": {"thickness": [2]}, "source": {"where": {"thickness": [1]}}},
}


def run(quick: bool) -> Iterator[Result]:
    for rows, points in QUICK_SIZES[:1] if quick else (*SIZES, _TALL):
        made = mixtures(rows // 2, points, constituents=8, adulterant=0.2, thicknesses=[1, 2])
        yield from _on(made, _JOBS, "simulated")
    for path in [] if quick else real_files():
        spec = {"targets": [REAL[path.stem]], **_SEARCH}
        yield from _on(calq.read_spectra(path), {"calibration": spec}, path.stem)


def _on(made: calq.Dataset, jobs: dict[str, Any], name: str) -> Iterator[Result]:
    with serving(threads=1) as (server, client):
        folder = server.store.parent
        _warm_up(client, folder)
        file, label = saved(made, folder), f"{name} {made.rows:,} × {made.points:,}"
        with resident(server.pid) as uploading:
            dataset_id = client.upload(file)["id"]
        dataset, models = calq.read_spectra(file), []
        limit = 5 * dataset.spectra.nbytes + 256e6
        for kind, job in jobs.items():
            spec = {"kind": kind, "dataset": dataset_id, **job}
            if kind in ("prediction", "transfer"):
                spec["model"] = models[0].id
            if kind == "transfer":
                spec["where"] = spec["where"] | {"sample": sorted(set(made.samples))[:20]}
            library = wall_seconds(partial(local.run, fresh(spec), dataset, *models))
            results: list[dict[str, Any]] = []
            with resident(server.pid) as running:
                http = wall_seconds(lambda: results.append(finish(client, fresh(spec))))  # noqa: B023
            if kind == "calibration":
                (target,) = results[0]["targets"].values()
                models.append(SavedModel.from_bytes(client.model_file(target["best"]["model_id"])))
            peak = max(uploading + running) - uploading[0]
            note = "over the memory limit" if peak > limit else ""
            result = Result(f"{kind}, HTTP", label, http, "the library", library, peak, note)
            yield result
            taken = _on_the_command_line(file, fresh(spec), models[0])
            task = f"{kind}, command line"
            yield replace(result, task=task, seconds=taken, peak_bytes=None, note="")


def _warm_up(client: calq.Client, folder: Path) -> None:
    """So that neither side's imports and first calls are counted."""
    small = saved(mixtures(20, 30, adulterant=0.2, thicknesses=[1, 2]), folder)
    dataset_id = client.upload(small)["id"]
    for kind in ("calibration", "classification"):
        finish(client, {"dataset": dataset_id, **_JOBS[kind]})
        local.run(_JOBS[kind], calq.read_spectra(small))


def _on_the_command_line(file: Path, spec: dict[str, Any], model: SavedModel) -> float:
    folder = file.parent
    model.save(folder / "model.calq")
    named = {"model": "model.calq"} if "model" in spec else {}
    (folder / "spec.json").write_text(json.dumps(spec | named))
    settings = os.environ | {"CALQ_STORE": str(folder / "own store"), "CALQ_THREADS": "1"}
    command = [*CALQ, "run", file, "--spec", folder / "spec.json"]
    return wall_seconds(
        partial(subprocess.run, command, env=settings, check=True, capture_output=True)
    )
