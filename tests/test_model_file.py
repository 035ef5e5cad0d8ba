import hashlib
import json
import zipfile
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calq
from calq.model_file import SavedModel
from calq.models import MODELS
from calq.packing import pack, unpack
from calq.preprocessing import STEPS
from calq.simulate import mixtures
from tests.jobs import best_model, finished

KINDS = [(m, "c1") for m in MODELS if m.regresses] + [(m, "label") for m in MODELS if m.classifies]


@pytest.fixture(scope="module")
def data():
    return mixtures(45, 80, adulterant=0.3)


@pytest.fixture(scope="module")
def model(data):
    return best_model(
        data, "c1", preprocessing=[["msc"]], selection=[{"method": "cars", "runs": 1}]
    )


def assert_saved_model_repeats_the_job(data, target, tmp_path, **spec):
    done = finished(data, targets=[target], **spec)
    model_id = done.result["targets"][target]["best"]["model_id"]
    (tmp_path / "m.calq").write_bytes(done.models[model_id])
    loaded = calq.load_model(tmp_path / "m.calq")
    assert loaded.id == model_id
    details = unpack(done.artifacts["details.npz"])["targets"][target]
    together = loaded.predict(data)
    np.testing.assert_allclose(
        together.value[details["numbers"]], details["fitted"], atol=1e-12, rtol=0
    )
    for row in (0, 7, -1):
        alone = loaded.predict(data.spectra[row])
        assert alone.value[0] == pytest.approx(together.value[row], abs=1e-12)
        assert alone.outlier[0] == together.outlier[row]


@pytest.mark.parametrize(("kind", "target"), KINDS)
def test_every_model_predicts_the_same_after_loading_and_alone(data, kind, target, tmp_path):
    assert_saved_model_repeats_the_job(data, target, tmp_path, models=[kind.spec_name()])


@pytest.mark.parametrize("step", STEPS)
def test_every_step_is_saved_with_its_model(step, tmp_path):
    data = mixtures(20, 150, thicknesses=[1, 2])
    data = replace(data, spectra=data.spectra + 1)
    chain = [
        {"method": step.spec_name()}
        | ({"factor": "Thickness"} if "factor" in step.model_fields else {})
    ]
    assert_saved_model_repeats_the_job(data, "c1", tmp_path, preprocessing=[chain])


def test_the_file_is_json_and_plain_arrays_with_its_provenance(model, data):
    with zipfile.ZipFile(BytesIO(model.to_bytes())) as archive:
        for name in set(archive.namelist()) - {"document.json"}:
            assert np.load(archive.open(name), allow_pickle=False).dtype.kind in "fi"
    assert model.provenance["dataset"] == data.id
    assert model.provenance["spec"]["targets"] == ["c1"]
    assert model.provenance["versions"]["calq"] == calq.__version__


def test_a_newer_file_is_refused(model):
    with pytest.raises(calq.InputError, match="format version 2, from a newer calq"):
        SavedModel.from_bytes(pack(model.to_document() | {"format": 2}))


def test_a_method_from_a_newer_calq_is_named(model):
    steps = [{"parameters": {"method": "msc", "robust": True}, "state": {}}]
    with pytest.raises(calq.InputError, match=r"msc\.robust.*upgrade calq"):
        SavedModel.from_bytes(pack(model.to_document() | {"preprocessing": steps}))


def test_a_file_written_by_hand_in_format_1_predicts_and_keeps_its_id():
    """This is the promise of docs/models.md: if it has to change, so has the format's version."""
    arrays = {}

    def array(values):
        arrays[name := f"a{len(arrays)}"] = np.array(values)
        return {"$array": name}

    document = {
        "kind": "calq model",
        "format": 1,
        "a later key": "is ignored",
        "target": "fat",
        "classes": [],
        "axis": array([1.0, 2, 3, 4]),
        "kept": array([0, 1, 2]),
        "transfers": [],
        "preprocessing": [{"parameters": {"method": "absorbance"}, "state": {}}],
        "variables": array([0, 2]),
        "model": {
            "parameters": {"method": "pls"},
            "state": {"coefficients": array([[2.0, 3]]), "intercept": array([1.0])},
        },
        "setting": {"components": 1},
        "limits": {
            "centre": array([0.0, 0, 0]),
            "loadings": array([[1.0], [0], [0]]),
            "variances": array([0.5]),
            "class_scores": array([[0.0]]),
            "t2_limit": 9.0,
            "q_limit": 9.0,
            "references": [0.0, 10.0],
        },
        "uncertainty": {"error": 0.25, "samples": 30, "half_width": 0.5},
        "examples": array([[0.1, 1, 0.01]]),
        "answers": array([[9.0], [2], [4]]),
        "provenance": {},
    }
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("document.json", json.dumps(document))
        for name, values in arrays.items():
            with archive.open(f"{name}.npy", "w") as entry:
                np.save(entry, values)
    model = SavedModel.from_bytes(file.getvalue())
    (row,) = model.predict([0.01, 1, 0.1, 7]).rows()
    answer = [row[key] for key in ("value", "low", "t2", "q", "outlier")]
    assert answer == pytest.approx([8, 7.5, 8, 1, False])
    assert model.id == hashlib.sha256(file.getvalue()).hexdigest()[:32]
    assert model.to_bytes() == file.getvalue()


def test_another_kind_of_file_is_refused(data):
    with pytest.raises(calq.InputError, match="not a calq model"):
        SavedModel.from_bytes(data.to_bytes())


@pytest.mark.parametrize(
    "part", ["variables", "kept", "examples", "limits", "model", "uncertainty"]
)
def test_parts_that_do_not_fit_together_are_refused(model, part):
    with pytest.raises(calq.InputError, match="damaged"):
        SavedModel.from_bytes(pack(model.to_document() | {part: np.arange(999)}))


@given(share=st.floats(0, 0.999), cut=st.booleans())
def test_a_damaged_file_is_refused_or_is_the_same_model(model, share, cut):
    packed = bytearray(model.to_bytes())
    place = int(share * len(packed))
    packed[place] ^= 0x55
    try:
        opened = SavedModel.from_bytes(bytes(packed[:place] if cut else packed))
    except calq.InputError as refusal:
        refused = "damaged" in str(refusal) or "unpacks" in str(refusal)
        opened = None
    assert refused if opened is None else pack(opened.to_document()) == model.to_bytes()


def test_a_files_text_is_never_read_as_a_path(model, data, tmp_path):
    data.to_csv(tmp_path / "private.csv")
    with pytest.raises(calq.InputError, match="damaged"):
        SavedModel.from_bytes(
            pack(model.to_document() | {"examples": str(tmp_path / "private.csv")})
        )


def test_a_file_that_would_predict_otherwise_is_refused(model):
    with pytest.raises(calq.InputError, match="no longer predicts its own examples"):
        SavedModel.from_bytes(pack(model.to_document() | {"variables": model.variables[::-1]}))


@pytest.mark.parametrize(
    "change",
    [
        {"directions": np.zeros((80, 5000))},
        {"components": np.array(10**6)},
        {"table": np.zeros((30, 26), dtype=">f8")},
    ],
)
def test_a_state_that_would_take_a_kernel_out_of_bounds_is_refused(data, change):
    local = best_model(data, "c1", models=["lwpls"])
    with pytest.raises(calq.InputError, match="damaged"):
        SavedModel.from_bytes(replace(local, state=local.state | change).to_bytes())
