"""Loaded into a test's own calq or Dask process, so that a fault comes at a known point.

A job with the seed 13 kills the process. While the file that CALQ_TEST_RATION names exists, the
process runs only as many shards as that file says, and the others wait.
"""

import os
import signal
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from calq_tasks.units import Shard

FAULTY_CALQ = [sys.executable, __file__]
FATAL_SEED = 13
_run = Shard.run
_numbers = count(1)


def _run_with_faults(shard, inputs):
    if f'"seed":{FATAL_SEED}' in shard.units[0].model_dump_json():
        os.kill(os.getpid(), signal.SIGKILL)
    number = next(_numbers)
    with suppress(KeyError, FileNotFoundError):
        while number > int(Path(os.environ["CALQ_TEST_RATION"]).read_text()):
            time.sleep(0.05)
    return _run(shard, inputs)


def dask_setup(worker):
    Shard.run = _run_with_faults


if __name__ == "__main__":
    from calq_cli.main import main

    Shard.run = _run_with_faults
    main()
