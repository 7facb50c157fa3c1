"""Stamps, held to roman_datamodels, gwcs and astropy."""

import csv
import hashlib
import io
import shutil
from pathlib import Path

import asdf
import astropy.units as u
import gwcs
import libasdf
import numpy as np
import pytest
import roman_datamodels as rdm
from astropy.coordinates import ICRS, SkyCoord
from astropy.io import fits
from astropy.modeling import models
from astropy.wcs import WCS
from numpy.testing import assert_allclose, assert_array_equal
from roman_datamodels.datamodels import MosaicModel

ROMAN = Path(__file__).parent.parent / "examples/roman_l2.asdf"
ARRAYS = ("data", "dq", "err", "var_poisson", "chisq", "dumo")
pytestmark = [
    pytest.mark.filterwarnings("error"),
    pytest.mark.filterwarnings("ignore::astropy.wcs.FITSFixedWarning"),
]


@pytest.fixture(scope="module")
def roman():
    with rdm.open(ROMAN) as model:
        yield model


def at(wcs, x, y):
    ra, dec = wcs(x, y, with_bounding_box=False)
    return [f"--ra={float(ra)}", f"--dec={float(dec)}"]


def assert_shifted(stamp, image, x, y, shape):
    rows, columns = np.indices(shape)
    world = stamp.pixel_to_world_values(columns, rows)
    assert_allclose(world, image.pixel_to_world_values(columns + x, rows + y), atol=1e-11, rtol=0)
    assert_allclose(stamp.world_to_pixel_values(*world), (columns, rows), atol=0.1)


def polygon(text):
    assert text.startswith("POLYGON ICRS ")
    return np.array(text.split()[2:], float).reshape(4, 2)


def tangent(scale=1e-4, unit=1):
    pixels = u.pix if unit != 1 else 1
    shift = models.Shift(-10 * pixels) & models.Shift(-20 * pixels)
    steps = models.Multiply(scale * unit / pixels) & models.Multiply(scale * unit / pixels)
    turn = models.RotateNative2Celestial(30 * unit, -45 * unit, 180 * unit)
    detector = gwcs.Frame2D(name="detector", unit=(u.pix, u.pix))
    sky = gwcs.CelestialFrame(reference_frame=ICRS(), name="sky")
    return gwcs.WCS([(detector, shift | steps | models.Pix2Sky_TAN() | turn), (sky, None)])


@pytest.mark.parametrize(
    ("centre", "size", "window"),
    [
        ((40.3, 50.7), "9", (36, 47, 9, 9)),
        ((40.3, 50.7), "4x7", (38, 48, 4, 7)),
        ((1, 94), "9", (0, 90, 6, 6)),
        ((-3, 20), "9", (0, 16, 2, 9)),
        ((48, 48), "500", (0, 0, 96, 96)),
    ],
)
def test_a_roman_stamp_is_the_same_model(centre, size, window, roman, program, tmp_path):
    x, y, width, height = window
    program("cutout", ROMAN, "stamp.asdf", *at(roman.meta.wcs, *centre), "--size", size)
    with rdm.open(tmp_path / "stamp.asdf") as stamp:
        stamp.validate()
        assert type(stamp) is type(roman)
        for name in ARRAYS:
            wanted = roman[name][y : y + height, x : x + width]
            assert_array_equal(np.asarray(stamp[name]), wanted, strict=True)
        assert_array_equal(stamp.amp33, roman.amp33)
        wcs = stamp.meta.wcs
        assert_shifted(wcs, roman.meta.wcs, x, y, (height, width))
        assert wcs.pixel_shape == (width, height)
        assert wcs.bounding_box.bounding_box("F") == ((-0.5, width - 0.5), (-0.5, height - 0.5))
        assert_allclose(polygon(stamp.meta.wcsinfo.s_region), wcs.footprint(), atol=1e-9, rtol=0)
        old, new = roman.to_flat_dict(False), stamp.to_flat_dict(False)
        changed = {key for key in old | new if str(old[key]) != str(new[key])}
        assert changed <= {f"roman.meta.{it}" for it in ("filename", "wcs", "wcsinfo.s_region")}


def test_a_stamp_of_a_stamp(roman, program, tmp_path):
    program("cutout", ROMAN, "first.asdf", *at(roman.meta.wcs, 40, 50), "--size=21")
    program("cutout", "first.asdf", "second.asdf", *at(roman.meta.wcs, 45, 47), "--size=3")
    with rdm.open(tmp_path / "second.asdf") as stamp:
        assert_array_equal(stamp.data, roman.data[46:49, 44:47])
        assert_shifted(stamp.meta.wcs, roman.meta.wcs, 44, 46, (3, 3))


def test_a_mosaic_gets_its_own_centre_and_reference_pixel(program, tmp_path):
    mosaic = MosaicModel.create_fake_data(shape=(40, 50))
    mosaic.data = np.arange(2000, dtype="f4").reshape(40, 50)
    mosaic.context = np.arange(4000, dtype="u4").reshape(2, 40, 50)
    wcs = mosaic.meta.wcs = tangent()
    mosaic.meta.wcsinfo.update(x_ref=10.0, y_ref=20.0, image_shape=[50, 40])
    mosaic.save(tmp_path / "mosaic.asdf")
    program("cutout", "mosaic.asdf", "stamp.asdf", *at(wcs, 30, 12), "--size=5x3")
    with rdm.open(tmp_path / "stamp.asdf") as stamp:
        stamp.validate()
        assert_array_equal(stamp.context, mosaic.context[:, 11:14, 28:33])
        info = stamp.meta.wcsinfo
        assert (info.x_ref, info.y_ref, list(info.image_shape)) == (-18, 9, [5, 3])
        assert_allclose([info.ra, info.dec, info.pixel_scale], [*wcs(30, 12), 1e-4])
        centre, above = wcs.pixel_to_world([30, 30], [12, 13])
        assert info.orientation == pytest.approx(centre.position_angle(above).deg)


@pytest.mark.parametrize("version", ["1.5.0", "1.6.0"])
@pytest.mark.parametrize("unit", [1, u.deg])
def test_any_tree(unit, version, program, tmp_path):
    data = np.arange(1200.0).reshape(30, 40)
    masked = np.ma.array(data.astype(">i2"), mask=data % 3 == 0)
    wcs, other = tangent(unit=unit), tangent(2e-4)
    other.bounding_box = ((11.5, 39.5), (-0.5, 29.5))
    one = {"sci": data * u.Jy, "again": data, "same": data, "masked": masked, "wcs": wcs}
    tree = {
        "one": one,
        "two": {"sci": np.asfortranarray(data), "wcs": other},
        "row": data[0].copy(),
    }
    asdf.AsdfFile(tree, version=version).write_to(tmp_path / "in.asdf")
    program("cutout", "in.asdf", "stamp.asdf", *at(tangent(), 12, 7), "--size=5")
    with asdf.open(tmp_path / "stamp.asdf") as stamp:
        assert stamp.version_string == version
        assert_array_equal(stamp["one"]["sci"], data[5:10, 10:15] * u.Jy)
        assert stamp["one"]["again"] is stamp["one"]["same"]
        assert_array_equal(stamp["one"]["masked"][:].mask, masked.mask[5:10, 10:15])
        assert_array_equal(stamp["two"]["sci"], data[5:10, 10:15])
        assert_array_equal(stamp["row"], data[0])
        assert_shifted(stamp["one"]["wcs"], wcs, 10, 5, (5, 5))
        assert_allclose(stamp["two"]["wcs"]([1, 2], [0, 0]), other([11, 12], [5, 5]))
    assert (tmp_path / "stamp.asdf").stat().st_size < data.nbytes * 2
    named = ["--image=two/sci", "--size=3"]
    program("cutout", "in.asdf", "stamp.asdf", *at(other, 20, 9), *named)
    assert libasdf.open(tmp_path / "stamp.asdf")["two/sci"][1, 1] == data[9, 20]
    done = program("cutout", "in.asdf", "no.asdf", *at(other, 2, 9), *named, status=1)
    assert "bounding box" in done.stderr


@pytest.mark.parametrize(
    "types",
    [
        ["RA---SIN", "DEC--SIN", "STOKES", "FREQ"],
        ["GLON-CAR", "GLAT-CAR", "VOPT-F2W"],
        ["FREQ", "DEC--TAN", "RA---TAN"],
    ],
)
def test_a_fits_cube_keeps_its_channels(types, program, tmp_path):
    sky = [axis for axis, name in enumerate(types) if name[-3:] in ("SIN", "CAR", "TAN")]
    shape = [30 + axis if axis in sky else 3 for axis in range(len(types))][::-1]
    data = np.arange(np.prod(shape), dtype="i2").reshape(shape)
    hdu = fits.PrimaryHDU(data)
    for number, name in enumerate(types, 1):
        cards = {"CTYPE": name, "CRPIX": 4.5 + number, "CRVAL": 20.0 * number, "CDELT": 0.01}
        hdu.header.update({f"{key}{number}": value for key, value in cards.items()})
        hdu.header[f"CRPIX{number}A"] = 1
    hdu.header.update(BSCALE=0.1, RESTFRQ=1.42e9, S_REGION="POLYGON ICRS 0 0 0 1 1 1")
    more = [fits.ImageHDU(data, hdu.header), fits.CompImageHDU(data, hdu.header)]
    fits.HDUList([hdu, *more]).writeto(tmp_path / "in.fits")
    program("from-fits", "in.fits", "in.asdf")
    program("cube", "build", "in.asdf", "in.asdf")
    wcs = WCS(hdu.header).celestial
    position = wcs.pixel_to_world(20, 10).icrs
    where = ["--ra", position.ra.to_string(u.hour, sep=":"), "--dec", position.dec.to_string()]
    program("cutout", "in.asdf", "stamp.asdf", *where, "--size=5x3")
    stamp = libasdf.open(tmp_path / "stamp.asdf")
    assert "derived" not in stamp
    assert "opaque_bytes" not in stamp["fits/hdus/2"]
    assert program("to-fits", "stamp.asdf", "stamp.fits").stderr == ""
    window = [slice(None)] * len(types)
    window[sky[0]], window[sky[1]] = slice(18, 23), slice(9, 12)
    with fits.open(tmp_path / "stamp.fits") as stamps, fits.open(tmp_path / "in.fits") as images:
        for stamp, image in zip(stamps, images, strict=True):
            assert_array_equal(stamp.data, image.data[tuple(window[::-1])])
            assert_shifted(WCS(stamp.header).celestial, wcs, 18, 9, (3, 5))
            assert stamp.header[f"CRPIX{sky[0] + 1}A"] == 1 - 18
        corner = SkyCoord(*polygon(stamps[0].header["S_REGION"])[0], unit="deg")
        assert corner.separation(wcs.pixel_to_world(17.5, 8.5)) < 0.1 * u.arcsec


def test_a_jwst_product(program, tmp_path):
    from stdatamodels.jwst import datamodels

    data = np.arange(1200, dtype="f4").reshape(30, 40)
    with datamodels.ImageModel(data=data, dq=data.astype("u4") << 20) as model:
        model.meta.wcs = tangent()
        model.meta.wcsinfo.crpix1, model.meta.wcsinfo.s_region = 11.0, "POLYGON ICRS 0 0 0 1 1 1"
        model.save(tmp_path / "in_cal.fits")
    program("cutout", "in_cal.fits", "stamp.asdf", *at(tangent(), 12, 7), "--size=5")
    with datamodels.open(tmp_path / "stamp.asdf") as stamp:
        assert isinstance(stamp, datamodels.ImageModel)
        assert_array_equal(stamp.data, data[5:10, 10:15])
        assert_array_equal(stamp.dq, data[5:10, 10:15].astype("u4") << 20)
        assert_shifted(stamp.meta.wcs, tangent(), 10, 5, (5, 5))
        assert stamp.meta.wcsinfo.crpix1 == 1
        assert_allclose(polygon(stamp.meta.wcsinfo.s_region), stamp.meta.wcs.footprint())


def test_the_rest_of_the_image_is_not_read_and_so_not_vouched_for(program, tmp_path):
    path = tmp_path / "in.asdf"
    asdf.AsdfFile({"data": np.full((30, 40), 65, "u1"), "wcs": tangent()}).write_to(path)
    path.write_bytes(path.read_bytes().replace(b"A" * 1200, b"A" * 1199 + b"B"))
    program("verify-checksums", path, status=1)
    program("cutout", path, "stamp.asdf", *at(tangent(), 12, 7), "--size=5")
    assert bytes(16) + b"A" * 25 in (tmp_path / "stamp.asdf").read_bytes()


def test_a_block_that_is_copied_keeps_its_checksum(program, tmp_path):
    path = tmp_path / "in.asdf"
    tree = {"data": np.zeros((30, 40)), "other": np.full(99, 65, "u1"), "wcs": tangent()}
    asdf.AsdfFile(tree).write_to(path)
    path.write_bytes(path.read_bytes().replace(b"A" * 99, b"A" * 98 + b"B"))
    program("cutout", path, "stamp.asdf", *at(tangent(), 12, 7), "--size=5")
    assert hashlib.md5(b"A" * 99).digest() + b"A" * 98 in (tmp_path / "stamp.asdf").read_bytes()
    program("verify-checksums", "stamp.asdf", status=1)


def test_refusals_write_nothing(roman, program, tmp_path):
    shutil.copy(ROMAN, tmp_path / "in.asdf")
    asdf.AsdfFile({"data": np.ones((3, 3))}).write_to(tmp_path / "bare.asdf")
    (tmp_path / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    inside, (ra, dec) = at(roman.meta.wcs, 5, 5), roman.meta.wcs(5, 5)
    for words, cause in [
        (["in.asdf", "out.asdf", *at(roman.meta.wcs, -3, 5)], "outside the image"),
        (["in.asdf", "out.asdf", f"--ra={(ra + 180) % 360}", f"--dec={-dec}"], "outside the image"),
        (["in.asdf", "in.asdf", *inside], "would replace"),
        (["in.asdf", "notes.txt", *inside], "--force"),
        (["in.asdf", "out.asdf", *inside, "--image=roman/meta"], "not an array"),
        (["bare.asdf", "out.asdf", *inside], "no gwcs or FITS header"),
    ]:
        assert cause in program("cutout", *words, "--size=5", status=1).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "layout",
    [
        "name,ra,dec\n{0},{1},{2}\n",
        "\ufeffTargets;;\r\n;;\r\nID;RA (deg);Dec (deg);\r\n{0};{3};{4};\r\n;;\r\n",
        "# sources\nDEC\tnote\t Right Ascension \tName\n{6}\ta, b\t{5}\t{0}\n",
    ],
)
def test_positions_as_people_save_them(layout, roman, program, tmp_path):
    place = roman.meta.wcs.pixel_to_world(40, 50)
    angles = [str(place.ra.deg), str(place.dec.deg)]
    spellings = [
        *angles,
        *(it.replace(".", ",") for it in angles),
        *place.to_string("hmsdms").split(),
    ]
    (tmp_path / "in.csv").write_text(layout.format("=M31/a", *spellings), newline="")
    done = program("cutout", ROMAN, "out", "--positions=in.csv", "--size=3")
    (row,) = csv.DictReader(io.StringIO(done.stdout))
    assert [row[key] for key in ("name", "file", "x", "y")] == [
        "'=M31/a",
        "out/_M31_a.asdf",
        "39",
        "49",
    ]
    assert_array_equal(libasdf.open(tmp_path / row["file"])["roman/data"], roman.data[49:52, 39:42])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ra,dec\n\n1,2\n1,5,2,5\n", "line 4: 4 cells stand under 2 columns"),
        (b"ra,dec\n1,\n", "line 2: column dec: the cell is empty"),
        (b"ra,dec\n25:00:00,1\n", "0 to 24 hours"),
        (b"x,y\n1,2\n", "no row names the columns ra and dec"),
        (b"ra,dec\n1\xb0,2\n", "line 2 is not UTF-8"),
        (b'ra,dec,name\n1,2,"a\n3,4,b\n', "line 2: a quotation mark is not closed"),
        (b"name,ra,dec\na,1,2\nA,3,4\n", "line 3: line 2 makes A.asdf too"),
    ],
)
def test_bad_positions_name_their_line(content, cause, program, tmp_path):
    (tmp_path / "in.csv").write_bytes(content)
    done = program("cutout", ROMAN, "out", "--positions=in.csv", "--size=3", status=1)
    assert cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_position_outside_does_not_stop_the_others(roman, program, tmp_path):
    ra, dec = roman.meta.wcs(40, 50)
    (tmp_path / "in.csv").write_text(f"ra,dec,size\n{ra},{-dec},3\n{ra},{dec},5x1\n")
    done = program("cutout", ROMAN, "out", "--positions=in.csv", status=1)
    assert "line 2" in done.stderr
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["stamp_2.asdf"]
    assert libasdf.open(tmp_path / "out/stamp_2.asdf")["roman/dq"].shape == (1, 5)


def test_from_python(roman, tmp_path):
    file, place = libasdf.open(ROMAN), roman.meta.wcs.pixel_to_world(2, 50)
    assert file.cutout(tmp_path / "a.asdf", place.ra.to(u.rad), place.dec, 9) == (0, 46, 7, 9)
    with rdm.open(tmp_path / "a.asdf") as stamp:
        assert_array_equal(stamp.err, roman.err[46:55, :7])
    stamps = [
        (tmp_path / "b.asdf", 0, 0),
        (tmp_path / "c.asdf", *place.to_string("hmsdms").split()),
    ]
    assert file.cutouts(stamps, (3, 1)) == [None, (1, 50, 3, 1)]
    with pytest.raises(libasdf.Error, match="outside the image"):
        file.cutout(tmp_path / "d.asdf", 0, 0, 9)
    with pytest.raises(libasdf.Error, match="two stamps"):
        file.cutouts([stamps[1]] * 2, 3)
    own = shutil.copy(ROMAN, tmp_path)
    with pytest.raises(libasdf.Error, match="replace its image"):
        libasdf.open(own).cutout(own, place.ra, place.dec, 9)


def test_from_c(roman, build, tmp_path):
    position = roman.meta.wcs.pixel_to_world(2, 50).to_string("hmsdms").split()
    build("cutout.c").run(ROMAN, *position, cwd=tmp_path, valgrind=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edge.asdf", "one.asdf"]
    assert_array_equal(libasdf.open(tmp_path / "one.asdf")["roman/data"], roman.data[48:53, :5])
