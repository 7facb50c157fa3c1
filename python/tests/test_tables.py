"""`file.table` and `file.resolve`."""

import pickle

import asdf
import astropy.units as u
import libasdf
import numpy as np
import pytest
import servers
from astropy.coordinates import EarthLocation, SkyCoord
from astropy.table import Column, MaskedColumn, NdarrayMixin, QTable
from astropy.time import Time, TimeDelta
from support import assert_same, saved, typed


@pytest.mark.parametrize("options", [{}, {"all_array_storage": "inline"}, {"version": "1.5.0"}])
def test_every_kind_of_astropy_column(tmp_path, options):
    times = Time([5e4, 5.1e4], format="mjd", scale="tai")
    made = QTable()
    made["sky"] = SkyCoord([1, 2] * u.deg, [3, 4] * u.deg, obstime=times, frame="fk4")
    made["speed"], made["seen"] = [1, 2] * u.m / u.s, times
    made["iso"], made["span"] = Time(["2020-01-01", "2020-01-02"]), TimeDelta([1, 1.25] * u.d)
    made["site"] = EarthLocation([1, 2] * u.m, [3, 4] * u.m, [5, 6] * u.m)
    made["n"] = MaskedColumn([[1, 2], [3, 4]], mask=[[0, 1], [0, 0]], description="counts")
    made["pair"] = Column(np.array([(1, 2.5), (3, 4.5)], [("a", "i2"), ("b", "f4")]))
    made["mixin"] = NdarrayMixin(np.array([7, 8]))
    with libasdf.open(saved(tmp_path, {"t": made}, **options)) as file:
        table = file.table("t")
    assert " ".join(table) == (
        "sky.dec sky.obstime sky.ra speed seen iso span.jd1 span.jd2 site.x site.y site.z n "
        "pair.a pair.b mixin"
    )
    assert (table.rows, len(table), "N" in table, "x" in table) == (2, 15, True, False)
    for name, expected in [
        ("sky.ra", made["sky"].ra),
        ("speed", made["speed"]),
        ("site.y", made["site"].y),
    ]:
        assert (table[name][:] * u.Unit(table[name].unit) == expected).all()
    seen, span = table["seen"], table["span.jd1"]
    assert (Time(seen[:], format=seen.time_format, scale=seen.time_scale) == times).all()
    assert table["iso"].is_time and (Time(table["iso"][:]) == made["iso"]).all()
    assert ((span + table["span.jd2"]).tolist(), span.unit) == ([1, 1.25], "d")
    assert_same(table["n"][:], np.ma.array(made["n"].data))
    assert (table["n"].description, table["n"].unit, table["n"].is_time) == ("counts", None, False)
    assert (table["pair.b"][1], table["mixin"].tolist()) == (4.5, [7, 8])


def test_the_standards_table_as_people_type_it(tmp_path):
    text = """t: !core/table-1.0.0
  columns:
  - !core/column-1.0.0 {name: a, data: !core/ndarray-1.0.0 [1, null], unit: km, description: ''}
  - !core/column-1.0.0 {name: 2, data: [x, é]}"""
    table = libasdf.open(typed(tmp_path, text)).table("t")
    assert {name: column.tolist() for name, column in table.items()} == {
        "a": [1, None],
        "2": ["x", "é"],
    }
    assert (table["a"].unit, table["a"].description) == ("km", None)


def test_text_is_utf8(tmp_path):
    names = np.ma.array([b"plain", "é".encode(), b"\xff", b"hid"], mask=[0, 0, 0, 1])
    table = libasdf.open(saved(tmp_path, {"t": {"a": names, "b": names.data}})).table("t")
    assert table["a"].tolist() == ["plain", "é", "\ufffd", None]
    assert (table["a"][1], table["a"][3] is np.ma.masked) == ("é", True)
    assert np.asarray(table["b"]).dtype == table["b"].dtype == table["b"][:1].dtype == "U5"
    assert (table["b"] == "é").tolist() == [False, True, False, False]


@pytest.mark.parametrize("compression", [None, "lz4"])
def test_a_long_column_of_records(tmp_path, compression):
    records = np.zeros(600_000, [("pad", "S21"), ("x", ">f8")])
    records["x"] = np.arange(len(records))
    column = libasdf.open(saved(tmp_path, {"t": records}, all_array_compression=compression)).table(
        "t"
    )["x"]
    for key in ..., np.s_[7:-9], np.s_[::-3], np.s_[5:9], -1:
        assert_same(column[key], records["x"][key])
    copy = pickle.loads(pickle.dumps(column))
    assert (copy.name, copy[5], copy.to_dask().sum().compute()) == ("x", 5, records["x"].sum())


def test_a_ragged_column_gives_an_array_for_each_row(tmp_path):
    values = np.ma.array([5, 6, 7, 8], mask=[0, 0, 1, 0])
    tree = {"hits": {"values": values, "offsets": np.array([0, 1, 1, 4])}}
    tree["bad"] = {"values": values, "offsets": np.array([0, 1, 1, 5])}
    table = libasdf.open(saved(tmp_path, {"t": tree})).table("t")
    hits, rows = table["hits"], [[5], [], [6, None, 8]]
    assert (len(hits), hits.tolist(), hits[-1].tolist()) == (3, rows, rows[2])
    for key in np.s_[:], np.s_[::-1], np.s_[3:], [2, 0], [True, False, True]:
        assert [row.tolist() for row in hits[key]] == [rows[n] for n in np.arange(3)[key]]
    assert pickle.loads(pickle.dumps(hits)).tolist() == rows
    with pytest.raises(IndexError):
        hits[3]
    with pytest.raises(libasdf.Error, match="must rise"):
        table["bad"][2]


BOMB = "".join(f"b{n}: &b{n} !x {{{', '.join(f'k{k}: *b{n - 1}' for k in range(60))}}}\n"
               for n in range(1, 5))  # fmt: skip


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t: 5", "not a table"),
        ("t: !core/ndarray-1.1.0 [1, 2]", "does not hold records"),
        ("t: {columns: [{name: a, data: [1]}, {name: b, data: [1, 2]}]}", "it has 2 rows"),
        ("t: {columns: [{name: a, data: [1]}, {name: a, data: [1]}]}", "the same name"),
        ("t: {columns: [{data: [1]}], colnames: []}", "differ in length"),
        ("t: {columns: [&c {loop: *c}]}", "expected a column"),
        (f"b0: &b0 {{value: [1]}}\n{BOMB}t: {{columns: [*b4]}}", "may have 100000 columns"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_table_gets_an_error_that_says_why(tmp_path, text, cause):
    with pytest.raises(libasdf.Error, match=cause):
        libasdf.open(typed(tmp_path, text)).table("t")


def test_references_lead_where_they_do_in_python_asdf(tmp_path):
    (tmp_path / "sub dir").mkdir()
    saved(tmp_path, {"image": np.arange(4), "a/b": {"~": [1, 2]}}, "sub dir/leaf.asdf")
    saved(tmp_path, {"next": {"$ref": "leaf.asdf#/image"}, "n": 3}, "sub dir/middle.asdf")
    refs = {
        "odd": {"$ref": "sub%20dir/leaf.asdf#/a~1b/~0/1"},
        "list": [0, {"$ref": "sub%20dir/middle.asdf#n"}],
        "image": {"$ref": "sub%20dir/leaf.asdf#image"},
    }
    more = {"chain": {"$ref": "sub%20dir/middle.asdf"}, "own": {"$ref": "#/chain/n"}}
    path = saved(tmp_path, {"refs": refs} | more)
    with asdf.open(saved(tmp_path, refs, "plain.asdf")) as theirs:
        theirs.resolve_references()
        expected = theirs["odd"], theirs["list"], theirs["image"][:].tolist()
    with libasdf.open(path) as file:
        ours = file.resolve("refs")
        assert (file.resolve("own"), file.resolve("chain/next")[3]) == (3, 3)
        assert file["own"] == {"$ref": "#/chain/n"}
        with pytest.raises(KeyError):
            file.resolve("chain/nothing")
    assert (ours["odd"], ours["list"], ours["image"].tolist()) == expected
    assert pickle.loads(pickle.dumps(ours["image"]))[2] == 2
    libasdf.write(tmp_path / "whole.asdf", ours)
    assert libasdf.open(tmp_path / "whole.asdf")["image"].tolist() == expected[2]


def test_references_of_a_remote_file_stay_in_its_folder(tmp_path, monkeypatch):
    servers.isolate(monkeypatch, tmp_path)
    (tmp_path / "inner/sub").mkdir(parents=True)
    saved(tmp_path, {"secret": 1}, "outside.asdf")
    saved(
        tmp_path, {"t": {"a": np.arange(3)}, "loop": {"$ref": "b.asdf#/loop"}}, "inner/sub/b.asdf"
    )
    refs = {"in": "sub/b.asdf#/t", "loop": "sub/b.asdf#/loop", "out": "../outside.asdf"}
    saved(tmp_path, {key: {"$ref": uri} for key, uri in refs.items()}, "inner/a.asdf")
    with servers.Server(tmp_path) as server, libasdf.open(f"{server.url}/inner/a.asdf") as file:
        assert file.resolve("in")["a"].tolist() == [0, 1, 2]
        for path, cause in ("loop", "cycle"), ("out", "leaves the file's folder"):
            with pytest.raises(libasdf.Error, match=cause):
                file.resolve(path)


CHAIN = "".join(f"r{n}: {{$ref: '#/r{n + 1}'}}\n" for n in range(200))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: {$ref: '#/a'}", "cycle"),
        ("a: {$ref: '#/a/b'}", "cycle"),
        ("a: {b: [{$ref: '#/a'}]}", "cycle"),
        ("a: {$ref: 'back.asdf#/b'}", "cycle"),
        ("a: {$ref: '#/nothing'}", 'nothing at "nothing"'),
        ("a: {$ref: 'missing.asdf'}", "No such file"),
        ("a: {$ref: '../outside.asdf'}", "leaves the file's folder"),
        ("a: {$ref: '%2e%2e/outside.asdf'}", "leaves the file's folder"),
        ("a: {$ref: 'link.asdf'}", "a link leads out"),
        ("a: {$ref: 'file:outside.asdf'}", "it is a URL"),
        (f"a: {{$ref: '#/r0'}}\n{CHAIN}", "more than 100"),
    ],
    ids=lambda text: text[:30],
)
def test_references_that_lead_astray_are_errors(tmp_path, text, cause):
    (folder := tmp_path / "inner").mkdir()
    (folder / "link.asdf").symlink_to(saved(tmp_path, {}, "outside.asdf"))
    saved(folder, {"b": {"$ref": "typed.asdf#/a"}}, "back.asdf")
    with pytest.raises((libasdf.Error, OSError), match=cause):
        libasdf.open(typed(folder, text)).resolve("a")


def test_references_to_references_are_not_multiplied(tmp_path):
    text = "".join(f"r{n}: [{{$ref: '#/r{n + 1}'}}, {{$ref: '#/r{n + 1}'}}]\n" for n in range(60))
    value = libasdf.open(typed(tmp_path, f"{text}r60: end")).resolve("r0")
    for _ in range(60):
        value = value[1]
    assert value == "end"
