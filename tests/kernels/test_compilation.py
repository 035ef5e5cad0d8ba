import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from numba.core.dispatcher import Dispatcher

import calq
from calq.kernels.compilation import compile_all, is_compiled
from calq.models.pls import PLS, PLSDA
from calq.selection import SELECTORS
from tests.kernels.oracles import factor_data, problem_of

INNER = """from calq.kernels.compilation import inlined
@inlined
def answer():
    return {}
"""
OUTER = """from calq.kernels.compilation import kernel
from calq.kernels.inner import answer
@kernel
def ask():
    return answer()
def warm_up():
    print(ask(), len(ask.stats.cache_hits))
"""


def test_after_compile_all_no_data_needs_another_signature():
    compile_all()
    assert is_compiled()
    spectra, reference = factor_data(30, 80)
    frozen = spectra.copy()
    frozen.flags.writeable = False
    for x in (frozen, spectra[:, ::2], np.asfortranarray(spectra), spectra[:, :1], spectra[:, :3]):
        for model, classes in ((PLS(), 0), (PLSDA(), 3)):
            problem = problem_of(x, np.arange(30) % 3 if classes else reference, classes=classes)
            model.fit(problem, model.tune(problem).setting)
            for selector in (kind() for kind in SELECTORS if kind().run_count()):
                selector.run_unit(problem, range(1))
    modules = [module for name, module in sys.modules.items() if name.startswith("calq.kernels.")]
    signatures = {
        function.py_func.__name__: len(function.signatures)
        for module in modules
        for function in vars(module).values()
        if isinstance(function, Dispatcher) and function.targetoptions.get("nogil")
        if function.targetoptions.get("_nrt") is False
    }
    assert len(signatures) > 10
    assert {name for name, count in signatures.items() if count > 1} == set()


def test_the_cache_outlives_the_process_but_not_a_change_to_a_called_file(tmp_path):
    folder = tmp_path / "calq" / "kernels"
    folder.mkdir(parents=True)
    shutil.copy(Path(calq.__file__).parent / "kernels" / "compilation.py", folder)
    for package in (folder, folder.parent):
        (package / "__init__.py").touch()
    (folder / "outer.py").write_text(OUTER)
    (folder / "__pycache__").touch()  # Nothing can be cached beside the sources, even by root.
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / "home"))
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | home

    def start(answer):
        (folder / "inner.py").write_text(INNER.format(answer))
        script = "from calq.kernels.compilation import *; print(is_compiled()); compile_all()"
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert start(1) == ["False", "1", "0"]
    assert start(1) == ["True", "1", "1"]
    assert start(2) == ["False", "2", "0"]
