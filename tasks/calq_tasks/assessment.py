"""How good a search's winner is, judged on rows that had no say in choosing it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from calq.arrays import Floats, Ints, sum_by_group
from calq.figures import expected_classes
from calq.models.model import loss
from calq.streams import Purpose, Streams
from calq.validation import mean_interval, paired_test, search_losses, validate
from calq_tasks.scores import over_splits
from calq_tasks.spec import Acceptance
from calq_tasks.studies import Study
from calq_tasks.trials import Trial, mean_error

_CONVINCING = 2.33  # One-sided, at 1 %.


@dataclass(frozen=True, eq=False)
class Assessment:
    study: Study

    @cached_property
    def winners(self) -> list[Trial]:
        """Each split's own winner."""
        return [board.trials[self.study.winner(board)] for board in self.study.splits]

    @property
    def tested(self) -> bool:
        return bool(self.winners[0].rows.test.any())

    @cached_property
    def own_losses(self) -> Floats:
        """Each calibration sample's loss when the choice of a winner is redone."""
        losses = np.array([self.study.final.trials[c].sample_losses for c in self.study.eligible])
        return search_losses(losses, self._rng(0))

    @cached_property
    def search(self) -> dict[str, Any]:
        rows, figures = self.study.final.rows, over_splits(self.winners)
        for row, board in zip(figures["repeats"], self.study.splits, strict=True):
            row["winner"] = self.study.winner(board).name
        return {
            **figures,
            "tried": len(self.study.eligible),
            "error_search" if rows.trained else "rmsecv_search": mean_error(self.own_losses, rows),
        }

    def validation(self) -> dict[str, Any] | None:
        """With repeats, of all the splits' test predictions together."""
        if not self.tested:
            return None
        rows = self.study.final.rows
        predicted, reference, groups = _pooled(self.winners)
        if rows.trained:
            counts = np.bincount(groups)
            losses = _test_losses(self.winners)
            interval = mean_interval(losses[counts > 0], counts[counts > 0], self._rng(1))
            samples = int(np.count_nonzero(counts))
            return {"rows": len(groups), "samples": samples, "error_interval": interval.tolist()}
        expected = self.search["rmsecv_nested"], self.winners[0].rows.samples
        return validate(predicted, reference, groups, expected, self._rng(1))

    def comparison(self) -> dict[str, Any] | None:
        """The winner against plain PLS, sample by sample, on the test rows."""
        plain = [board.trials[self.study.plain] for board in self.study.splits]
        if not self.tested or plain == self.winners:
            return None
        # A sample counts once, however many splits tested it.
        times = np.bincount(np.concatenate([np.unique(t.rows.groups[t.rows.test]) for t in plain]))
        differences = (_test_losses(self.winners) - _test_losses(plain))[times > 0] / times[
            times > 0
        ]
        return paired_test(differences, self._rng(2)) | {"better": bool(differences.sum() < 0)}

    @cached_property
    def predictive(self) -> bool | None:
        """Does the winner beat a guess that ignores the spectra? None if no row can tell."""
        rows = self.study.final.rows
        groups, reference = rows.calibration_groups, rows.reference[rows.calibration]
        losses, mean = self.own_losses, reference.mean()
        if rows.test.any():
            _, tested, test_groups = _pooled(self.winners)
            present, codes = np.unique(test_groups, return_inverse=True)
            losses = np.concatenate([losses, _test_losses(self.winners)[present]])
            groups = np.concatenate([groups, rows.samples + codes])
            reference = np.concatenate(
                [reference, expected_classes(tested, rows.trained) if rows.trained else tested]
            )
        if rows.trained:
            return _beats_chance(losses, groups, reference)
        guessing = np.bincount(groups, (reference - mean) ** 2)
        ratio, gains = np.sqrt(losses.sum() / guessing.sum()), guessing - losses
        sure = gains.mean() > _CONVINCING * gains.std(ddof=1) / np.sqrt(len(gains))
        return bool(ratio < 0.7 or (ratio < 0.95 and sure))

    def acceptance(self, criteria: Acceptance) -> dict[str, Any]:
        checks = []
        for name, limit in criteria.model_dump(exclude_none=True).items():
            figure = self.search[{"max_error": "error_test"}.get(name, name[len("max_") :])]
            if isinstance(figure, dict):
                figure = min((v for v in figure.values() if v is not None), default=None)
            largest = name.startswith("max")
            passed = figure is not None and (abs(figure) <= limit if largest else figure >= limit)
            checks.append({"criterion": name, "limit": limit, "value": figure, "passed": passed})
        return {"passed": all(check["passed"] for check in checks), "criteria": checks}

    def _rng(self, unit: int) -> Generator:
        return Streams(self.study.spec.seed).rng(Purpose.BOOTSTRAP, unit)


def _pooled(trials: list[Trial]) -> tuple[Floats, Floats, Ints]:
    """The test rows' predictions, references and groups."""
    return (
        np.concatenate([trial.fit["predicted"] for trial in trials]),
        np.concatenate([trial.rows.reference[trial.rows.test] for trial in trials]),
        np.concatenate([trial.rows.groups[trial.rows.test] for trial in trials]),
    )


def _test_losses(trials: list[Trial]) -> Floats:
    """Summed for each group."""
    predicted, reference, groups = _pooled(trials)
    trained = trials[0].rows.trained
    expected = expected_classes(reference, trained) if trained else reference
    return sum_by_group(loss(predicted, expected, trained), groups)


def _beats_chance(losses: Floats, groups: Ints, reference: Floats) -> bool | None:
    """Is the balanced error clearly under that of any blind guess, 1 − 1/K?"""
    _, codes, sizes = np.unique(
        reference[np.unique(groups, return_index=True)[1]], return_inverse=True, return_counts=True
    )
    if len(sizes) < 2:
        return None
    balanced = np.mean(np.bincount(codes, losses / np.bincount(groups)) / sizes)
    chance = 1 - 1 / len(sizes)
    standard_error = np.sqrt(np.sum(chance * (1 - chance) / sizes)) / len(sizes)
    return bool(chance - balanced > _CONVINCING * standard_error)
