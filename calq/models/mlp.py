"""The neural network that the olive-oil paper compares with its bee colony."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from calq.arrays import Floats, State
from calq.models.guided import Guided
from calq.models.quiet import quietly
from calq.problem import Problem, Size
from calq.row_wise import row_products
from calq.streams import Purpose


class MLP(Guided):
    """A neural network with one hidden layer (Rumelhart, Hinton and Williams, 1986)."""

    method: Literal["mlp"] = "mlp"
    hidden_nodes: Annotated[int, Field(ge=1, le=500)] = 10
    """The number of tanh nodes in the hidden layer."""
    iterations: Annotated[int, Field(ge=1, le=10_000)] = 500
    """The most iterations of L-BFGS."""
    penalty: Annotated[float, Field(ge=0, le=1e4)] = 1.0
    """The weight decay, for scores and a target of unit variance."""
    regresses: ClassVar[bool] = True
    classifies: ClassVar[bool] = True

    def fit_scores(self, scores: Floats, problem: Problem) -> State:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        network = (MLPClassifier if problem.classes else MLPRegressor)(
            hidden_layer_sizes=(self.hidden_nodes,),
            activation="tanh",
            solver="lbfgs",
            alpha=self.penalty,
            max_iter=self.iterations,
            random_state=problem.streams.rng(Purpose.MODEL).integers(2**32),
        )
        if problem.classes:
            classes, target = np.unique(problem.reference, return_inverse=True)
            state, mean, unit = {"classes": classes}, 0.0, 1.0
        else:
            state, mean, unit = {}, problem.reference.mean(), problem.reference.std()
            target = (problem.reference - mean) / (unit or 1.0)
        with quietly():
            network.fit(scores, target)
        return state | {
            "hidden_weights": network.coefs_[0].copy(),
            "hidden_offsets": network.intercepts_[0].copy(),
            "output_weights": unit * network.coefs_[1],
            "output_offsets": mean + unit * network.intercepts_[1],
        }

    def predict_scores(self, state: State, scores: Floats) -> Floats:
        hidden = np.tanh(row_products(scores, state["hidden_weights"]) + state["hidden_offsets"])
        outputs = row_products(hidden, state["output_weights"]) + state["output_offsets"]
        if "classes" not in state:
            return outputs[:, 0]
        classes = state["classes"]
        if len(classes) > 2:
            return classes[outputs.argmax(axis=1)]
        return np.where(outputs[:, 0] > 0, classes[-1], classes[0])

    def seconds_to_fit(self, size: Size, components: int) -> float:
        iterations = self.iterations * (0.15 if size.classes else 0.3)  # It often converges early.
        return iterations * (1.5e-4 + 1.5e-8 * size.rows * self.hidden_nodes)
