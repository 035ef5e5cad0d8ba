"""Jobs in this process, on a thread pool, with no server and no store."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import Any

from threadpoolctl import threadpool_limits

from calq.dataset import Dataset
from calq.errors import InputError
from calq.model_file import SavedModel
from calq_tasks.finished import Finished
from calq_tasks.job import run_job
from calq_tasks.resolve import resolve
from calq_tasks.units import Output, Unit, shards


@dataclass(frozen=True)
class GivenInputs:
    given: Sequence[Dataset | SavedModel]

    def dataset(self, dataset_id: str) -> Dataset:
        return self._find(Dataset, dataset_id)

    def model(self, model_id: str) -> SavedModel:
        return self._find(SavedModel, model_id)

    def _find(self, kind: type, wanted: str) -> Any:
        for each in self.given:
            if isinstance(each, kind) and each.id == wanted:
                return each
        raise InputError(f'No {kind.__name__} with the id "{wanted}" was given.')


def run(
    spec: Mapping[str, Any], dataset: Dataset, *others: Dataset | SavedModel, n_jobs: int = 1
) -> Finished:
    """Run a spec, which needs no `dataset`. `others` are the models and datasets that it names."""
    import scipy.linalg  # noqa: F401  Its own BLAS must be loaded before it can be limited.

    inputs = GivenInputs([dataset, *others])
    with threadpool_limits(1), ThreadPoolExecutor(n_jobs) as pool:

        def fan_out(stage: str, units: Sequence[Unit]) -> Iterator[Output]:
            return chain.from_iterable(pool.map(lambda s: s.run(inputs), shards(stage, units)))

        try:
            return run_job(resolve({**spec, "dataset": dataset.id}, inputs), inputs, fan_out)
        finally:
            pool.shutdown(cancel_futures=True)
