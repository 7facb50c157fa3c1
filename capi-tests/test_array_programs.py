"""Runs the C programs that test arrays, datatypes, blocks and files."""

import shutil

import asdf
import numpy as np
import pytest
from conftest import COMPILERS
from samples import REPORTS


@pytest.mark.parametrize("suffix", COMPILERS)
@pytest.mark.parametrize("name", ["ndarray_read", "ownership", "datatype", "blocks", "files"])
def test_program_is_clean_under_valgrind(build, tmp_path, name, suffix):
    shutil.copytree(REPORTS, tmp_path, dirs_exist_ok=True)
    source = tmp_path / f"main{suffix}"
    source.write_text(f'#include "{name}.c"\n')
    build(source).run(valgrind=True, cwd=tmp_path)


@pytest.mark.parametrize("compression", [None, "zlib", "bzp2", "lz4"])
def test_many_threads_read_one_file_or_one_array(build, tmp_path, compression):
    tree = {"a": np.arange(1_200_000, dtype="i4")}
    asdf.AsdfFile(tree).write_to(tmp_path / "large.asdf", all_array_compression=compression)
    build("threads.c", "-pthread", "-ldl").run(cwd=tmp_path)


@pytest.mark.parametrize("compression", ["", "lz4"])
def test_threads_are_capped_and_work_after_a_fork(build, tmp_path, compression):
    build("threads.c", "-pthread", "-ldl").run(compression, cwd=tmp_path)
