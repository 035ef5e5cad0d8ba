"""Read spectra and their references from the files that laboratories have."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from calq.dataset import Dataset


@dataclass(frozen=True)
class Upload:
    """A file that has no path. The name only labels it: nothing is opened by that name."""

    name: str
    stream: BinaryIO


def read_spectra(*sources: Any, axis: Any = None, **options: Any) -> "Dataset":
    """One dataset from paths (files, folders, zips), uploads, data frames, arrays or lists of them.

    `axis` gives an array's wavelengths. The other keywords are the fields of `ReadOptions`.
    """
    from calq.reading.options import ReadOptions
    from calq.reading.sources import read_sources

    return read_sources(sources, axis, ReadOptions.checked(options))
