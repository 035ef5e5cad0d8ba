"""Models as regressors and classifiers."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin

from calq.arrays import Floats, State
from calq.errors import LimitError
from calq.estimators.estimator import Estimator
from calq.estimators.threads import by_rows, one_blas_thread
from calq.models.model import NO_CLASS, Model

_POINTS_BY_COMPONENTS = {"rotations", "directions"}


class _Predictor(Estimator):
    def diagnose(self, X: ArrayLike) -> State:
        """What a report would plot of this model, such as `convergence` or class `distances`."""
        spectra = self._spectra(X)
        with one_blas_thread():
            return self.method_.diagnose(self.state_, spectra)

    def _learn(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, classes: bool
    ) -> Floats | None:
        """Tune and fit. Gives the cross-validated error of each setting, if that was needed."""
        model: Model = self._method()
        problem = self._problem(self._spectra(X, fitting=True), y, groups, classes)
        if model.max_rows and len(problem.spectra) > model.max_rows:
            raise LimitError(
                f"{type(self).__name__} takes at most {model.max_rows:,} rows, and X has "
                f"{len(problem.spectra):,}. Use fewer rows or another model."
            )
        with one_blas_thread():
            grid, chosen, curve = model.grid(problem), 0, None
            if len(grid) > 1 or self.cv is not None:
                tuning = model.tune(problem)
                grid, chosen, curve = tuning.grid, tuning.chosen, tuning.curve
            self.state_ = model.fit(problem, grid[chosen])
        self.grid_, self.setting_ = list(grid), grid[chosen]
        if "components" in self.setting_:
            self.n_components_ = _components_in(self.state_, int(self.setting_["components"]))
        self.method_ = model
        return curve

    def _predict(self, X: ArrayLike) -> Floats:
        spectra = self._spectra(X)
        return by_rows(partial(self.method_.predict, self.state_), spectra, self.n_jobs)


class Regressor(RegressorMixin, _Predictor):
    """
    Attributes
    ----------
    grid_ : list of dict
        The settings that cross-validation tried, simplest first.
    rmsecv_curve_ : array or None
        The RMSECV of each. None if the parameters leave one setting and `cv` is not given.
    setting_ : dict
        The one that it chose.
    n_components_ : int
        The chosen number of components, if the model has them.
    coef_, intercept_ : array of shape (points,), float
        Of a linear model: the prediction is `X @ coef_ + intercept_`.
    state_ : dict of arrays
        All that it learned, along the ascending axis.
    method_ : Model
        The model as a job's spec has it.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tune and fit on X, rows × points. Rows of one group stay together in every fold."""
        self.rmsecv_curve_ = self._learn(X, y, groups, classes=False)
        if self.method_.linear:
            coefficients, self.intercept_ = _line(self.state_)
            self.coef_ = self._as_given(coefficients)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Each row's value."""
        return self._predict(X)


class Classifier(ClassifierMixin, _Predictor):
    """
    Attributes
    ----------
    classes_ : array
        The labels.
    no_class_ : str or int
        Of a model that can reject a row: the label that it then predicts. It is "none" among
        text and -1 among numbers, unless that is a class.
    grid_ : list of dict
        The settings that cross-validation tried, simplest first.
    error_curve_ : array or None
        For each, the share of held-out rows that were misclassified. None if the parameters leave
        one setting and `cv` is not given.
    setting_ : dict
        The one that it chose.
    n_components_ : int
        The chosen number of components, if the model has them.
    state_ : dict of arrays
        All that it learned, along the ascending axis.
    method_ : Model
        The model as a job's spec has it.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tune and fit on X, rows × points. Rows of one group stay together in every fold."""
        self.error_curve_ = self._learn(X, y, groups, classes=True)
        if self.method_.one_class:
            self.no_class_ = _unused_label(self.classes_.tolist())
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's label."""
        codes = self._predict(X).astype(np.int64)
        labels = self.classes_[self._class_order][codes]
        if not self.method_.one_class:
            return labels
        return np.where(codes == NO_CLASS, np.array(self.no_class_), labels)

    def diagnose(self, X: ArrayLike) -> State:
        """What a report would plot: `convergence`, or rows × `classes_` of `distances`."""
        found = super().diagnose(X)
        if "distances" in found:
            found["distances"] = found["distances"][:, np.argsort(self._class_order)]
        return found


def _components_in(state: State, wanted: int) -> int:
    """Fewer than wanted, where the rank of the spectra ran out."""
    return min([wanted, *(state[key].shape[1] for key in state.keys() & _POINTS_BY_COMPONENTS)])


def _line(state: State) -> tuple[Floats, float]:
    """A linear model keeps its coefficients, or a centre with one direction."""
    if "coefficients" in state:
        return state["coefficients"][0], float(state["intercept"][0])
    coefficients = state["directions"][:, 0]
    return coefficients, float(state["mean"] - state["centre"] @ coefficients)


def _unused_label(classes: list[Any]) -> str | int:
    if not isinstance(classes[0], str):
        return min(-1, int(min(classes)) - 1)
    unused = "none"
    while unused in classes:
        unused = f"({unused})"
    return unused
