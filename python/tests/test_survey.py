"""`info`, `search` and `repr`."""

import libasdf
import numpy as np
import pytest
from support import typed

TREE = "meta: {exposure: 1.5, 'a/b': [x, Exposed]}\nunit: !unit/unit-1.0.0 m"


def test_info_draws_the_tree_as_it_stands(tmp_path, capsys):
    file = libasdf.open(typed(tmp_path, TREE))
    file.info("meta", depth=1)
    file["meta/exposure"] = 2
    file.info("meta/exposure")
    assert capsys.readouterr().out.splitlines() == [
        "meta (mapping)",
        "├─exposure (scalar): 1.5",
        "└─a/b (sequence) (2 inside)",
        "meta/exposure (scalar): 2",
    ]
    with pytest.raises(libasdf.Error, match="absent"):
        file.info("absent")


def test_search_gives_paths_and_values(tmp_path):
    file = libasdf.open(typed(tmp_path, TREE))
    assert file.search("^expos", ignore_case=True) == {
        "meta/exposure": 1.5,
        'meta/"a/b"/1': "Exposed",
    }
    assert file.search(tag="unit-1", value="m") == {"unit": "m"} and not file.search(key="^x")
    file["meta/data"] = data = np.ones(2)
    assert file.search(tag="ndarray")["meta/data"] is data
    with pytest.raises(libasdf.Error, match="pattern"):
        file.search("(")


def test_repr_shows_the_first_keys_and_never_fails(tmp_path):
    file = libasdf.open(path := typed(tmp_path, TREE))
    assert repr(file).splitlines()[:2] == [
        f"<libasdf.File '{path}'>",
        "├─meta (mapping) (2 inside)",
    ]
    file.update(dict.fromkeys(range(40)))
    assert repr(file).splitlines()[20:] == ["└─and 23 more"]
    file["odd"] = object()
    assert "cannot write 'odd'" in repr(file)
    file.close()
    assert repr(file) == f"<libasdf.File '{path}', closed>"
