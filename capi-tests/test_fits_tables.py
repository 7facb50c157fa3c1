"""FITS tables into ASDF and back. astropy says what their values are."""

import json
import sys
import warnings
from pathlib import Path

import asdf
import astropy
import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table
from conftest import HERE
from fits_support import Converter, noise, records
from table_support import assert_column, read_table

CASES = HERE.parent / "tests/data/cases"
PRIMARY = records("SIMPLE  =                    T", "BITPIX  =                    8",
                  "NAXIS   =                    0")  # fmt: skip


@pytest.fixture
def convert(run, installation, tmp_path):
    return Converter(run, installation.prefix / "bin/asdf", tmp_path)


def table(rows, kind="BINTABLE", heap=b"", **keywords):
    """A file whose table stores `rows` as they are, whatever the keywords say."""
    count = sum(keyword.startswith("TFORM") for keyword in keywords)
    values = {"XTENSION": kind, "BITPIX": 8, "NAXIS": 2, "NAXIS1": len(rows[0])}
    values |= {"NAXIS2": len(rows), "PCOUNT": len(heap), "GCOUNT": 1, "TFIELDS": count} | keywords
    cards = [fits.Card(*item).image for item in values.items()]
    filler = b" " if kind == "TABLE" else b"\0"
    return PRIMARY + records(*cards, data=b"".join(rows) + heap, filler=filler)


def rows_in_tree(column):
    """A column as Python asdf gives it."""
    if not isinstance(column, dict):
        return column[...]
    bounds = column["offsets"][...].tolist()
    return [column["values"][start:end] for start, end in zip(bounds, bounds[1:], strict=False)]


def assert_as_astropy(convert, path):
    """Compares each table with astropy's, through C and Python asdf, and counts them."""
    compared = 0
    with warnings.catch_warnings(), fits.open(path, memmap=False) as hdus, convert.tree() as file:
        warnings.simplefilter("ignore")
        for number, hdu in enumerate(hdus):
            if type(hdu) in (fits.BinTableHDU, fits.TableHDU):
                ours = read_table(convert.asdf, f"fits/hdus/{number}/data")
                assert len(ours) == len(hdu.columns)
                for place, (column, (name, own)) in enumerate(zip(hdu.columns, ours.items())):  # noqa: B905
                    assert (name, own.unit) == (column.name or name, column.unit or None)
                    theirs = hdu.data.field(place)
                    if path == convert.out and isinstance(column.null, int):
                        # A table that is written anew has its TNULLn under the mask.
                        assert_column(np.ma.getmaskarray(own.values), theirs == column.null)
                        theirs = np.where(theirs == column.null, np.asarray(own.values), theirs)
                    assert_column(own.values, theirs)
                    in_tree = file["fits"]["hdus"][number]["data"][name]
                    assert_column(rows_in_tree(in_tree), theirs)
                compared += 1
    return compared


def has_table(path):
    content = path.read_bytes()
    return content.startswith(b"SIMPLE") and (b"'BINTABLE" in content or b"'TABLE" in content)


ASTROPY_FILES = sorted(filter(has_table, Path(astropy.__file__).parent.rglob("*.fits")))


def test_astropy_has_its_test_files():
    assert len(ASTROPY_FILES) > 20


@pytest.mark.parametrize("path", ASTROPY_FILES, ids=lambda path: path.name)
def test_astropys_tables_have_its_values_also_when_written_anew(convert, path):
    convert.load(path.read_bytes())
    if assert_as_astropy(convert, path):
        with convert.editing() as file:
            for hdu in file["fits"]["hdus"]:
                hdu.pop("data_crc32", None)
        convert("to-fits", convert.asdf, convert.out)
        assert assert_as_astropy(convert, convert.out)


def every_kind(rows=5):
    choose = np.random.default_rng(2)

    def ragged(dtype):
        return [choose.integers(0, 99, n % 4).astype(dtype) for n in range(rows)]

    numbers = {"B": "u1", "I": "i2", "J": "i4", "K": "i8"}
    columns = [
        fits.Column(form, form, array=noise(kind, (rows,))) for form, kind in numbers.items()
    ]
    columns += [fits.Column(form, form, array=choose.normal(size=rows)) for form in "ED"]
    columns += [fits.Column(form, form, array=choose.normal(size=rows) * (1 + 2j)) for form in "CM"]
    columns += [
        fits.Column("u2", "I", bzero=2**15, array=noise("u2", (rows,))),
        fits.Column("u8", "K", bzero=2**63, array=noise("u8", (rows,))),
        fits.Column("ok", "2L", array=choose.random((rows, 2)) < 0.5),
        fits.Column("bits", "11X", array=choose.random((rows, 11)) < 0.5),
        fits.Column("cube", "6E", "Jy", dim="(3,2)", array=choose.random((rows, 2, 3))),
        fits.Column("name", "7A", array=[f"s {n}"[:7] for n in range(rows)]),
        fits.Column("names", "6A", dim="(3,2)", array=np.array([["a", "bcd"]] * rows)),
        fits.Column("hits", "PJ()", array=ragged("i4")),
        fits.Column("long", "QD()", array=ragged("f8")),
        fits.Column("flags", "PL()", array=[row > 50 for row in ragged("i4")]),
        fits.Column("words", "PA()", array=["a b"[: n % 4].strip() for n in range(rows)]),
    ]
    return fits.HDUList([fits.PrimaryHDU(), fits.BinTableHDU.from_columns(columns, name="ALL")])


@pytest.mark.parametrize("rows", [3, 4000])
def test_every_kind_of_column(convert, rows):
    assert "opaque" not in convert.load(every_kind(rows))
    assert assert_as_astropy(convert, convert.fits) == 1


@pytest.mark.parametrize("storage", [{}, {"all_array_compression": "zlib"}])
def test_a_save_is_no_edit(convert, storage):
    convert.load(every_kind())
    convert("rewrite", convert.asdf, "other.asdf", "--inline")
    convert("to-fits", "other.asdf", convert.out)
    assert convert.out.read_bytes() == convert.fits.read_bytes()
    with convert.editing(**storage):
        pass
    convert.assert_comes_back()


def test_many_masked_columns_and_rows_longer_than_a_batch(convert):
    counts = np.random.default_rng(3).integers(-1, 9, (5, 5, 100_003)).astype(">i4")
    forms = {f"TFORM{n}": "100003J" for n in range(1, 6)} | {f"TNULL{n}": -1 for n in range(1, 6)}
    convert.load(table([row.tobytes() for row in counts], **forms))
    for place, column in enumerate(read_table(convert.asdf, "fits/hdus/1/data").values()):
        assert_column(column.values, counts[:, place])
        assert_column(column.values.mask, counts[:, place] == -1)


def test_a_gap_before_the_heap(convert):
    convert.load((CASES / "heap_gap.fits").read_bytes())
    columns = read_table(convert.asdf, "fits/hdus/1/data")
    found = {name: [row.tolist() for row in it.values] for name, it in columns.items()}
    assert found == json.loads((CASES / "heap_gap.want.json").read_text())["columns"]


SCALED = table(
    [b"\0\2\x80\0\0\0T\x7fa  ", b"\xff\xff\0\0\0\5\0\0b\0x"],
    TTYPE1="scaled", TFORM1="I", TSCAL1=0.5, TZERO1=10, TNULL1=-1, TUNIT1="K", TCOMM1="heat",
    TTYPE2="count", TFORM2="J", TNULL2=-(2**31), TLMIN2=0,
    TTYPE3="ok", TFORM3="L", TTYPE4="signed", TFORM4="B", TZERO4=-128, TFORM5="3A",
    TTYPE6="ok", TFORM6="0E", EXTNAME="EVENTS",
)  # fmt: skip


def listed(path, where="fits/hdus/1/data"):
    return {name: column.values.tolist() for name, column in read_table(path, where).items()}


def test_scales_nulls_and_odd_names(convert):
    convert.load(SCALED)
    assert listed(convert.asdf, "fits/hdus/events,1/data") == {
        "scaled": [11, None], "count": [None, 5], "ok": [True, None], "signed": [-1, -128],
        "col5": ["a", "b"], "ok_6": [[], []],
    }  # fmt: skip
    scaled = read_table(convert.asdf, "fits/hdus/EVENTS/data")["scaled"]
    assert (scaled.unit, scaled.description) == ("K", "heat")
    with convert.editing():
        pass
    convert.assert_comes_back()
    convert("get", convert.asdf, "fits/hdus/PRIMARY/header/NAXIS")
    assert convert("get", convert.asdf, "fits/hdus/EVENTS,2", check=False).returncode == 1


def test_an_ascii_table_is_read_as_fortran_would_and_edited_into_a_binary_one(convert):
    forms = {"TFORM1": "I3", "TFORM2": "D8.2", "TFORM3": "A2", "TNULL1": "*", "TZERO1": 0}
    places = {"TBCOL1": 1, "TBCOL2": 4, "TBCOL3": 12, "TTYPE1": "n", "TTYPE2": "x", "TTYPE3": "s"}
    convert.load(
        table([b" -7 1.5D+02a ", b"*      1234 b", b" 12        cd"], "TABLE", **forms, **places)
    )
    expected = {"n": [-7, None, 12], "x": [150, 12.34, None], "s": ["a", " b", "cd"]}
    assert listed(convert.asdf) == expected
    with convert.editing() as file:
        file["fits"]["hdus"][1]["data"]["x"][2] = 1 / 3
    convert.export(says="written as a binary one")
    written = Table.read(convert.out)
    assert {name: written[name].tolist() for name in expected} == expected | {
        "x": [150, 12.34, 1 / 3]
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table([b"ab"], TFORM1="J"), "TFORM1 ends at byte 4"),
        (table([b"ab"], TFORM1="Z"), "TFORM1 must be a format"),
        (table([b"ab"], TFORM1=f"{2**63}M"), "TFORM1"),
        (table([b"ab"], TFORM1="I", TSCAL1="two"), "TSCAL1"),
        (table([b"\x7f\xff\xff\xff\0\0\0\0"], heap=b"ab", TFORM1="PD"), "leaves the heap"),
        (table([bytes(8)], heap=b"ab", TFORM1="PB", THEAP=99), "THEAP"),
        (table([b""], TFORM1="0A", NAXIS2=2**60), "times its stored size"),
        (table([b"\0\1\0\0\0\0\0\0"] * 9000, heap=bytes(2**16), TFORM1="PB"), "times its stored"),
        (table([b"1x"], "TABLE", TFORM1="I2", TBCOL1=1), 'row 0: "1x" is no number'),
        (table([b"12"], "TABLE", TFORM1="I2", TBCOL1=3), "TBCOL1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_table_is_carried_with_a_warning(convert, content, cause):
    assert cause in convert.load(content)
    with convert.tree() as file:
        assert "data" not in file["fits"]["hdus"][1]


def test_edits_keep_the_codings_and_cards_of_their_columns(convert):
    convert.load(SCALED)
    with convert.editing() as file:
        hdu = file["fits"]["hdus"][1]
        del hdu["data"]["ok_6"], hdu["data"]["ok"]
        hdu["data"]["scaled"][0] = 12.5
        hdu["data"]["added"] = np.ma.array([1, 2], "u2", mask=[1, 0])
        hdu["header"]["TTYPE2"] = "renamed"
    header = convert.export()[1].stored
    assert [header[key] for key in ("TFORM1", "TSCAL1", "TNULL1", "TUNIT1")] == ["I", 0.5, -1, "K"]
    assert (header["TLMIN2"], header["TZERO3"], header["EXTNAME"]) == (0, -128, "EVENTS")
    written = Table.read(convert.out)
    assert written.colnames == ["scaled", "renamed", "signed", "col5", "added"]
    assert (written["scaled"][0], written["renamed"].tolist()) == (12.5, [None, 5])
    assert (written["signed"].tolist(), written["added"].tolist()) == ([-1, -128], [None, 2])

    with convert.editing() as file:
        file["fits"]["hdus"][1]["data"]["scaled"][0] = 0.1
    convert.export(says='column "scaled": TSCALn and TZEROn do not hold')
    assert Table.read(convert.out)["scaled"].tolist() == [0.1, None]


def test_an_edit_in_place_and_of_the_rows_with_checksums(convert):
    every_kind().writeto(convert.folder / "sums.fits", checksum=True)
    convert.load((convert.folder / "sums.fits").read_bytes())
    with convert.editing() as file:
        data = file["fits"]["hdus"][1]["data"]
        data["J"][1] = 42
        for name, column in data.items():
            if isinstance(column, dict):
                column["offsets"] = column["offsets"][1:]
            else:
                data[name] = column[1:]
    written, original = convert.export()[1], every_kind()[1]
    original.data["J"][1] = 42
    assert written.stored["TFORM12"] == "11X" and "CHECKSUM" in written.stored
    for name in original.columns.names:
        assert_column(written.values[name], fits.getdata(convert.fits)[name][1:] if name != "J"
                      else original.data["J"][1:])  # fmt: skip


def test_edited_opaque_bytes_count_while_the_columns_are_as_imported(convert):
    convert.load(table([b"\0\1", b"\0\2"], TTYPE1="a", TFORM1="I"))
    with convert.editing() as file:
        hdu = file["fits"]["hdus"][1]
        hdu["opaque_bytes"], hdu["header"]["NAXIS2"] = np.array([0, 9], "u1"), 1
    assert convert.export()[1].values["a"].tolist() == [9]


def test_tables_that_never_were_fits(convert):
    made = QTable(
        {"z": [1.5, 2] * u.km / u.s, "a": MaskedColumn([0, 255], dtype="u1", mask=[0, 0])}
    )
    made["full"] = MaskedColumn([-32768, 1], dtype="i2", mask=[0, 1], description="what it is")
    made["sky"] = SkyCoord([1, 2] * u.deg, [3, 4] * u.deg)
    made["half"], made["i1"] = np.ones((2, 1), "f2"), np.array([-128, 127], "i1")
    made["text"] = ["plain", "é" * 5]
    plain = np.array(
        [(1, (b"x", b"yz"), (2.5,))], [("n", ">u4"), ("s", "S2", 2), ("p", [("q", "f4")])]
    )
    asdf.AsdfFile({"catalog": made, "data": plain}).write_to(convert.asdf)
    convert("to-fits", convert.asdf, convert.out, "--path", "catalog")
    written = QTable.read(convert.out)
    assert written.colnames == ["z", "a", "full", "sky.dec", "sky.ra", "half", "i1", "text"]
    assert (written["z"] == made["z"]).all() and (written["sky.ra"] == made["sky"].ra).all()
    for name in "a", "full", "half", "i1", "text":
        assert written[name].tolist() == made[name].tolist()
    assert fits.getval(convert.out, "TCOMM3", 1) == "what it is"
    values = convert.export()[1].values
    assert [values[name].tolist() for name in ("n", "s", "p.q")] == [[1], [["x", "yz"]], [2.5]]


def test_a_table_is_added_and_exported_alone_by_its_name(convert):
    convert.load(SCALED)
    with convert.editing() as file:
        header = {"EXTNAME": "NEW", "TUNIT1": "m"}
        file["fits"]["hdus"].insert(0, {"header": header, "data": {"x": np.arange(2.0)}})
    convert("to-fits", convert.asdf, convert.out)
    with fits.open(convert.out) as hdus:
        assert [hdu.name for hdu in hdus] == ["PRIMARY", "NEW", "", "EVENTS"]
        assert (hdus[1].data["x"].tolist(), hdus[1].header["TUNIT1"]) == ([0, 1], "m")
    for path in "EVENTS", "fits/hdus/EVENTS", "fits/hdus/2/data":
        convert("to-fits", convert.asdf, convert.out, "--path", path)
        assert convert.out.read_bytes()[2880:] == SCALED[2880:]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"a": np.ones(2), "b": np.ones(3)}, 'column "b": it has 3 rows'),
        ({"a": 5}, '"a" is not a column'),
        ({"a": {"values": np.ones(2), "offsets": np.array([0, 3])}}, "`offsets` must rise"),
        ({f"c{n}": np.ones(1) for n in range(1000)}, "FITS allows 999 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_fits_table_is_refused(convert, data, cause):
    asdf.AsdfFile({"data": data}).write_to(convert.asdf)
    assert cause in convert.refusal("to-fits")


def test_a_table_in_the_fits_file_around_a_tree_has_its_units_and_nulls(convert):
    text = b"#ASDF 1.0.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n---\nt: !core/ndarray-1.0.0 "
    text += b"{source: 'fits:EVENTS,1', datatype: uint8, byteorder: big, shape: [2]}\n...\n"
    convert.load(SCALED + table([text], TFORM1=f"{len(text)}B", EXTNAME="ASDF")[2880:])
    assert listed(convert.fits, "t") == listed(convert.asdf)
    assert read_table(convert.fits, "t")["scaled"].unit == "K"


def test_memory_does_not_grow_with_the_table(convert):
    rows, size = 12_000, 10_008
    content = table([bytes(size)], TFORM1="K", TFORM2="L", TFORM3=f"{size - 9}B", NAXIS2=rows)
    with convert.fits.open("wb") as file:
        file.write(content[: 2 * 2880])
        file.truncate(2 * 2880 + rows * size)
    peak = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    for words in [
        ["from-fits", convert.fits, convert.asdf],
        ["get", convert.asdf, "fits/hdus/1/data", "--csv", "--columns", "col1,col2"],
        ["to-fits", convert.asdf, convert.out],
    ]:
        command = [sys.executable, "-c", peak, convert.program, *words]
        assert int(convert.run(*command, env={"ASDF_NUM_THREADS": 2}).stdout) < 80_000, words
