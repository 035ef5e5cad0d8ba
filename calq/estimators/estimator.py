"""From scikit-learn's parameters and arrays to a method and its problem."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import TypeAdapter, ValidationError
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from calq.arrays import Floats, Ints
from calq.cross_validation import CrossValidation
from calq.dataset import group_rows, label
from calq.errors import InputError
from calq.estimators.columns import axis_of, with_text_names
from calq.method import Method
from calq.methods import AnyCrossValidation
from calq.problem import Problem
from calq.streams import Streams

_FEWEST_SAMPLES = 3
_MOST_CLASS_CODES = 10
_cross_validations: TypeAdapter[CrossValidation] = TypeAdapter(AnyCrossValidation)


class Estimator(BaseEstimator):
    _method_class: ClassVar[type[Method]]
    _shared_parameters: ClassVar[tuple[str, ...]] = ("cv", "n_jobs", "random_state")
    _fixed: ClassVar[dict[str, Any]] = {}
    """The method's parameters that mean nothing outside a job, and the values that they take."""
    # With metadata routing on, groups arrive unasked: forgetting them would leak replicates.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    cv: Any
    n_jobs: int | None
    random_state: Any

    def _method(self) -> Any:
        names = self._method_class.model_fields.keys() - {"method", *self._fixed}
        given = {name: _native(getattr(self, name)) for name in names}
        try:
            return self._method_class(**given, **self._fixed)
        except ValidationError as fault:
            raise self._refusal(fault) from None

    def _cross_validation(self) -> CrossValidation:
        cv = _native(self.cv)
        if cv is None or isinstance(cv, int):
            cv = {"method": "venetian", "folds": 5 if cv is None else cv}
        if not isinstance(cv, str | dict | CrossValidation):
            raise InputError(
                f'{type(self).__name__}, cv: give a name such as "leave_one_out", a spec or a '
                f"number of folds, not a {type(cv).__name__}. `groups` in fit keeps rows together.",
                "cv",
            )
        try:
            return _cross_validations.validate_python(cv)
        except ValidationError as fault:
            raise self._refusal(fault, "cv") from None

    def _refusal(self, fault: ValidationError, *within: str) -> InputError:
        first = fault.errors()[0]
        field = ".".join([*within, *map(str, first["loc"][-1:])])
        place = ", ".join(filter(None, [type(self).__name__, field]))
        return InputError(f"{place}: {first['msg'].removeprefix('Value error, ')}", field or None)

    def _streams(self) -> Streams:
        if isinstance(self.random_state, Integral):
            if int(self.random_state) < 0:
                raise InputError("random_state must be 0 or more.", "random_state")
            return Streams(int(self.random_state))
        return Streams(int(check_random_state(self.random_state).randint(2**31 - 1)))

    def _spectra(self, X: ArrayLike, *, fitting: bool = False) -> Floats:
        """Along the ascending axis, as a job has them."""
        if not fitting:
            check_is_fitted(self, "method_")
        spectra = validate_data(
            self, with_text_names(X), reset=fitting, dtype=np.float64, order="C"
        )
        if fitting:
            self.__dict__.pop(
                "method_", None
            )  # A fit that fails must not leave half of an older one.
            names = getattr(self, "feature_names_in_", None)
            self._axis, self._order = axis_of(names, spectra.shape[1])
        return spectra if self._order is None else spectra.take(self._order, axis=1)

    def _as_given(self, along_axis: np.ndarray) -> np.ndarray:
        """Back in the order of the user's columns."""
        if self._order is None:
            return along_axis
        return along_axis.take(np.argsort(self._order), axis=-1)

    def _problem(
        self, spectra: Floats, y: ArrayLike | None, groups: ArrayLike | None, classes: bool
    ) -> Problem:
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        dtype = None if classes else np.float64
        values = check_array(y, ensure_2d=False, dtype=dtype, input_name="y", estimator=self)
        values = column_or_1d(values, warn=True)
        check_consistent_length(spectra, values)
        reference = self._class_codes(values) if classes else np.array(values)
        problem = Problem(
            spectra,
            reference,
            grouped(spectra, groups),
            self._axis,
            len(self.classes_) if classes else 0,
            self._cross_validation(),
            self._streams(),
        )
        if problem.samples < _FEWEST_SAMPLES:
            raise InputError(
                f"X has {problem.samples} sample(s), and at least {_FEWEST_SAMPLES} are needed. "
                "Rows of one group, or with the same spectrum, count as one sample."
            )
        if not np.ptp(reference) and not getattr(self._method_class, "one_class", False):
            what = "has one class" if classes else "is constant"
            raise InputError(f"y {what}, so there is nothing to predict.")
        return problem

    def _class_codes(self, labels: np.ndarray) -> Floats:
        """A job numbers classes in the order of their text, which decides ties and folds."""
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self._class_order = np.argsort([label(each) for each in self.classes_])
        return np.argsort(self._class_order)[codes].astype(np.float64)


def means_classes(y: Any, kind: str | None) -> bool:
    if kind not in (None, "calibration", "classification"):
        raise InputError(f'kind is "calibration" or "classification", not {kind!r}.', "kind")
    if kind or y is None:
        return kind == "classification"
    if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
        return True
    values = np.asarray(y).ravel()
    inferred = pd.api.types.infer_dtype(values)
    if inferred != "integer":
        return inferred in ("string", "boolean")
    codes = np.unique(values)
    return len(codes) <= _MOST_CLASS_CODES and codes[0] in (0, 1) and (np.diff(codes) == 1).all()


def grouped(spectra: Floats, groups: ArrayLike | None) -> Ints:
    return group_rows(spectra, None if groups is None else coded(groups, "groups", len(spectra)))


def coded(labels: ArrayLike, name: str, rows: int) -> Ints:
    """Equal labels get equal numbers, in the order of their text, as in a job."""
    given = np.asarray(labels, dtype=object)
    if given.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{name} needs a label for each of {rows} rows, not shape {given.shape}.")
    if (missing := pd.isna(given)).any():
        raise InputError(f"{name} has no label for row {missing.argmax() + 1}. Give each row one.")
    return np.unique([str(each) for each in given.ravel()], return_inverse=True)[1]


def _native(value: Any) -> Any:
    """A grid made with NumPy holds NumPy's scalars."""
    return value.item() if isinstance(value, np.generic) else value
