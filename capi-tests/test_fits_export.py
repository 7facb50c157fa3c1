"""`asdf to-fits` writes valid FITS from edited files, and from arrays that never were FITS."""

import asdf
import numpy as np
import pytest
from astropy.io import fits
from fits_support import Converter, assert_same, image, noise


@pytest.fixture
def convert(run, installation, tmp_path):
    return Converter(run, installation.prefix / "bin/asdf", tmp_path)


@pytest.fixture
def observation(convert):
    """A scaled image, a table and a second image, all with checksums."""
    primary = fits.PrimaryHDU(noise("i2"), do_not_scale_image_data=True)
    primary.header.update(BSCALE=0.25, BZERO=100.0, BLANK=0, OBJECT=("M31", "the target"), GAIN=2)
    primary.header.extend([("HISTORY", "made"), ("GAIN", 3)], unique=False)
    table = fits.BinTableHDU.from_columns([fits.Column("a", "I", array=[1, 2, 3])])
    hdus = fits.HDUList([primary, table, fits.ImageHDU(noise("u2"), name="DQ")])
    hdus.writeto(convert.fits, checksum=True)
    convert.load(convert.fits.read_bytes())
    return convert


def save(convert, array, **options):
    asdf.AsdfFile({"deep": {"array": array}}).write_to(convert.asdf, **options)


def export(convert, array, **options):
    save(convert, array, **options)
    (hdu,) = convert.export("--path", "deep/array")
    return hdu


def test_header_edits_reach_the_cards_and_the_checksums(observation):
    values = {
        "OBJECT": "Barnard's Star",
        "LONG": "'quoted' & " * 30 + "&",
        "ESO TEL AIRM START": 1.25e-7,
        "ESO LONG": "x" * 200,
        "INJECT": "a".ljust(69) + "END".ljust(80) + "b",
        "FLAG": True,
        "PAIR": 1 - 2j,
        "UNSET": None,
    }
    with observation.editing() as file:
        header = file["fits"]["hdus"][0]["header"]
        header.update(values)
        header["HISTORY"] += ["two\nlines", "word " * 20]
        del header["GAIN"]
        file["fits"]["hdus"][1]["header"]["tunit1"] = "m"
    primary, table, _ = observation.export()
    assert {keyword: primary.stored[keyword] for keyword in values} == values
    assert primary.stored.comments["OBJECT"] == "the target"
    assert " ".join(primary.stored["HISTORY"]).split() == ["made", "two", "lines"] + ["word"] * 20
    assert "GAIN" not in primary.stored
    assert "CHECKSUM" in primary.stored
    assert (table.stored["TUNIT1"], list(table.values["a"])) == ("m", [1, 2, 3])
    assert_same(primary.values, fits.getdata(observation.fits, memmap=False))


def test_asdf_set_edits_the_header(observation):
    edits = {"OBJECT": "NGC 224", "GAIN": "1e-3", "DATE-OBS": "2031-05-06", "ESO DET ON": "true"}
    for keyword, value in (edits | {"HISTORY/1": "set"}).items():
        observation("set", observation.asdf, f"fits/hdus/0/header/{keyword}", value)
    header = observation.export()[0].stored
    assert [header[keyword] for keyword in edits] == ["NGC 224", 1e-3, "2031-05-06", True]
    assert list(header["HISTORY"]) == ["made", "set"]


def test_text_that_fits_cannot_hold_is_escaped(observation):
    with observation.editing() as file:
        file["fits"]["hdus"][0]["header"].update(OBJECT="α Cén\n𝛼", GAIN=5)
    header = observation.export(says="OBJECT has escapes")[0].stored
    assert header["OBJECT"].encode().decode("unicode_escape") == "α Cén\n𝛼"
    assert (header["GAIN"], header.count("GAIN")) == (5, 1)


@pytest.mark.parametrize(
    "number, keyword, value, cause",
    [
        (0, "X", float("nan"), "header/X: a FITS header has no infinity or NaN"),
        (0, "X", [1, 2], "header/X: a FITS keyword holds one"),
        (0, "END", 1, "cannot be a FITS keyword"),
        (0, "A=B", 1, "cannot be a FITS keyword"),
        (0, "É", 1, "printable ASCII"),
        (0, "K" * 70, 1, "too long"),
        (0, "object", 1, "only in case"),
        (1, "TFORM1", "J", "HDU 1: TFORM1 describes the opaque bytes"),
        (1, "NAXIS2", 4, "HDU 1: the header declares 8 bytes"),
    ],
)
def test_edits_that_make_no_valid_header_are_refused(observation, number, keyword, value, cause):
    with observation.editing() as file:
        file["fits"]["hdus"][number]["header"][keyword] = value
    assert cause in observation.refusal("to-fits")


@pytest.mark.parametrize(
    "edit, bitpix",
    [
        (lambda data: data[::-1].copy(), 16),
        (lambda data: data[:5, :6].reshape(2, 3, 5), 16),
        (lambda data: np.where(data > 0, np.float32("nan"), data).ravel(), 16),
        (lambda data: data + np.float32(0.1), -32),
        (lambda data: data * 1000, -32),
        (lambda data: np.full_like(data, 100), -32),
        (lambda data: data.astype("f8"), -64),
        (lambda data: noise("u4", (3,)), 32),
        (lambda data: noise("i2", (3,)), 16),
    ],
)
def test_an_edited_array_keeps_its_scaling_only_if_that_is_exact(observation, edit, bitpix):
    with observation.editing() as file:
        file["data"] = edited = edit(file["data"])
    is_scaled = bitpix == 16 and edited.dtype.kind == "f"
    primary, _, second = observation.export(says=None if is_scaled else "do not hold the values")
    assert_same(primary.values, edited)
    assert (primary.stored["BITPIX"], "BLANK" in primary.stored) == (bitpix, is_scaled)
    assert f"NAXIS{edited.ndim + 1}" not in primary.stored
    assert_same(second.values, noise("u2"))


def test_unscaled_numbers_do_not_override_an_edit(convert):
    convert.load(image(noise("i8"), BSCALE=0.5))
    with convert.editing() as file:
        file["data"] = edited = file["data"].copy()
        edited[-1, -1] = 1.5
    assert_same(convert.export()[0].values, edited)


def test_structure_follows_the_array_and_not_the_header(observation):
    with observation.editing() as file:
        header = file["fits"]["hdus"][2]["header"]
        header.update(NAXIS1=7, BZERO=5, BITPIX=-32)
        del header["XTENSION"]
    assert_same(observation.export(says="NAXIS1 follows the array")[2].values, noise("u2"))


def test_blank_may_be_set_for_integers(convert):
    convert.load(image(np.array([1, -999, 3], "i2")))
    with convert.editing() as file:
        file["fits"]["hdus"][0]["header"]["BLANK"] = -999
    assert_same(convert.export()[0].values, np.array([1, np.nan, 3], "f4"))


def test_an_edit_mends_the_padding(convert):
    convert.load(image(np.array([1, 2], "i2"))[:2884])
    with convert.editing() as file:
        file["data"] = np.array([2, 1], "i2")
    assert list(convert.export()[0].values) == [2, 1]


def test_hdus_may_be_moved_removed_and_added(observation):
    with observation.editing() as file:
        first, table, second = file["fits"]["hdus"]
        new = {"header": {"EXTNAME": "NEW"}, "data": noise("i1")}
        file["fits"]["hdus"] = [second, new, first, table]
    hdus = observation.export()
    assert [hdu.name for hdu in hdus] == ["DQ", "NEW", "", ""]
    assert_same(hdus[1].values, noise("i1"))
    assert_same(hdus[2].values, fits.getdata(observation.fits, memmap=False))
    with observation.editing() as file:
        del file["fits"]["hdus"][:3]
    primary, table = observation.export(says="`data`, so it is left out")
    assert (primary.values, list(table.values["a"])) == (None, [1, 2, 3])


def test_one_imported_image_takes_its_header_along(observation):
    (hdu,) = observation.export("--path", "fits/hdus/2/data")
    assert hdu.name == "DQ"
    assert_same(hdu.values, noise("u2"))


def test_a_missing_image_or_a_later_layout_is_refused(observation):
    with observation.editing() as file:
        del file.tree["data"]
    assert 'data_path: nothing at "/data"' in observation.refusal("to-fits")
    with observation.editing() as file:
        file["fits"]["version"] = 3
    assert "knows layouts up to 2, not 3" in observation.refusal("to-fits")


def test_damage_is_not_passed_off_as_an_edit(observation):
    content = bytearray(observation.asdf.read_bytes())
    content[content.rindex(b"\xd3BLK") + 100] ^= 1
    observation.asdf.write_bytes(content)
    assert "its checksum does not match" in observation.refusal("to-fits")


@pytest.mark.parametrize("dtype", "i1 u1 <i2 >u2 >i4 <u4 >i8 <u8 <f2 >f4 <f8 ?".split())
def test_any_real_type_is_exported(convert, dtype):
    values = noise("u1") > 99 if dtype == "?" else noise(dtype)
    expected = values.astype({"?": "u1", "<f2": "f4"}.get(dtype, dtype))
    assert_same(export(convert, values).values, expected)


@pytest.mark.parametrize("compression", [None, "lz4"])
@pytest.mark.parametrize(
    "view",
    [np.s_[...], np.s_[1:], np.s_[::-1, 5:, ::-3], np.s_[:, 7], "transposed"],
    ids=str,
)
def test_any_view_is_exported(convert, view, compression):
    base = noise(">u2", (3, 401, 353))
    values = base.transpose(2, 0, 1) if view == "transposed" else base[view]
    assert_same(export(convert, values, all_array_compression=compression).values, values)


def test_a_view_that_strides_across_a_large_block(convert):
    values = noise("i8", (2, 2600, 1000)).transpose(2, 0, 1)[::100]
    assert_same(export(convert, values).values, values)


def test_inline_and_empty_arrays_at_data(convert):
    asdf.AsdfFile({"data": noise("i2"), "fits": 3}).write_to(
        convert.asdf, all_array_storage="inline"
    )
    assert_same(convert.export()[0].values, noise("i2"))
    assert export(convert, np.zeros((0, 3))).stored["NAXIS1"] == 3


@pytest.mark.parametrize(
    "values, bitpix",
    [
        (np.arange(9, dtype="i2"), 16),
        (np.arange(9, dtype="u2"), 16),
        (np.arange(9) > 4, 8),
        (np.arange(9, dtype="f4"), -32),
        (np.array([7, 0, 255], "u1"), 16),
        (np.array([7, 0, 2**32 - 1], "u4"), 64),
        (np.array([7, -(2**63), 2**63 - 1], "i8"), 64),
    ],
)
def test_masks_become_nan_or_a_blank_that_no_pixel_has(convert, values, bitpix):
    masked = np.ma.array(values, mask=np.arange(len(values)) == 0)
    hdu = export(convert, masked)
    assert hdu.stored["BITPIX"] == bitpix
    np.testing.assert_array_equal(hdu.values, masked.astype("f8").filled(np.nan))


@pytest.mark.parametrize("mask", ["2", "!core/ndarray-1.1.0 [false, true]"])
def test_a_mask_may_be_one_value_or_broadcast(convert, mask):
    convert.asdf.write_text(
        "#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n"
        "--- !core/asdf-1.1.0\ndata: !core/ndarray-1.1.0\n"
        f"  {{data: [[1, 2], [3, 2]], datatype: int16, mask: {mask}}}\n...\n"
    )
    assert_same(convert.export()[0].values, np.array([[1, np.nan], [3, np.nan]], "f4"))


@pytest.mark.parametrize(
    "array, cause",
    [
        (np.zeros(2, "c8"), "cannot hold complex64"),
        (np.array([b"a"]), "cannot hold text"),
        (np.array(1.0), "without axes"),
        ("words", "expected an array"),
    ],
)
def test_what_an_image_cannot_hold_is_refused(convert, array, cause):
    save(convert, array)
    error = convert.refusal("to-fits", "--path", "deep/array")
    assert "deep/array" in error
    assert cause in error


def test_an_edit_leaves_simple_false(convert):
    convert.load(image(noise("i2"), SIMPLE=False))
    convert("set", convert.asdf, "fits/hdus/0/header/OBJECT", "M31")
    convert("to-fits", convert.asdf, convert.out)
    header = fits.Header.fromfile(convert.out)
    assert (header["SIMPLE"], header["OBJECT"]) == (False, "M31")


@pytest.mark.parametrize("layout", [1, 2])
@pytest.mark.parametrize(("offset", "keyword"), [(2880 + 9, "DATASUM"), (80 + 40, "CHECKSUM")])
def test_a_wrong_checksum_is_never_made_right(convert, offset, keyword, layout):
    fits.PrimaryHDU(noise("i2")).writeto(convert.fits, checksum=True)
    damaged = bytearray(convert.fits.read_bytes())
    damaged[offset] ^= 1
    assert f"its {keyword} is wrong" in convert.load(bytes(damaged))
    block = convert.asdf.read_bytes().split(b"\xd3BLK")[1]
    assert block[34:50] == bytes(16)
    with convert.editing() as file:
        file["fits"]["hdus"][0]["header"]["OBJECT"] = "M31"
        if layout == 1:
            file["fits"]["version"] = 1
            del file["fits"]["hdus"][0]["failed_checksum"]
    assert f"its {keyword} was wrong" in convert("to-fits", convert.asdf, convert.out).stderr
    with fits.open(convert.out) as hdus:
        assert (hdus[0].verify_datasum(), hdus[0].verify_checksum()) == (keyword != "DATASUM", 0)
