"""Datasets, jobs, shards, artifacts and models, in one object store: calq's only truth."""

from calq_storage.store import Store

__all__ = ["Store"]
