"""`python -m calq_workers.health`: a container's check that its worker is alive and has Dask."""

import socket
import sys

from calq_storage import Store
from calq_storage.settings import Settings

if __name__ == "__main__":
    workers = Store.open(Settings.from_environment().store).workers.alive()
    here = [worker for worker in workers if worker.host == socket.gethostname()]
    sys.exit(0 if any(worker.dask_threads is not None for worker in here) else 1)
