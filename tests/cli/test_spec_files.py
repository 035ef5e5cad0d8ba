import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calq import InputError
from calq_cli.spec_files import read_spec

SPEC = {"targets": ["µ"], "seed": 3, "models": [{"method": "ridge", "alpha": 1e-3}]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("spec.json", json.dumps(SPEC, indent="\t", ensure_ascii=False)),
        ("spec.yaml", "targets: [µ]\r\nseed: 3 # any\r\nmodels:\r\n- {method: ridge, alpha: 1e-3}"),
    ],
)
def test_a_spec_reads_alike_however_it_was_saved(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_spec(tmp_path / name) == SPEC


def test_yaml_leaves_names_as_they_were_typed(tmp_path):
    (tmp_path / "s.yml").write_text("exclude: [007, 010, NO, 2024-01-05, 1:30, 1_0, 12]")
    ids = ["007", "010", "NO", "2024-01-05", "1:30", "1_0", 12]
    assert read_spec(tmp_path / "s.yml") == {"exclude": ids}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("s.json", '{"seed": 1,\n}', "line 2, column 1"),
        ("s.json", '{"seed": 1, "seed": 2}', '"seed" is given twice'),
        ("s.yaml", "seed: 1\n  targets: [a]", "line 2"),
        ("s.yaml", "seed: 1\nseed: 2", 'line 2, column 1: "seed" is given twice'),
        ("s.yaml", "seed: !!int x", "neither JSON nor YAML"),
        ("s.yaml", "", "should hold a spec"),
        ("s.yaml", BOMB, "expands to over"),
        ("s.yaml", "a: &a [*a]", "expands to over"),
        ("s.json", "[" * 100_000, "nested more deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_spec_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_spec(tmp_path / name)


@given(st.binary(max_size=30) | st.text("a1:-[]{},&*!<? \n'\"", max_size=30).map(str.encode))
def test_any_bytes_give_a_spec_or_an_input_error(tmp_path, content):
    (tmp_path / "s.yaml").write_bytes(content)
    try:
        spec = read_spec(tmp_path / "s.yaml")
    except InputError:
        return
    assert isinstance(spec, dict)
