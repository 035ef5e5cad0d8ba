import pytest

from calq.model_file import SavedModel
from calq.simulate import mixtures
from tests.api.calls import PLAIN, refusal, submit, table, undisturbed, upload


@pytest.fixture
def model():
    [content] = undisturbed(PLAIN).models.values()
    return SavedModel.from_bytes(content)


@pytest.fixture
def api(idle_api, model):
    api = idle_api()
    assert api.post("/v1/models", files={"file": model.to_bytes()}).json()["id"] == model.id
    return api


def test_an_uploaded_model_is_listed_described_and_downloaded_unchanged(api, model):
    assert api.get(f"/v1/models/{model.id}").content == model.to_bytes()
    assert api.get("/v1/models").json()["items"] == [
        api.get(f"/v1/models/{model.id}/summary").json()
    ]
    assert "damaged" in refusal(api.post("/v1/models", files={"file": model.to_bytes()[:-99]}), 422)


def test_json_and_files_give_the_librarys_predictions(api, model):
    new, path = mixtures(5, 200, seed=3), f"/v1/models/{model.id}/predictions"
    answers = [
        api.post(path, json={"axis": new.axis.tolist(), "spectra": new.spectra.tolist()}),
        api.post(path, files={"file": ("new.csv", table(5, seed=3))}),
    ]
    for answer in answers:
        values = [row["value"] for row in answer.json()["predictions"]]
        assert values == model.predict(new).value.tolist()
    assert answers[1].json()["validation"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"spectra": [[1, "x"]]}, "spectra[0][1]"),
        ({"spectra": [[1, 2], [1]]}, "all as long"),
        ({"spectrum": [1]}, "spectr"),
        ({"spectra": [[1, 2, 3]], "axis": [1, 2, 3]}, "1100"),
    ],
)
def test_bad_spectra_are_refused_with_the_cause(api, model, body, named):
    assert named in refusal(api.post(f"/v1/models/{model.id}/predictions", json=body), 422)


def test_a_model_cannot_be_deleted_while_a_job_needs_it_and_predicts_no_more_after(api, model):
    job = submit(api, {"kind": "prediction", "model": model.id, "dataset": upload(api)})
    refusal(api.delete(f"/v1/models/{model.id}"), 409)
    api.post(f"/v1/jobs/{job}/cancel")
    assert api.delete(f"/v1/models/{model.id}").status_code == 204
    refusal(api.post(f"/v1/models/{model.id}/predictions", json={"spectra": [[0] * 200]}), 404)
