import socket

import pytest

from calq.errors import InputError
from calq_api.server import listen
from calq_storage.settings import Settings


def test_a_port_in_use_is_refused_with_what_to_do():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        listen("127.0.0.1", taken.getsockname()[1], Settings())
