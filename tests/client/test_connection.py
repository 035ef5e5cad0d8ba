from email.utils import formatdate

import httpx
import pytest

from calq import Client, InputError
from calq.client import RefusedError, ServerError, connection


class Clock:
    now = 1_800_000_000.0

    def __init__(self):
        self.pauses = []

    def sleep(self, seconds):
        self.pauses.append(seconds)
        self.now += seconds

    def time(self):
        return self.now

    monotonic = time


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(connection, "time", fake := Clock())
    return fake


def answering(*answers, **options):
    """A client whose server gives these answers in turn, and then the last one for ever."""
    waiting = list(answers)

    def answer(request):
        current = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        if isinstance(current, Exception):
            raise current
        return current

    return Client("http://localhost", transport=httpx.MockTransport(answer), **options)


OK = httpx.Response(200, json={"state": "queued"})
DOWN = httpx.ConnectError("refused")


@pytest.mark.parametrize("header", ["7", formatdate(Clock.now + 7, usegmt=True)])
def test_retry_after_is_honoured(clock, header):
    client = answering(httpx.Response(429, headers={"Retry-After": header}), OK)
    assert client.status("1") == {"state": "queued"}
    assert clock.pauses == [7]


def test_a_wait_beyond_its_patience_is_an_error_at_once(clock):
    busy = httpx.Response(429, headers={"Retry-After": "999"}, json={"detail": "Too many jobs."})
    with pytest.raises(ServerError, match="Too many jobs"):
        answering(busy).submit({})
    assert not clock.pauses


def test_a_server_with_no_room_for_a_long_poll_is_asked_without_one(clock):
    def answer(request):
        return httpx.Response(429) if request.url.params.get("wait") else OK

    client = Client("http://localhost", transport=httpx.MockTransport(answer))
    assert client.status("1", wait=30) == {"state": "queued"}


def test_a_refusal_is_not_repeated(clock):
    with pytest.raises(RefusedError, match="No such column"):
        answering(httpx.Response(422, json={"detail": "No such column."}), OK).submit({})


def test_a_wrong_address_is_given_up_sooner_than_a_server_that_has_answered(clock):
    with pytest.raises(ServerError, match="No answer from http://localhost"):
        answering(DOWN).status("1")
    assert sum(clock.pauses) <= 5
    clock.pauses.clear()
    client = answering(OK, DOWN, patience=60)
    client.status("1")
    with pytest.raises(ServerError):
        client.status("1")
    assert 55 < sum(clock.pauses) <= 60


def test_a_deletion_whose_answer_was_lost_has_succeeded(clock):
    gone = httpx.Response(404, json={"detail": "No such job."})
    answering(httpx.ReadError("reset"), gone).delete_job("1")
    with pytest.raises(RefusedError, match="No such job"):
        answering(gone).delete_job("1")


def test_another_kind_of_server_is_named_as_such():
    with pytest.raises(ServerError, match="Is it a calq server"):
        answering(httpx.Response(200, text="<html>")).status("1")


@pytest.mark.parametrize("name", ["", "..", "../models/1"])
def test_an_id_cannot_reach_another_route(name):
    with pytest.raises(InputError, match="not an id"):
        answering(OK).delete_job(name)


def test_an_address_without_a_scheme_is_refused():
    with pytest.raises(InputError, match="not a server's address"):
        Client("localhost:8000")
