"""A folder as an object store.

obstore's own local store neither syncs its writes to disk nor lists in order.
"""

import errno
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from calq_storage.faults import StoreDown, StoreFull
from calq_storage.timeline import new_stamp, stamped

T = TypeVar("T")

_ABANDONED_SECONDS = 3600
# Whatever the store's own folder allows, what is in it is at most for its owner and their group.
_FILE_MODE, _FOLDER_MODE = 0o660, 0o770


class Folder:
    def __init__(self, location: str) -> None:
        self.location = os.path.abspath(os.path.expanduser(location))
        self._writers = ThreadPoolExecutor(16, thread_name_prefix="calq-disk")
        with self._faults():
            os.makedirs(self.location, mode=0o700, exist_ok=True)
            os.makedirs(self._path("drafts"), _FOLDER_MODE, exist_ok=True)
            self._drop_abandoned_drafts()

    def exists(self, key: str) -> bool:
        with self._faults(), suppress(FileNotFoundError):
            os.stat(self._path(key))
            return True
        return False

    def get(self, key: str) -> bytes | None:
        with self._faults(), suppress(FileNotFoundError), open(self._path(key), "rb", 0) as file:
            return file.read()
        return None

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        return [self.get(key) for key in keys]

    def put(self, contents: Mapping[str, bytes], durable: bool = True) -> None:
        with self._faults():
            self._write(contents, os.replace, durable)

    def create(self, key: str, content: bytes, durable: bool = True) -> bool:
        with self._faults(), suppress(FileExistsError):
            self._write({key: content}, os.link, durable)
            return True
        return False

    def children(self, prefix: str) -> list[str]:
        with self._faults(), suppress(FileNotFoundError):
            # File managers leave files such as .DS_Store behind.
            return [name for name in os.listdir(self._path(prefix)) if name[0] != "."]
        return []

    def walk(self, prefix: str, after: str = "") -> Iterator[str]:
        for name in sorted(self.children(prefix)):
            key = f"{prefix}/{name}"
            if key < after[: len(key)] or key == after:
                continue
            if os.path.isfile(self._path(key)):
                yield key
            else:  # A folder, or just deleted.
                yield from self.walk(key, after)

    def delete(self, key: str) -> None:
        with self._faults(), suppress(FileNotFoundError):
            os.unlink(self._path(key))
        with suppress(OSError):  # Empty folders would slow `walk` down.
            while "/" in (key := key.rpartition("/")[0]):
                os.rmdir(self._path(key))

    def delete_all(self, prefix: str) -> None:
        shutil.rmtree(self._path(prefix), ignore_errors=True)

    def _path(self, key: str) -> str:
        return f"{self.location}/{key}"

    def _write(
        self, contents: Mapping[str, bytes], publish: Callable[[str, str], None], durable: bool
    ) -> None:
        def write(key: str) -> set[str]:
            draft = self._path(f"drafts/{new_stamp()}")
            try:
                with open(draft, "wb", opener=partial(os.open, mode=_FILE_MODE)) as file:
                    file.write(contents[key])
                    if durable:
                        file.flush()
                        os.fsync(file.fileno())
                return _place(draft, self._path(key), publish)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(draft)

        changed_folders = set().union(*self._together(write, contents))
        if durable and os.name == "posix":  # Windows cannot open a folder, and needs no such sync.
            self._together(_sync, changed_folders)

    def _together(self, action: Callable[[str], T], names: Collection[str]) -> list[T]:
        """Syncs that wait at the same time share one commit of the file system's journal."""
        if len(names) == 1:
            return [action(*names)]
        started = [self._writers.submit(action, name) for name in names]
        wait(started)  # Even after a fault, so that no write lands behind the caller's back.
        return [each.result() for each in started]

    def _drop_abandoned_drafts(self) -> None:
        for name in stamped(self, "drafts"):
            draft = self._path(f"drafts/{name}")
            with suppress(FileNotFoundError):
                if os.path.getmtime(draft) < time.time() - _ABANDONED_SECONDS:
                    os.unlink(draft)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as fault:
            if fault.errno in (errno.ENOSPC, errno.EDQUOT):
                raise StoreFull(
                    f"The disk that holds the store {self.location} is full. "
                    "Free some space, or delete jobs and datasets, and try again."
                ) from fault
            raise StoreDown(
                f"The store {self.location} cannot be used: {fault.strerror}."
            ) from fault


def _place(draft: str, path: str, publish: Callable[[str, str], None]) -> set[str]:
    """Give a draft its name, making folders as needed. Returns the folders that changed."""
    changed = {folder := os.path.dirname(path)}
    for _ in range(100):  # A folder at a time. Another process may remove one while it is empty.
        with suppress(FileNotFoundError):
            publish(draft, path)
            return changed
        missing = folder
        while not os.path.isdir(parent := os.path.dirname(missing)):
            missing = parent
        changed.add(parent)
        with suppress(FileNotFoundError, FileExistsError):
            os.mkdir(missing, _FOLDER_MODE)
    publish(draft, path)
    return changed


def _sync(folder: str) -> None:
    with suppress(FileNotFoundError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
