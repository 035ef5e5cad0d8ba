"""How kernels are compiled, and how that is paid once for an installation.

numba keeps machine code in `NUMBA_CACHE_DIR` if that is set, else beside the sources if they can
be written to, else in the user's cache folder.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name

_SOURCES = {path.stem: path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))}
# Kernels allocate nothing, so they run without reference counting, which would cost an atomic
# operation for each array at each call.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "forceinline": False,  # Left out, it would be taken over from whichever caller compiles first.
}
_INTERNAL: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]


_LINKED = _digest(
    source
    for source in _SOURCES.values()
    if any(mark in source for mark in (b"@kernel", b"@routine", b"@inlined", b"@intrinsic"))
)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # numba notices a change to a function's own file only, not to the files that it calls into.
    function.__qualname__ += f"_{_LINKED}"
    try:
        return numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
    except RuntimeError:  # No folder can be written to: each process compiles for itself.
        return numba.njit(nogil=True, **_OPTIONS)(function)


def routine(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return numba.njit(**_INTERNAL)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a short routine into each of its callers."""
    options: dict[str, Any] = {**_INTERNAL, "forceinline": True}
    return numba.njit(**options)(function)


def is_compiled() -> bool:
    """Whether `compile_all` has run for these sources, this Python and this type of CPU."""
    receipt = _receipt()
    return receipt is not None and receipt.exists()


def compile_all() -> None:
    """Compile, or load from the cache, the kernels of every module here that has a `warm_up`."""
    for name, source in _SOURCES.items():
        if b"\ndef warm_up(" in source:
            import_module(f"{__package__}.{name}").warm_up()
    if receipt := _receipt():
        receipt.touch()


def _receipt() -> Path | None:
    """A file in the cache's own folder, so that whatever clears one clears the other."""
    folder = kernel(lambda: None).stats.cache_path
    cpu = os.environ.get("NUMBA_CPU_NAME") or get_host_cpu_name()
    machine = f"{numba.__version__} {sys.version} {cpu}"
    name = f"compiled-{_digest([machine.encode(), *_SOURCES.values()])}"
    return Path(folder, name) if folder else None
