"""Everything that an operator can set, each as an environment variable CALQ_<NAME>."""

import re
from typing import Annotated, Any, Literal

from platformdirs import user_data_dir
from pydantic import (
    ByteSize,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from calq.errors import InputError

_NAMED_TOKEN = re.compile(r"\s*([\w.@-]+):([!-~]{16,})\s*")
_REDIS = re.compile(r"rediss?://([^/?#]*@)?[^/?#@]+(/\d*)?(\?.*)?")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CALQ_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )

    store: str = Field(default_factory=lambda: user_data_dir("calq", appauthor=False))
    """A folder or `s3://bucket/prefix`. The default is the user's data folder."""
    broker: SecretStr | None = None
    """Celery's broker, as `redis://:password@host:6379/0`. Unset, the queue is in the process."""
    dask: str | None = None
    """A Dask scheduler's address. Unset, Dask runs on threads in the process."""
    tokens: Annotated[dict[str, SecretStr], NoDecode] = Field(default_factory=dict)
    """The tokens that the server accepts, as `name:secret,name:secret`."""
    server: str | None = None
    """The server that the command line talks to."""
    token: SecretStr | None = None
    """The secret that the command line sends."""
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    """How much servers and workers log. `DEBUG` adds a line for each shard."""

    threads: PositiveInt | None = None
    """The threads of the Dask cluster in the process. The default is one for each core."""
    job_threads: Annotated[int, Field(ge=2)] = 8
    """The jobs that a worker runs at once. A quarter of them are kept for quick jobs."""
    lease_seconds: PositiveFloat = 20
    """How long a worker may be silent before another takes its jobs."""
    max_attempts: PositiveInt = 5
    """The attempts in a row that may crash without storing a shard before a job fails."""
    cache_bytes: ByteSize = ByteSize(128 * 2**20)
    """The datasets and models that a process keeps in memory. The last three always stay."""

    max_upload_bytes: ByteSize = ByteSize(4 * 2**30)
    """The largest request with files."""
    max_json_bytes: ByteSize = ByteSize(64 * 2**20)
    """The largest JSON request for predictions."""
    max_job_seconds: PositiveFloat = 1e7
    """The most estimated work in one job, in seconds on one core."""
    max_job_memory: ByteSize = ByteSize(64 * 2**30)
    """The most estimated memory for one job."""
    max_waiting_jobs: PositiveInt = 2000
    """The most jobs that are queued or running."""
    max_long_polls: PositiveInt = 100
    """The most requests that wait for a job at once, in each API process."""

    @classmethod
    def from_environment(cls) -> "Settings":
        try:
            return cls()
        except ValidationError as faults:
            fault = faults.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            raise InputError(f"CALQ_{str(fault['loc'][0]).upper()}: {cause}.") from None

    @field_validator("broker")
    @classmethod
    def _require_redis(cls, broker: SecretStr | None) -> SecretStr | None:
        """Celery takes anything else for another broker, or quotes the password in its error."""
        if broker and not _REDIS.fullmatch(broker.get_secret_value()):
            raise ValueError(
                "It must be like redis://:password@host:6379/0. In the password, write %2F for /, "
                "%3F for ? and %23 for #"
            )
        return broker

    @field_validator("tokens", mode="before")
    @classmethod
    def _name_tokens(cls, tokens: Any) -> Any:
        if not isinstance(tokens, str):
            return tokens
        named: dict[str, str] = {}
        for number, entry in enumerate(filter(str.strip, tokens.split(",")), start=1):
            if not (match := _NAMED_TOKEN.fullmatch(entry)):
                raise ValueError(
                    f"Entry {number} must be name:secret, with a secret of at least 16 characters "
                    "and no spaces"
                )
            if match[1] in named or match[2] in named.values():
                raise ValueError(f"Entry {number} repeats an earlier name or secret")
            named[match[1]] = match[2]
        return named
