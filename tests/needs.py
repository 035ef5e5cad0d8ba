"""What a test needs from the machine. Without it the test skips, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared_folder():
    folder = Path(os.environ.get("CALQ_TEST_SHARED", ROOT.parent / "shared")).resolve()
    if not (folder / "data" / "corn_m5.csv").exists():
        lacking("needs the public data sets: set CALQ_TEST_SHARED to their folder")
    return folder


def program(name):
    return shutil.which(name) or lacking(f"needs {name} on the PATH")
