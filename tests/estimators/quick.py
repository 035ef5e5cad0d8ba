"""Every estimator, with less Monte Carlo work than a real analysis needs."""

import pandas as pd

from calq import estimators

LESS_WORK = {"runs": 3, "resamples": 20, "chains": 3, "iterations": 20, "population": 10}


def quick(name, **parameters):
    estimator = getattr(estimators, name)()
    less = {key: value for key, value in LESS_WORK.items() if key in estimator.get_params()}
    return estimator.set_params(**less | parameters)


def names(base=object):
    return [name for name in estimators.__all__ if issubclass(getattr(estimators, name), base)]


def frame(data):
    return pd.DataFrame(data.spectra, columns=data.axis)
