"""Bruker OPUS files, through brukeropus."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from calq.errors import InputError, listing
from calq.reading import limits

# The blocks that hold a result, in the order in which a laboratory would choose them.
_RESULTS = ("a", "logr", "atr", "km", "r", "t", "ra", "pas", "e", "arit", "aria")
_UNITS = {"WN": "cm-1", "MI": "um"}
_QUANTITIES = {"a": "absorbance", "r": "reflectance", "t": "transmittance", "sm": "single beam"}


def extract(name: str, content: bytes, signal: str | None) -> dict[str, Any]:
    """The block that `signal` names, or else the result. Runs in the sandbox."""
    from brukeropus import read_opus

    with TemporaryDirectory() as folder:
        path = Path(folder, "spectrum.0")
        path.write_bytes(content)
        opus = read_opus(str(path))
    if any(entry["start"] + entry["size"] > len(content) for entry in opus.directory.toc):
        raise limits.damaged(name, "a block lies past its end")
    blocks = {block.key: block for block in opus.iter_all_data()}
    lost = [*opus.unmatched_data_blocks, *opus.parse_error_blocks]
    lost_keys = {block.get_data_key() for block in lost}

    wanted = "".join((signal or "").split()).casefold()
    if signal:
        names = {key: "".join(block.label.split()).casefold() for key, block in blocks.items()}
        aliases = {"ab": "a", "interferogram": "igsm"}
        keys = [key for key in blocks if aliases.get(wanted, wanted) in (key, names[key])]
    else:
        usual = [key + suffix for key in _RESULTS for suffix in ("", "_c")] + ["sm"]
        keys = [key for key in usual if key in blocks or key in lost_keys]
    listed = listing(f"{key} ({block.label})" for key, block in blocks.items())
    if not blocks or (keys and keys[0] not in blocks):
        raise limits.damaged(name, "its spectrum cannot be read")
    if not keys:
        fault = f'has no block "{signal}"' if signal else "holds no spectrum of a sample"
        raise InputError(f'{name} {fault}. Set the option "signal" to one of: {listed}.', "signal")

    block = blocks[keys[0]]
    values = np.atleast_2d(block.y).astype(np.float64)
    if values.shape[1] != len(block.x) or getattr(block.params, "dpf", 1) != 1:
        raise limits.damaged(name, "its values are not stored as it declares")
    others = [key for key in blocks if key != block.key and key.split("_")[0] in _RESULTS]
    note = f'The OPUS block {block.key} was read, of {listed}. The option "signal" chooses another.'
    return {
        "axis": block.x,
        "values": values,
        "title": str(opus.snm or ""),
        "quantity": _QUANTITIES.get(block.key.split("_")[0], block.label),
        "unit": _UNITS.get(getattr(block.params, "dxu", "")),
        "notes": [note] if not signal and (others or block.key == "sm") else [],
    }
