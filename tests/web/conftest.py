import pytest

from tests.servers import calq_server
from tests.web.visits import TOKEN, Visit


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with calq_server(tmp_path_factory.mktemp("open")) as running:
        yield running


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with calq_server(tmp_path_factory.mktemp("guarded"), tokens=f"lab:{TOKEN}") as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a server's pages. A test fails on any fault that the browser met on the way."""
    visits = []

    def start(server, **options):
        visits.append(Visit(browser, server.url, **options))
        return visits[-1]

    yield start
    faults = [fault for each in visits for fault in each.faults]
    for each in visits:
        each.page.context.close()
    assert faults == []
