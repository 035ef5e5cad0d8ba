"""Reading a request's JSON or files, within the limits, and writing JSON back."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO, TYPE_CHECKING, Any, BinaryIO, cast

from flask import Request, Response, request
from pydantic import ByteSize
from pydantic_core import from_json, to_json
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from calq.errors import InputError
from calq.reading import Upload, read_spectra
from calq.reading.options import ReadOptions
from calq_api.context import context

if TYPE_CHECKING:
    from calq.dataset import Dataset

_LARGE_BYTES = 16 * 2**20
_PARTS_ON_DISK = 32


class ManyFilesRequest(Request):
    """A large part is kept in an open file, and a process may have only about a thousand."""

    _parts = 0

    def _get_file_stream(self, *arguments: Any, **named: Any) -> IO[bytes]:
        self._parts += 1
        if self._parts > _PARTS_ON_DISK:
            return BytesIO()
        return super()._get_file_stream(*arguments, **named)


def answer(document: Any, status: int = 200) -> Response:
    return Response(to_json(document, inf_nan_mode="null"), status, mimetype="application/json")


def too_large(limit: int) -> str:
    return (
        f"The request is larger than the limit of {ByteSize(limit).human_readable(separator=' ')}."
    )


@contextmanager
def turn(limit: int) -> Iterator[None]:
    """Requests with data take turns, since each is held in memory several times."""
    with context().large_bodies if _size(limit) > _LARGE_BYTES else context().small_bodies:
        yield


def _size(limit: int) -> int:
    if (size := request.content_length or 0) > limit:
        raise RequestEntityTooLarge(too_large(limit))
    return size


def json_object(limit: int) -> dict[str, Any]:
    """The body, whatever its Content-Type: `curl -d` calls everything a form."""
    _size(limit)
    try:
        document = from_json(request.get_data().decode("utf-8-sig"), allow_inf_nan=False)
    except ValueError as fault:
        if "recursion limit" in str(fault):
            raise InputError("The JSON is nested more than 200 levels deep.") from None
        raise BadRequest(f"The body is not JSON: {fault}.") from None
    if not isinstance(document, dict):
        raise InputError("The body must be a JSON object, in braces.")
    return document


@contextmanager
def uploads() -> Iterator[list[Upload]]:
    """The `file` parts, in their turn."""
    with turn(context().settings.max_upload_bytes):
        try:
            files = request.files.getlist("file")
        except RequestEntityTooLarge:
            raise RequestEntityTooLarge(
                f"The upload has more than {request.max_form_parts:,} parts, or a form field that "
                "is too long. Send many files as one zip."
            ) from None
        if not files:
            raise InputError(
                "There is no file. Send multipart/form-data with one or more parts named "
                "`file`, as in `curl -F file=@spectra.csv`.",
                "file",
            )
        yield [Upload(file.filename or "file", cast(BinaryIO, file.stream)) for file in files]


def read_dataset(files: list[Upload]) -> "Dataset":
    options = ReadOptions.checked(request.form.to_dict())
    return read_spectra(files, **options.model_dump(exclude_unset=True))
