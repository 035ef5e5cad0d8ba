"""The JSON documents in a store, each with the version of its format."""

from typing import Self

from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json

from calq_storage.faults import Conflict

FORMAT = 1


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    format: int = FORMAT

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        fields = from_json(stored)
        if fields["format"] > FORMAT:
            raise Conflict(
                f"A newer calq wrote this store: it holds format {fields['format']}, "
                f"and this calq reads up to format {FORMAT}. Upgrade calq."
            )
        return cls.model_validate(fields)

    @classmethod
    def read(cls, stored: bytes | None) -> Self | None:
        return None if stored is None else cls.from_bytes(stored)
