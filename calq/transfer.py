"""Making a second instrument's spectra look like those that a model was calibrated on.

Every method models the difference between the instruments and adds it to the new spectrum. What
the few pairs do not show then passes unchanged, so the model and its outlier limits still see it.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from calq.arrays import Floats, Ints, State, first_seen_codes
from calq.cross_validation import justified
from calq.errors import InputError, RowError, choices
from calq.method import Method
from calq.preprocessing.refusals import ROUNDING
from calq.row_wise import row_products

Predict: TypeAlias = Callable[[Floats], Floats]

FEWEST_SAMPLES = 3
_MOST_FOLDS = 20  # Beyond this many samples, leaving out one at a time only costs more.


class TransferMethod(Method):
    @classmethod
    @abstractmethod
    def grid(cls) -> list["TransferMethod"]:
        """The settings worth trying, simplest first."""

    @abstractmethod
    def fit(self, source: Floats, target: Floats, predict: Predict | None) -> State: ...

    @abstractmethod
    def spectra(self, state: State, new: Floats) -> Floats: ...

    def values(self, state: State, predicted: Floats) -> Floats:
        return predicted


class SlopeBias(TransferMethod):
    """The mean difference spectrum is removed, then predictions get a slope and a bias."""

    method: Literal["slope_bias"] = "slope_bias"
    slope: bool = True
    """Whether to correct the slope as well as the bias."""

    @classmethod
    def grid(cls) -> list[TransferMethod]:
        return [cls(slope=False), cls(slope=True)]

    def fit(self, source: Floats, target: Floats, predict: Predict | None) -> State:
        if predict is None:
            raise InputError("slope_bias corrects numbers, not classes. Use ds or pds.", "transfer")
        offset = (source - target).mean(axis=0)
        wanted, got = predict(source), predict(target + offset)
        slope = 1.0
        if self.slope and np.ptp(got) > ROUNDING * np.abs(got).max():
            slope = np.cov(got, wanted)[0, 1] / got.var(ddof=1)
        return {"offset": offset, "line": np.array([slope, wanted.mean() - slope * got.mean()])}

    def spectra(self, state: State, new: Floats) -> Floats:
        return new + state["offset"]

    def values(self, state: State, predicted: Floats) -> Floats:
        slope, bias = state["line"]
        return slope * predicted + bias


class DS(TransferMethod):
    """Direct standardisation, from the whole spectrum (Wang, Veltkamp and Kowalski, 1991)."""

    telling = ("components",)

    method: Literal["ds"] = "ds"
    components: Annotated[int, Field(ge=0, le=100)] = 2
    """The principal components that predict the difference. 0 removes only its mean."""

    @classmethod
    def grid(cls) -> list[TransferMethod]:
        return [cls(components=components) for components in (0, 1, 2, 3, 5, 8, 12, 20)]

    def fit(self, source: Floats, target: Floats, predict: Predict | None) -> State:
        centre, offset = target.mean(axis=0), (source - target).mean(axis=0)
        # LAPACK is quicker on the tall form of a wide matrix.
        loadings, sizes, scores = np.linalg.svd((target - centre).T, full_matrices=False)
        kept = np.flatnonzero(sizes[: self.components] > ROUNDING * np.linalg.norm(target))
        rotations = np.ascontiguousarray(loadings.T[kept]) / sizes[kept, None]
        differences = scores[kept] @ (source - target - offset)
        return {
            "rotations": rotations,
            "mean_scores": rotations @ centre,
            "differences": np.vstack([differences, offset]),
        }

    def spectra(self, state: State, new: Floats) -> Floats:
        scores = np.ones((len(new), len(state["differences"])))  # The last 1 adds the offset.
        scores[:, :-1] = row_products(new, state["rotations"].T) - state["mean_scores"]
        differences = row_products(scores, state["differences"])
        return np.add(differences, new, out=differences)


class PDS(TransferMethod):
    """Piecewise direct standardisation, from each point's neighbours (Wang et al., 1991)."""

    telling = ("half_window", "components")

    method: Literal["pds"] = "pds"
    half_window: Annotated[int, Field(ge=0, le=100)] = 5
    """The number of neighbours on each side of a point."""
    components: Annotated[int, Field(ge=1, le=10)] = 1
    """The PLS components in each window."""

    @classmethod
    def grid(cls) -> list[TransferMethod]:
        settings = (0, 1), (5, 1), (2, 2), (5, 2), (15, 2), (5, 3), (15, 3)
        return [cls(half_window=half, components=components) for half, components in settings]

    def fit(self, source: Floats, target: Floats, predict: Predict | None) -> State:
        centre, offset = target.mean(axis=0), (source - target).mean(axis=0)
        windows, differences = self._windows(target - centre), source - target - offset
        rounding = ROUNDING * np.linalg.norm(target, axis=0)
        coefficients = _pls_in_each_window(windows, differences, self.components, rounding)
        return {"centre": centre, "offset": offset, "coefficients": coefficients}

    def spectra(self, state: State, new: Floats) -> Floats:
        windows = self._windows(new - state["centre"])
        return new + state["offset"] + np.vecdot(windows, state["coefficients"])

    def _windows(self, centred: Floats) -> Floats:
        """Rows × points × neighbours. The zeros beyond the ends get no weight."""
        padded = np.pad(np.ascontiguousarray(centred), ((0, 0), (self.half_window,) * 2))
        return sliding_window_view(padded, 2 * self.half_window + 1, axis=1)


def _pls_in_each_window(
    windows: Floats, responses: Floats, components: int, rounding: Floats
) -> Floats:
    """Points × neighbours of PLS1 coefficients, all windows advancing together."""
    coefficients, residuals = np.zeros(windows.shape[1:]), responses.copy()
    earlier: list[tuple[Floats, Floats]] = []
    for _ in range(components):
        weights = np.einsum("npw,np->pw", windows, residuals)
        noise = rounding * np.linalg.norm(weights, axis=1)
        scores = np.vecdot(windows, weights)
        for their_weights, their_scores in earlier:
            overlap = (scores * their_scores).sum(axis=0)
            scores -= overlap * their_scores
            weights -= overlap[:, None] * their_weights
        lengths = np.linalg.norm(scores, axis=0)
        lengths[lengths <= noise] = np.inf  # The window's rank has run out.
        scores /= lengths
        weights /= lengths[:, None]
        slopes = (scores * residuals).sum(axis=0)
        residuals -= slopes * scores
        coefficients += slopes[:, None] * weights
        earlier.append((weights, scores))
    return coefficients


TRANSFERS: tuple[type[TransferMethod], ...] = (SlopeBias, DS, PDS)


class Ranked(NamedTuple):
    method: TransferMethod
    error: float
    """The root mean square over held-out pairs, in the target's unit or else the spectra's."""


@dataclass(frozen=True, eq=False)
class Transfer:
    method: TransferMethod
    state: State
    ranking: tuple[Ranked, ...] = ()
    """The chosen candidate, then the others from the lowest error."""

    def spectra(self, new: Floats) -> Floats:
        """The new instrument's spectra as the model should get them."""
        return self.method.spectra(self.state, new)

    def values(self, predicted: Floats) -> Floats:
        """The final values, from the model's predictions on `spectra(new)`."""
        return self.method.values(self.state, predicted)


def fit_transfer(
    source: Floats,
    target: Floats,
    groups: Ints,
    predict: Predict | None,
    candidates: Iterable[TransferMethod | str] | None = None,
) -> Transfer:
    """The simplest candidate that is not significantly worse than the best on held-out samples.

    Row i of `source` (the model's instrument) and of `target` (the new one) are sample `groups[i]`.
    The error is the difference from `predict(source)`, or from `source` if `predict` is None.
    `candidates` run simplest first; a method's name stands for its whole grid.
    """
    groups = first_seen_codes(np.asarray(groups))
    samples = len(np.unique(groups))
    if source.shape != target.shape or len(groups) != len(source):
        raise InputError("A transfer needs the same samples, on one axis, from both instruments.")
    if samples < FEWEST_SAMPLES:
        raise InputError(
            f"A transfer needs at least {FEWEST_SAMPLES} samples measured on both instruments, "
            f"but there are {samples}. Ten that span the model's range are a good number."
        )
    if candidates is None:
        candidates = [kind.spec_name() for kind in TRANSFERS if predict or kind is not SlopeBias]
    methods = [method for candidate in candidates for method in _expanded(candidate)]
    wanted = predict(source) if predict else source
    errors = np.array(
        [_held_out_error(method, source, target, groups, predict, wanted) for method in methods]
    )
    if not np.isfinite(errors).any():
        raise InputError(
            "The model cannot predict from the transferred spectra. "
            "Check that both instruments give the same quantity, such as absorbance."
        )
    chosen = justified(errors**2, samples, "f_test")
    order = sorted(np.flatnonzero(np.isfinite(errors)), key=lambda at: (at != chosen, errors[at]))
    ranking = tuple(Ranked(methods[at], float(errors[at])) for at in order)
    return Transfer(methods[chosen], methods[chosen].fit(source, target, predict), ranking)


def _expanded(candidate: TransferMethod | str) -> list[TransferMethod]:
    if not isinstance(candidate, str):
        return [candidate]
    kinds = {kind.spec_name(): kind for kind in TRANSFERS}
    if candidate not in kinds:
        raise InputError(f'No transfer is called "{candidate}". {choices(candidate, kinds)}')
    return kinds[candidate].grid()


def _held_out_error(
    method: TransferMethod,
    source: Floats,
    target: Floats,
    groups: Ints,
    predict: Predict | None,
    wanted: Floats,
) -> float:
    """Infinite if the model refuses what the method makes, such as a negative intensity."""
    folds, got = groups % _MOST_FOLDS, np.empty_like(wanted)
    try:
        for fold in np.unique(folds):
            out = folds == fold
            state = method.fit(source[~out], target[~out], predict)
            spectra = method.spectra(state, target[out])
            got[out] = method.values(state, predict(spectra)) if predict else spectra
    except RowError:
        return np.inf
    return float(np.sqrt(np.mean((got - wanted) ** 2)))
