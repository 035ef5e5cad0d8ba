"""Small files in the instruments' formats, written from the formats' descriptions."""

import io
import struct
from itertools import groupby

import numpy as np
from scipy.io import savemat


def _packed(value, positive, negative):
    digits = str(abs(value))
    return (negative[int(digits[0]) - 1] if value < 0 else positive[int(digits[0])]) + digits[1:]


def _with_repeats(tokens):
    runs = [(token, str(len(list(run)))) for token, run in groupby(tokens)]
    return [
        token + ("" if count == "1" else "STUVWXYZs"[int(count[0]) - 1] + count[1:])
        for token, count in runs
    ]


def jcamp(values, form="AFFN", title="one", per_line=12, labels=""):
    """Whole numbers at x = 1000, 1002, ..., with a Y factor of 0.5."""
    squeezed = [_packed(value, "@ABCDEFGHI", "abcdefghi") for value in values]
    lines = []
    for start in range(0, len(values), per_line):
        own = slice(start, start + per_line)
        tokens = {
            "AFFN": [f" {value:.9E}" for value in values[own]],
            "PAC": [f"{value:+d}" for value in values[own]],
        }.get(form, squeezed[own])
        repeat = _with_repeats if "DUP" in form else list
        if "DIF" in form:
            steps = np.diff(values[start : start + per_line + 1]).tolist()
            tokens = [tokens[0], *repeat([_packed(n, "%JKLMNOPQR", "jklmnopqr") for n in steps])]
        else:
            tokens = repeat(tokens)
        lines.append(f"{1000 + 2 * start}{''.join(tokens)}")
    if "DIF" in form and (len(values) - 1) % per_line:
        lines.append(f"{998 + 2 * len(values)}{squeezed[-1]} $$ check")
    table = "\n".join(lines)
    return (
        f"##TITLE= {title}\n##JCAMP-DX= 4.24\n{labels}##FIRSTX= 1000\n"
        f"##LASTX= {998 + 2 * len(values)}\n##YFACTOR= 0.5\n##NPOINTS= {len(values)}\n"
        f"##XYDATA= (X++(Y..Y))\n{table}\n##END=\n"
    )


def spc(spectra, axis, order="<", code="f4", exponent=-128):
    flags = (4 if len(spectra) > 1 else 0) | (code == "i2")
    version = 0x4B if order == "<" else 0x4C
    header = struct.pack(
        f"{order}BBxbIddI", flags, version, exponent, len(axis), axis[0], axis[-1], len(spectra)
    )
    subheader = struct.pack("xb30x", exponent)
    rows = [subheader + row.astype(order + code).tobytes() for row in spectra]
    return header.ljust(512, b"\0") + b"".join(rows)


def omnic(spectra, axis, unit=1):
    entries, blocks = b"", b""
    for number, row in enumerate(spectra):
        header = struct.pack("<4xIB3xB3xff", len(axis), unit, 17, axis[0], axis[-1])
        title = f"scan {number}".encode().ljust(256, b"\0")
        for key, block in ((107, title), (2, header), (3, row.astype("<f4").tobytes())):
            position = 304 + 48 * len(spectra) + len(blocks)
            entries += struct.pack("<BxII6x", key, position, len(block))
            blocks += block
    opening = b"Spectral Data File".ljust(294, b"\0") + struct.pack("<H8x", 3 * len(spectra))
    return opening + entries + blocks


def opus(absorbance, single_beam, axis):
    def status(values):
        reals = {"FXV": axis[0], "LXV": axis[-1], "CSF": 1.0}
        return (
            struct.pack("<4shhi", b"NPT", 0, 2, len(values))
            + b"".join(struct.pack("<4shhd", key.encode(), 1, 4, x) for key, x in reals.items())
            + b"END\0\0\0\0\0"
        )

    blocks = []
    for kind, values in ((0x407, single_beam), (0x100F, absorbance)):
        blocks += [(kind | 0x10, status(values)), (kind, values.astype("<f4").tobytes())]
    directory, position = b"", 24 + 12 * len(blocks)
    for kind, block in blocks:
        directory += struct.pack("<3i", kind, len(block) // 4, position)
        position += len(block)
    header = b"\n\n\xfe\xfe" + struct.pack("<d3i", 920622.0, 24, len(blocks), len(blocks))
    return header + directory + b"".join(block for _, block in blocks)


def matlab(compressed=False, **variables):
    written = io.BytesIO()
    savemat(written, variables, do_compression=compressed)
    return written.getvalue()
