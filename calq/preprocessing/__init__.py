"""Preprocessing steps. `STEPS` is the one table that the spec, the docs and the library read."""

from calq.preprocessing.absorbance import Absorbance
from calq.preprocessing.baseline import AirPLS, AsLS, Detrend
from calq.preprocessing.derivative import Difference, Norris, SavitzkyGolay
from calq.preprocessing.epo import EPO
from calq.preprocessing.scaling import Autoscale, MinMax
from calq.preprocessing.scatter import EMSC, MSC, SNV, Normalize
from calq.preprocessing.step import Step
from calq.preprocessing.wavelet import WaveletDenoise, WaveletDerivative

STEPS: tuple[type[Step], ...] = (
    Absorbance,
    SNV,
    MSC,
    EMSC,
    Detrend,
    Normalize,
    AsLS,
    AirPLS,
    MinMax,
    Autoscale,
    Difference,
    SavitzkyGolay,
    Norris,
    WaveletDerivative,
    WaveletDenoise,
    EPO,
)
