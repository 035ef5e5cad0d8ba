"""A calq server from Python. Importing this loads no numerical package."""

from calq.client.client import Client
from calq.client.errors import JobError, RefusedError, ServerError

__all__ = ["Client", "JobError", "RefusedError", "ServerError"]
