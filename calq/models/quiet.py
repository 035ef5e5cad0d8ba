"""How scikit-learn is called: on any thread, with none of its warnings reaching the user."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_inside = ContextVar("inside_scikit_learn", default=False)


class _MatchesInside(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _inside.get()


class _RaisedInside(Warning, metaclass=_MatchesInside):
    """To a warnings filter, any warning of a thread that is inside `quietly`, and no other.

    `warnings.catch_warnings` swaps the filters of all threads, and a filter by category would
    silence the user's own calls too.
    """


@contextmanager
def quietly() -> Iterator[None]:
    """Also skips scikit-learn's checks of what calq has already checked."""
    from sklearn import config_context

    if not warnings.filters or warnings.filters[0][2] is not _RaisedInside:
        warnings.simplefilter("ignore", _RaisedInside)
    token = _inside.set(True)
    try:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            yield
    finally:
        _inside.reset(token)
