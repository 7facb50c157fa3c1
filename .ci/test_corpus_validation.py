"""Our verdicts on the corpus, and on thousands of edits of it, against Python asdf's."""

import random
import sys
from pathlib import Path

import libasdf
import pytest
from test_corpus import CORPUS, FILES

sys.path.append(str(Path(__file__).parent.parent / "python/tests"))
from verdicts import assert_same_verdicts_on_edits, is_valid_to_python, schema_problems

# Python asdf takes seconds for each of the largest trees.
EDITED_BYTES = 1_000_000


@pytest.mark.parametrize("name", FILES, ids=str)
def test_the_verdict_on_each_file(name, tmp_path):
    content = (CORPUS / name).read_bytes()
    expected = is_valid_to_python(content)
    assert (not schema_problems(content)) == (expected is not False)
    if expected and not (file := libasdf.open(CORPUS / name)).validate():
        file.save(tmp_path / "saved.asdf")
        assert libasdf.open(tmp_path / "saved.asdf").validate() == []


def test_edits_of_one_line_of_real_files():
    valid = invalid = 0
    for path in sorted((CORPUS / "real").glob("*.asdf")):
        content = path.read_bytes()
        count = min(100, EDITED_BYTES // content.index(b"\n..."))
        counts = assert_same_verdicts_on_edits(content, random.Random(path.name), count)
        valid, invalid = valid + counts[0], invalid + counts[1]
    print(f"{valid} valid and {invalid} invalid edits")
    assert min(valid, invalid) > 500
    assert valid + invalid > 2000
