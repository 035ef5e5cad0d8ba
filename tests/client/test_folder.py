import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from calq import InputError
from calq.client.folder import ResultFolder, model_file_names

FIRST = {"result.json": b"1", "metrics.csv": b"1", "suspects.csv": b"1", "fat.calq": b"1"}
SECOND = {"result.json": b"2", "metrics.csv": b"2", "oil.calq": b"2"}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name[0] != "."}


def test_a_later_job_replaces_the_tables_and_spares_other_models_and_files(tmp_path, caplog):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    ResultFolder(tmp_path).fill(FIRST)
    ResultFolder(tmp_path).fill(SECOND)
    assert contents(tmp_path) == SECOND | {"fat.calq": b"1", "notes.txt": b"mine"}
    assert "Replacing the results of an earlier job" in caplog.text


@pytest.mark.parametrize("earlier", [{}, FIRST], ids=["their own", "changed by them"])
def test_a_users_file_is_never_replaced_and_nothing_is_written(tmp_path, earlier):
    ResultFolder(tmp_path).fill(earlier)
    (tmp_path / "metrics.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"already holds metrics\.csv"):
        ResultFolder(tmp_path).fill(SECOND)
    assert contents(tmp_path) == earlier | {"metrics.csv": b"mine"}


def test_nothing_is_written_outside_the_folder(tmp_path):
    with pytest.raises(InputError, match="not a plain name"):
        ResultFolder(tmp_path / "out").fill({"../metrics.csv": b""})
    assert not list(tmp_path.iterdir())


def test_a_newer_record_is_refused(tmp_path):
    (tmp_path / ".calq-files.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="format version 2"):
        ResultFolder(tmp_path)


def test_model_files_have_readable_names():
    names = model_file_names(["Fat (%)", "fat", "../x", "CON", "蛋白质", "%"])
    assert list(names.values()) == [
        f"{stem}.calq" for stem in ["Fat", "fat-2", "x", "_CON", "蛋白质", "model"]
    ]


@given(st.lists(st.text(max_size=300), min_size=1, max_size=4, unique=True))
@example(["𝐚" * 300, "𝐚" * 299])
def test_any_targets_get_a_file_each(tmp_path_factory, targets):
    folder = tmp_path_factory.mktemp("models")
    ResultFolder(folder).fill(dict.fromkeys(model_file_names(targets).values(), b""))
    assert len({name.casefold() for name in contents(folder)}) == len(targets)
