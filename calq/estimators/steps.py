"""Preprocessing steps as transformers."""

import warnings
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from calq.arrays import Floats
from calq.errors import InputError
from calq.estimators.estimator import Estimator, OutputNames
from calq.estimators.rows import coded, grouped, means_classes
from calq.estimators.threads import by_rows, one_blas_thread
from calq.preprocessing.step import Step
from calq.problem import Problem


class Preprocessor(OutputNames, OneToOneFeatureMixin, TransformerMixin, Estimator):
    """
    Attributes
    ----------
    method_ : Step
        The step as a job's spec has it.
    state_ : dict of arrays
        What it learned, along the ascending axis.
    """

    _shared_parameters: ClassVar[tuple[str, ...]] = ("n_jobs", "random_state")

    def fit(self, X: ArrayLike, y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Learn from X, rows × points. The step needs neither y nor groups."""
        return self._learn(self._unlabelled(self._spectra(X, fitting=True)))

    def transform(self, X: ArrayLike) -> Floats:
        """The treated spectra, with X's shape and order of columns."""
        spectra = self._spectra(X)
        treated = by_rows(
            lambda rows: self.method_.apply(rows, self._axis, self.state_), spectra, self.n_jobs
        )
        return self._as_given(treated)

    def _unlabelled(self, spectra: Floats) -> Problem:
        return Problem(spectra, np.zeros(len(spectra)), np.arange(len(spectra)), self._axis)

    def _learn(self, problem: Problem) -> Self:
        step: Step = self._method()
        try:
            step.check(problem.axis)
        except InputError as fault:
            points = problem.spectra.shape[1]
            raise InputError(f"X has {points} feature(s). {fault}", fault.field) from None
        with one_blas_thread():
            self.state_ = step.fit(problem)
        self.method_ = step
        return self


class FactorPreprocessor(Preprocessor):
    """
    Attributes
    ----------
    method_ : Step
        The step as a job's spec has it.
    state_ : dict of arrays
        The `directions` that it removes, along the ascending axis.
    """

    _shared_parameters: ClassVar[tuple[str, ...]] = ("kind", *Estimator._shared_parameters)
    _fixed: ClassVar[dict[str, Any]] = {"factor": "factor"}
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True, "factor": True}

    kind: str | None
    components: int | None

    def fit(
        self,
        X: ArrayLike,
        y: Any = None,
        groups: ArrayLike | None = None,
        factor: ArrayLike | None = None,
    ) -> Self:
        """`groups` names each row's sample and `factor` its level, by default one of its own.

        y is needed only to choose the number of components.
        """
        spectra = self._spectra(X, fitting=True)
        rows = len(spectra)
        levels = np.arange(rows) if factor is None else coded(factor, "factor", rows)
        if self.components is None and groups is not None:
            problem = self._problem(spectra, y, groups, means_classes(y, self.kind))
        else:
            problem = replace(self._unlabelled(spectra), groups=grouped(spectra, groups))
        self._learn(replace(problem, factors={"factor": levels}))
        if not any(array.size for array in self.state_.values()):
            warnings.warn(
                f"{type(self).__name__} removes nothing: no sample differs between levels of the "
                "factor. Pass each row's sample id to fit as `groups`.",
                stacklevel=2,
            )
        return self
