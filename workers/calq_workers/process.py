"""Setting up a process that computes."""

import logging
import os
from functools import cache

from threadpoolctl import threadpool_limits

log = logging.getLogger(__name__)

_THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@cache
def use_one_blas_thread() -> None:
    """Dask's threads fill the cores, and a sum's last bits depend on how BLAS splits it."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))  # For libraries that load later.
    threadpool_limits(1)


def compile_kernels() -> None:
    from calq.kernels.compilation import compile_all, is_compiled

    if not is_compiled():
        log.warning("Compiling calq's kernels for this machine. This happens once.")
        compile_all()
        log.info("The kernels are compiled.")


def log_to_stderr(
    level: str, line: str = "%(asctime)s %(levelname)s %(name)s: %(message)s"
) -> None:
    """calq's own messages from `level` up, and its libraries' warnings."""
    logging.basicConfig(format=line)
    for package in ("calq_api", "calq_cli", "calq_storage", "calq_workers"):
        logging.getLogger(package).setLevel(level)
