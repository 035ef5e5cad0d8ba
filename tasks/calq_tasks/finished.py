"""What a job leaves behind."""

from dataclasses import dataclass, field
from typing import Any

DETAILS = "details.npz"


@dataclass(frozen=True)
class Findings:
    """What one kind of job found, for each target."""

    targets: dict[str, dict[str, Any]]
    details: dict[str, dict[str, Any]]
    """The arrays, too long for the result, that tables and plots are made from."""
    axis: list[float]
    models: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Finished:
    result: dict[str, Any]
    artifacts: dict[str, bytes]
    models: dict[str, bytes]
    """The model files, by id."""
