"""Objects that Python asdf's converters make and take, and subclasses that none takes."""

from collections import UserDict

import asdf
import libasdf
import numpy as np
import pytest
from astropy import coordinates, modeling, units
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table
from astropy.time import Time
from astropy.utils.masked import Masked
from support import CASES, assert_same, run_python, saved, strictly, yaml_of

OBJECTS = {
    "quantity": np.arange(3.0) * units.Jy,
    "masked": Masked(np.arange(3.0) * units.m, mask=[0, 1, 0]),
    "scalar": 2.5 * units.km / units.s,
    "unit": units.erg,
    "time": Time("2026-01-31T12:00:00"),
    "times": Time([60000.5, 60001.5], format="mjd"),
    "place": coordinates.SkyCoord(10, 20, unit="deg"),
    "table": QTable({"a": [1, 2] * units.m, "b": MaskedColumn([3, 4], mask=[0, 1])}, meta={"n": 1}),
    "model": modeling.models.Shift(1) & modeling.models.Polynomial1D(1, c0=2, c1=3),
}


def assert_alike(got, wanted):
    assert type(got) is type(wanted) and repr(got) == repr(wanted)


@pytest.mark.parametrize("version", ["1.5.0", "1.6.0"])
def test_convert_gives_what_python_asdf_gives(tmp_path, version):
    path = saved(tmp_path, OBJECTS | {"data": np.ma.array([1, 2], mask=[0, 1])}, version=version)
    with libasdf.open(path) as file:
        for key in OBJECTS:
            assert_alike(file.convert(key), strictly(path)[key])
        assert file.convert("model")(1, 1) == (2, 5) and file.convert("time") is file.convert(
            "time"
        )
        assert_same(file.convert()["data"][...], np.ma.array([1, 2], mask=[0, 1]))
        with pytest.raises(KeyError):
            file.convert("absent")
        before = yaml_of(path)
        file.save(tmp_path / "out.asdf")
    assert yaml_of(tmp_path / "out.asdf").split() == before.split()


@pytest.mark.parametrize("version", [None, "1.5.0", "1.6.0"])
def test_objects_are_written_for_the_standard_of_their_file(tmp_path, version):
    if version:
        with libasdf.open(path := saved(tmp_path, {}, version=version)) as file:
            file.update(OBJECTS)
            file.save()
    else:
        libasdf.write(path := tmp_path / "new.asdf", OBJECTS)
    got, wanted = strictly(path), strictly(saved(tmp_path, OBJECTS, "wanted.asdf", version=version))
    for key in OBJECTS:
        assert_alike(got[key], wanted[key])
    uris = [{it["extension_uri"] for it in tree["history"]["extensions"]} for tree in (got, wanted)]
    assert uris[0] <= uris[1] and all("/core/" in uri for uri in uris[1] - uris[0])


def test_changes_to_a_converted_object_are_saved_and_no_others(tmp_path):
    path = saved(tmp_path, OBJECTS | {"list": [1 * units.m, 2]}, all_array_compression="zlib")
    with libasdf.open(path) as file:
        file.save()
        before, table = yaml_of(path), file.convert("table")
        table.meta["n"] = 2
        file.save()
        assert yaml_of(path) == before.replace("{n: 1}", "{n: 2}") != before
        table.meta["n"] = 1
        file["table"] = table
        file.save()
        assert yaml_of(path) == before
        table["b"][0] = 9
        file["table/meta/direct"] = True
        file.convert("list").insert(1, Time("2026-01-01"))
        libasdf.write(path, file.tree)
    with asdf.open(path) as theirs:
        assert theirs["table"]["b"].tolist() == [9, None] and theirs["table"].meta["direct"]
        assert theirs["list"] == [1 * units.m, Time("2026-01-01"), 2]
    assert path.read_bytes().count(b"\0zlib") == path.read_bytes().count(b"\xd3BLK")


def test_a_converted_array_is_read_only_when_it_is_used(tmp_path):
    path = saved(
        tmp_path, {"a": {"good": np.arange(3), "bad": np.zeros(99)}}, all_array_compression="zlib"
    )
    path.write_bytes(path.read_bytes().replace(b"\x78\x9c\x63\x60\x18", b"\xff" * 5))
    with libasdf.open(path) as file:
        arrays = file.convert("a")
        arrays["good"][1] = 7
        file.save()
        with pytest.raises(libasdf.Error):
            arrays["bad"][0]
    assert libasdf.open(path)["a/good"].tolist() == [0, 7, 2]


def test_python_asdfs_own_trees_are_written(tmp_path):
    data = np.ma.array(np.arange(4), mask=[0, 0, 1, 0])
    for lazy in False, True:
        with asdf.open(
            saved(tmp_path, {"a": [{"data": data}], "q": OBJECTS["scalar"]}), lazy_tree=lazy
        ) as file:
            libasdf.write(tmp_path / "ours.asdf", file.tree)
        assert_same(strictly(tmp_path / "ours.asdf")["a"][0]["data"], data)
        assert strictly(tmp_path / "ours.asdf")["q"] == OBJECTS["scalar"]


def test_python_asdf_writes_our_values(tmp_path):
    data = np.ma.array(np.arange(4), mask=[0, 0, 1, 0])
    with libasdf.open(saved(tmp_path, OBJECTS | {"data": data})) as file:
        tree = {"data": file["data"], "raw": file["quantity"], "made": file.convert("table")}
        got = strictly(saved(tmp_path, tree, "again.asdf"))
        assert "libasdf/" not in yaml_of(tmp_path / "again.asdf")
        assert_alike(strictly(saved(tmp_path, file.tree, "whole.asdf"))["time"], OBJECTS["time"])
    assert_same(got["data"], data)
    assert_alike(got["raw"], OBJECTS["quantity"])
    assert_alike(got["made"], OBJECTS["table"])


class Blob:
    def __init__(self, data):
        self.data = data


class BlobExtension:
    extension_uri, tags = "asdf://example.org/blob-1.0.0", ("asdf://example.org/tags/blob-1.0.0",)
    types = (Blob,)
    converters = property(lambda self: [self])

    def to_yaml_tree(self, obj, tag, ctx):
        return {"block": ctx.find_available_block_index(lambda: np.frombuffer(obj.data, "u1"))}

    def from_yaml_tree(self, node, tag, ctx):
        return Blob(bytes(ctx.get_block_data_callback(node["block"])()))


def test_converters_read_and_write_blocks_of_their_own(tmp_path):
    asdf.extension.Extension.register(BlobExtension)
    with asdf.config_context() as config:
        config.add_extension(BlobExtension())
        path = saved(tmp_path, {"array": np.arange(3), "old": Blob(b"old")})
        with libasdf.open(path) as file:
            assert file.convert("old").data == b"old"
            file["new"], file["array"] = Blob(b"new"), np.ones(2)
            file.save()
        got = strictly(path)
    assert (got["old"].data, got["new"].data, got["array"].tolist()) == (b"old", b"new", [1, 1])


def test_without_python_asdf_a_quantity_is_refused(tmp_path):
    code = """if True:
        import sys, libasdf, numpy, astropy.units as u
        sys.modules["asdf"] = None
        try: libasdf.write(sys.argv[1], {"q": numpy.ones(2) * u.m})
        except TypeError as error: print(error)"""
    assert "'q': the unit of this Quantity" in run_python("-c", code, tmp_path / "ours.asdf")


def written(tmp_path, value):
    libasdf.write(tmp_path / "ours.asdf", {"value": value})
    return strictly(tmp_path / "ours.asdf")["value"]


def test_fits_rows_are_written_as_their_physical_values(tmp_path):
    columns = [
        fits.Column("flag", "L", array=[True, False]),
        fits.Column("name", "4A", array=["a", "bc"]),
    ]
    for rows in (
        fits.getdata(CASES / "unsigned_columns.fits"),
        fits.BinTableHDU.from_columns(columns).data,
    ):
        got = written(tmp_path, rows)
        for name in rows.names:
            assert got[name].tolist() == rows[name].tolist()


def test_masks_of_subclasses_and_records_are_kept(tmp_path):
    assert_same(written(tmp_path, Masked([1, 2], mask=[0, 1])), np.ma.array([1, 2], mask=[0, 1]))
    rows = np.ma.array(np.ones(2, [("a", "i2"), ("b", "f4", 2)]), mask=[False, True])
    assert_same(written(tmp_path, rows), rows)
    assert_same(libasdf.open(tmp_path / "ours.asdf")["value"][...], rows)
    assert written(tmp_path, np.rec.array([(1, 2.5)], names="a,b")).tolist() == [(1, 2.5)]
    assert written(tmp_path, UserDict(a=1)) == {"a": 1}
    assert written(tmp_path, fits.Header({"A": 1})) == {"A": 1}


class Calibrated(np.ndarray):
    pass


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (np.ones(2).view(Calibrated), "meaning of this Calibrated"),
        (np.ma.array(np.ones(1, "i2,f4"), mask=[(0, 1)]), "only some fields"),
        (fits.Header([("HISTORY", "a"), ("HISTORY", "b")]), "'HISTORY' 2 times"),
        (fits.Header([("EXPTIME", 1, "[s]")]), "comments of this Header"),
        (fits.table_to_hdu(Table({"a": [1.0] * units.m})).data, "units or nulls"),
        (asdf.Stream([2], "f4"), "Stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_lose_its_meaning_is_refused(tmp_path, value, cause):
    with pytest.raises(TypeError, match=f"'value'.*{cause}"):
        written(tmp_path, value)


def test_our_tables_and_columns_are_written(tmp_path):
    table = libasdf.open(saved(tmp_path, OBJECTS)).table("table")
    assert_alike(written(tmp_path, table), OBJECTS["table"])
    assert written(tmp_path, table["a"]).to_value("cm").tolist() == [100, 200]
    assert written(tmp_path, table["b"]).tolist() == [3, None]


def test_a_quantity_moves_a_file_of_the_first_standard(tmp_path):
    path = saved(tmp_path, {"a": np.arange(3)}, version="1.0.0")
    with libasdf.open(path) as file:
        file["new"] = QTable({"length": [1, 2] * units.m})
        with pytest.raises(TypeError, match=r"standard 1\.0\.0, which has no QTable"):
            file.save()
        file["new"] = [1, 2] * units.m
        file.save()
    tree = strictly(path)
    assert tree["new"].to_value("cm").tolist() == [100, 200] and tree["a"].tolist() == [0, 1, 2]
