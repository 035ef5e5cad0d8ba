"""Small files of spectra, as a user would hand them to a command, the client or a page."""

import csv

import numpy as np

AXIS = 1100 + 10 * np.arange(40)
PLAIN_PLS = {"models": [{"method": "pls", "max_components": 4}]}
ENDLESS = {"selection": [{"method": "random_frog", "chains": 20_000, "iterations": 2000}]}
RIVALS = {"repeats": 4, "models": [{"method": "pls"}, {"method": "ridge"}]}
MARKUP, FORMULA = "<script>alert(1)</script>", "=1+1"


def lab_file(path, samples=None, targets=("fat", "water"), gain=1.0, rows=40):
    """Mixtures of two bands, whose levels are the targets. `gain` makes another instrument."""
    rng = np.random.default_rng(0)
    levels = rng.uniform(1, 10, (rows, 2))
    bands = np.exp(-0.5 * ((AXIS - np.array([[1200], [1380]])) / 40) ** 2)
    spectra = gain * (0.05 * levels @ bands + rng.normal(0, 0.002, (rows, len(AXIS))))
    ids = [f"{row:03d}" for row in range(rows)]
    ids[: len(samples or ())] = samples or ()
    with open(path, "w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["sample", *targets, "grade", "set", *AXIS])
        for row, sample in enumerate(ids):
            marks = ["rich" if levels[row, 0] > 5.5 else "lean", "cal" if row % 4 else "test"]
            writer.writerow([sample, *levels[row].round(3), *marks, *spectra[row].round(6)])
    return path
