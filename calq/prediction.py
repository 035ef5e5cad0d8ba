"""A saved model's answer for new spectra: values, intervals, outlier flags and validation."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from calq.arrays import Floats, Ints, Mask, first_seen_codes, mean_by_group
from calq.dataset import Dataset, name_key
from calq.errors import InputError, RowError, listing
from calq.figures import ClassFigures, confusion_counts, rmse
from calq.models.model import NO_CLASS
from calq.outliers import are_extrapolated, are_outliers
from calq.regridding import as_if_regridded, regrid
from calq.streams import Purpose, Streams
from calq.validation import validate, widened
from calq.wording import significant

if TYPE_CHECKING:
    import pandas as pd

    from calq.model_file import SavedModel

SEEN_BEFORE = (
    "The model was made from this dataset. Rows that calibrated it are no test of it, and make "
    "the figures look better than they are."
)
_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each row. As an array, it is the values or the labels."""

    model: "SavedModel"
    dataset: Dataset
    value: Floats
    """For a classifier, the position in `model.classes`, or -1 for none of them."""
    t2: Floats
    q: Floats
    interpolated: bool

    @cached_property
    def half_width(self) -> float:
        """The model's own, and what this grid would change in the values of its examples."""
        model, width = self.model, self.model.uncertainty.half_width
        if width is None or not self.interpolated:
            return width or 0.0
        examples = as_if_regridded(model.examples, model.chain.axis, self.dataset.axis)
        changes = model.apply(examples)[0] - model.answers[0]
        return widened(width, rmse(changes), len(changes))

    @property
    def low(self) -> Floats:
        return self.value - self.half_width

    @property
    def high(self) -> Floats:
        return self.value + self.half_width

    @property
    def label(self) -> list[str | None]:
        return self._labels(self.value)

    @cached_property
    def outlier(self) -> Mask:
        """The spectrum or its value is unlike the calibration's, and not to be trusted."""
        domain = self.model.domain
        return are_outliers(self.t2, self.q, domain.t2_limit, domain.q_limit, self._extrapolated)

    @cached_property
    def _extrapolated(self) -> Mask:
        return are_extrapolated(self.value, self.model.value_limits)

    def __len__(self) -> int:
        return len(self.value)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.label if self.model.classes else self.value, dtype=dtype)

    def rows(self) -> list[dict[str, Any]]:
        columns = {"outlier": self.outlier.tolist(), "t2": self.t2.tolist(), "q": self.q.tolist()}
        return self._records(list(self.dataset.samples), self.value, columns)

    def samples(self) -> list[dict[str, Any]]:
        """Replicates averaged; of classes, the commonest, and none where two are as common."""
        groups = first_seen_codes(np.array(self.dataset.samples, dtype=object))
        if self.model.classes:
            votes = confusion_counts(self.value, groups, groups.max() + 1, len(self.model.classes))
            tied = np.sum(votes == votes.max(axis=1, keepdims=True), axis=1) > 1
            most = votes.argmax(axis=1)
            values = np.where(tied | (most == len(self.model.classes)), NO_CLASS, most)
        else:
            values = mean_by_group(self.value, groups)
        columns = {
            "outlier": (np.bincount(groups, self.outlier) > 0).tolist(),
            "replicates": np.bincount(groups).tolist(),
        }
        return self._records(list(dict.fromkeys(self.dataset.samples)), values, columns)

    @cached_property
    def reference(self) -> np.ndarray | None:
        """The data's own values (NaN where it has none) or labels ("") of the model's target."""
        for name, column in self.dataset.columns.items():
            if name_key(name) == name_key(self.model.target):
                return column.labels if self.model.classes else column.numbers
        return None

    def validation(self) -> dict[str, Any] | None:
        """The figures of merit, on the rows that have a reference."""
        if self.reference is None:
            return None
        known = self.reference != "" if self.model.classes else np.isfinite(self.reference)
        if not known.any():
            return None
        predicted, reference = self.value[known], self.reference[known]
        if not self.model.classes:
            expected = self.model.uncertainty.error, self.model.uncertainty.samples
            rng = Streams().rng(Purpose.BOOTSTRAP)
            report = validate(predicted, reference, self.dataset.groups[known], expected, rng)
            covered = (self.low[known] <= reference) & (reference <= self.high[known])
            return report | {"coverage": float(covered.mean())}
        own = {name_key(name): name for name in self.model.classes}
        labels = [r if r in self.model.classes else own.get(name_key(r), r) for r in reference]
        names = [*self.model.classes, *sorted(set(labels) - set(self.model.classes))]
        position = {name: code for code, name in enumerate(names)}
        codes = np.array([position[name] for name in labels])
        counts = confusion_counts(predicted, codes, len(names), len(self.model.classes))
        return {"rows": len(codes), **asdict(ClassFigures.of(counts, names))}

    def notes(self) -> list[str]:
        notes, provenance = [], self.model.provenance
        if provenance.get("predictive") is False:
            notes.append("This model was no better than a guess when it was made. Do not use it.")
        elif provenance.get("fails_on_test"):
            notes.append("This model was no better than a guess on its test set.")
        if self.interpolated:
            notes.append(
                f"The spectra were interpolated from their {self.dataset.points} points "
                f"onto the model's {len(self.model.axis)}."
            )
        if (own := self.model.uncertainty.half_width) and self.half_width > 1.1 * own:
            narrow, wide = significant(own), significant(self.half_width)
            notes.append(f"That widens the intervals from ± {narrow} to ± {wide}.")
        if flagged := int(self.outlier.sum()):
            notes.append(
                f"Unlike the calibration's spectra: {flagged} of {len(self)}. "
                "Do not rely on the answers for them."
            )
        if (references := self.model.domain.references) and self._extrapolated.any():
            notes.append(
                f"Of those, clearly outside the calibrated range of {references[0]:.6g} to "
                f"{references[1]:.6g}: {self._extrapolated.sum()}."
            )
        if self.reference is not None and provenance.get("dataset") == self.dataset.id:
            notes.append(SEEN_BEFORE)
        if self.reference is not None and not self.model.classes:
            cells = self.dataset.columns[self.dataset.column_name(self.model.target)].cells
            unread = [int(row) for row in np.flatnonzero(np.isnan(self.reference)) if cells[row]]
            if unread:
                notes.append(
                    "Left out of the validation, since the reference is not a number: "
                    f"{listing(map(self.dataset.place, unread), 5)}."
                )
        return notes

    def to_json(self) -> dict[str, Any]:
        limits = self.model.value_limits
        return {
            "model": self.model.id,
            "target": self.model.target,
            "predictions": self.rows(),
            "samples": self.samples(),
            "limits": {
                "t2": self.model.domain.t2_limit,
                "q": self.model.domain.q_limit,
                "value": list(limits) if limits else None,
            },
            "interpolated": self.interpolated,
            "notes": self.notes(),
            "validation": self.validation(),
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows())

    def _labels(self, codes: Floats) -> list[str | None]:
        return [None if code == NO_CLASS else self.model.classes[int(code)] for code in codes]

    def _records(
        self, samples: list[str], values: Floats, more: dict[str, list]
    ) -> list[dict[str, Any]]:
        width = self.half_width
        columns: dict[str, list] = {"sample": samples}
        if self.model.classes:
            columns["label"] = self._labels(values)
        else:
            columns["value"] = values.tolist()
            columns["low"], columns["high"] = (values - width).tolist(), (values + width).tolist()
        columns |= more
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def row_blocks(model: "SavedModel", dataset: Dataset, rows: Ints) -> list[Ints]:
    """The rows in runs that bound the memory of a prediction, on either's axis."""
    step = max(1, _BLOCK_CELLS // max(dataset.points, len(model.axis)))
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def predict_block(model: "SavedModel", dataset: Dataset, rows: Ints) -> tuple[Floats, bool]:
    """The rows' values, T² and Q as one array, and whether they were interpolated."""
    spectra, interpolated = regrid(dataset.spectra[rows], dataset.axis, model.axis)
    with dataset.naming_rows(rows), np.errstate(all="ignore"):
        answers = np.array(model.apply(spectra))
        known = answers[0] < (len(model.classes) or np.inf)
        if not (finite := np.isfinite(answers).all(axis=0) & known).all():
            raise RowError(int(np.argmin(finite)), "the model gives no answer for this spectrum.")
    return answers, interpolated


def join_blocks(
    model: "SavedModel", dataset: Dataset, blocks: list[tuple[Floats, bool]]
) -> Predictions:
    value, t2, q = np.concatenate([answers for answers, _ in blocks], axis=1)
    return Predictions(model, dataset, value, t2, q, blocks[0][1])


def predict(model: "SavedModel", source: Any, axis: Any = None) -> Predictions:
    dataset = source if isinstance(source, Dataset) else _read(model, source, axis)
    blocks = row_blocks(model, dataset, np.arange(dataset.rows))
    return join_blocks(model, dataset, [predict_block(model, dataset, rows) for rows in blocks])


def _read(model: "SavedModel", source: Any, axis: Any) -> Dataset:
    from calq.reading import read_spectra

    listed = isinstance(source, list | tuple) and len(source) > 0
    if listed and isinstance(source[0], int | float | list | tuple | np.ndarray):
        try:
            source = np.array(source, dtype=np.float64)
        except (TypeError, ValueError) as fault:
            raise InputError(
                "The spectra must be rows of numbers, all as long.", "spectra"
            ) from fault
    if not isinstance(source, np.ndarray):
        return read_spectra(source) if axis is None else read_spectra(source, axis=axis)
    spectra = np.atleast_2d(source)
    if axis is None:
        own = {len(points): points for points in (model.axis, model.chain.axis.measured)}
        if spectra.shape[1] not in own:
            raise InputError(
                f"The spectra have {spectra.shape[1]} points and the calibration had "
                f"{len(model.chain.axis.measured)}. Give their axis.",
                "axis",
            )
        axis = own[spectra.shape[1]]
    return read_spectra(spectra, axis=axis)
