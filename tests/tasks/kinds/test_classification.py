import numpy as np
import pytest

import calq
from calq.models import MODELS
from calq.simulate import mixtures
from tests.jobs import BY_SET, outcome, with_columns

CLASSIFIERS = [model.spec_name() for model in MODELS if model.classifies]


def read(shared, name):
    return calq.read_spectra(shared / "data" / f"{name}.csv")


def test_the_bee_colony_tells_pure_olive_oil_from_adulterated(shared):
    found = outcome(
        read(shared, "olive_adulteration"), "label", recipe="olive_oil", models=["gmm_abc"]
    )
    best = found["best"]
    assert best["error_train"] < 0.005
    assert best["error_test"] < 0.02
    assert len(best["repeats"]) == len(best["convergence"]) == 50
    counts = np.array(best["confusion"]["counts"])
    assert sum(sample["wrong"] for sample in best["misclassified"]) == counts.sum() - counts.trace()


@pytest.mark.parametrize(
    ("name", "target"), [("olive_origin", "origin"), ("mayonnaise", "oil_type")]
)
def test_every_classifier_runs_on_several_classes(shared, name, target):
    found = outcome(read(shared, name), target, models=CLASSIFIERS)
    chance = 1 - 1 / len(found["classes"])
    assert len(found["candidates"]) == len(CLASSIFIERS)
    assert found["best"]["balanced_error_test"] < chance / 3
    assert all(candidate["error_train"] < chance for candidate in found["candidates"])


def test_shuffled_labels_are_not_learned(shared):
    oils, errors = read(shared, "olive_adulteration"), []
    labels = oils.columns["label"].labels[np.unique(oils.groups, return_index=True)[1]]
    for seed in range(20):
        shuffled = np.random.default_rng(seed).permutation(labels)[oils.groups]
        found = outcome(
            with_columns(oils, label=shuffled),
            "label",
            models=["pls_da", "lda"],
            repeats=3,
            seed=seed,
        )
        errors.append(found["search"]["balanced_error_test"])
    assert np.mean(errors) >= 0.47


def test_simca_learns_from_one_class_and_rejects_the_others(shared):
    oregano = read(shared, "oregano")
    found = outcome(
        oregano, "label", split=BY_SET, models=[{"method": "simca", "limit": "data_driven"}]
    )
    assert found["best"]["confusion"]["predicted"] == ["oregano", None]
    assert found["best"]["specificity"]["oregano"] > 0.5
    with pytest.raises(calq.InputError, match="single class"):
        outcome(oregano, "label", split=BY_SET, models=["pls_da"])


def test_numbers_serve_as_labels_and_selectors_work_for_classes():
    data = mixtures(60, 60, adulterant=0.5)
    coded = with_columns(data, code=np.where(data.columns["label"].labels == "pure", "1.0", "2"))
    selection = [{"method": "cars", "runs": 2}, "uve"]
    by_name = outcome(coded, "label", selection=selection)
    by_code = outcome(
        coded,
        "code",
        kind="classification",
        selection=selection,
        acceptance={"min_sensitivity": 0.5},
    )
    assert by_code["classes"] == ["1", "2"]
    assert by_code["acceptance"]["criteria"][0]["value"] == min(
        by_code["best"]["sensitivity"].values()
    )
    assert max(by_code["best"]["error_test"], by_name["best"]["error_test"]) < 0.3


@pytest.mark.parametrize(("target", "names"), [("label", 2), ("adulterant", 6)])
def test_the_melamine_recipe_serves_a_class_and_a_level(target, names):
    found = outcome(
        mixtures(45, 120, adulterant=0.5, replicates=3, scatter=0.005), target, recipe="melamine"
    )
    assert len(found["candidates"]) == names
    assert found["predictive"]
