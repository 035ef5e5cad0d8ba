"""Wavelet derivatives and denoising."""

from functools import lru_cache
from itertools import product
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.axis import Axis
from calq.preprocessing.cost import seconds
from calq.preprocessing.filter import Filter
from calq.preprocessing.refusals import refuse_narrow_bands
from calq.preprocessing.step import Step
from calq.problem import Size

_MEDIAN_OF_UNIT_NOISE = 0.6745  # The median absolute value of a standard normal variable.
_CACHED_VALUES = 60_000  # The transform makes many passes, so rows go through it in blocks.


class WaveletDerivative(Filter):
    """A smoothed derivative: the continuous wavelet transform at one scale (Shao and Ma, 2003)."""

    method: Literal["wavelet_derivative"] = "wavelet_derivative"
    wavelet: Literal["haar", "gaus1", "gaus2", "mexh"] = "haar"
    """`haar` and `gaus1` act as a first derivative, `gaus2` and `mexh` as a second."""
    scale: Annotated[int, Field(ge=2, le=1000)] = 60
    """The wavelet's scale, in points. A larger one smooths more."""

    def check(self, axis: Axis) -> None:
        refuse_narrow_bands(axis, self.scale, self.method, "scale")

    def weights(self) -> Floats:
        if self.wavelet == "haar":
            return np.sign(np.arange(self.scale) - (self.scale - 1) / 2) / np.sqrt(self.scale)
        return _impulse_response(self.wavelet, self.scale)


@lru_cache(maxsize=64)
def _impulse_response(wavelet: str, scale: int) -> Floats:
    """The weights that PyWavelets' transform amounts to."""
    import pywt

    reach = int(pywt.ContinuousWavelet(wavelet).upper_bound) * scale + 2
    impulse = np.zeros(2 * reach + 1)
    impulse[reach] = 1
    return pywt.cwt(impulse, [scale], wavelet)[0][0, ::-1].copy()


class WaveletDenoise(Step):
    """Soft thresholding of each spectrum's wavelet details (Donoho and Johnstone, 1994)."""

    method: Literal["wavelet_denoise"] = "wavelet_denoise"
    wavelet: Literal["haar", "db2", "db4", "db6", "db8", "sym4", "sym6", "sym8", "coif3"] = "db4"
    """The wavelet, by its name in PyWavelets."""
    level: Annotated[int, Field(ge=1, le=12)] = 3
    """The number of levels of detail, or as many as a band allows."""
    threshold: Annotated[float, Field(ge=0, le=100)] = 1.0
    """A multiple of σ√(2 ln points), where σ is the noise that the finest details show."""

    def check(self, axis: Axis) -> None:
        import pywt

        refuse_narrow_bands(axis, 2 * max(pywt.Wavelet(self.wavelet).dec_len - 1, 1), self.method)

    def apply(self, spectra: Floats, axis: Axis, state: State) -> Floats:
        denoised = np.empty_like(spectra)
        step = max(1, _CACHED_VALUES // spectra.shape[1])
        for start, band in product(range(0, len(spectra), step), axis.bands):
            rows = slice(start, start + step)
            denoised[rows, band] = self._denoise(spectra[rows, band])
        return denoised

    def _denoise(self, band: Floats) -> Floats:
        import pywt

        points = band.shape[1]
        level = min(self.level, pywt.dwt_max_level(points, self.wavelet))
        smooth, *details = pywt.wavedec(band, self.wavelet, "antireflect", level)
        finest = np.sort(np.abs(details[-1]))  # Vectorised sorting beats np.median's selection.
        middle = finest[:, [(finest.shape[1] - 1) // 2, finest.shape[1] // 2]]
        noise = middle.mean(axis=1, keepdims=True) / _MEDIAN_OF_UNIT_NOISE
        limit = self.threshold * noise * np.sqrt(2 * np.log(points))
        for detail in details:
            detail -= np.clip(detail, -limit, limit)
        return pywt.waverec([smooth, *details], self.wavelet, "antireflect")[:, :points]

    def cost(self, size: Size) -> float:
        return seconds(size, 16)
