"""For `dask worker --preload calq_workers.preload`: be ready before the first shard arrives."""

from calq_storage.settings import Settings
from calq_workers.process import compile_kernels, log_to_stderr, set_up_process


def dask_setup(worker: object) -> None:
    log_to_stderr(Settings.from_environment().log_level)
    set_up_process()
    compile_kernels()
