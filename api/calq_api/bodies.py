"""Reading a request's JSON or files, within the limits, and writing JSON back."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from flask import Response, request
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


def answer(document: Any, status: int = 200) -> Response:
    return Response(to_json(document, inf_nan_mode="null"), status, mimetype="application/json")


def too_large(limit: int) -> str:
    return (
        f"The request is larger than the limit of {ByteSize(limit).human_readable(separator=' ')}."
    )


def body(limit: int) -> bytes:
    if (request.content_length or 0) > limit:
        raise RequestEntityTooLarge(too_large(limit))
    return request.get_data()


def json_object(limit: int) -> dict[str, Any]:
    """The body, whatever its Content-Type: `curl -d` calls everything a form."""
    try:
        document = from_json(body(limit).decode("utf-8-sig"), allow_inf_nan=False)
    except ValueError as fault:
        if "recursion limit" in str(fault):
            raise InputError("The JSON is nested more than 200 levels deep.") from None
        raise BadRequest(f"The body is not JSON: {fault}.") from None
    if not isinstance(document, dict):
        raise InputError("The body must be a JSON object, in braces.")
    return document


@contextmanager
def uploads() -> Iterator[list[Upload]]:
    """The `file` parts. Large uploads take turns, since each is held in memory several times."""
    size, limit = request.content_length or 0, context().settings.max_upload_bytes
    if size > limit:
        raise RequestEntityTooLarge(too_large(limit))
    with context().large_uploads if size > _LARGE_BYTES else nullcontext():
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
