"""Everything behind the API, in this process. The settings swap each part for a shared one."""

from contextlib import ExitStack
from threading import Thread
from typing import Self

from calq_storage import Store
from calq_storage.settings import Settings
from calq_workers.broker import Broker
from calq_workers.process import compile_kernels, set_up_process
from calq_workers.worker import working


class EmbeddedStack:
    """With `only_job`, it works on the jobs that were passed to `wake`, and on no others."""

    def __init__(self, settings: Settings, only_job: bool = False) -> None:
        self.store = Store.open(settings.store, settings.cache_bytes)
        self.broker = Broker(settings.model_copy(update={"broker": None}) if only_job else settings)
        self._settings = settings
        self._own: set[str] | None = set() if only_job else None
        self._stack = ExitStack()

    def wake(self, job_id: str) -> None:
        if self._own is not None:
            self._own.add(job_id)
        self.broker.wake(job_id)

    def __enter__(self) -> Self:
        set_up_process()
        if self._own is None:  # A server answers while it compiles.
            Thread(target=compile_kernels, name="calq-compile", daemon=True).start()
        else:
            compile_kernels()
        self._stack.enter_context(working(self.store, self.broker, self._settings, self._own))
        return self

    def __exit__(self, *raised: object) -> None:
        self._stack.close()
