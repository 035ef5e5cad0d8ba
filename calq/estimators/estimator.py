"""From scikit-learn's parameters and arrays to a method and its problem."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import TypeAdapter, ValidationError
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from calq.arrays import Floats
from calq.cross_validation import CrossValidation
from calq.dataset import class_order, label
from calq.errors import InputError
from calq.estimators.columns import axis_of, has_number_names, refuse_strays, with_text_names
from calq.estimators.rows import grouped, refuse_unusable
from calq.method import Method
from calq.methods import AnyCrossValidation
from calq.problem import Problem
from calq.streams import Streams

_FEWEST_SAMPLES = 3
_SMALLEST, _LARGEST = 1e-140, 1e140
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
            cv = {} if cv is None else {"folds": cv}
        if isinstance(cv, dict):
            cv = {"method": "venetian"} | cv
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
        if fitting:
            self.__dict__.pop("method_", None)  # A failed fit must not leave half of an older one.
            refuse_strays(X)
        table = with_text_names(X) if fitting else self._as_fitted(X)
        spectra = validate_data(
            self, table, reset=fitting, dtype=np.float64, order="C", ensure_all_finite=False
        )
        _refuse_extremes(spectra, "X")
        if fitting:
            self._numbered = has_number_names(X)
            names = getattr(self, "feature_names_in_", None)
            self._axis, self._order = axis_of(names, spectra.shape[1])
        return spectra if self._order is None else spectra.take(self._order, axis=1)

    def _as_fitted(self, X: ArrayLike) -> Any:
        check_is_fitted(self, "method_")
        return with_text_names(X, getattr(self, "feature_names_in_", None))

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
        refuse_unusable(y, classes)
        dtype = None if classes else np.float64
        values = check_array(y, ensure_2d=False, dtype=dtype, input_name="y", estimator=self)
        if values.ndim > 1:
            values = column_or_1d(values, warn=True)
        check_consistent_length(spectra, values)
        reference = self._class_codes(values) if classes else np.array(values)
        _refuse_extremes(reference[:, None], "y")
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
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self._class_order = class_order(map(label, self.classes_))
        return np.argsort(self._class_order)[codes].astype(np.float64)


class OutputNames:
    """Comes before the mixin of scikit-learn that names the output's columns."""

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """The names of the output's columns, as text."""
        # A ColumnTransformer calls columns x0, x1, ... if their names were numbers.
        given = None if getattr(self, "_numbered", False) else input_features
        return super().get_feature_names_out(given)  # type: ignore[misc]


def _refuse_extremes(values: Floats, name: str) -> None:
    """Methods sum squares, which must neither overflow nor vanish."""
    if _SMALLEST**2 < np.einsum("ij,ij->", values, values) < _LARGEST**2:
        return
    sizes = np.abs(values)
    if (faulty := ~(sizes < _LARGEST)).any():
        row, column = np.argwhere(faulty)[0]
        raise InputError(
            f"{name} has {values[row, column]:g} in row {row + 1}, column {column + 1}. Correct "
            f"it or leave the row out: calq takes no NaN, inf or number beyond {_LARGEST:g}."
        )
    if 0 < sizes.max() < _SMALLEST:
        raise InputError(f"All of {name} is below {_SMALLEST:g}, which is too small. Rescale it.")


def _native(value: Any) -> Any:
    """A grid made with NumPy holds NumPy's scalars."""
    return value.item() if isinstance(value, np.generic) else value
