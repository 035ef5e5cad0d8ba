import pytest

from calq_workers.process import compile_kernels


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """Once here, or each process that a test starts would do it."""
    compile_kernels()
