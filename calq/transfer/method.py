"""What a transfer method is: a fit on paired spectra, and a correction of new ones."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from calq.arrays import Floats, State
from calq.method import Method

Predict: TypeAlias = Callable[[Floats], Floats]


class TransferMethod(Method):
    @classmethod
    @abstractmethod
    def grid(cls) -> list["TransferMethod"]:
        """The settings worth trying, simplest first."""

    @abstractmethod
    def fit(self, source: Floats, target: Floats, predict: Predict | None) -> State: ...

    @abstractmethod
    def spectra(self, state: State, new: Floats) -> Floats: ...

    def values(self, state: State, predicted: Floats) -> Floats:
        return predicted
