"""Setting up a process that computes."""

import ctypes
import logging
import os
import platform
from functools import cache

from threadpoolctl import threadpool_limits

log = logging.getLogger(__name__)

_M_ARENA_MAX = -8
_THREAD_VARIABLES = (
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@cache
def set_up_process() -> None:
    # Dask's threads fill the cores, and a sum's last bits depend on how BLAS splits it.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))  # For libraries that load later.
    threadpool_limits(1)
    # glibc gives threads heaps of their own, each of which keeps the matrices that it once held.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@cache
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
