"""What the client raises. Each message is the server's own, where it gave one."""

from typing import Any

from calq.errors import InputError


class ServerError(Exception):
    """The request was not carried out. `status` is None if the server never answered."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class RefusedError(ServerError, InputError):
    """The fault is in the request, so that sending it again would not help."""

    def __init__(self, message: str, status: int | None = None, field: str | None = None) -> None:
        super().__init__(message, status)
        self.field = field


class JobError(Exception):
    """The job failed or was cancelled. `job` is its status."""

    def __init__(self, job: dict[str, Any]) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        if self.job["state"] == "cancelled":
            return f"Job {self.job['id']} was cancelled."
        return f"Job {self.job['id']} failed: {self.job['error']}"
