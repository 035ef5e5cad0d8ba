"""The transfer that cross-validation on the paired samples chooses."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calq.arrays import Floats, Ints, State, first_seen_codes, sum_by_group
from calq.cross_validation import justified
from calq.errors import InputError, RowError, choices
from calq.transfer.direct import DS
from calq.transfer.method import Predict, TransferMethod
from calq.transfer.piecewise import PDS
from calq.transfer.slope_bias import SlopeBias

FEWEST_SAMPLES = 3
_MOST_FOLDS = 20  # Beyond this many samples, leaving out one at a time only costs more.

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
    expected_error: float = np.nan
    """The chosen one's error or, if larger, that of choosing anew without each held-out pair."""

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
    folds = groups % _MOST_FOLDS
    losses = np.array(
        [_held_out_losses(method, source, target, folds, predict, wanted) for method in methods]
    )
    errors = np.sqrt(losses.sum(axis=1))
    if not np.isfinite(errors).any():
        raise InputError(
            "The model cannot predict from the transferred spectra. "
            "Check that both instruments give the same quantity, such as absorbance."
        )
    chosen = justified(errors**2, samples, "f_test")
    order = sorted(np.flatnonzero(np.isfinite(errors)), key=lambda at: (at != chosen, errors[at]))
    ranking = tuple(Ranked(methods[at], float(errors[at])) for at in order)
    expected = max(float(errors[chosen]), _error_of_choosing(losses, samples))
    state = methods[chosen].fit(source, target, predict)
    return Transfer(methods[chosen], state, ranking, expected)


def _error_of_choosing(losses: Floats, samples: int) -> float:
    """The lowest of many errors on a few pairs is lucky. `losses` is candidates × folds."""
    folds = range(losses.shape[1])
    others = (np.delete(losses, fold, axis=1).sum(axis=1) for fold in folds)
    winners = [justified(press, samples - 1, "f_test") for press in others]
    return float(np.sqrt(losses[winners, folds].sum()))


def _expanded(candidate: TransferMethod | str) -> list[TransferMethod]:
    if not isinstance(candidate, str):
        return [candidate]
    kinds = {kind.spec_name(): kind for kind in TRANSFERS}
    if candidate not in kinds:
        raise InputError(f'No transfer is called "{candidate}". {choices(candidate, kinds)}')
    return kinds[candidate].grid()


def _held_out_losses(
    method: TransferMethod,
    source: Floats,
    target: Floats,
    folds: Ints,
    predict: Predict | None,
    wanted: Floats,
) -> Floats:
    """Each fold's part of the mean squared error.

    Infinite if the model refuses what the method makes, such as a negative intensity.
    """
    got = np.empty_like(wanted)
    try:
        for fold in np.unique(folds):
            out = folds == fold
            state = method.fit(source[~out], target[~out], predict)
            spectra = method.spectra(state, target[out])
            got[out] = method.values(state, predict(spectra)) if predict else spectra
    except RowError:
        return np.full(folds.max() + 1, np.inf)
    squares = np.square(got - wanted).reshape(len(folds), -1)
    return sum_by_group(squares.sum(axis=1), folds) / squares.size
