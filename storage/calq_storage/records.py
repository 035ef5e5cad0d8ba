"""What the store knows about a job."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from calq_storage.document import Document

Ending = Literal["succeeded", "failed", "cancelled"]
QUICK_SECONDS = 20


class Job(Document):
    """What was submitted. It never changes."""

    id: str
    spec: dict[str, Any]
    needs: list[str]
    """The ids of its datasets and models."""
    seconds: float
    """The estimated work, in seconds on one core."""
    version: str
    submitted: datetime
    submitted_by: str
    idempotency: str | None = None
    """A hash of the submitter and their Idempotency-Key."""

    @property
    def quick(self) -> bool:
        """Someone is probably waiting for it."""
        return self.seconds < QUICK_SECONDS


class Progress(BaseModel, frozen=True, use_attribute_docstrings=True, defer_build=True):
    """How far a job has come."""

    stage: str = ""
    done: int = 0
    """The stage's finished units of work."""
    total: int = 0
    """All the stage's units of work."""
    fraction: float = 0
    """The finished share of the whole job's estimated work."""
    seconds_left: float | None = None
    """An estimate, or null until there is one."""


class Outcome(Document):
    """How a job ended. The first one written stands."""

    state: Ending
    ended: datetime
    error: str | None = None
    progress: Progress = Progress()
    attempt: str | None = None
    """The folder that holds the result and the artifacts."""
    artifacts: list[str] = []  # noqa: RUF012


class Lease(Document):
    """A worker's claim on a job, for one attempt."""

    number: int
    machine: str
    process: int
    until: float
    """No other attempt starts before this time: the holder's promise, or a back-off."""
    held: bool = True
    blameless: bool = False
    """The attempt was handed back, or ended by an outage."""
    fault: str | None = None
    shards: int = 0
    """How many were stored when the attempt began."""
    setbacks: int = 0
    """How many attempts in a row before this one stored no shard."""
    strikes: int = 0
    """How many of those were not blameless."""
    progress: Progress = Progress()
