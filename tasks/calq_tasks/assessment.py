"""How good a search's winner is, judged on rows that had no say in choosing it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from calq.arrays import Floats, Ints, sum_by_group
from calq.figures import expected_classes, rmse
from calq.fitted_model import Uncertainty
from calq.models.model import loss
from calq.streams import Purpose, Streams
from calq.validation import (
    effective_samples,
    interval_half_width,
    paired_test,
    search_losses,
    share_interval,
    validate,
)
from calq_tasks.candidates import Candidate
from calq_tasks.scores import over_splits
from calq_tasks.spec import Acceptance
from calq_tasks.studies import Study
from calq_tasks.trials import Trial, mean_error


@dataclass(frozen=True, eq=False)
class Assessment:
    study: Study

    @cached_property
    def winners(self) -> list[Trial]:
        """Each split's own winner."""
        return [board.trials[self.study.winners[board]] for board in self.study.splits]

    @property
    def tested(self) -> bool:
        return bool(self.winners[0].rows.test.any())

    @cached_property
    def eligible(self) -> list[Trial]:
        return [self.study.final.trials[candidate] for candidate in self.study.eligible]

    @cached_property
    def search(self) -> dict[str, Any]:
        rows, figures = self.study.final.rows, over_splits(self.winners)
        for row, board in zip(figures["repeats"], self.study.splits, strict=True):
            row["winner"] = self.study.winners[board].name
        contending = [trial for trial in self.eligible if not trial.unsound] or self.eligible
        losses = search_losses(np.array([t.sample_losses for t in contending]), self._rng(0))
        return {
            **figures,
            "tried": len(self.study.eligible),
            "error_search" if rows.trained else "rmsecv_search": mean_error(losses, rows),
        }

    def validation(self) -> dict[str, Any] | None:
        """With repeats, of all the splits' test predictions together."""
        if not self.tested:
            return None
        rows = self.study.final.rows
        predicted, reference, groups = _pooled(self.winners)
        if rows.trained:
            samples = len(np.unique(groups))
            interval = share_interval(self.search["error_test"], effective_samples(groups))
            return {"rows": len(groups), "samples": samples, "error_interval": interval}
        error = self.search["rmsecv_nested"] * self._luck(self.study.best)
        expected = error, self.winners[0].rows.samples
        return validate(predicted, reference, groups, expected, self._rng(1))

    def comparison(self) -> dict[str, Any] | None:
        """The winner against plain PLS, sample by sample, on the test rows."""
        plain = [board.trials[self.study.plain] for board in self.study.splits]
        if not self.tested or plain == self.winners:
            return None
        # A sample counts once, however many splits tested it.
        times = np.bincount(np.concatenate([np.unique(t.rows.groups[t.rows.test]) for t in plain]))
        summed = _test_losses(self.winners) - _test_losses(plain)
        differences = summed[times > 0] / times[times > 0]
        return paired_test(differences, self._rng(2)) | {"better": bool(differences.sum() < 0)}

    @cached_property
    def predictive(self) -> bool | None:
        """Does the search beat a guess, out of fold? None for one class, where no row can tell."""
        guess = self.study.final.rows.guess
        if guess.classes == 1:
            return None
        losses = np.array([guess.losses(trial.out_of_fold) for trial in self.eligible])
        return guess.beaten_by(search_losses(losses, self._rng(0)))

    @property
    def fails_on_test(self) -> bool:
        """Is the winner no better than a guess on the test rows?"""
        if not self.tested:
            return False
        rows, (predicted, reference, _) = self.study.final.rows, _pooled(self.winners)
        if rows.trained:
            present = len(np.unique(expected_classes(reference, rows.trained)))
            return bool(self.search["balanced_error_test"] >= 1 - 1 / max(present, 2))
        return rmse(predicted - reference) >= rmse(rows.guess.reference.mean() - reference)

    def uncertainty(self, candidate: Candidate) -> Uncertainty:
        trial, rows = self.study.final.trials[candidate], self.study.final.rows
        if rows.trained:
            return Uncertainty(trial.nested, rows.samples, None)
        residuals = trial.out_of_fold - rows.reference[rows.calibration]
        width, luck = interval_half_width(residuals, rows.calibration_groups), self._luck(candidate)
        return Uncertainty(luck * trial.nested, rows.samples, luck * width)

    def _luck(self, candidate: Candidate) -> float:
        """How far a leader's nested error falls short of the search's. Plain PLS was not picked."""
        nested = self.study.final.trials[candidate].nested
        if candidate == self.study.plain or not nested:
            return 1.0
        return max(1.0, self.search["rmsecv_search"] / nested)

    def of_model(self, candidate: Candidate) -> dict[str, bool | None]:
        """What a saved model must remember, so that its answers can warn of it."""
        if candidate == self.study.best:
            return {"predictive": self.predictive, "fails_on_test": self.fails_on_test}
        trial, guess = self.study.final.trials[candidate], self.study.final.rows.guess
        return {"predictive": self.predictive and guess.beaten_by(guess.losses(trial.out_of_fold))}

    def acceptance(self, criteria: Acceptance) -> dict[str, Any]:
        """A model that predicts nothing fails, however loose the criteria."""
        checks = []
        for name, limit in criteria.model_dump(exclude_none=True).items():
            value = self._held_against(name)
            passed = value is not None and (value <= limit if "max" in name else value >= limit)
            checks.append({"criterion": name, "limit": limit, "value": value, "passed": passed})
        passed = self.predictive is not False and all(check["passed"] for check in checks)
        return {"passed": passed, "criteria": checks}

    def _held_against(self, criterion: str) -> float | None:
        if criterion == "max_bias":  # Biases of opposite sign must not cancel between splits.
            return float(np.mean([abs(row["bias"]) for row in self.search["repeats"]]))
        figure = self.search["error_test" if criterion == "max_error" else criterion[len("max_") :]]
        if isinstance(figure, dict):
            return None if None in figure.values() else min(figure.values())  # An untested class.
        return figure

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
