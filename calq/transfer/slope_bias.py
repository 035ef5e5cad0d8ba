"""Slope and bias correction."""

from typing import Literal

import numpy as np

from calq.arrays import Floats, State
from calq.errors import InputError
from calq.preprocessing.refusals import ROUNDING
from calq.transfer.method import Predict, TransferMethod

NOT_FOR_CLASSES = "slope_bias corrects numbers, not classes. Use ds or pds."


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
            raise InputError(NOT_FOR_CLASSES, "transfer")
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
