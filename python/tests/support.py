"""What the tests of the package share."""

import subprocess
import sys
from pathlib import Path

import asdf
import numpy as np

REPORTS = Path(__file__).parents[2] / "tests/data/reports"


def saved(folder, tree, name="theirs.asdf", **options):
    """The path of a file that Python asdf wrote."""
    asdf.AsdfFile(tree).write_to(folder / name, **options)
    return folder / name


def typed(folder, yaml):
    """The path of a file whose tree was typed by hand."""
    head = "#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n"
    (folder / "typed.asdf").write_text(f"{head}--- !core/asdf-1.1.0\n{yaml}\n...\n")
    return folder / "typed.asdf"


def assert_same(got, expected, note=""):
    """Equal in kind, shape, type (but for byte order), mask and values."""
    assert np.ma.isMaskedArray(got) == np.ma.isMaskedArray(expected), note
    assert isinstance(got, np.ndarray) == isinstance(expected, np.ndarray), note
    assert (got is np.ma.masked) == (expected is np.ma.masked), note
    assert got.shape == expected.shape, note
    assert got.dtype.newbyteorder("=") == expected.dtype.newbyteorder("="), note
    np.testing.assert_array_equal(np.ma.getmaskarray(got), np.ma.getmaskarray(expected), note)
    if expected is not np.ma.masked:
        np.testing.assert_array_equal(np.ma.filled(got), np.ma.filled(expected), note)


def run_python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
