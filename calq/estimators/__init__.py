"""A scikit-learn estimator for every step, selector and model, under its method's class name."""

from calq.estimators import deriving as _deriving

_estimators = _deriving.from_tables(__name__)
globals().update(_estimators)

__all__ = list(_estimators)
