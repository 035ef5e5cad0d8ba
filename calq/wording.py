"""Figures and names as the terminal and the report both write them, with no numerical package."""

from collections.abc import Sequence
from math import floor, log10

from calq.gaps import is_gap

BEST_DESIGN = (
    "The best design has the most levels, then the lowest nested RMSECV: test samples had no say."
)
_NAMED_FILES = 3


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def significant(value: float) -> str:
    """To three significant digits, but with every digit before the point."""
    if 100 <= abs(float(f"{value:.3g}")) < 1e9:
        return f"{value:.0f}"
    return f"{value:#.3g}" if value else "0"


def within(value: float, width: float) -> str:
    """To the decimals that give the width of its range three digits, so that a column lines up."""
    if width < 1e-6:
        return f"{value:.6g}"
    return f"{value:z.{max(0, 2 - floor(log10(width)))}f}"


def file_names(files: Sequence[str]) -> str:
    """A server keeps only a dataset's first few names, so the rest cannot be counted."""
    return ", ".join(files[:_NAMED_FILES]) + (" and other files" if files[_NAMED_FILES:] else "")


def bands(axis: Sequence[float], variables: Sequence[float]) -> list[tuple[float, float]]:
    """The ends of each run of chosen variables that are neighbours, with no gap between them."""

    def follows_gap(at: int) -> bool:
        if not 2 <= at < len(axis) - 1:
            return False
        return is_gap(*(axis[i] - axis[i - 1] for i in (at - 1, at, at + 1)))

    chosen = set(variables)
    found: list[tuple[float, float]] = []
    for at, point in enumerate(axis):
        if point in chosen:
            goes_on = found and found[-1][1] == axis[at - 1] and not follows_gap(at)
            found.append((found.pop()[0] if goes_on else point, point))
    return found


def band_name(band: tuple[float, float]) -> str:
    first, last = band
    return f"{first:g}" if first == last else f"{first:g}–{last:g}"
