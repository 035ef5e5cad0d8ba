"""The application factory."""

from collections.abc import Callable, Mapping
from threading import Semaphore

from apiflask import APIFlask
from flask import Response

from calq.reading import limits
from calq.version import __version__
from calq_api import access, artifacts, datasets, jobs, models, openapi, operations, problems, web
from calq_api.bodies import ManyFilesRequest
from calq_api.context import Context
from calq_storage import Store
from calq_storage.settings import Settings

_LARGE_BODIES_AT_ONCE, _SMALL_BODIES_AT_ONCE = 2, 8


def create_app(
    store: Store,
    wake: Callable[[str], None],
    settings: Settings,
    checks: Mapping[str, Callable[[], None]] | None = None,
    resume: bool = False,
) -> APIFlask:
    """`wake` tells the workers of a job. `checks` are more parts for /readyz; they raise if down.

    With `resume`, submitting what an unfinished job already does answers with that job.
    """
    app = APIFlask(__name__, title="calq", version=__version__, static_folder=None)  # type: ignore[arg-type]
    app.config.update(MAX_CONTENT_LENGTH=settings.max_upload_bytes, MAX_FORM_PARTS=limits.FILES)
    app.request_class = ManyFilesRequest
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.url_map.merge_slashes = False
    app.url_map.converters["job"] = jobs.JobId
    app.extensions["calq"] = Context(
        store,
        wake,
        settings,
        checks or {},
        resume,
        long_polls=Semaphore(settings.max_long_polls),
        large_bodies=Semaphore(_LARGE_BODIES_AT_ONCE),
        small_bodies=Semaphore(_SMALL_BODIES_AT_ONCE),
    )
    operations.measure(app)
    app.before_request(access.guard)
    app.after_request(_keep_content_type)
    problems.answer_errors(app)
    for routes in (datasets, jobs, artifacts, models, operations):
        app.register_blueprint(routes.blueprint)
    app.register_blueprint(web.pages)
    openapi.describe(app, settings)
    return app


def _keep_content_type(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
