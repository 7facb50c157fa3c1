"""World coordinates from C, and `asdf wcs`."""

import csv

import asdf
import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from conftest import HERE
from numpy.testing import assert_allclose

MADE = HERE.parent / "tests/data/wcs"
ROMAN = MADE / "roman_l2.asdf"


@pytest.fixture(scope="module")
def gwcs():
    with asdf.open(ROMAN, lazy_load=False) as file:
        return file["roman"]["meta"]["wcs"]


def table(done):
    header, *rows = csv.reader(done.stdout.splitlines())
    return header, np.array(rows)


def test_the_c_calls(build, gwcs):
    build("wcs.c", "-pthread").run(ROMAN, *gwcs(100, 200), valgrind=True)


def test_pixels_to_the_sky_and_back(program, gwcs):
    there = program("wcs", ROMAN, "--to-world", "-", input="Y;ID;X\n200,5;=a;100\n0;b;-9\n")
    header, rows = table(there)
    assert (header, list(rows[:, 0])) == (["ID", "x", "y", "ra", "dec"], ["'=a", "b"])
    assert_allclose(rows[:, 3:].astype(float).T, gwcs([100, -9], [200.5, 0]), 0, 1e-11)
    back = table(program("wcs", ROMAN, "roman/meta/wcs", "--to-pixel", "-", input=there.stdout))[1]
    assert_allclose(
        back[:, 3:].astype(float), [gwcs.invert(*gwcs(100, 200.5)), [np.nan] * 2], 0, 1e-6
    )
    far = table(program("wcs", ROMAN, "--to-world", "-", "--no-bounding-box", input="-9,0\n"))[1]
    assert_allclose(far[0, 2:].astype(float), gwcs(-9, 0, with_bounding_box=False), 0, 1e-11)


def test_angles_units_and_frames(program, gwcs):
    sky = SkyCoord(*gwcs(100, 200), unit="deg")
    for text in [
        "RA,Dec\n" + sky.to_string("hmsdms", sep=":", precision=8).replace(" ", ","),
        f"ra [arcsec],dec (rad)\n{sky.ra.arcsec},{sky.dec.rad}",
        f"lon (h),lat\n{sky.ra.hour},{sky.dec.deg}",
    ]:
        rows = table(program("wcs", ROMAN, "--to-pixel", "-", input=text))[1]
        assert_allclose(rows[0, 2:].astype(float), gwcs.invert(sky.ra.deg, sky.dec.deg), 0, 1e-4)
    header, rows = table(
        program("wcs", ROMAN, "--world-frame", "v2v3", "--to-world", "-", input="5,6")
    )
    assert header == ["x", "y", "v2", "v3"]
    assert_allclose(rows[0, 2:].astype(float), gwcs.transform("detector", "v2v3", 5, 6))


def test_the_description(program, gwcs):
    path, *rest = program("wcs", ROMAN).stdout.splitlines()
    said = {line[:16].strip(): line[16:] for line in rest}
    assert path == "/roman/meta/wcs"
    assert said["frames"].split(" > ") == gwcs.available_frames
    assert said["world axis"] == "dec, deg, pos.eq.dec, icrs"
    assert_allclose(np.array(said["centre"].split(","), float), gwcs(2043.5, 2043.5), 0, 1e-9)
    assert program("wcs", MADE / "inverses.asdf").stdout.count("there is no inverse") == 1


@pytest.mark.parametrize(
    ("words", "text", "cause"),
    [
        (
            [ROMAN, "--to-world", "-"],
            "x,y\n1,2\n3,four\n",
            'line 3: column y: "four" is not a number',
        ),
        ([ROMAN, "--to-pixel", "-"], "ra,dec\n1,200\n", "not from -90 to 90"),
        ([ROMAN, "--to-pixel", "-"], "x,y\n1,2\n", "no row names the columns ra and dec"),
        ([ROMAN, "--pixel-frame", "chip"], "", 'no frame "chip"'),
        ([MADE / "linear.asdf", "--to-world", "-"], "1", "name one of the file's 13 WCS"),
        ([MADE / "inverses.asdf", "none", "--to-pixel", "-"], "1", "there is no inverse"),
        ([HERE.parent / "tests/data/cube-layout-1.asdf"], "", "has no WCS"),
    ],
)
def test_errors_name_the_cause_and_print_nothing(program, words, text, cause):
    done = program("wcs", *words, input=text, status=1)
    assert cause in done.stderr
    assert not done.stdout
