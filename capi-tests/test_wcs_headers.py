"""The WCS of a FITS header, held to astropy.wcs."""

import csv
import io

import asdf
import libasdf
import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from numpy.testing import assert_allclose

pytestmark = pytest.mark.filterwarnings("ignore::astropy.wcs.FITSFixedWarning")

PROJECTIONS = {
    **dict.fromkeys(
        "TAN STG ARC ZEA CAR MER SFL PAR MOL AIT PCO TSC QSC HPX XPH NCP GLS".split(), ()
    ),
    **dict.fromkeys("COP COE COD COO".split(), (None, 40, 10)),
    "SIN": (None, 0.1, -0.2),
    "AZP": (None, 2, 20),
    "SZP": (None, 2, 30, 70),
    "ZPN": (0, 1, 0, 0.3),
    "AIR": (None, 45),
    "CYP": (None, 1, 0.7),
    "CEA": (None, 0.8),
    "BON": (None, 30),
}
CD = {"CD1_1": -0.01, "CD1_2": 0.002, "CD2_1": 0.003, "CD2_2": 0.011}
SIP = {"A_ORDER": 3, "B_ORDER": 2, "A_2_0": 1e-4, "A_1_2": 2e-6, "B_1_1": -2e-4, "B_3_0": 1.0}
TPV = {"PV1_0": 1e-3, "PV1_1": 1.01, "PV1_4": 0.02, "PV1_9": 0.01, "PV2_1": 0.99, "PV2_5": 0.03}


def sky(code="TAN", names=("RA--", "DEC-"), **more):
    cards = {"CTYPE1": f"{names[0]}-{code}", "CTYPE2": f"{names[1]}-{code}", "CRPIX1": 12.5}
    cards |= {"CRPIX2": -3, "CRVAL1": 210.0, "CRVAL2": 35.0, "CDELT1": -0.02, "CDELT2": 0.03}
    return cards | more


def spectral(kind, unit, value, step):
    return sky(CTYPE3=kind, CUNIT3=unit, CRVAL3=value, CDELT3=step, CRPIX3=2)


HEADERS = {
    **{
        code: sky(
            code, **{f"PV2_{m}": value for m, value in enumerate(values) if value is not None}
        )
        for code, values in PROJECTIONS.items()
    },
    "cd": sky(**CD),
    "pc": sky(PC1_2=0.3, PC2_1=-0.2),
    "pc before cd": sky(PC1_2=0.3, **CD),
    "old pc": sky(PC001002=0.3, PC02_01=-0.2),
    "crota": sky(CROTA2=25.0),
    "lonpole": sky(LONPOLE=150.0),
    "pole": sky(CRVAL2=90.0),
    "south": sky("CAR", CRVAL2=-20.0, LONPOLE=170.0, LATPOLE=-90.0),
    "equator": sky("CAR", ("GLON", "GLAT"), CRVAL2=0.0),
    "fiducial": sky("ARC", PV1_1=10.0, PV1_2=80.0),
    "swapped": sky(names=("DEC-", "RA--"), CRVAL1=-50.0, CROTA1=10.0),
    "solar": sky(names=("HPLN", "HPLT"), CUNIT1="arcsec", CUNIT2="arcsec", CDELT1=0.6),
    "sip": sky("TAN-SIP", **CD, **SIP),
    "sip unnamed": sky(**SIP),
    "sip before pv": sky("TAN-SIP", **CD, **SIP, **TPV),
    "tpv": sky("TPV", **CD, **TPV),
    "tpv radial": sky("TPV", **CD, **TPV, PV1_3=0.01, PV2_11=0.02),
    "scamp": sky(**CD, **TPV, **SIP),
    "frequency": spectral("FREQ", "MHz", 1420.0, 0.1),
    "velocity": spectral("VRAD", "km/s", -50.0, 2.0),
    "aips": spectral("VELO-LSR", "m/s", 5000.0, 200.0),
    "wavelength": spectral("AWAV", "Angstrom", 4750.0, 1.25),
    "logarithmic": spectral("WAVE-LOG", "nm", 400.0, 2.0),
    "cd without the spectral axis": spectral("FREQ", "Hz", 1e9, 1e3) | CD,
    "stokes": sky("SIN", CTYPE3="STOKES", CRVAL3=1, CTYPE4="FREQ", CRVAL4=1e9, CDELT4=1e6),
    "spectrum first": {
        **{"CTYPE1": "FREQ", "CTYPE2": "RA---SIN", "CTYPE3": "DEC--SIN", "CRVAL1": 1e9},
        **{"CRVAL2": 10.0, "CRVAL3": -70.0, "CDELT2": -0.01, "CDELT3": 0.01},
    },
    "linear": {"CTYPE1": "SOLAR-X", "CTYPE2": "OFFSET", "CUNIT1": "arcsec", "CDELT1": 2.0},
}


def compiled(cards, folder):
    asdf.AsdfFile({"header": cards}).write_to(folder / "in.asdf")
    return libasdf.open(folder / "in.asdf").wcs("header")


@pytest.mark.parametrize("name", HEADERS)
def test_both_directions_agree_with_astropy(name, tmp_path):
    wcs, wanted = compiled(HEADERS[name], tmp_path), WCS(fits.Header(HEADERS[name]))
    pixel = np.random.default_rng(1).uniform(0, 40, (wanted.naxis, 20))
    world = np.array(wanted.all_pix2world(*pixel, 0))
    found = np.array(wcs.pixel_to_world_values(*pixel))
    if (axis := wanted.wcs.lng) >= 0:
        found[axis] -= 360 * np.round((found[axis] - world[axis]) / 360)
    assert_allclose(found, world, rtol=1e-11, equal_nan=False)
    assert_allclose(wcs.world_to_pixel_values(*world), pixel, atol=1e-6)
    if name not in ("aips", "linear"):
        assert list(wcs.world_axis_physical_types) == wanted.world_axis_physical_types


ONE_AXIS = {name: value for name, value in TPV.items() if name.startswith("PV1")}


@pytest.mark.parametrize(
    ("cards", "spelled_out"),
    [
        (sky("TPV", **CD, **ONE_AXIS), sky("TPV", **CD, **ONE_AXIS, PV2_1=1.0)),
        (sky("TPV", **TPV), sky("TPV", CD1_1=-0.02, CD2_2=0.03, **TPV)),
    ],
)
def test_tpv_with_a_bare_axis_or_without_cd(cards, spelled_out, tmp_path):
    pixel = np.random.default_rng(1).uniform(0, 40, (2, 20))
    wanted = WCS(fits.Header(spelled_out)).all_pix2world(*pixel, 0)
    assert_allclose(compiled(cards, tmp_path).pixel_to_world_values(*pixel), wanted, rtol=1e-11)


@pytest.mark.parametrize(
    ("cards", "named"),
    [
        (sky("TNX"), "TNX"),
        (sky("TAN-XYZ"), "TAN-XYZ"),
        (sky(CPDIS1="Lookup"), "CPDIS1"),
        (sky(AMDX1=67.0), "AMDX1"),
        (sky(CTYPE2="DEC--SIN"), "CTYPEn"),
        (sky(A_ORDER=2), "B_ORDER"),
        (sky(CRVAL1="north"), "CRVAL1"),
        (spectral("WAVE-TAB", "m", 1, 1), "WAVE-TAB"),
        (spectral("FELO-HEL", "m/s", 1, 1), "FELO-HEL"),
        (spectral("FREQ", "furlong", 1, 1), "furlong"),
    ],
)
def test_other_conventions_are_refused_by_name(cards, named, tmp_path):
    with pytest.raises(libasdf.Error, match=named):
        compiled(cards, tmp_path)


def test_a_spectrum_at_a_position(program, tmp_path):
    header, data = fits.Header(HEADERS["stokes"]), np.arange(4 * 2 * 6 * 7.0).reshape(4, 2, 6, 7)
    fits.writeto(tmp_path / "in.fits", data, header)
    program("from-fits", "in.fits", "in.asdf")
    ra, dec, _, frequency = WCS(header).all_pix2world(5.2, 2.9, 1, np.arange(4), 0)
    assert_allclose(
        libasdf.open(tmp_path / "in.asdf").wcs().pixel_to_world_values(5.2, 2.9, 1, 0)[0], ra[0]
    )

    def profile(*words):
        done = program("cube", "profile", "in.asdf", "--stokes=1", *words)
        names, *rows = csv.reader(io.StringIO(done.stdout))
        return names, np.array(rows, float).T

    where = f"--ra={ra[0]}", f"--dec={dec[0]}"
    names, columns = profile(*where)
    assert names == ["channel", "value"]
    assert_allclose(columns, [range(4), data[:, 1, 3, 5]])
    names, columns = profile(*where, "--spectral")
    assert names == ["channel", "FREQ [Hz]", "value"]
    assert_allclose(columns[1], frequency)
    names, columns = profile("-x5", "-y3", "--spectral=GHz")
    assert names[1] == "FREQ [GHz]"
    assert_allclose(columns[1:], [frequency / 1e9, data[:, 1, 3, 5]])
    assert_allclose(
        profile(*where, "--width=3", "--height=3")[1][1], data[:, 1, 2:5, 4:7].mean((1, 2))
    )
    done = program("cube", "profile", "in.asdf", "--ra=1", "--dec=1", status=1)
    assert "outside the image" in done.stderr
    assert (
        "km/s" in program("cube", "profile", "in.asdf", *where, "--spectral=km/s", status=1).stderr
    )
