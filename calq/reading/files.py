"""The files behind what was given: paths, folders, uploads and what zips hold."""

import gzip
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from calq.errors import InputError
from calq.reading import Upload, limits
from calq.reading.limits import Budget

_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_WORKBOOK_ENTRIES = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_NOT_DATA = re.compile(
    r"(?i)(^(readme|licen[cs]e)(\.txt)?|\.(pdf|docx?|pptx?|odt|rtf|md|png|jpe?g|gif|bmp|tiff?|svg"
    r"|html?|json|xml|ya?ml|ini|log|py|ipynb|r|m|calq))$"
)
_CHUNK = 2**20


@dataclass(frozen=True)
class File:
    name: str
    """What messages call it."""
    path: str
    """Its path inside the folder or zip that was given, or else its name."""
    stream: BinaryIO
    """Seekable, and open until the next file is asked for."""
    listed: bool
    """Whether it was found in a folder or zip, rather than named by the user."""


class Unpacker:
    def __init__(self) -> None:
        self.budget = Budget()
        self.passed_over: list[str] = []

    def files(self, source: str | os.PathLike[str] | Upload) -> Iterator[File]:
        if isinstance(source, Upload):
            name = _printable(source.name.replace("\\", "/")) or "The upload"
            with self._seekable(source.stream, name) as stream:
                yield from self._given(File(name, name, stream, listed=False))
            return
        root = Path(source).expanduser()
        try:
            folder = root.is_dir()
            for path in self._walk(root) if folder else [root]:
                name = _printable(path.relative_to(root).as_posix() if folder else path.name)
                if folder and self._passes_over(name):
                    continue
                with path.open("rb") as opened, self._seekable(opened, name) as stream:
                    yield from self._given(File(name, name, stream, folder))
        except OSError as fault:
            cause = (fault.strerror or str(fault)).lower()
            raise InputError(f"{fault.filename or root} cannot be read: {cause}.") from None

    def _walk(self, root: Path) -> list[Path]:
        found: list[Path] = []
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += filter(Path.is_file, (Path(folder, name) for name in names))
            limits.within(len(found), limits.FILES, "files", str(root))
        return sorted(found, key=lambda path: _natural(path.as_posix()))

    def _given(self, file: File) -> Iterator[File]:
        self.budget.give(file.stream.seek(0, os.SEEK_END), file.name)
        yield from self._unpacked(file, 0)

    def _unpacked(self, file: File, depth: int) -> Iterator[File]:
        file.stream.seek(0)
        opening = file.stream.read(4)
        file.stream.seek(0)
        if opening[:3] == b"\x1f\x8b\x08":
            limits.within(depth + 1, limits.NESTING, "levels of archives", file.name)
            with _spool() as plain:
                with limits.refusing(file.name, *_ZIP_FAULTS), gzip.open(file.stream) as packed:
                    while chunk := packed.read(_CHUNK):
                        self.budget.unpack(len(chunk), file.name)
                        plain.write(chunk)
                inner = File(file.name, file.path.removesuffix(".gz"), plain, file.listed)
                yield from self._unpacked(inner, depth + 1)
        elif opening in (b"PK\x03\x04", b"PK\x05\x06"):
            yield from self._members(file, depth)
        else:
            yield file

    def _members(self, file: File, depth: int) -> Iterator[File]:
        with limits.refusing(file.name, *_ZIP_FAULTS):
            archive = zipfile.ZipFile(file.stream)
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        self.budget.unpack(sum(entry.file_size for entry in entries), file.name)
        if _WORKBOOK_ENTRIES & set(archive.namelist()):
            file.stream.seek(0)
            yield file
            return
        limits.within(depth + 1, limits.NESTING, "levels of archives", file.name)
        self.budget.count(len(entries), file.name)
        for entry in sorted(entries, key=lambda entry: _natural(entry.filename)):
            path = _printable(entry.filename.replace("\\", "/"))
            name = f"{file.name}/{path}"
            if self._passes_over(path):
                continue
            # The other methods cannot be unpacked a piece at a time.
            if entry.flag_bits & 1 or entry.compress_type not in (0, zipfile.ZIP_DEFLATED):
                raise InputError(
                    f"{name} has a password or an unusual compression. Make a plain zip."
                )
            with _spool() as member:
                with limits.refusing(name, *_ZIP_FAULTS), archive.open(entry) as packed:
                    shutil.copyfileobj(packed, member, _CHUNK)
                inside = f"{file.path}/{path}" if file.listed else path
                yield from self._unpacked(File(name, inside, member, listed=True), depth + 1)

    def _passes_over(self, path: str) -> bool:
        parts = PurePosixPath(path).parts or ("",)
        litter = parts[-1].startswith((".", "~$")) or parts[-1] in ("Thumbs.db", "desktop.ini")
        if litter or "__MACOSX" in parts:
            return True
        if _NOT_DATA.search(parts[-1]):
            self.passed_over.append(path)
            return True
        return False

    @contextmanager
    def _seekable(self, stream: BinaryIO, name: str) -> Iterator[BinaryIO]:
        if hasattr(stream, "readable") and stream.seekable():
            yield stream
            return
        with _spool() as copy:
            while chunk := stream.read(_CHUNK):
                copy.write(chunk)
                limits.within(copy.tell(), limits.BYTES, "bytes", name)
            yield copy


def _spool() -> BinaryIO:
    return cast(BinaryIO, SpooledTemporaryFile(8 * _CHUNK))


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name[-500:])


def _natural(path: str) -> list[str]:
    """Sorts scan2 before scan10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", path)]
