"""What counts as a gap in a measured axis, for code with and without NumPy."""

from typing import Any

_WIDER = 5


def is_gap(before: Any, step: Any, after: Any) -> Any:
    """Whether a step is far wider than both its neighbours. Takes numbers or arrays."""
    return (step > _WIDER * before) & (step > _WIDER * after)
