"""The xarray backend."""

import pickle

import libasdf
import numpy as np
import pytest
import xarray
from astropy import units
from astropy.table import MaskedColumn, QTable
from support import saved

IMAGE = np.arange(12, dtype=">i2").reshape(3, 4)


@pytest.fixture
def path(tmp_path):
    table = QTable({"flux": [1.5, 2.5] * units.Jy, "id": MaskedColumn(["a", "b"], mask=[0, 1])})
    science = {"flagged": np.ma.masked_greater(IMAGE, 9), "wave": np.arange(4.0) * units.um}
    science |= {"square": np.eye(3), "exposure": 1.5, "deep": {"er": {"table": table}}}
    rows = np.array([(1, 2.5)], [("n", "i4"), ("x", "f8")])
    return saved(tmp_path, {"image": IMAGE, "science": science, "rows": rows, "meta": {"a": 1}})


def test_masks_are_nan_and_units_attributes(path):
    data = xarray.open_dataset(path, engine="libasdf", group="science")
    assert data.attrs == {"exposure": 1.5} and data["wave"].attrs == {"units": "um"}
    assert data["flagged"].dims == ("dim_0", "dim_1") and data["wave"].dims == ("dim_1",)
    assert data["square"].dims == ("dim_0", "dim_2") and data["flagged"].dtype == "f4"
    wanted = np.where(IMAGE > 9, np.nan, IMAGE)
    for key in np.s_[2, 3], np.s_[::-1, 1:], np.s_[[2, 0], :], np.s_[...]:
        np.testing.assert_array_equal(data["flagged"][key].values, wanted[key])
    raw = xarray.open_dataset(path, group="science/flagged", mask_and_scale=False)
    np.testing.assert_array_equal(raw["flagged"].values, IMAGE)


def test_only_what_is_indexed_is_read(path, monkeypatch):
    keys, read = [], libasdf.Array.__getitem__
    monkeypatch.setattr(
        libasdf.Array, "__getitem__", lambda it, key: keys.append(key) or read(it, key)
    )
    data = pickle.loads(pickle.dumps(xarray.open_dataset(path, chunks={"dim_0": 1})))
    assert not keys and list(data) == ["image"]
    assert data["image"][1].sum().compute() == IMAGE[1].sum()
    assert all(np.empty(IMAGE.shape)[key].size == 4 for key in keys)


def test_a_whole_file_is_a_tree_of_groups(path):
    tree = xarray.open_datatree(path, engine="libasdf", drop_variables="square")
    table = tree["science/deep/er/table"]
    assert table["flux"].attrs == {"units": "Jy"} and table["id"].isnull().values.tolist() == [0, 1]
    assert tree["rows/x"].values.tolist() == [2.5] and set(tree.children) == {"science", "rows"}
    assert "square" not in tree["science"]
