"""What the tests of the package share."""

import re
import subprocess
import sys
import warnings
from pathlib import Path

import asdf
import numpy as np

REPORTS = Path(__file__).parents[2] / "tests/data/reports"
CASES = REPORTS.with_name("cases")


def saved(folder, tree, name="theirs.asdf", **options):
    """The path of a file that Python asdf wrote."""
    asdf.AsdfFile(tree).write_to(folder / name, **options)
    return folder / name


def typed(folder, yaml):
    """The path of a file whose tree was typed by hand."""
    head = "#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n"
    (folder / "typed.asdf").write_text(f"{head}--- !core/asdf-1.1.0\n{yaml}\n...\n")
    return folder / "typed.asdf"


def strictly(path):
    """The tree as Python asdf reads it, with schemas and checksums checked and no warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with asdf.open(path, lazy_load=False, memmap=False, validate_checksums=True) as file:
            return dict(file.tree)


def yaml_of(path):
    """The lines of the tree, but for `asdf_library`."""
    text = Path(path).read_bytes().partition(b"\n...\n")[0].decode().partition("\n--- ")[2]
    return re.sub(r"(?m)^asdf_library:.*\n( .*\n)*", "", text.partition("\n")[2] + "\n")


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
