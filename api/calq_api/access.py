"""Who may call: a named token or, where there are none, this machine alone."""

import hashlib
import re
from hmac import compare_digest

from flask import g, request
from pydantic import SecretStr
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from calq_api.context import context

LOCAL_USER = "local"
NO_TOKEN = (
    "This server needs a token that it knows, as `Authorization: Bearer SECRET`. "
    "The command line takes it from CALQ_TOKEN."
)
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)


def needs_token(path: str) -> bool:
    return path.startswith("/v1/") or path == "/metrics"


def guard() -> None:
    if not (tokens := context().settings.tokens):
        _refuse_other_sites()
        g.user = LOCAL_USER
    elif needs_token(request.path):
        g.user = bearer(request.headers.get("Authorization", ""), tokens)
        if not g.user:
            raise Unauthorized(NO_TOKEN, www_authenticate=WWWAuthenticate("Bearer"))


def _refuse_other_sites() -> None:
    """Any web page can make a browser call loopback, by its address or by a rebound name."""
    host = request.headers.get("Host", "")
    if not _LOOPBACK_HOST.fullmatch(host):
        raise Forbidden(
            "This server has no tokens, so it answers only to the names localhost, 127.0.0.1 and "
            "[::1]. Set CALQ_TOKENS to serve under another."
        )
    if request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}".lower():
        raise Forbidden("This server refuses requests that come from another site's pages.")


def bearer(authorization: str, tokens: dict[str, SecretStr]) -> str | None:
    """The name of the token in an Authorization header."""
    scheme, _, secret = authorization.partition(" ")
    given = _digest(secret.strip())
    names = [
        name
        for name, token in tokens.items()
        if compare_digest(given, _digest(token.get_secret_value()))
    ]
    return names[0] if names and scheme.lower() == "bearer" else None


def _digest(secret: str) -> bytes:
    """Digests are all as long, so comparing them does not give a secret's length away."""
    return hashlib.sha256(secret.encode()).digest()
