"""What can go wrong with a store."""

from calq.errors import InputError


class StoreDown(OSError):
    """The store cannot be read or written just now. Nothing in it has been harmed."""


class StoreFull(StoreDown):
    """The store has no room."""


class NotFound(InputError):
    """No dataset, job, model or artifact has this name."""


class Conflict(InputError):
    """The request is sound, but not while the store holds what it does."""
