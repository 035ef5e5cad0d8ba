"""Selectors as scikit-learn feature selectors."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from calq.arrays import Mask
from calq.estimators.estimator import Estimator, OutputNames
from calq.estimators.rows import means_classes
from calq.estimators.threads import in_order, one_blas_thread
from calq.selection.selector import Selector, add_tallies


class VariableSelector(OutputNames, SelectorMixin, Estimator):
    """
    Attributes
    ----------
    importance_ : array of shape (points,)
        Each column's importance.
    standard_error_ : array of shape (points,) or None
        That of the importance, between runs.
    threshold_ : float or None
        The importance that a variable needed, where one decided.
    support_ : boolean array of shape (points,)
        The columns that are kept.
    variables_ : array
        Their ascending axis values, or their column numbers if X gave no axis.
    curves_ : dict of arrays
        `variables` and `rmsecv` over the subsets that were scored. This RMSECV is optimistic.
    classes_ : array
        Only if y was taken as classes.
    method_ : Selector
        The selector as a job's spec has it.
    """

    _shared_parameters: ClassVar[tuple[str, ...]] = ("kind", *Estimator._shared_parameters)

    kind: str | None

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Select from X, rows × points. Rows of one group stay together in every resample."""
        selector: Selector = self._method()
        spectra = self._spectra(X, fitting=True)
        self.__dict__.pop("classes_", None)
        problem = self._problem(spectra, y, groups, means_classes(y, self.kind))
        selector.check(problem.size)
        with one_blas_thread():
            run_unit, units = partial(selector.run_unit, problem), selector.units(problem.size)
            selection = selector.combine(
                problem, add_tallies(in_order(run_unit, units, self.n_jobs))
            )
        self.importance_, self.standard_error_ = (
            None if values is None else self._as_given(values)
            for values in (selection.importance, selection.standard_error)
        )
        self.support_ = self._as_given(np.isin(np.arange(spectra.shape[1]), selection.variables))
        self.variables_ = problem.axis.values[selection.variables]
        self.threshold_, self.curves_ = selection.threshold, selection.curves
        self.method_ = selector
        return self

    def transform(self, X: ArrayLike) -> Any:
        """The columns that are kept."""
        return super().transform(self._as_fitted(X))

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "method_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
