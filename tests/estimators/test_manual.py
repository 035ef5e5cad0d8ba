import re

import numpy as np

from tests.estimators.quick import names
from tests.needs import ROOT

PAGE = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), made)
    assert made["r2"].mean() > 0.9
    assert np.allclose(made["predicted"], made["pls"].predict(made["data"].spectra))


def test_the_page_names_every_estimator():
    assert [name for name in names() if f"`{name}`" not in PAGE] == []
