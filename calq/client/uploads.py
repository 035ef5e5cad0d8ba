"""What a caller has, as the `file` parts of a request."""

import io
import os
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from calq.errors import InputError


@contextmanager
def form(sources: Sequence[Any], options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The `files` and `data` of a request, from paths, data frames and lists of them."""
    flat = [each for s in sources for each in (s if isinstance(s, list | tuple) else [s])]
    if not flat:
        raise InputError("Name at least one file.")
    fields = {name: value for name, value in options.items() if value is not None}
    with ExitStack() as stack:
        files = [("file", _part(source, stack)) for source in flat]
        yield {"files": files, "data": fields}


def _part(source: Any, stack: ExitStack) -> tuple[str, Any]:
    if hasattr(source, "to_parquet"):
        return "data frame.parquet", _parquet(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give paths or data frames, not {type(source).__name__}.")
    path = Path(source).expanduser()
    name = os.fsencode(Path(os.path.abspath(path)).name).decode(errors="replace")
    try:
        if path.is_dir():
            archive = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            _zip(path, archive)
            return f"{name}.zip", archive
        with path.open("rb") as stream:
            return name, _Unopened(path) if stream.seekable() else stream.read()
    except OSError as fault:
        cause = (fault.strerror or str(fault)).lower()
        raise InputError(f"{fault.filename or path} cannot be read: {cause}.") from None


def _zip(folder: Path, archive: Any) -> None:
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as zipped:
        for file in sorted(folder.rglob("*")):
            inner = file.relative_to(folder)
            if file.is_file() and not any(part.startswith(".") for part in inner.parts):
                zipped.write(file, inner)


def _parquet(frame: Any) -> bytes:
    """Parquet keeps each number's bits, and each id's leading zeros."""
    named = frame.rename(columns=str)
    if named.columns.has_duplicates:
        twice = named.columns[named.columns.duplicated()][0]
        raise InputError(f'The data frame has two columns named "{twice}". Rename one.')
    mixed = [name for name, kind in named.dtypes.items() if kind == "object"]
    written = io.BytesIO()
    named.astype(dict.fromkeys(mixed, "string")).to_parquet(written)
    return written.getvalue()


class _Unopened:
    """A file that is open only while it is read: thousands go in one request."""

    def __init__(self, path: Path) -> None:
        self._path, self._position = path, 0

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (self._path.stat().st_size if whence == os.SEEK_END else 0)
        return self._position

    def read(self, size: int) -> bytes:
        with self._path.open("rb") as stream:
            stream.seek(self._position)
            chunk = stream.read(size)
        self._position += len(chunk)
        return chunk
