import pytest

import calq
from calq.prediction import row_blocks
from calq.simulate import mixtures
from tests.jobs import best_model, finished, table


@pytest.fixture(scope="module")
def model():
    return best_model(mixtures(40, 1000), "c1", models=["pls"])


def test_a_job_in_blocks_gives_the_librarys_answer(model):
    many = mixtures(2500, 1000, seed=1)
    assert len(row_blocks(model, many, range(many.rows))) > 1
    done = finished(many, model, model=model.id)
    answer = done.result["targets"]["c1"]
    assert answer | model.predict(many).to_json() == answer
    assert done.artifacts["predictions.csv"].count(b"\n") == 2501


def test_spectra_of_another_range_are_refused_before_the_job_runs(model):
    with pytest.raises(calq.InputError, match="needs spectra from 1100 to 2500"):
        finished(table([[1, 2, 3]]), model, model=model.id)


def test_where_and_exclude_choose_the_rows(model):
    own = mixtures(40, 1000)
    where = {"sample": ["S09", "S02", "S30"]}
    answer = finished(own, model, model=model.id, where=where, exclude=["S09"]).result["targets"][
        "c1"
    ]
    rows = model.predict(own).rows()
    assert answer["predictions"] == [rows[1], rows[29]]
    errors = [rows[row]["value"] - own.columns["c1"].numbers[row] for row in (1, 29)]
    assert answer["validation"]["bias"] == pytest.approx(sum(errors) / 2)
    assert "no independent test" in answer["verdict"]
