"""Datasets and models as objects in memory, read once and kept within a budget."""

from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from cachetools import LRUCache

from calq_storage.catalog import Catalog

if TYPE_CHECKING:
    from calq.dataset import Dataset
    from calq.model_file import SavedModel

_LEAST_BYTES = 2**18  # Python's own objects outweigh a small file.


class StoredInputs:
    """No file counts for more than a third of the budget, so those of a large job always fit."""

    def __init__(self, datasets: Catalog, models: Catalog, budget: int) -> None:
        self._datasets, self._models = datasets, models
        self._kept: LRUCache[str, tuple[Any, int]] = LRUCache(budget, lambda kept: kept[1])
        self._lock = Lock()
        self._loading: WeakValueDictionary[str, Any] = WeakValueDictionary()

    def dataset(self, dataset_id: str) -> "Dataset":
        from calq.dataset import Dataset

        return self._load(self._datasets, dataset_id, Dataset.from_bytes)

    def model(self, model_id: str) -> "SavedModel":
        from calq.model_file import SavedModel

        return self._load(self._models, model_id, SavedModel.from_bytes)

    def keep(self, dataset: "Dataset") -> None:
        """A dataset that was just uploaded is about to be used."""
        self._keep(f"dataset {dataset.id}", dataset, dataset.spectra.nbytes)

    def _load(self, catalog: Catalog, id: str, parse: Callable[[bytes], Any]) -> Any:
        name = f"{catalog.noun} {id}"
        with self._lock:
            loading = self._loading.setdefault(name, Lock())
        with loading:  # Threads that want one file wait for one copy of it.
            with self._lock:
                if kept := self._kept.get(name):
                    return kept[0]
            content = catalog.content(id)
            self._keep(name, value := parse(content), len(content))
            return value

    def _keep(self, name: str, value: Any, size: int) -> None:
        with self._lock:
            self._kept[name] = value, min(max(size, _LEAST_BYTES), int(self._kept.maxsize) // 3)
