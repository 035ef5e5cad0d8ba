"""What the kernels cost. Routes are chosen by shape alone, so results never depend on timing."""

from enum import Enum

from calq.kernels.lanes import LANES, padded
from calq.problem import Size

# Seconds for one multiply-add on a vector of lanes, in a matrix product and in a pass over memory.
PRODUCT = 1.6e-10
PASS = 4e-10
CALL = 5e-5
"""Seconds in Python around a kernel."""
_GRAM_VALUES = 8_000_000  # A cross-product matrix may be this large, or as large as the spectra.


class Route(Enum):
    SPECTRA = "products with X and Xᵀ"
    SAMPLE_GRAM = "products with XXᵀ"
    DOWNDATING = "products with XᵀX, less the held-out rows"


def route_seconds(
    rows: int, points: int, sets: int, components: int, held_out: int = 0
) -> dict[Route, float]:
    """`held_out` is the most rows that a group of lanes leaves out, or 0 to rule out downdating."""
    components = min(components, points, rows)
    steps, width = padded(sets) // LANES * components, padded(rows)
    orthogonalising = (components + 10) * PASS
    room = max(_GRAM_VALUES, rows * points)
    seconds = {
        Route.SPECTRA: steps * width * (2 * points * product_rate(width * points) + orthogonalising)
    }
    if width**2 <= room:
        building = width**2 * points / (2 * LANES) * 1.3 * PRODUCT
        stepping = width * (width * product_rate(width**2) + orthogonalising)
        seconds[Route.SAMPLE_GRAM] = building + steps * stepping
    if held_out and points**2 <= room:
        building = points * rows * (points / (2 * LANES) * 1.3 * PRODUCT + 4 * PASS)
        stepping = points * ((points + 4 * held_out) * product_rate(points**2) + orthogonalising)
        seconds[Route.DOWNDATING] = building + steps * stepping
    return seconds


def cheapest_route(rows: int, points: int, sets: int, components: int, held_out: int = 0) -> Route:
    seconds = route_seconds(rows, points, sets, components, held_out)
    return min(seconds, key=seconds.__getitem__)


def responses(size: Size) -> int:
    return size.classes if size.classes > 2 else 1


def fit_seconds(size: Size, components: int) -> float:
    """To centre the spectra and fit one model."""
    values = size.rows * size.points
    passes = min(components, size.points, size.rows) * (2 + responses(size))
    return 2 * CALL + values * (6 * PASS + passes * product_rate(values) / 3)


def resampling_seconds(
    size: Size, sets: int, components: int, downdates: bool = True, subsets: int = 1
) -> float:
    """As many sets as rows are taken to be leave-one-out. `subsets` share one cross-product."""
    held_out = LANES if downdates and sets == size.rows > size.points else 0
    fits = padded(sets) * responses(size) * subsets
    routes = route_seconds(size.rows, size.points, fits, components, held_out)
    return CALL * responses(size) + subsets * sets * size.rows * 4 * PASS + min(routes.values())


def product_rate(values: int) -> float:
    """A matrix that does not fit the cache is multiplied at the speed of memory."""
    return PRODUCT if values < 3_000_000 else 1.7 * PRODUCT
