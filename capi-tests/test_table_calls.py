"""Tables, quantities and references from C and from the program, with astropy on the other side."""

import csv
import io
import json
import warnings

import asdf
import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import Angle, SkyCoord
from astropy.table import MaskedColumn, QTable
from astropy.time import Time
from astropy.utils.masked import Masked
from binding import File, library
from conftest import HERE

CASES = HERE.parent / "tests/data/cases"


@pytest.fixture
def catalog(tmp_path):
    table = QTable()
    table["id"] = MaskedColumn([1, 2, 3], mask=[0, 0, 1], description="a number")
    table["name"] = MaskedColumn(["α Cen", "x", ""], mask=[0, 1, 0])  # noqa: RUF001
    table["at"] = Time([5e4, 5.1e4, 5.2e4], format="mjd", scale="tt")
    table["sky"] = SkyCoord([10, 20, 30] * u.deg, [-1, 0, 1] * u.deg)
    values = np.array([5, 6, 7, 8], "i2")
    tree = {
        "table": table,
        "angle": Angle(2.5 * u.deg),
        "lengths": Masked([1, 2] * u.km, mask=[0, 1]),
        "ragged": {
            "hits": {"values": values, "offsets": np.array([0, 1, 4])},
            "broken": {"values": values, "offsets": np.array([0, 3, 2])},
        },
    }
    asdf.AsdfFile(tree).write_to(tmp_path / "in.asdf")
    return table


@pytest.mark.parametrize("standard", ["1.0.0", "1.2.0", "1.5.0", "1.6.0"])
def test_astropy_opens_what_c_writes(build, tmp_path, standard):
    path = tmp_path / "out.asdf"
    asdf.AsdfFile({"kept": np.arange(2)}, version=standard).write_to(path)
    build("tables.c").run("write", path, valgrind=standard == "1.6.0")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with asdf.open(path, lazy_load=False) as opened:
            file, version = opened.tree, opened.version_string
    assert version == ("1.6.0" if standard == "1.0.0" else standard)
    table = file["catalog"]
    assert type(table) is QTable and table.colnames == ["flux", "2", "name", "seen"]
    assert (table["flux"] == [1.5, 2.5, 4] * u.electron / u.s).all()
    assert table["flux"].info.description == "a: #b"
    assert (table["2"].tolist(), table["name"].tolist()) == ([7, None, 9], ["M31", "M1", ""])
    assert (table["seen"] == Time([60000, 60000.5, 60001], format="mjd", scale="tai")).all()
    assert (file["speed"] == [1, 2, 3] * u.km / u.s).all() and file["exposure"] == 140.25 * u.s
    assert "refused" not in file and file["kept"].tolist() == [0, 1]


def test_astropy_takes_each_unit_as_it_would_the_text(tmp_path):
    prefixed = "m g s A K mol rad sr Hz N Pa J W C V T eV Jy pc yr erg".split()
    plain = "deg arcmin arcsec mas d h min AU Angstrom mag pix pixel ct count ph photon adu beam"
    units = [prefix + symbol for prefix in ["", *"pnumckMG"] for symbol in prefixed]
    units += [*plain.split(), "solMass", "solRad", "solLum", "", "km/s", "W.m**-2/sr", "%"]
    units += ["Jy / beam", "DN/s", "1e-17 erg / (s cm2 Angstrom)", "m.s**-1", "erg/s/cm2", "Msun"]
    file = File()
    for number, unit in enumerate(units):
        assert not library().asdfx_quantity_set_double(
            file.handle, b"q%d" % number, 2, unit.encode()
        )
    file.save(tmp_path / "out.asdf")
    with asdf.open(tmp_path / "out.asdf") as theirs, warnings.catch_warnings():
        warnings.simplefilter("ignore", u.UnitsWarning)
        assert [unit for n, unit in enumerate(units) if theirs[f"q{n}"] != 2 * u.Unit(unit)] == []


def test_c_reads_what_astropy_writes_and_copies_it(build, tmp_path, catalog):
    build("tables.c").run("read", "in.asdf", valgrind=True, cwd=tmp_path)
    with asdf.open(tmp_path / "copy.asdf") as file:
        copy = file["table"]
        assert copy["id"].tolist() == [1, 2, None] and (copy["at"] == catalog["at"]).all()
        assert (copy["sky.dec"] == catalog["sky"].dec).all()


def rows_of(done):
    return list(csv.reader(io.StringIO(done.stdout)))


def test_csv_has_the_chosen_columns_and_rows(program, catalog):
    assert rows_of(program("get", "in.asdf", "table", "--csv")) == [
        ["id", "name", "at", "sky.dec", "sky.ra"],
        ["1", catalog["name"][0], "50000.0", "-1.0", "10.0"],
        ["2", "", "51000.0", "0.0", "20.0"],
        ["", "", "52000.0", "1.0", "30.0"],
    ]
    for arguments, rows in [
        (["table", "--columns", "sky.ra, ID", "--rows", "1:"], [["20.0", "2"], ["30.0", ""]]),
        (["table[::-2]", "-f", "sky.ra", "-f", "id"], [["30.0", ""], ["10.0", "1"]]),
        (["table[1:]", "--rows", "-2", "--columns", "sky.ra,id"], [["20.0", "2"]]),
        (["table", "--rows", "9:", "--columns", "sky.ra,id"], []),
    ]:
        assert rows_of(program("get", "in.asdf", "--csv", *arguments)) == [["sky.ra", "id"], *rows]
    ragged = program("get", "in.asdf", "ragged[::-1]", "--csv", "--columns", "hits")
    assert rows_of(ragged) == [["hits"], ["[6, 7, 8]"], ["[5]"]]
    for arguments, cause in [
        (["table", "--columns", "flux"], 'no column "flux" among id, name'),
        (["table", "--rows", "3"], "index 3 is outside"),
        (["ragged"], 'column "broken": `offsets` must rise'),
        (["angle"], "not a table"),
    ]:
        assert cause in program("get", "in.asdf", "--csv", *arguments, status=1).stderr


def test_csv_keeps_text_text_and_numbers_exact(program, tmp_path):
    fields = [("=name", "S12"), ("f", "f4"), ("big", "u8"), ("ok", "?"), ("v", "f8", (2, 1))]
    records = np.zeros(3, fields)
    records["=name"] = b"=1+1", 'é, "x"\ny'.encode(), b"\x1b[2J\xff"
    records["f"], records["big"], records["ok"][0] = (0.1, np.nan, -np.inf), 2**64 - 1, True
    records["v"][0] = [[np.nan], [1e-300]]
    tree = {"t": records, "grid": np.arange(4).reshape(2, 2), "line": np.arange(2)}
    asdf.AsdfFile(tree).write_to(tmp_path / "in.asdf", all_array_compression="zlib")
    head, *rows = rows_of(program("get", "in.asdf", "t", "--csv"))
    assert head[0] == "'=name"
    assert rows[0][:4] == ["'=1+1", "0.1", str(2**64 - 1), "true"]
    np.testing.assert_array_equal(json.loads(rows[0][4]), records["v"][0])
    assert (rows[1][:2], rows[2][1]) == (['é, "x"\ny', "NaN"], "-Infinity")
    assert "\x1b" not in rows[2][0] and rows[2][0].endswith("\ufffd")
    assert program("get", "in.asdf", "grid", "--csv").stdout == "0,1\n0,1\n2,3\n"
    assert program("get", "in.asdf", "line", "--csv").stdout == "line\n0\n1\n"


@pytest.fixture
def linked(tmp_path):
    other = {"gain": 2.5, "table": {"a": np.arange(3)}}
    asdf.AsdfFile({"detector": other}).write_to(tmp_path / "other.asdf")
    tree = {"link": {"$ref": "other.asdf#detector"}, "loop": [{"$ref": "#/loop"}]}
    asdf.AsdfFile(tree).write_to(tmp_path / "in.asdf")


def test_c_follows_references(build, tmp_path, linked):
    build("tables.c").run("resolve", "in.asdf", valgrind=True, cwd=tmp_path)


def test_the_program_follows_references_only_if_asked(program, linked):
    want = json.loads((CASES / "reference.want.json").read_text())
    printed = program("get", "--resolve", CASES / want["input"], want["path"]).stdout
    assert float(printed) == want["value"]
    assert "$ref" in program("get", "in.asdf", "link").stdout
    assert program("get", "--resolve", "in.asdf", "link/table/a[1:]").stdout == "[1, 2]\n"
    assert program("get", "--resolve", "--csv", "in.asdf", "link/table").stdout == "a\n0\n1\n2\n"
    assert "cycle" in program("get", "--resolve", "in.asdf", status=1).stderr
    assert "nothing at" in program("get", "--resolve", "in.asdf", "link/x", status=1).stderr
