import numpy as np
import pytest

import calq
from calq.models import MODELS
from calq.simulate import mixtures
from tests.jobs import BY_SET, best_model, outcome, table, with_columns

CLASSIFIERS = [model.spec_name() for model in MODELS if model.classifies]


def read(shared, name):
    return calq.read_spectra(shared / "data" / f"{name}.csv")


def test_the_bee_colony_tells_pure_olive_oil_from_adulterated(shared):
    found = outcome(
        read(shared, "olive_adulteration"),
        "label",
        where={"label": ["pure", "adulterated"]},
        recipe="olive_oil",
        models=["gmm_abc"],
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


def test_naming_the_commonest_class_does_not_win_where_one_is_rare():
    rng, bad = np.random.default_rng(0), np.arange(600) % 25 == 0
    spectra = (
        rng.normal(size=(600, 1)) * np.ones(20)
        + 0.05 * rng.normal(size=(600, 20))
        + 1.6 * bad[:, None]
    )
    found = outcome(table(spectra, c=np.where(bad, "bad", "ok")), "c", models=["pls_da", "gmm_em"])
    assert found["baseline"]["sensitivity"]["bad"] == 0
    assert found["baseline"]["error_nested"] < found["best"]["error_nested"]
    assert found["predictive"]
    assert found["best"]["balanced_error_test"] < 0.35


def test_a_model_that_predicts_nothing_passes_no_criteria_and_names_the_missed_class():
    labels = np.where(np.arange(300) % 20, "ok", "bad")
    noise = table(np.random.default_rng(0).normal(size=(300, 10)), c=labels)
    found = outcome(noise, "c", models=["pls_da"], acceptance={"max_error": 0.1})
    assert found["acceptance"]["criteria"][0]["passed"]
    assert not found["acceptance"]["passed"]
    assert 'finds none of the class "bad"' in found["verdict"]


def test_a_class_that_was_not_tested_is_named_and_passes_no_criterion():
    data = mixtures(60, 30, adulterant=0.5)
    tested = (data.columns["label"].labels == "pure") & (np.arange(60) < 20)
    data = with_columns(data, set=np.where(tested, "test", "train"))
    found = outcome(
        data, "label", split=BY_SET, models=["lda"], acceptance={"min_sensitivity": 0.1}
    )
    assert 'The class "adulterated" was not tested.' in found["verdict"]
    assert (found["predictive"], found["acceptance"]["passed"]) == (True, False)


def test_one_class_tested_on_itself_claims_no_specificity():
    data = mixtures(60, 30, adulterant=0.5)
    found = outcome(data, "label", where={"label": ["pure"]}, models=["simca"])
    assert "nothing shows that it rejects anything else" in found["verdict"]


def test_numbered_classes_ascend_as_numbers():
    data = mixtures(45, 30, scatter=0)
    codes = np.array([2, 10, 100])[np.digitize(data.columns["c1"].numbers, [0.4, 0.7])]
    model = best_model(with_columns(data, k=codes), "k", kind="classification", models=["lda"])
    assert model.classes == ("2", "10", "100")
    assert np.mean(np.array(model.predict(data), dtype=int) == codes) > 0.8
