"""Making a second instrument's spectra look like those that a model was calibrated on.

Every method models the difference between the instruments and adds it to the new spectrum. What
the few pairs do not show then passes unchanged, so the model and its outlier limits still see it.
"""

from calq.transfer.choosing import FEWEST_SAMPLES, TRANSFERS, Transfer, fit_transfer
from calq.transfer.direct import DS
from calq.transfer.method import TransferMethod
from calq.transfer.piecewise import PDS
from calq.transfer.slope_bias import SlopeBias

__all__ = [
    "DS",
    "FEWEST_SAMPLES",
    "PDS",
    "TRANSFERS",
    "SlopeBias",
    "Transfer",
    "TransferMethod",
    "fit_transfer",
]
