"""Every error as an RFC 9457 problem document."""

import errno
import logging
from http import HTTPStatus

from apiflask import APIFlask, HTTPError
from flask import Response, request
from werkzeug.exceptions import HTTPException

from calq.errors import InputError
from calq_api.schemas import Problem
from calq_storage.faults import Conflict, NotFound, StoreDown, StoreFull

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
DISK_FULL = "The server's disk is full. Free some space and try again."
_STATUSES = {NotFound: 404, Conflict: 409, InputError: 422, StoreFull: 507, StoreDown: 503}


def problem(status: int, detail: str, field: str | None = None) -> Response:
    document = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        detail=_text(detail),
        field=field and _text(field),
    )
    return Response(document.model_dump_json(exclude_none=True), status, mimetype=MEDIA_TYPE)


def answer_errors(app: APIFlask) -> None:
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(HTTPError, _invalid_parameter)
    app.register_error_handler(Exception, _raised)


def _text(words: str) -> str:
    """A message may quote the user's input, half a surrogate pair included."""
    return words.encode(errors="replace").decode()


def _refused(refusal: HTTPException) -> Response:
    answer = problem(refusal.code or 500, refusal.description or refusal.name)
    answer.headers.extend(pair for pair in refusal.get_headers() if pair[0] != "Content-Type")
    return answer


def _invalid_parameter(error: HTTPError) -> Response:
    [faults] = error.detail.values()
    name, [cause, *_] = next(iter(faults.items()))
    return problem(422, f"{name}: {cause}.", name)


def _raised(fault: Exception) -> Response:
    for kind, status in _STATUSES.items():
        if isinstance(fault, kind):
            return problem(status, str(fault), getattr(fault, "field", None))
    if isinstance(fault, OSError) and fault.errno == errno.ENOSPC:
        return problem(507, DISK_FULL)
    if isinstance(fault, MemoryError):
        return problem(503, "The server is short of memory. Try again later, or with less data.")
    log.error("%s %r failed", request.method, request.path, exc_info=fault)
    return problem(500, "The server met an error of its own. Its log has the cause.")
