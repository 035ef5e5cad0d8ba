"""Compiling the kernels ahead of their first use."""


def is_compiled() -> bool:
    return True


def compile_all() -> None:
    """No kernel needs compiling yet."""
