"""The recipe `auto` beside plain PLS on public data: python -m benchmarks.automatic

It measures accuracy, takes some minutes on two cores, and prints the tables of docs/auto.md.
"""

import time
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

import calq
from benchmarks.harness import real_files
from calq.kernels.compilation import compile_all
from calq.model_file import SavedModel
from calq.packing import unpack
from calq_tasks import local
from calq_tasks.finished import DETAILS

_OWN_TEST_SET = [{"split": {"method": "column", "column": "set", "test": ["test"]}}]
Cases = list[tuple[str, tuple[str, ...], list[dict[str, Any]]]]
DEVELOPED_ON: Cases = [
    ("corn_m5", ("moisture", "oil", "protein", "starch"), [{}]),
    ("tecator", ("moisture", "fat", "protein"), _OWN_TEST_SET),
    ("nirsoil", ("nitrogen", "carbon", "cec"), _OWN_TEST_SET),
    # Its own test set is too small.
    ("gasoline", ("octane",), [{"split": "random", "seed": seed} for seed in range(20)]),
]
_RANDOM = [{"split": "random", "seed": seed} for seed in range(3)]
OTHERS: Cases = [
    ("wulfert_temperature", ("ethanol", "water", "isopropanol"), _OWN_TEST_SET),
    ("olive_adulteration", ("adulterant_pct",), _RANDOM),
    ("corn", ("protein", "oil"), [each | {"where": {"instrument": ["mp5"]}} for each in _RANDOM]),
]


def searched(dataset: calq.Dataset, target: str, spec: dict[str, Any]) -> dict[str, Any]:
    start = time.perf_counter()
    finished = local.run({"targets": [target]} | spec, dataset, n_jobs=2)
    seconds = time.perf_counter() - start
    found = finished.result["targets"][target]
    rows = unpack(finished.artifacts[DETAILS])["targets"][target]
    model = SavedModel.from_bytes(finished.models[found["best"]["model_id"]])
    errors = np.abs(rows["unseen"] - rows["reference"])[rows["test"]]
    return {
        "winner": found["best"]["name"].replace(" | ", ", "),
        "figures": [found["best"]["rmsep"], found["baseline"]["rmsep"], seconds],
        "covered": (errors <= model.uncertainty.half_width).tolist(),
    }


def lines(cases: Cases) -> Iterator[str]:
    folder = next(real_files()).parent
    yield "| data | target | RMSEP | plain PLS | ratio | seconds | winner |\n" + "|---" * 7 + "|"
    ratios, covered = [], []
    for name, targets, specs in cases:
        dataset = calq.read_spectra(folder / f"{name}.csv")
        for target in targets:
            runs = [searched(dataset, target, spec) for spec in specs]
            best, plain, seconds = np.mean([each["figures"] for each in runs], axis=0)
            ratios.append(best / plain)
            covered += runs[0]["covered"]
            winner = runs[0]["winner"] if len(runs) == 1 else "by split"
            figures = f"{best:.3g} | {plain:.3g} | {ratios[-1]:.2f} | {seconds:.0f}"
            yield f"| {name} | {target} | {figures} | {winner} |"
    yield f"\nGeometric mean of the ratios: {np.exp(np.mean(np.log(ratios))):.2f}."
    yield f"The 95 % intervals cover {np.mean(covered):.1%} of the {len(covered)} test rows.\n"


if __name__ == "__main__":
    compile_all()
    for line in chain(lines(DEVELOPED_ON), lines(OTHERS)):
        print(line, flush=True)
