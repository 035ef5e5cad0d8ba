"""python -m benchmarks [--quick] [SUITE...]

A suite is a module in this folder with a function `run(quick) -> Iterator[Result]`.
"""

import argparse
import os
from importlib import import_module
from pathlib import Path

SUITES = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if b"\ndef run(" in path.read_bytes()
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("--quick", action="store_true", help="small data and few repeats")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of: {', '.join(SUITES)}")
    options = parser.parse_args()
    if unknown := sorted(set(options.suites) - set(SUITES)):
        parser.error(f"no suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
    # One core for calq and its peers alike. A BLAS reads these when it loads.
    for library in ("OPENBLAS", "MKL", "OMP"):
        os.environ[f"{library}_NUM_THREADS"] = "1"

    from benchmarks.harness import HEADER
    from calq.kernels.compilation import compile_all

    compile_all()
    for name in options.suites or SUITES:
        print(f"\n## {name}\n\n{HEADER}", flush=True)
        for result in import_module(f"benchmarks.{name}").run(options.quick):
            print(result, flush=True)


if __name__ == "__main__":
    main()
