"""An S3 bucket as an object store. Keys and endpoint come from the usual AWS_* variables."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from secrets import token_hex

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import S3Store

from calq.errors import InputError
from calq_storage.faults import StoreDown

log = logging.getLogger(__name__)


class Bucket:
    def __init__(self, location: str) -> None:
        self.location = location
        # Few retries: a request should fail quickly, and a job has a back-off of its own.
        self._s3 = S3Store.from_url(
            location,
            client_options={
                "allow_http": os.environ.get("AWS_ALLOW_HTTP", "").lower() in ("1", "true"),
                "connect_timeout": "3s",
                "read_timeout": "30s",
                "timeout": "600s",
            },
            retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
        )
        self._requests = ThreadPoolExecutor(16, thread_name_prefix="calq-s3")

    def require_create_only(self) -> None:
        """Some servers ignore the condition, silently. Two workers could then end one job twice."""
        probe = f"drafts/{token_hex(12)}"
        self.create(probe, b"first")
        overwritten = self.create(probe, b"second")
        self.delete(probe)
        if overwritten:
            raise InputError(
                f"The server of {self.location} ignores create-only writes (If-None-Match), which "
                "calq needs. Use one that honours them, such as Amazon S3 or SeaweedFS 4.18."
            )

    def exists(self, key: str) -> bool:
        with self._faults(), suppress(FileNotFoundError):
            self._s3.head(key)
            return True
        return False

    def get(self, key: str) -> bytes | None:
        with self._faults(), suppress(FileNotFoundError):
            return bytes(self._s3.get(key).bytes())
        return None

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        return list(self._requests.map(self.get, keys))

    def put(self, contents: Mapping[str, bytes], durable: bool = True) -> None:
        with self._faults():
            list(self._requests.map(self._s3.put, contents, contents.values()))

    def create(self, key: str, content: bytes, durable: bool = True) -> bool:
        with self._faults(), suppress(AlreadyExistsError):
            self._s3.put(key, content, mode="create")
            return True
        return self.get(key) == content  # A retry may have met its own first try.

    def children(self, prefix: str) -> list[str]:
        with self._faults():
            found = self._s3.list_with_delimiter(prefix)
        keys = [*found["common_prefixes"], *(entry["path"] for entry in found["objects"])]
        return [key.rpartition("/")[2] for key in keys]

    def walk(self, prefix: str, after: str = "") -> Iterator[str]:
        with self._faults():
            for entries in self._s3.list(prefix, offset=after or None):
                yield from (entry["path"] for entry in entries)

    def delete(self, key: str) -> None:
        with self._faults(), suppress(FileNotFoundError):
            self._s3.delete(key)

    def delete_all(self, prefix: str) -> None:
        if keys := list(self.walk(prefix)):
            with self._faults():
                self._s3.delete(keys)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, FileNotFoundError) as fault:
            log.warning("S3: %s", str(fault).partition("\n")[0])
            raise StoreDown(
                f"The store {self.location} is down, full, or refuses this request. "
                "The server's log has the cause."
            ) from fault
