"""How a request gets its answer from a server that may be busy or restarting.

Every call of the API is safe to repeat: uploads are named by their content, and a submission
carries an Idempotency-Key.
"""

import logging
import random
import time
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx

from calq.client.errors import RefusedError, ServerError
from calq.errors import InputError
from calq.version import __version__

log = logging.getLogger("calq.client")

_TRY_LATER = {429, 502, 503, 504}
_THIS_COMPUTER = {"localhost", "127.0.0.1", "::1"}
_LONGEST_PAUSE = 3.0
_PATIENCE_WITH_A_STRANGER = 5.0  # A server that never answered is more likely a wrong address.
_TIMEOUT = httpx.Timeout(600, connect=5)  # Reading an upload or drawing a report takes a while.


class Connection:
    def __init__(
        self, url: str, token: str | None, transport: httpx.BaseTransport | None, patience: float
    ) -> None:
        address = _address(url)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._patience = patience
        self._has_answered = False
        self._http = httpx.Client(
            base_url=address,
            headers={"User-Agent": f"calq/{__version__}", **_authorization(token)},
            transport=transport,
            timeout=_TIMEOUT,
            trust_env=address.host not in _THIS_COMPUTER,  # A site's proxy cannot reach it.
            # Loading the certificates takes longer than a command's whole work.
            verify=address.scheme == "https",
        )

    def close(self) -> None:
        self._http.close()

    def json(self, method: str, path: str, **request: Any) -> Any:
        response = self.send(method, path, **request)
        try:
            return response.json()
        except ValueError:
            message = f"{self.url} did not answer in JSON. Is it a calq server?"
            raise ServerError(message, response.status_code) from None

    def send(self, method: str, path: str, long_poll: float = 0, **request: Any) -> httpx.Response:
        """The server may hold its answer for `long_poll` seconds, if it has room for that."""
        deadline, pause = None, 0.1
        while True:
            asked_for = 0.0
            holding: dict[str, Any] = {"params": {"wait": long_poll}} if long_poll else {}
            try:
                response = self._http.request(method, path, **request | holding)
            except httpx.TransportError as cause:
                fault = ServerError(f"No answer from {self.url} ({cause}). Is the server running?")
            else:
                self._has_answered = True
                deleted_before = deadline and method == "DELETE" and response.status_code == 404
                if response.is_success or deleted_before:
                    return response
                if long_poll and response.status_code == 429:
                    long_poll = 0
                    continue
                fault = self._explained(response)
                if response.status_code not in _TRY_LATER:
                    raise fault
                asked_for = _retry_after(response)

            first = deadline is None
            deadline = deadline or time.monotonic() + self._seconds_to_retry()
            wait = max(asked_for, pause * random.uniform(0.5, 1))
            if time.monotonic() + wait > deadline:
                raise fault
            if first and self._has_answered:
                log.warning("%s Trying again for up to %.0f s.", fault, self._patience)
            time.sleep(wait)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _seconds_to_retry(self) -> float:
        if self._has_answered:
            return self._patience
        return min(self._patience, _PATIENCE_WITH_A_STRANGER)

    def _explained(self, response: httpx.Response) -> ServerError:
        status = response.status_code
        try:
            problem = response.json()
            message, field = str(problem["detail"]), problem.get("field")
        except (ValueError, LookupError, TypeError):
            message, field = f"{self.url} answered {status} {response.reason_phrase}.", None
            if response.has_redirect_location:
                message += f" It points to {response.headers['Location']}."
        if response.is_client_error and status not in _TRY_LATER:
            return RefusedError(message, status, field)
        return ServerError(message, status)


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url.strip())
        if address.scheme in ("http", "https") and address.host:
            return address
    except httpx.InvalidURL:
        pass
    raise InputError(f'"{url}" is not a server\'s address, such as http://127.0.0.1:8000.')


def _authorization(token: str | None) -> dict[str, str]:
    if not (token := (token or "").strip()):
        return {}
    if not (token.isascii() and token.isprintable()):
        raise InputError("The token holds a character that no token has. Copy it again.")
    return {"Authorization": f"Bearer {token}"}


def _retry_after(response: httpx.Response) -> float:
    """The header holds a number of seconds, or a date."""
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    return mktime_tz(date) - time.time() if (date := parsedate_tz(value)) else 0.0
