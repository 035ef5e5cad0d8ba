"""A folder of results, in which calq replaces only what it wrote there itself."""

import hashlib
import json
import logging
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from calq.errors import InputError, listing

log = logging.getLogger("calq.client")

_RECORD, _FORMAT = ".calq-files.json", 1
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_STEM = 50  # In characters of up to four bytes; a file system allows 255 bytes.


def safe_stem(name: str) -> str:
    """The nearest file name that no file system, shell or spreadsheet takes for anything else."""
    stem = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", name))
    stem = stem.strip("._-")[:_LONGEST_STEM].rstrip("._-") or "model"
    return f"_{stem}" if _DEVICES.match(stem) else stem


def model_file_names(targets: Iterable[str]) -> dict[str, str]:
    """Distinct even where letter case makes no difference."""
    names: dict[str, str] = {}
    for target in targets:
        taken, stem = {name.casefold() for name in names.values()}, safe_stem(target)
        name, copy = f"{stem}.calq", 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}.calq"
        names[target] = name
    return names


class ResultFolder:
    """It records each file's hash, so that one that a person has changed counts as theirs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._written: dict[str, str] = self._read_record()

    def check(self, names: Iterable[str]) -> None:
        """Refuses a folder that cannot be written, or in which these names are someone's files."""
        nearest = next(folder for folder in (self.path, *self.path.parents) if folder.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, not a folder. Choose another folder.")
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as fault:
            raise InputError(f"Nothing can be saved in {nearest}: {fault.strerror}.") from None
        if foreign := [name for name in names if self._is_taken(name) and not self._is_ours(name)]:
            raise InputError(
                f"{self.path} already holds {listing(foreign)}, which calq did not write or "
                "someone has changed since. Move it away, or choose another folder."
            )

    def fill(self, files: Mapping[str, bytes]) -> list[Path]:
        """An earlier job's tables and plots go, since they would mislead. Its other models stay."""
        if unsafe := [name for name in files if not _is_plain(name)]:
            raise InputError(f"The server named a file {unsafe[0]!r}, which is not a plain name.")
        hashes = {name: _hash(content) for name, content in files.items()}
        new = [name for name in files if self._hash_on_disk(name) != hashes[name]]
        self.check(new)
        ours = {name: self._written[name] for name in self._written if self._is_ours(name)}
        if "result.json" in new and ours:
            log.warning("Replacing the results of an earlier job in %s.", self.path)
            for name in [name for name in ours if not name.endswith(".calq")]:
                if name not in files:
                    (self.path / name).unlink()
                    del ours[name]
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            for name, content in files.items():
                (self.path / name).write_bytes(content)
                ours[name] = hashes[name]
        finally:
            (self.path / _RECORD).write_text(json.dumps({"format": _FORMAT, "files": ours}))
        return [self.path / name for name in files]

    def _is_taken(self, name: str) -> bool:
        return (self.path / name).is_symlink() or (self.path / name).exists()

    def _is_ours(self, name: str) -> bool:
        return name in self._written and self._hash_on_disk(name) == self._written[name]

    def _hash_on_disk(self, name: str) -> str | None:
        file = self.path / name
        return _hash(file.read_bytes()) if file.is_file() and not file.is_symlink() else None

    def _read_record(self) -> dict[str, str]:
        try:
            record = json.loads((self.path / _RECORD).read_bytes())
            version = record["format"]
            files = {name: str(h) for name, h in record.get("files", {}).items() if _is_plain(name)}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return {}
        if version != _FORMAT:
            raise InputError(
                f"{self.path / _RECORD} has format version {version}, from a newer calq. "
                "Upgrade calq, or choose another folder."
            )
        return files


def _is_plain(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w. -]*", name))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
