"""Small real jobs of every kind, whose data has names that a page could mistake for markup."""

from dataclasses import dataclass, replace
from functools import cache

from calq.dataset import Column, Dataset
from calq.model_file import SavedModel
from calq.packing import unpack
from calq.simulate import mixtures
from calq_tasks import report
from calq_tasks.finished import DETAILS, Finished
from calq_tasks.local import run
from calq_tasks.report.catalogue import plots_of
from calq_tasks.report.drawing import Drawing

SCRIPT, FORMULA, FOREIGN = "<script>alert(1)</script>", "=1+1", r"蛋白 $\x$"
CLASSES = {"pure": "_pure", "adulterated": "<b>油</b>"}
SNV = [{"method": "snv"}]
SELECTORS = [{"method": "mc_uve", "runs": 2, "resamples": 20}, {"method": "cars", "runs": 1}]


@dataclass(frozen=True)
class Job:
    finished: Finished

    @property
    def result(self):
        return self.finished.result

    @property
    def target(self):
        return next(iter(self.result["targets"].values()))

    @property
    def details(self):
        return unpack(self.finished.artifacts[DETAILS])["targets"]

    @property
    def model(self):
        return SavedModel.from_bytes(self.finished.models[self.target["best"]["model_id"]])

    def render(self, name):
        return report.render(name, self.result, self.finished.artifacts.__getitem__)

    def figure(self, name):
        plot = next(plot for plot in plots_of(self.result) if plot.name == name)
        return Drawing(plot, self.result, self.details, None).figure


def data(samples=40, points=60, **options):
    made = mixtures(samples, points, adulterant=0.5, **options)
    columns = {SCRIPT: made.columns["c1"], FORMULA: made.columns["c2"], FOREIGN: made.columns["c3"]}
    columns["label"] = Column(tuple(CLASSES[cell] for cell in made.columns["label"].cells))
    if "thickness" in made.columns:
        columns["<i>mm</i>"] = made.columns["thickness"]
    odd = {made.samples[0]: SCRIPT, made.samples[-1]: FORMULA}
    spectra = made.spectra.copy()
    spectra[0, 5] += 1  # A spike makes the first sample a suspect, so that it is named.
    return Dataset(spectra, made.axis, tuple(odd.get(s, s) for s in made.samples), columns)


def with_model(name, spec, dataset):
    model = job(name).model
    return run(spec | {"model": model.id}, dataset, model)


def _transfer(name):
    levels = {"where": {"<i>mm</i>": [1]}, "source": {"where": {"<i>mm</i>": [0]}}}
    return with_model(name, {"kind": "transfer", **levels}, data(15, thicknesses=(0, 1)))


_SEARCHES = {
    "calibration": {
        "targets": [SCRIPT],
        "preprocessing": [SNV],
        "selection": SELECTORS,
        "acceptance": {"max_rmsep": 1e-6, "min_r2p": 0.01},
    },
    "several": {"targets": [FORMULA, FOREIGN], "models": [{"method": "pls"}]},
    "untested": {"targets": [SCRIPT], "models": [{"method": "ridge"}], "split": {"method": "none"}},
    "simca": {"targets": ["label"], "models": [{"method": "simca"}]},
    "repeats": {
        "targets": ["label"],
        "repeats": 3,
        "models": [{"method": "gmm_abc", "components": 3, "iterations": 10}, {"method": "lda"}],
    },
    "selection": {
        "kind": "selection",
        "targets": [FOREIGN],
        "region": [[1100, 1600], [1900, 2500]],
        "selection": [{"method": "none"}, *SELECTORS],
    },
}
_OTHERS = {
    "robustness": lambda: run(
        {
            "kind": "robustness",
            "targets": [SCRIPT],
            "factor": "<i>mm</i>",
            "designs": [[0], [0, 2]],
        },
        data(20, thicknesses=(0, 1, 2)),
    ),
    "prediction": lambda: with_model("calibration", {"kind": "prediction"}, data(20, seed=1)),
    "unknowns": lambda: with_model(
        "calibration", {"kind": "prediction"}, replace(data(1, seed=1), columns={})
    ),
    "labelling": lambda: with_model("simca", {"kind": "prediction"}, data(20, seed=1)),
    "transfer": lambda: _transfer("calibration"),
    "class_transfer": lambda: _transfer("simca"),
}
JOBS = [*_SEARCHES, *_OTHERS]


@cache
def job(name):
    return Job(run(_SEARCHES[name], data()) if name in _SEARCHES else _OTHERS[name]())


@cache
def page(name):
    return job(name).render(report.REPORT)
