"""What a request may use: the store, the settings and the ways to the workers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from threading import Semaphore

from flask import current_app

from calq_storage import Store
from calq_storage.settings import Settings


@dataclass(frozen=True)
class Context:
    store: Store
    wake: Callable[[str], None]
    settings: Settings
    checks: Mapping[str, Callable[[], None]]
    resume: bool
    long_polls: Semaphore
    large_bodies: Semaphore
    small_bodies: Semaphore


def context() -> Context:
    return current_app.extensions["calq"]
