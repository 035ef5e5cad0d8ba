"""What a plot or a section of the report is about: one target of a result."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calq.arrays import Floats
from calq_tasks.report.catalogue import Entry


@dataclass(frozen=True, eq=False)
class Subject:
    result: Entry
    name: str
    details: Entry
    rank: int | None = None
    unit: str | None = None
    """Of the spectral axis, if it is known."""

    @property
    def spec(self) -> Entry:
        return self.result["spec"]

    @property
    def target(self) -> Entry:
        return self.result["targets"][self.name]

    @property
    def candidate(self) -> Entry:
        assert self.rank
        return self.target["candidates"][self.rank - 1]

    @property
    def candidate_title(self) -> str:
        name = self.candidate["name"]
        if "best" not in self.target:
            return name
        best = name == self.target["best"]["name"]
        return f"the best model, {name}" if best else f"candidate {self.rank}, {name}"

    @cached_property
    def axis(self) -> Floats:
        return np.array(self.result["axis"])

    @property
    def classifies(self) -> bool:
        return self.spec["kind"] == "classification"

    @property
    def repeated(self) -> bool:
        return self.spec.get("repeats", 1) > 1

    @property
    def errors(self) -> tuple[str, str, str]:
        """A candidate's keys for its own cross-validated error, the nested one and the test's."""
        if self.classifies:
            return "error_cv", "error_nested", "error_test"
        return "rmsecv", "rmsecv_nested", "rmsep"

    @property
    def plain(self) -> str:
        """What the baseline is called."""
        return "plain " + self.target["baseline"]["model"]["method"].upper().replace("_", "-")

    def leaders(self, most: int) -> list[tuple[int | None, Entry]]:
        """The first candidates, the best and the baseline, with their ranks."""
        wanted = {self.target[role]["name"] for role in ("best", "baseline")}
        shown: list[tuple[int | None, Entry]] = [
            (rank, entry)
            for rank, entry in enumerate(self.target["candidates"], start=1)
            if rank <= most or entry["name"] in wanted
        ]
        if all(entry["name"] != self.target["baseline"]["name"] for _, entry in shown):
            shown.append((None, self.target["baseline"]))
        return shown

    def role(self, candidate: Entry) -> str:
        roles = {"best": "best", "baseline": self.plain}
        return ", ".join(r for k, r in roles.items() if self.target[k]["name"] == candidate["name"])

    def predicted(self, key: str) -> np.ndarray:
        """A column of a prediction job's rows."""
        return np.array([row[key] for row in self.target["predictions"]])
