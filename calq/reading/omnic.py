"""Thermo OMNIC spectra (.spa) and groups of them (.spg)."""

import struct

import numpy as np

from calq.reading import limits
from calq.reading.parts import Part, Trace, from_traces, interferogram

_DIRECTORY, _ENTRY = 304, 16
_HEADER, _VALUES, _TITLE = 2, 3, 107
_DATA_POINTS = 2  # The unit of an interferogram's axis.
_UNITS = {1: "cm-1", 3: "nm", 4: "um"}
_QUANTITIES = {11: "reflectance", 15: "single beam", 16: "transmittance", 17: "absorbance"}


def read_omnic(name: str, content: bytes, signal: str | None) -> list[Part]:
    with limits.refusing(name, ValueError, struct.error):
        (count,) = struct.unpack_from("<H", content, 294)
        entries = [
            struct.unpack_from("<BxII", content, _DIRECTORY + _ENTRY * index)
            for index in range(count)
        ]
        headers, values, titles = (
            [(position, size) for key, position, size in entries if key == wanted]
            for wanted in (_HEADER, _VALUES, _TITLE)
        )
        if not headers or len(headers) != len(values):
            raise ValueError("its directory lists no whole spectrum")
        if sum(size for _, size in values) > len(content):
            raise ValueError("it is shorter than its spectra")
        if len(titles) != len(headers):
            titles = [(30, 256)] * len(headers)

        traces = []
        for (header, _), (start, size), (title, _) in zip(headers, values, titles, strict=True):
            points, unit, kind, first, last = struct.unpack_from("<4xIB3xB3xff", content, header)
            if unit == _DATA_POINTS and signal != "interferogram":
                raise interferogram(name)
            if size != 4 * points or start + size > len(content):
                raise ValueError(f"it does not hold the {points} points that it declares")
            limits.within(points, limits.POINTS, "points in a spectrum", name)
            traces.append(
                Trace(
                    np.linspace(first, last, points),
                    np.frombuffer(content, "<f4", points, start).astype(np.float64),
                    content[title : title + 256].partition(b"\0")[0].decode("latin-1").strip(),
                    _QUANTITIES.get(kind),
                    unit=_UNITS.get(unit),
                )
            )
    return from_traces(traces, name, "Thermo OMNIC", "spectrum", signal)
