"""Chemometrics for NIR and FT-IR spectra.

Public names load on first use, so that `calq.Client` needs no numerical package.
"""

from importlib import import_module
from typing import Any

from calq.errors import InputError
from calq.version import __version__

_HOMES = {
    "Client": "calq.client",
    "Dataset": "calq.dataset",
    "load_model": "calq.model_file",
    "read_spectra": "calq.reading",
}

__all__ = ["InputError", "__version__"]


def __getattr__(name: str) -> Any:
    if name == "simulate":
        return import_module("calq.simulate")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name[0].isupper() and hasattr(estimators := import_module("calq.estimators"), name):
        return getattr(estimators, name)
    raise AttributeError(f"module 'calq' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES, "simulate", *import_module("calq.estimators").__all__})
