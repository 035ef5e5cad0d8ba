"""The web pages: static files that hold no data and call the /v1 API from the browser."""

from flask import Blueprint, Response, request

_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'"
_PAGES = (
    f"{_NOTHING_ELSE}; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# A report needs its own inline styles. In return, its frame runs no script and loads nothing.
_REPORT_FRAME = (
    f"{_NOTHING_ELSE}; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "frame-ancestors 'self'"
)

pages = Blueprint("pages", __name__, static_folder="static", static_url_path="/web")


@pages.get("/")
def index() -> Response:
    return pages.send_static_file("index.html")


@pages.after_request
def confine(response: Response) -> Response:
    is_frame = request.path == "/web/frame.html"
    response.headers["Content-Security-Policy"] = _REPORT_FRAME if is_frame else _PAGES
    response.headers["Referrer-Policy"] = "no-referrer"
    if request.path.endswith(".js") and response.status_code == 200:
        response.mimetype = "text/javascript"  # Windows' registry may call it plain text.
    return response
