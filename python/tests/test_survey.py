"""What the library says of a file as it stands: `info`, `search`, `repr`, and its messages."""

import pickle

import libasdf
import numpy as np
import pytest
from support import saved, typed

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


def test_cubes_and_tables_see_unsaved_changes(tmp_path):
    rows = np.array([(1, 2.5)], [("n", "i4"), ("x", "f8")])
    file = libasdf.open(saved(tmp_path, {"data": np.zeros((2, 2)), "t": {"rows": rows}}))
    assert file["t"] and pickle.loads(pickle.dumps(file.cube())).stats().sum == 0
    file["t"]["rows"] = rows.repeat(2)
    assert file.table("t/rows")["n"][:].tolist() == [1, 1]
    file["data"] = np.ones((2, 3))
    cube = file.cube()
    file.close()
    assert cube.stats().sum == 6
    with pytest.raises(TypeError, match="save and open it again"):
        pickle.dumps(cube)


def test_a_wrong_path_says_which_part_failed(tmp_path):
    with pytest.raises(KeyError, match='did you mean "exposure"') as caught:
        libasdf.open(typed(tmp_path, TREE))["meta/exposrue"]
    assert caught.value.args == ("meta/exposrue",)


def test_a_newer_minor_version_is_warned_of(tmp_path):
    path = typed(tmp_path, TREE)
    path.write_text(path.read_text().replace("1.6.0", "1.9.0"))
    with pytest.warns(UserWarning, match=r"1\.9\.0") as caught:
        assert libasdf.open(path)["unit"] == "m"
    assert caught[0].filename == __file__
