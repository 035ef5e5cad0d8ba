"""Are these predictions better than a guess that ignores the spectra?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calq.arrays import Floats, Ints, sum_by_group
from calq.models.model import loss

_CONVINCING = 2.33  # One-sided, at 1 %.


@dataclass(frozen=True, eq=False)
class Guess:
    """The mean of a numeric target. Of K classes, any guess has a balanced error of 1 − 1/K."""

    reference: Floats
    groups: Ints
    classes: int

    def losses(self, predicted: Floats) -> Floats:
        """Each sample's loss. Classes weigh alike, or naming the commonest would do well."""
        weighted = self._weights * loss(predicted, self.reference, self.classes)
        return sum_by_group(weighted, self.groups)

    def beaten_by(self, losses: Floats) -> bool:
        """Clearly, that is: on noise, this is true about one time in a hundred."""
        if self.classes:
            chance, shares = 1 - 1 / self.classes, sum_by_group(self._weights, self.groups)
            standard_error = np.sqrt(chance * (1 - chance) * (shares @ shares))
            return bool(chance - losses.sum() > _CONVINCING * standard_error)
        own = self.losses(np.full(len(self.reference), self.reference.mean()))
        gains = own - losses
        sure = gains.mean() > _CONVINCING * gains.std(ddof=1) / np.sqrt(len(gains))
        return bool(losses.sum() < (0.95 if sure else 0.7) ** 2 * own.sum())

    @cached_property
    def _weights(self) -> Floats:
        if not self.classes:
            return np.ones(len(self.reference))
        codes = self.reference.astype(np.int64)
        return 1 / (self.classes * np.bincount(codes)[codes])
