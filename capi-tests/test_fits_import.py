"""`asdf from-fits` gives astropy's values, and `asdf to-fits` the same bytes back."""

import filecmp
import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from fits_support import Converter, assert_same, image, noise, peak_memory, records

STORED = Path(__file__).parent.parent / "tests/data/fits"
EMPTY = ("SIMPLE  = T", "BITPIX  = 8", "NAXIS   = 0")


@pytest.fixture
def convert(run, installation, tmp_path):
    return Converter(run, installation.prefix / "bin/asdf", tmp_path)


@pytest.mark.parametrize("dtype", "i1 u1 i2 u2 i4 u4 i8 u8 f4 f8".split())
def test_every_type_keeps_its_bits(convert, dtype):
    values = noise(dtype, (3, 5, 311))
    assert convert.load(fits.PrimaryHDU(values)) == ""
    with convert.tree() as file:
        assert_same(file["data"], values)
        assert file["data"].astype(dtype).tobytes() == values.tobytes()
    assert convert.asdf.stat().st_size < values.nbytes + 2000


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "dtype, keywords, is_stored_twice",
    [
        ("u1", {"BSCALE": 0.1, "BZERO": -3.3, "BLANK": 255}, False),
        ("i2", {"BSCALE": 0.0123, "BZERO": 401.5}, False),
        ("i2", {"BSCALE": -2, "BLANK": 0}, False),
        ("i2", {"BLANK": -32768}, False),
        ("i2", {"BLANK": 99999}, False),
        ("i2", {"BZERO": 32768.0, "BSCALE": 1.0}, False),
        ("i2", {"BZERO": 32768, "BLANK": 32767}, False),
        ("i2", {"BSCALE": 1e-9, "BZERO": 1000.0}, True),
        ("i2", {"BSCALE": 0.0, "BZERO": 5}, True),
        ("i4", {"BSCALE": 1e-5, "BZERO": 0.7, "BLANK": -(2**31)}, False),
        ("i4", {"BZERO": 2**31, "BLANK": 0}, False),
        ("i4", {"BSCALE": 1e-20, "BZERO": 1}, True),
        ("i8", {"BSCALE": 0.5}, True),
        ("i8", {"BZERO": 2**63 - 1}, True),
        ("f4", {"BSCALE": 1.1, "BZERO": 7}, True),
        ("f8", {"BSCALE": -1}, False),
    ],
)
def test_scaled_images_hold_astropys_values(convert, dtype, keywords, is_stored_twice):
    convert.load(image(noise(dtype, (401, 353)), **keywords))
    expected = fits.getdata(convert.fits, memmap=False)
    with convert.tree() as file:
        assert_same(file["data"], expected)
        assert ("unscaled" in file["fits"]["hdus"][0]) == is_stored_twice


@pytest.mark.parametrize("zero, dtype", [(0, "i8"), (2**63, "u8")])
def test_blank_64_bit_integers_are_masked_and_keep_every_digit(convert, zero, dtype):
    raw = noise("i8")
    convert.load(image(raw, BZERO=zero, BLANK=-(2**63)))
    with convert.tree() as file:
        data = file["data"]
        assert_same(data.data, raw.astype(dtype) + np.array(zero, dtype))
        assert_same(data.mask, np.isnan(fits.getdata(convert.fits, memmap=False)))


def test_header_values_are_typed_as_astropy_types_them(convert):
    header = fits.Header()
    header.update(TEXT="it's", YES="yes", DATE="2020-01-02", SCI="1e5", NO=False, COUNT=-3)
    header.update(
        REAL=1e-30, PAIR=1 + 2.5j, UNSET=None, EMPTY="", LONG="a 'long' tale & " * 20 + "."
    )
    header["HIERARCH ESO DET CHIP-1 NAME"] = ("ccd " * 30 + "x", "which chip")
    header.extend([("COMMENT", "one"), ("", "blank"), ("HISTORY", " two"), ("COMMENT", "")])
    header.append(("COUNT", 4))
    odd = ["D       = 1.5D+02", "SPACED  = - 1.5 e 3 /x", "lower   =   +007", "SHORT= 'early'"]
    convert.load(image(noise("i2"), *[card.image for card in header.cards], *odd))
    expected = dict(fits.getheader(convert.fits).items())
    del expected[""]
    expected |= {"COUNT": -3, "COMMENT": ["one", ""], "HISTORY": [" two"]}
    with convert.tree() as file:
        values = file["fits"]["hdus"][0]["header"]
        assert values == expected
        assert {k: type(v) for k, v in values.items()} == {k: type(v) for k, v in expected.items()}
    with convert.editing():
        pass
    convert.assert_comes_back()


def many_hdus():
    arrays = np.array([np.arange(3), np.arange(7)], dtype=object)
    heap = fits.BinTableHDU.from_columns([fits.Column("a", "PJ()", array=arrays)])
    text = fits.TableHDU.from_columns([fits.Column("b", "I5", array=[1, 2])])
    first, second = fits.ImageHDU(noise("u2"), name="SCI"), fits.ImageHDU(noise("f4", (7,)))
    return fits.HDUList([fits.PrimaryHDU(), heap, first, text, second, fits.ImageHDU()])


def test_the_first_image_lands_at_data_and_the_rest_under_fits(convert):
    many_hdus().writeto(convert.fits, checksum=True)
    assert convert.load(convert.fits.read_bytes()) == ""
    with convert.tree() as file:
        hdus = file["fits"]["hdus"]
        kinds = ["empty", "binary-table", "image", "ascii-table", "image", "empty"]
        assert [hdu["kind"] for hdu in hdus] == kinds
        assert_same(file["data"], noise("u2"))
        assert_same(hdus[4]["data"], noise("f4", (7,)))
        assert hdus[3]["opaque_bytes"].tobytes() == b"    1    2"


@pytest.mark.parametrize("storage", ["zlib", "bzp2", "lz4", "external"])
def test_the_bytes_come_back_from_any_storage(convert, storage):
    many_hdus().writeto(convert.fits, checksum=True)
    extensions = convert.fits.read_bytes()[2880:]
    convert.load(image(noise("i4", (700, 401)), BSCALE=1e-20, BZERO=1) + extensions)
    option = "all_array_storage" if storage == "external" else "all_array_compression"
    with convert.editing(**{option: storage}) as file:
        file["more"] = np.arange(5)
    convert.assert_comes_back()


@pytest.mark.parametrize("option", ["--compress=zstd", "--compress=lz4", "--inline"])
def test_the_bytes_come_back_after_a_rewrite(convert, option):
    many_hdus().writeto(convert.fits, checksum=True)
    extensions = convert.fits.read_bytes()[2880:]
    convert.load(image(noise("i8"), BLANK=0) + extensions + b"trailing")
    convert("rewrite", convert.asdf, convert.asdf, option)
    convert.assert_comes_back()


def test_it_is_said_when_there_is_no_image(convert):
    groups = fits.GroupData(np.ones((3, 2, 5), "f4"), parnames=["u"], pardata=[np.arange(3.0)])
    assert "no image" in convert.load(fits.GroupsHDU(groups))
    with convert.tree() as file:
        assert "data" not in file
        assert file["fits"]["hdus"][-1]["kind"] == "random-groups"
        assert file["fits"]["hdus"][-1]["opaque_bytes"].dtype == np.uint8


PLAIN = image(noise("i2", (5,)))
IRREGULAR = {
    "no padding": PLAIN[:2890],
    "odd padding": PLAIN[:2890].ljust(5760, b"\xff"),
    "zeros after END": PLAIN[:2880].rstrip().ljust(2880, b"\0") + PLAIN[2880:],
    "trailing bytes": PLAIN + b"trailing\0",
    "wrong checksums": image(noise("i2"), CHECKSUM="0" * 16, DATASUM="17"),
    "any bytes": image(noise("i2"), "NAME    = 'Andr\xe9\0\x85\n'", "\xff" * 80, "CONTINUE  'x'"),
    "broken values": image(noise("i2"), "A       = 'open", "B       = 1 2", f"C       = {10**45}"),
    "text as BSCALE": image(noise("i2"), BSCALE="two"),
    "an empty axis": image(np.zeros((0, 3), "i2")),
    "unknown extension": records(*EMPTY)
    + records("XTENSION= 'ODD'", "BITPIX  = 8", "NAXIS   = 1", "NAXIS1  = 2", data=b"ab"),
}


@pytest.mark.parametrize("name", IRREGULAR)
def test_irregular_files_come_back_also_after_python_saved_them(convert, name):
    convert.load(IRREGULAR[name])
    with convert.editing():
        pass
    convert.assert_comes_back()


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "not a FITS file"),
        (b"#ASDF 1.0.0\n", "not a FITS file"),
        (PLAIN[:1000], "HDU 0 at offset 0: the file ends inside the header"),
        (PLAIN[:2885], "HDU 0 at offset 0: the header declares 10 bytes"),
        (PLAIN + b"XTENS", "HDU 1 at offset 5760: the file ends inside the header"),
        (PLAIN + records("XTENSION= 'IMAGE'"), "HDU 1 at offset 5760: BITPIX is missing"),
        (PLAIN.replace(b"END", b"   ") + records("XTENSION= 'IMAGE'"), "no END card"),
        (image(noise("i2"), BITPIX=24), "BITPIX must be"),
        (image(noise("i2"), NAXIS=1000), "NAXIS must be at most 999"),
        (image(noise("i2"), NAXIS=3), "NAXIS3 is missing"),
        (image(noise("i2"), NAXIS1=-1), "NAXIS1 must be a count"),
        (image(noise("i2"), NAXIS1=2**62, NAXIS2=2**62), "over 2^64 bytes"),
        (gzip.compress(image(noise("i2")))[:-200], "gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_nothing_is_written(convert, content, cause):
    convert.fits.write_bytes(content)
    assert cause in convert.refusal("from-fits")


def test_gzip_and_pipes(convert):
    convert.fits.write_bytes(PLAIN)
    convert("from-fits", "-", convert.asdf, input=gzip.compress(PLAIN), text=False)
    convert.assert_comes_back()
    convert("from-fits", "-", convert.asdf, input=PLAIN, text=False)
    assert convert("to-fits", "-", "-", input=convert.asdf.read_bytes(), text=False).stdout == PLAIN
    assert convert("from-fits", convert.fits, "-", text=False).stdout == convert.asdf.read_bytes()


def test_the_input_is_never_replaced(convert):
    convert.load(PLAIN)
    for command, path in [("from-fits", convert.fits), ("to-fits", convert.asdf)]:
        assert "would replace the input" in convert(command, path, path, check=False).stderr
    convert.assert_comes_back()


@pytest.mark.parametrize("name", ["layout-1", "layout-2"])
def test_a_stored_file_of_each_layout_keeps_converting(convert, name):
    shutil.copy(STORED / f"{name}.asdf", convert.asdf)
    convert.fits.write_bytes(gzip.decompress((STORED / f"{name}.fits.gz").read_bytes()))
    convert.assert_comes_back()


def test_memory_does_not_grow_with_the_image(convert, run):
    size = 160 * 2**20
    with convert.fits.open("wb") as file:
        file.write(image(np.zeros(0, "u1"), NAXIS1=size))
        file.truncate(2880 + size + -size % 2880)
    for words in [
        ("from-fits", convert.fits, convert.asdf),
        ("to-fits", convert.asdf, convert.out),
    ]:
        assert peak_memory(run, convert.program, *words) < size / 2
    assert filecmp.cmp(convert.fits, convert.out, shallow=False)
