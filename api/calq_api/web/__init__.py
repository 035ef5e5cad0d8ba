"""The web pages: static files that hold no data and call the /v1 API from the browser."""

from flask import Blueprint, Response

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

pages = Blueprint("pages", __name__, static_folder="static", static_url_path="/web")


@pages.get("/")
def index() -> Response:
    return pages.send_static_file("index.html")


@pages.after_request
def confine(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    return response
