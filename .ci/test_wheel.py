"""Installs the Python package as a user does, into clean environments outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.resolve()
# The dependencies that are already compiled serve these builds too.
ENVIRONMENT = {"CARGO_TARGET_DIR": str(ROOT / "target")} | os.environ | {"PYTHONPATH": ""}
TRY_OUT = """
import libasdf, numpy
libasdf.write("a.asdf", {"a": numpy.arange(5), "b": {"c": 1.5}}, compression="lz4")
with libasdf.open("a.asdf") as file:
    print(file["a"][::-2], file["b/c"], libasdf.__file__)
from importlib.metadata import distribution
assert distribution("libasdf").entry_points.groups == {"asdf.extensions", "xarray.backends"}
"""


@pytest.mark.parametrize("route", ["git", "wheel"])
def test_install(tmp_path, route):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=ENVIRONMENT, text=True)

    run(sys.executable, "-m", "venv", "venv")
    python, package = tmp_path / "venv/bin/python", f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run(python, "-m", "pip", "wheel", "--no-deps", ROOT)
        (package,) = tmp_path.glob("libasdf-*-py3-none-linux_*.whl")
    run(python, "-m", "pip", "install", package)
    assert run(python, "-c", TRY_OUT).startswith(f"[4 2 0] 1.5 {tmp_path}/venv/")
