import os

import pytest
from hypothesis import HealthCheck, settings

from tests.needs import program, shared_folder

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# The developer's own server, store or token must never be what a test reaches.
for name in [name for name in os.environ if name.startswith(("CALQ_", "AWS_"))]:
    if not name.startswith("CALQ_TEST_"):
        del os.environ[name]


@pytest.fixture(scope="session")
def shared():
    """The folder of public data, files and reference values."""
    return shared_folder()


QUIET = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    executable = program("chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)  # A first job waits for the kernels to compile.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=QUIET)
