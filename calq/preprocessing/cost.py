"""The scale on which steps estimate their work."""

from calq.problem import Size


def seconds(size: Size, nanoseconds: float) -> float:
    """For a step that spends this long on each value, beside the overhead of any call."""
    return 3e-5 + 1e-9 * nanoseconds * size.rows * size.points
