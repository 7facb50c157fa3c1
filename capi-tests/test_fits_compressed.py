"""Tile-compressed images through `asdf from-fits`, against astropy and CFITSIO's fpack."""

import bz2
import io
import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from astropy.io import fits
from fits_support import Converter, assert_same, noise, peak_memory

CASES = Path(__file__).parent.parent / "tests/data/cases"
ASTROPY = Path(fits.__file__).parent
# All of astropy's test files that have a compressed image.
SAMPLES = [
    *(f"tests/data/{name}.fits" for name in ["comp", "compressed_image", "compressed_float_bzero"]),
    "tests/data/double_ext.fits",
    *(
        f"hdu/compressed/tests/data/{name}.fits"
        for name in ["compressed_with_nan", "m13_gzip", "m13_hcomp", "m13_plio", "m13_rice"]
    ),
]
ALGORITHMS = ["RICE_1", "GZIP_1", "GZIP_2", "HCOMPRESS_1", "PLIO_1", "NOCOMPRESS"]


@pytest.fixture
def convert(run, installation, tmp_path):
    return Converter(run, installation.prefix / "bin/asdf", tmp_path)


def sky(dtype, shape=(45, 61)):
    """Noise on a flat background, with a flat patch and a star."""
    values = np.random.default_rng(2).normal(60, 9, shape)
    values[..., 8:16, :] = 7
    values[..., 30, 30] = 120
    return values.astype(dtype)


def pixels(file, number):
    hdu = file["fits"]["hdus"][number]
    return file["data"] if "data_path" in hdu else hdu["data"]


def assert_as_astropy(convert):
    """Gives the number of compressed images that it compared."""
    with warnings.catch_warnings(action="ignore"), fits.open(convert.fits, memmap=False) as hdus:
        kinds = [isinstance(hdu, fits.CompImageHDU) for hdu in hdus]
        expected = {number: hdus[number].data for number in np.flatnonzero(kinds)}
    with convert.tree() as file:
        for number, values in expected.items():
            assert file["fits"]["hdus"][number]["kind"] == "compressed-image"
            assert_same(pixels(file, number), values)
    return len(expected)


def test_no_sample_of_astropy_is_left_out():
    holders = {path for path in ASTROPY.rglob("*.fits") if b"ZIMAGE  =" in path.read_bytes()}
    assert holders <= {ASTROPY / name for name in SAMPLES}


@pytest.mark.parametrize("name", SAMPLES)
def test_astropys_samples_give_its_pixels(convert, name):
    convert.load((ASTROPY / name).read_bytes())
    assert assert_as_astropy(convert) > 0


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_type_and_tiling_gives_astropys_pixels(convert, algorithm):
    types = ["u1", "i2", "i4"]
    types += [] if algorithm == "PLIO_1" else ["i1", "u2", "u4", "f4", "f8"]
    types += ["i8", "u8"] if algorithm in ("GZIP_1", "GZIP_2", "NOCOMPRESS") else []
    tilings = [((45, 61), None), ((45, 61), (16, 24)), ((3, 45, 61), (1, 45, 61))]
    tilings += [] if algorithm == "HCOMPRESS_1" else [((5, 45, 61), (2, 7, 10))]
    hdus = [
        fits.CompImageHDU(sky(dtype, shape), compression_type=algorithm, tile_shape=tile)
        for dtype in types
        for shape, tile in tilings
    ]
    assert convert.load(fits.HDUList([fits.PrimaryHDU(), *hdus])) == ""
    assert assert_as_astropy(convert) == len(hdus)


@pytest.mark.parametrize("algorithm", ["RICE_1", "GZIP_2", "HCOMPRESS_1"])
def test_quantized_floats_give_astropys_pixels(convert, algorithm):
    hdus = []
    for dtype in ["f4", "f8"]:
        # More pixels in a tile than there are random numbers, and one tile that is flat.
        values = sky(dtype, (360, 170))
        values[3, 4:9], values[5, :3], values[240:] = np.nan, 0, 1.25
        for method in [-1, 1, 2]:
            options = {"quantize_method": method, "dither_seed": 9999, "tile_shape": (120, 170)}
            hdus.append(fits.CompImageHDU(values, compression_type=algorithm, **options))
    hdus.append(fits.CompImageHDU(noise("f8"), compression_type="GZIP_2", quantize_level=0))
    convert.load(fits.HDUList([fits.PrimaryHDU(), *hdus]))
    assert assert_as_astropy(convert) == len(hdus)


def test_noise_scaling_blanks_and_smoothing_give_astropys_pixels(convert):
    hdus = [fits.CompImageHDU(noise(dtype)) for dtype in ["u1", "i2", "i4"]]
    for keywords in [{"BSCALE": 0.25, "BZERO": 3.5}, {"BLANK": 7}]:
        hdus.append(fits.CompImageHDU(sky("i2")))
        hdus[-1].header.update(keywords)
    for smooth in [0, 1]:
        options = {"compression_type": "HCOMPRESS_1", "hcomp_scale": 8, "hcomp_smooth": smooth}
        hdus.append(fits.CompImageHDU(sky("i2"), **options))
    convert.load(fits.HDUList([fits.PrimaryHDU(), *hdus]))
    assert assert_as_astropy(convert) == len(hdus)


@pytest.mark.parametrize(
    "options", ["-r", "-g1", "-g2 -q 0", "-h", "-h -s 4", "-p", "-r -qz 4", "-r -q0 8"]
)
def test_what_fpack_writes_gives_funpacks_pixels(convert, run, options):
    types = ["u1", "i2", "u2", "i4"] + ([] if options == "-p" else ["f4", "f8"])
    images = [sky(dtype) for dtype in types]
    for image in images[-2:] if options != "-p" else []:
        image[2, 3], image[4, 5] = np.nan, 0
    plain, back = convert.folder / "plain.fits", convert.folder / "back.fits"
    fits.HDUList([fits.PrimaryHDU(images[0]), *map(fits.ImageHDU, images[1:])]).writeto(plain)
    convert.load(run("fpack", *options.split(), "-S", plain, text=False).stdout)
    run("funpack", "-O", back, convert.fits)
    with convert.tree() as file, fits.open(back) as hdus:
        for number, hdu in enumerate(hdus, 1):
            assert_same(pixels(file, number), hdu.data)


def test_lossy_overshoot_is_clamped(convert):
    values = np.minimum(sky("i4") + 32700, 32767)
    options = {"compression_type": "HCOMPRESS_1", "hcomp_scale": 40}
    convert.load(packed(*(fits.CompImageHDU(values.astype(t), **options) for t in ("i2", "i4"))))
    wide = fits.getdata(convert.fits, 2)
    assert wide.max() > 32767
    with convert.tree() as file:
        assert_same(file["data"], np.minimum(wide, 32767).astype("i2"))


@pytest.mark.parametrize("name", ["rice_image.fits.fz", "bzip2_frame.fits.bz2"])
def test_the_reported_cases_have_their_pixels_at_data(convert, name):
    assert convert("from-fits", CASES / name, convert.asdf).stderr == ""
    wanted = json.loads((CASES / f"{name.split('.')[0]}.want.json").read_text())
    with convert.tree() as file:
        assert file["data"].ravel().tolist() == np.ravel(wanted["data"]).tolist()


def packed(*hdus, **options):
    content = io.BytesIO()
    fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto(content, **options)
    return content.getvalue()


def test_bzip2_of_several_streams_is_unpacked_and_a_cut_one_refused(convert):
    content = packed(fits.CompImageHDU(sky("i2")))
    convert.fits.write_bytes(content)
    streams = bz2.compress(content[:4000]) + bz2.compress(content[4000:])
    convert("from-fits", "-", convert.asdf, input=streams, text=False)
    convert.assert_comes_back()
    convert.fits.write_bytes(streams[:-20])
    assert "bzip2" in convert.refusal("from-fits")


def test_a_header_edit_leaves_the_tiles_and_a_pixel_edit_unpacks_them(convert):
    hdu = fits.CompImageHDU(sky("u2"), name="SCI")
    convert.load(packed(hdu, fits.CompImageHDU(sky("f4")), checksum=True))
    with convert.editing(all_array_compression="zlib") as file:
        file["fits"]["hdus"][1]["header"]["OBJECT"] = "M13"
    _, first, second = convert.export()
    assert (type(first), first.stored["OBJECT"]) == (fits.CompImageHDU, "M13")
    assert_same(first.values, sky("u2"))

    edited = sky("u2")
    edited[-1, -1] = 65535
    with convert.editing() as file:
        file["data"] = edited
    _, first, other = convert.export(says="HDU 1: its pixels were changed")
    assert (type(first), first.name, first.stored["OBJECT"]) == (fits.ImageHDU, "SCI", "M13")
    assert not [key for key in first.stored if key.startswith(("Z", "T"))]
    assert_same(first.values, edited)
    assert type(other) is fits.CompImageHDU
    (alone,) = convert.export("--path", "fits/hdus/2/data")
    assert_same(alone.values, second.values)


def with_card(content, keyword, value):
    start = content.index(f"{keyword:8}=".encode(), 2880)
    return content[:start] + fits.Card(keyword, value).image.encode() + content[start + 80 :]


@pytest.mark.parametrize(
    ("keyword", "value", "cause"),
    [
        ("ZCMPTYPE", "JPEG", "ZCMPTYPE 'JPEG' is not supported"),
        ("ZNAXIS2", 2**40, "1099511627776 tiles, but its table 45 rows"),
        ("ZTILE1", 0, "ZTILE1 must be a count of 1 or more"),
        ("ZNAXIS1", 2**62, "an image 2^60"),
        ("ZBITPIX", 12, "ZBITPIX must be"),
        ("ZVAL1", 0, "BLOCKSIZE 0"),
    ],
)
def test_an_image_that_cannot_be_decoded_is_carried(convert, keyword, value, cause):
    said = convert.load(with_card(packed(fits.CompImageHDU(sky("i2"))), keyword, value))
    assert cause in said
    with convert.tree() as file:
        assert "data" not in file


@pytest.mark.parametrize("algorithm", ["RICE_1", "GZIP_1", "HCOMPRESS_1"])
def test_a_size_that_the_tiles_cannot_hold_is_refused(convert, algorithm):
    content = packed(fits.CompImageHDU(sky("i2"), compression_type=algorithm))
    convert.fits.write_bytes(with_card(with_card(content, "ZNAXIS1", 10**7), "ZTILE1", 10**7))
    assert "HDU 1: compressed tile 1: " in convert.refusal("from-fits")


def test_memory_does_not_grow_with_the_image(convert, run):
    size = 128 * 2**20
    pixels = np.zeros((4096, 4096), "f8")
    options = {"compression_type": "GZIP_1", "quantize_level": 0, "tile_shape": (100, 500)}
    fits.CompImageHDU(pixels, **options).writeto(convert.fits)
    assert peak_memory(run, convert.program, "from-fits", convert.fits, convert.asdf) < size / 2
    assert convert.asdf.stat().st_size > size
