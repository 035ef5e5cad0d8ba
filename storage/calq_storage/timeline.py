"""Lists that are read newest first, a page at a time, at a cost that does not grow with them.

A stamp is a time in microseconds and a random tail, in hexadecimal. Its key has every digit
mirrored, so that newer sorts first.
"""

import re
import time
from dataclasses import dataclass
from itertools import islice
from secrets import token_hex

from calq_storage.objects import Objects

STAMP = "[0-9a-f]{24}"
_MIRROR = str.maketrans("0123456789abcdef", "fedcba9876543210")


def new_stamp() -> str:
    return f"{time.time_ns() // 1000:013x}{token_hex(6)[:11]}"


def stamped(objects: Objects, prefix: str) -> list[str]:
    """The stamps one level below the prefix, oldest first. Any other name there is not calq's."""
    return sorted(name for name in objects.children(prefix) if re.fullmatch(STAMP, name))


@dataclass(frozen=True)
class Timeline:
    objects: Objects
    prefix: str
    nested: bool
    """Whether keys are cut into folders of 19 hours, 4 minutes and 1 second. A file system reads
    a folder whole, and needs them. S3 lists from any key on, and SeaweedFS is slowed by them."""

    def key(self, stamp: str) -> str:
        digits = stamp.translate(_MIRROR)
        parts = [digits[:4], digits[4:6], digits[6:8], digits[8:]] if self.nested else [digits]
        return "/".join([self.prefix, *parts])

    def page(self, limit: int, cursor: str | None) -> tuple[dict[str, bytes], str | None]:
        """The entries older than the cursor, by stamp, and the next cursor if there are more."""
        older = self.objects.walk(self.prefix, self.key(cursor) if cursor else "")
        keys = list(islice(older, limit + 1))
        found = zip(keys, self.objects.get_many(keys[:limit]), strict=False)
        entries = {self._stamp(key): entry for key, entry in found if entry is not None}
        return entries, self._stamp(keys[limit - 1]) if len(keys) > limit else None

    def _stamp(self, key: str) -> str:
        return key.removeprefix(self.prefix).replace("/", "").translate(_MIRROR)
