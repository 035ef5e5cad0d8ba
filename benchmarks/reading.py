"""Reading files, beside pandas on the same files."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import Data, Result, compare, real_files, simulated
from calq import read_spectra

# In a process of its own, since tracemalloc does not see what Arrow allocates.
_GROWTH = """
import sys, threading, time, psutil, calq.reading.sources
process = psutil.Process()
peak = before = process.memory_info().rss
reading = threading.Thread(target=calq.read_spectra, args=sys.argv[1:])
reading.start()
while reading.is_alive():
    peak = max(peak, process.memory_info().rss)
    time.sleep(0.001)
print(peak - before)
"""


def run(quick: bool) -> Iterator[Result]:
    data = simulated(1000 if quick else 10_000, 1500)
    tenth = _first(data, len(data.spectra) // 10)
    with TemporaryDirectory() as folder:
        path = Path(folder, "spectra.csv")
        yield _table("CSV", _first(data, 1), path)
        yield (small := _table("CSV", tenth, path))
        large = _table("CSV", data, path)
        grown = int(subprocess.check_output([sys.executable, "-c", _GROWTH, path]))
        note = (
            f"{large.seconds / small.seconds:.1f}× the time of a tenth of the rows; "
            f"resident memory grows by {grown / data.spectra.nbytes:.1f}× the matrix"
        )
        yield replace(large, note=note)
        yield _table("CSV, 17 digits", data, path, digits=17)
        yield _table("CSV, decimal commas", data, path, separator=";", mark=",")
        yield _folder(_first(data, 30 if quick else 300), Path(folder, "singles"))
        for real in real_files():
            read = read_spectra(shutil.copyfile(real, path))
            yield _against_pandas("CSV", Data(real.stem, read.spectra, read.axis, read.axis), path)


def _first(data: Data, rows: int) -> Data:
    return replace(data, spectra=data.spectra[:rows], reference=data.reference[:rows])


def _table(
    task: str, data: Data, path: Path, digits: int = 7, separator: str = ",", mark: str = "."
) -> Result:
    numbers = separator.join([f"%.{digits}g"] * (len(data.axis) + 1))
    with path.open("w") as file:
        labels = separator.join(f"{x:.7g}" for x in data.axis).replace(".", mark)
        file.write(f"sample{separator}protein{separator}{labels}\n")
        for row, (y, spectrum) in enumerate(zip(data.reference, data.spectra, strict=True)):
            file.write(f"s{row}{separator}{numbers % (y, *spectrum.tolist())}\n".replace(".", mark))
    np.testing.assert_allclose(read_spectra(path).spectra, data.spectra, rtol=1e-6)
    return _against_pandas(task, data, path, sep=separator, decimal=mark)


def _against_pandas(task: str, data: Data, path: Path, **dialect: str) -> Result:
    peers = {"pandas.read_csv": lambda: pd.read_csv(path, **dialect)}
    return compare(f"read {task}", data, lambda: read_spectra(path), peers)


def _folder(data: Data, folder: Path) -> Result:
    folder.mkdir()
    for row, spectrum in enumerate(data.spectra):
        np.savetxt(folder / f"s{row}.dpt", np.column_stack([data.axis, spectrum]), "%.7g", ",")

    def with_pandas() -> object:
        return np.array([pd.read_csv(path, header=None)[1] for path in folder.iterdir()])

    peers = {"pandas.read_csv": with_pandas}
    return compare("read a folder of files", data, lambda: read_spectra(folder), peers)
