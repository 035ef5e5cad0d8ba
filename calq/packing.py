"""JSON documents that hold arrays, as one .npz file. Nothing is ever pickled."""

import json
import zipfile
import zlib
from io import BytesIO
from threading import Lock
from typing import Any

import numpy as np

from calq.errors import InputError, LimitError

_ARRAY = "$array"
# numpy reads a header with `ast`, which some Python 3.11 and 3.12 let one thread use at a time.
_reading = Lock()


def pack(document: Any) -> bytes:
    """The same document always gives the same bytes, so they can be hashed for an id."""
    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {_ARRAY: name}

    text = json.dumps(document, default=set_aside)
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("document.json"), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)
    return packed.getvalue()


def unpack(packed: bytes) -> Any:
    """The document that `pack` was given, with lists for its tuples."""
    try:
        with zipfile.ZipFile(BytesIO(packed)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 20 * len(packed):
                raise LimitError("The file unpacks to more than 20 times its size.")
            unread = set(archive.namelist())

            def fetch(node: dict[str, Any]) -> Any:
                if len(node) != 1 or not isinstance(node.get(_ARRAY), str):
                    return node
                name = f"{node[_ARRAY]}.npy"
                unread.remove(name)  # An array named twice could multiply the memory.
                with _reading, archive.open(name) as entry:
                    return np.lib.format.read_array(entry, allow_pickle=False)

            return json.loads(archive.read("document.json"), object_hook=fetch)
    except LimitError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        MemoryError,
        OSError,
        RuntimeError,
        ValueError,
    ) as fault:
        raise InputError(f"The file is damaged, or calq did not write it ({fault}).") from fault
