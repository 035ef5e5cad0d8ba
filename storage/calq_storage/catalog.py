"""Datasets and models: files named by a hash of their content, each with a summary."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from calq_storage.document import Document
from calq_storage.faults import NotFound
from calq_storage.objects import Objects
from calq_storage.timeline import Timeline, new_stamp

CONTENT_ID = "[0-9a-f]{8,64}"


class Entry(Document):
    id: str
    stamp: str
    created: datetime
    summary: dict[str, Any]


class Catalog:
    """An entry is written after its file, and deleted after it so that a repeat can finish."""

    def __init__(self, objects: Objects, noun: str, nested: bool) -> None:
        self.noun = noun
        self._objects = objects
        self._timeline = Timeline(objects, f"{noun}s/list", nested)

    def add(self, id: str, summary: dict[str, Any], content: Callable[[], bytes]) -> Entry:
        """Store a file, unless it is there already with this summary."""
        known = Entry.read(self._objects.get(self._key("entries", id)))
        if known and known.summary == summary and self._has_file(id):
            return known
        stamp = known.stamp if known else new_stamp()
        entry = Entry(id=id, stamp=stamp, created=datetime.now(UTC), summary=summary)
        self._objects.put(
            {self._key("files", id): content(), self._timeline.key(stamp): id.encode()}
        )
        self._objects.put({self._key("entries", id): entry.to_bytes()})
        return entry

    def require(self, id: str) -> None:
        if not (self._objects.exists(self._key("entries", id)) and self._has_file(id)):
            raise self._unknown(id)

    def entry(self, id: str) -> Entry:
        return Entry.from_bytes(self._get("entries", id))

    def content(self, id: str) -> bytes:
        return self._get("files", id)

    def page(self, limit: int, cursor: str | None) -> tuple[list[Entry], str | None]:
        listed, following = self._timeline.page(limit, cursor)
        keys = [self._key("entries", id.decode()) for id in listed.values()]
        entries = map(Entry.read, self._objects.get_many(keys))
        # A write that was cut short, or made twice at once, leaves a stamp that no entry names.
        paired = zip(listed, entries, strict=True)
        return [entry for stamp, entry in paired if entry and entry.stamp == stamp], following

    def delete(self, id: str) -> None:
        stamp = self.entry(id).stamp
        for key in (self._key("files", id), self._key("entries", id), self._timeline.key(stamp)):
            self._objects.delete(key)

    def _has_file(self, id: str) -> bool:
        """A deletion that was cut short, or crossed an upload, leaves an entry without one."""
        return self._objects.exists(self._key("files", id))

    def _get(self, part: str, id: str) -> bytes:
        if (stored := self._objects.get(self._key(part, id))) is None:
            raise self._unknown(id)
        return stored

    def _key(self, part: str, id: str) -> str:
        if not re.fullmatch(CONTENT_ID, id):
            raise self._unknown(id)
        return f"{self.noun}s/{part}/{id}"

    def _unknown(self, id: str) -> NotFound:
        return NotFound(
            f'There is no {self.noun} "{id[:80]}". Upload it, and use the id in the answer.',
            self.noun,
        )
