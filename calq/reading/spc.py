"""Galactic SPC files, in the format of 1996 and the one before it."""

import struct

import numpy as np

from calq.arrays import Floats
from calq.reading import limits
from calq.reading.parts import Part, Trace, from_traces, interferogram

_SHORT_Y, _MULTIPLE, _OWN_X, _LISTED_X = 0x01, 0x04, 0x40, 0x80
_BIG_ENDIAN, _OLD = 0x4C, 0x4D
_FLOATS = -128  # As an exponent, it says that the values are not scaled integers.
_SUBHEADER = 32
_INTERFEROGRAM = 1
_UNITS = {1: "cm-1", 2: "um", 3: "nm"}
_QUANTITIES = {2: "absorbance", 128: "transmittance", 129: "reflectance"}


def read_spc(name: str, content: bytes, signal: str | None) -> list[Part]:
    with limits.refusing(name, ValueError, OverflowError, struct.error):
        old = content[1] == _OLD
        kind = content[17 if old else 29 :][:1]
        if kind == bytes([_INTERFEROGRAM]) and signal != "interferogram":
            raise interferogram(name)
        pairs = _old_subfiles(content, name) if old else _subfiles(content, name)
        if not pairs:
            raise ValueError("it has no subfile")
    unit = _UNITS.get(content[16 if old else 28])
    traces = [Trace(x, y, quantity=_QUANTITIES.get(kind[0]), unit=unit) for x, y in pairs]
    return from_traces(traces, name, "Galactic SPC", "subfile", signal)


def _subfiles(content: bytes, name: str) -> list[tuple[Floats, Floats]]:
    order = ">" if content[1] == _BIG_ENDIAN else "<"
    flags, exponent, points, first, last, count = struct.unpack_from(f"{order}BxxbIddI", content)
    count = count if flags & _MULTIPLE else 1
    if count * _SUBHEADER > len(content):
        raise ValueError(f"it cannot hold its {count} subfiles")
    limits.within(count, limits.ROWS, "spectra", name)
    position = 512

    def take(code: str, length: int) -> Floats:
        nonlocal position
        values = _array(content, order + code, length, position, name)
        position += values.nbytes
        return values.astype(np.float64)

    if not flags & _OWN_X:
        _array(content, "i2", points, position, name)
        x = take("f4", points) if flags & _LISTED_X else np.linspace(first, last, points)
    pairs = []
    for _ in range(count):
        own_exponent, own_points = struct.unpack_from(f"{order}xb14xI", content, position)
        position += _SUBHEADER
        if flags & _OWN_X:
            x = take("f4", own_points)
        power = own_exponent if flags & _MULTIPLE and exponent != _FLOATS else exponent
        if power == _FLOATS:
            y = take("f4", len(x))
        elif flags & _SHORT_Y:
            y = take("i2", len(x)) * 2.0 ** (power - 16)
        else:
            y = take("i4", len(x)) * 2.0 ** (power - 32)
        pairs.append((x, y))
    return pairs


def _old_subfiles(content: bytes, name: str) -> list[tuple[Floats, Floats]]:
    """The header does not count the subfiles, and each value's high word comes first."""
    flags, exponent, length, first, last = struct.unpack_from("<Bxhfff", content)
    points, start = int(length), 224
    words = 1 if flags & _SHORT_Y else 2
    _array(content, "i2", points, start + _SUBHEADER, name)
    size = _SUBHEADER + 2 * words * points
    count, rest = divmod(len(content) - start, size) if flags & _MULTIPLE else (1, 0)
    if rest:
        raise ValueError("its last subfile is incomplete")
    x = np.linspace(first, last, points)
    pairs = []
    for position in range(start, start + count * size, size):
        power = struct.unpack_from("xb", content, position)[0] if flags & _MULTIPLE else exponent
        stored = np.frombuffer(content, "<i2", words * points, position + _SUBHEADER)
        whole = stored if words == 1 else stored.reshape(-1, 2)[:, ::-1].copy().view("<i4")[:, 0]
        pairs.append((x, whole * 2.0 ** (power - 16 * words)))
    return pairs


def _array(content: bytes, code: str, length: int, position: int, name: str) -> np.ndarray:
    if length < 1 or position + length * np.dtype(code).itemsize > len(content):
        raise ValueError(f"it does not hold the {length} points that it declares")
    limits.within(length, limits.POINTS, "points in a spectrum", name)
    return np.frombuffer(content, code, length, position)
