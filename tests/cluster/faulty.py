"""Loaded into a test's own calq or Dask process: a job with the seed 13 kills it."""

import os
import signal

from calq_tasks.units import Shard

FATAL_SEED = 13
_run = Shard.run


def _run_or_die(shard, inputs):
    if f'"seed":{FATAL_SEED}' in shard.units[0].model_dump_json():
        os.kill(os.getpid(), signal.SIGKILL)
    return _run(shard, inputs)


def dask_setup(worker):
    Shard.run = _run_or_die


if __name__ == "__main__":
    from calq_cli.main import main

    Shard.run = _run_or_die
    main()
