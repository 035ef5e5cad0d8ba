from dataclasses import replace

import jsonschema_rs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calq.errors import InputError, LimitError
from calq.simulate import mixtures
from calq_tasks.estimate import estimate
from calq_tasks.local import GivenInputs
from calq_tasks.recipes import RECIPES
from calq_tasks.resolve import resolve
from calq_tasks.schema import spec_schema
from calq_tasks.spec import JobSpec
from tests.jobs import with_columns

BASE = mixtures(30, 120, adulterant=0.3, thicknesses=[1, 2, 3])
DATA = with_columns(
    BASE,
    constant=[7] * 90,
    typo=["1", "2", "3..5", *range(87)],
    sparse=[*range(15), *[""] * 75],
    rare=["a"] * 84 + ["b"] * 6,
    batch=np.arange(90) // 45,
)
SWEEP = {"method": "savitzky_golay", "window": {"sweep": [7, 15]}, "derivative": {"sweep": [1, 2]}}


def resolved(data=DATA, **spec):
    return resolve({"dataset": data.id, "targets": ["c1"]} | spec, GivenInputs([data]))


def test_defaults_follow_the_target():
    numeric, classes = (
        resolved(selection=["none"]),
        resolved(targets=["LABEL "], selection=["none"]),
    )
    assert (numeric.kind, numeric.split.method, numeric.models[0].method) == (
        "calibration",
        "ranking",
        "pls",
    )
    assert (classes.kind, classes.split.method, classes.models[0].method) == (
        "classification",
        "random",
        "pls_da",
    )
    assert classes.targets == ("label",)
    assert resolved(repeats=3).split.method == "random"


def test_a_spec_that_names_no_method_gets_the_automatic_search():
    assert (resolved().recipe, resolved().budget) == ("auto", "standard")
    assert resolved(models=["pls"]).recipe is None


def test_a_recipe_fills_in_only_what_the_spec_leaves_out():
    spec = resolved(recipe="fuzhu", selection=["cars"])
    assert [selector.method for selector in spec.selection] == ["cars"]
    assert (len(spec.preprocessing), spec.screen, spec.cv.method) == (10, 1, "monte_carlo")
    assert resolved(recipe="olive_oil", split="ranking").repeats == 1
    assert resolved(recipe="fuzhu", repeats=3).split.method == "random"


def test_sweeps_are_written_out():
    chains = resolved(preprocessing=[[], ["snv", SWEEP]]).preprocessing
    assert [(c[1].window, c[1].derivative) for c in chains[1:]] == [
        (7, 1),
        (7, 2),
        (15, 1),
        (15, 2),
    ]


@pytest.mark.parametrize(
    ("recipe", "target"),
    [(n, t) for n, r in RECIPES.items() for t in ["c1", "label"][: 1 + bool(r.classes)]],
)
def test_a_resolved_recipe_can_be_submitted_again_and_meets_the_schema(recipe, target):
    factor = {"factor": "thickness"} if recipe == "packaging" else {}
    spec = resolved(recipe=recipe, targets=[target], **factor)
    assert resolved(**spec.as_submitted()) == spec
    assert JobSpec.model_validate(spec.model_dump(mode="json")) == spec
    jsonschema_rs.validate(spec_schema(), spec.as_submitted())
    assert estimate(spec, GivenInputs([DATA])).seconds > 0.01


def test_the_schema_admits_sweeps_and_no_unknown_field():
    assert jsonschema_rs.is_valid(spec_schema(), {"dataset": "d", "preprocessing": [[SWEEP]]})
    assert not jsonschema_rs.is_valid(spec_schema(), {"dataset": "d", "sed": 1})


def test_the_estimate_grows_with_the_work():
    few, many = (resolved(selection=[{"method": "random_frog", "chains": n}]) for n in (50, 500))
    seconds = [estimate(spec, GivenInputs([DATA])).seconds for spec in (few, many)]
    assert seconds[1] / seconds[0] == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize(
    ("spec", "field", "cause"),
    [
        ({"targets": ["lable"]}, "targets[0]", 'no column "lable". Did you mean "label"'),
        ({"targets": []}, "targets", "Name the columns"),
        ({"targets": "c1"}, "targets", "should be a list"),
        ({"sed": 1}, "sed", 'unknown field. Did you mean "seed"'),
        ({"recipe": "fuzu"}, "recipe", 'Did you mean "fuzhu"'),
        ({"recipe": "fuzhu", "targets": ["label"]}, "recipe", "needs a numeric target"),
        ({"recipe": "fuzhu", "budget": "quick"}, "budget", "Only the recipe auto"),
        ({"targets": ["constant"]}, "targets", "is constant: it is 7"),
        ({"targets": ["typo"]}, "targets", r'Row 3 \(sample "S01"\), column typo: "3..5" is not a'),
        ({"targets": ["sparse"]}, "targets", "Too few samples"),
        ({"targets": ["c1", "label"]}, "targets", '"label" holds classes'),
        ({"targets": ["rare"]}, "targets", 'class "b" of "rare" has too few samples'),
        (
            {"targets": ["label"], "where": {"label": ["pure"]}, "models": ["lda"]},
            "targets",
            "single class",
        ),
        (
            {"region": [[1200, 1300], [10, 20]]},
            "region[1]",
            "empty: the axis runs from 1100 to 2500",
        ),
        ({"where": {"thickness": [4]}}, "where.thickness", 'no thickness "4"'),
        ({"exclude": ["S99"]}, "exclude", 'no sample "S99"'),
        ({"split": {"method": "column", "column": "rare"}}, "split.test", 'no rare "test"'),
        ({"split": "ranking", "repeats": 2}, "repeats", "needs a random split"),
        ({"split": "none", "acceptance": {"min_rpd": 3}}, "split", "need a test set"),
        ({"acceptance": {"max_error": 0.1}}, "acceptance.max_error", "does not apply"),
        (
            {"cv": {"method": "venetian", "folds": 1}},
            "cv.folds",
            "greater than or equal to 2; got 1",
        ),
        ({"models": [{"method": "psl"}]}, "models[0].method", 'Did you mean "pls"'),
        ({"models": ["pls", {"method": "pls", "component": 3}]}, "models[1].component", "unknown"),
        ({"models": ["lda"]}, "models[0]", '"kind": "classification"'),
        ({"preprocessing": ["snv"]}, "preprocessing[0]", "should be a list"),
        (
            {"preprocessing": [[SWEEP], ["snv", {"method": "savitzky_golay", "window": 121}]]},
            "preprocessing[1][1]",
            "121",
        ),
        (
            {"preprocessing": [[{"method": "norris", "gap": {"sweep": []}}]]},
            "preprocessing[0][0].gap",
            "write a sweep",
        ),
        ({"preprocessing": [["absorbance"]]}, "preprocessing[0][0]", r'Row \d+ \(sample "S'),
        (
            {"preprocessing": [["min_max", "absorbance"]]},
            "preprocessing[0][1]",
            "after min_max: Row",
        ),
        ({"preprocessing": [["autoscale", "msc"]]}, "preprocessing[0][1]", "no shape for msc"),
        ({"kind": "selection"}, "selection", "needs `selection`"),
        (
            {"kind": "selection", "selection": ["cars"], "models": ["pls"]},
            "models",
            "no such field",
        ),
        ({"recipe": "packaging"}, "factor", "needs `factor`"),
        ({"factor": "batch"}, "factor", "No sample is repeated across"),
        ({"factor": "thickness", "designs": [[1], [1, 9]]}, "designs[1]", 'no thickness "9"'),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_place(spec, field, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        resolved(**spec)
    assert refusal.value.field == field


def test_twin_spectra_count_as_one_sample():
    twins = replace(BASE, spectra=BASE.spectra[np.arange(90) // 18])
    with pytest.raises(InputError, match="Too few samples"):
        resolved(twins)


def test_a_sweep_past_the_limit_is_refused_before_it_is_written_out():
    step = {"method": "norris", "gap": {"sweep": list(range(1, 100))}}
    with pytest.raises(LimitError, match="50,000 candidates"):
        resolved(preprocessing=[[step] * 15])


def test_deep_nesting_is_refused():
    nested = []
    for _ in range(5000):
        nested = [nested]
    with pytest.raises(LimitError, match="nested"):
        resolved(preprocessing=nested)


WORDS = st.sampled_from(
    ["method", "sweep", "snv", "pls", "none", "random", "column", "c1", "auto", "selection", ""]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=6,
)


@settings(max_examples=500)
@given(st.dictionaries(st.sampled_from(list(JobSpec.model_fields)), JSON, max_size=2))
def test_any_document_is_resolved_or_refused_with_a_reason(spec):
    try:
        answer = resolved(**spec).kind
    except InputError as refusal:
        answer = str(refusal)
    assert answer
