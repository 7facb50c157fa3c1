"""`File.wcs`: its interface, its boxes and inverses, and what it refuses."""

import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import asdf
import libasdf
import numba
import numpy as np
import pytest
from astropy import units as u
from astropy.coordinates import FK5, ICRS, SkyCoord
from astropy.modeling import models
from astropy.time import Time
from astropy.wcs.wcsapi import BaseLowLevelWCS, HighLevelWCSWrapper, SlicedLowLevelWCS
from gwcs import WCS
from gwcs import coordinate_frames as cf
from libasdf.numba import pixel_to_world, world_to_pixel
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from support import REPORTS, run_python, saved, typed

MADE = REPORTS.parent / "wcs"
ANSWERS = sorted(MADE.glob("*.wcs.json"))
ROMAN = MADE / "roman_l2.asdf"
assert ANSWERS


@pytest.fixture(scope="module")
def roman():
    with libasdf.open(ROMAN) as file, asdf.open(ROMAN, lazy_load=False) as theirs:
        return file.wcs("roman/meta/wcs"), theirs["roman"]["meta"]["wcs"]


def ours(folder, wcs):
    with libasdf.open(saved(folder, {"wcs": wcs})) as file:
        return file.wcs("wcs")


def to_sky(ra, dec):
    scales = models.Scale(-1e-4) & models.Scale(1e-4)
    return scales | models.Pix2Sky_TAN() | models.RotateNative2Celestial(ra, dec, 180)


def imaging(ra, dec, frame=None, unit=u.deg):
    """A distorted image of 1000 by 800 pixels, whose distortion has no inverse."""
    x = models.Polynomial2D(3, c1_0=1, c2_0=2e-5, c1_1=-1e-5, c0_3=3e-8)
    y = models.Polynomial2D(3, c0_1=1, c1_0=0.02, c0_2=3e-5, c2_1=-2e-8)
    transform = (
        (models.Shift(-500) & models.Shift(-400))
        | models.Mapping((0, 1, 0, 1))
        | (x & y)
        | models.Rotation2D(30)
        | to_sky(ra, dec)
        | (models.Scale(u.deg.to(unit)) & models.Scale(u.deg.to(unit)))
    )
    sky = cf.CelestialFrame(reference_frame=frame or ICRS(), name="sky", unit=(unit, unit))
    wcs = WCS([(cf.Frame2D(name="detector"), transform), (sky, None)])
    wcs.bounding_box = ((-0.5, 999.5), (-0.5, 799.5))
    return wcs


@pytest.mark.parametrize("answers", ANSWERS, ids=lambda path: path.name)
def test_every_transform_gives_gwcs_s_answers(answers):
    def check(got, want, tolerance, note):
        want = np.array(want, float)
        for own, row in zip(np.reshape(got, want.shape), want, strict=True):
            scale = np.abs(row[np.isfinite(row)]).max(initial=0)
            assert_allclose(own, row, 0, tolerance * scale, err_msg=note)

    with libasdf.open(str(answers).replace(".wcs.json", ".asdf")) as file:
        for entry in json.loads(answers.read_text()):
            # wcslib evaluates this one projection in single precision.
            tolerance = 1e-5 if "CSC" in entry["path"] else 1e-11
            wcs, pixel = file.wcs(entry["path"]), np.array(entry["pixel"], float)
            world = wcs.pixel_to_world_values(*pixel)
            check(world, entry["world"], tolerance, entry["path"])
            one_by_one = [wcs.pixel_to_world_values(*point) for point in pixel.T]
            assert_array_equal(np.transpose(one_by_one), world, entry["path"])
            if entry["back"] is not None:
                world = np.array(entry["world"], float)
                back = wcs.world_to_pixel_values(*world, with_bounding_box=False)
                check(back, entry["back"], 100 * tolerance, entry["path"])


def test_shapes_quantities_and_masks(roman):
    wcs, theirs = roman
    x, y = np.arange(0, 4000, 7)[::-1], np.array([[1.5], [3000]], ">f4")
    assert_allclose(wcs.pixel_to_world_values(x, y), theirs(*np.broadcast_arrays(x, y)), 0, 1e-11)
    ra, dec = wcs.pixel_to_world_values(10, 20.0)
    assert (type(ra), type(dec)) == (float, float)
    assert wcs.pixel_to_world_values(np.int16(10), np.array(20)) == (ra, dec)
    assert wcs.pixel_to_world_values([], [])[0].shape == (0,)
    pixel = wcs.world_to_pixel_values(ra, dec)
    assert_allclose(wcs.world_to_pixel_values((ra * u.deg).to(u.rad), dec * u.deg), pixel, 0, 1e-6)
    masked = np.ma.array([10, 10], mask=[False, True])
    assert_array_equal(wcs.pixel_to_world_values(masked, 20)[0], [ra, np.nan])
    assert wcs.array_index_to_world_values(20, 10) == (ra, dec)
    assert wcs.world_to_array_index_values(ra, dec) == theirs.world_to_array_index_values(ra, dec)
    with pytest.raises(TypeError, match="has 2 axes, not 1"):
        wcs.pixel_to_world_values(1.0)


def test_many_points_and_many_threads_give_what_one_does(roman):
    x, y = np.random.default_rng(0).uniform(0, 4000, (2, 70_001))
    with libasdf.open(ROMAN) as file:
        wcs = file.wcs()
    ra, dec = roman[0].pixel_to_world_values(x, y)
    assert_allclose((ra, dec), roman[1](x, y), 0, 1e-11)
    with ThreadPoolExecutor(4) as pool:
        back = list(pool.map(wcs.world_to_pixel_values, ra[-40:], dec[-40:]))
    assert_array_equal(np.transpose(back), wcs.world_to_pixel_values(ra[-40:], dec[-40:]))


@pytest.mark.parametrize("with_box", [True, False])
def test_the_bounding_box_acts_as_in_gwcs(roman, with_box):
    wcs, theirs = roman
    pixel = np.random.default_rng(1).uniform(-3000, 7000, (2, 2000))
    pixel[:, :2] = [[-0.5, -0.6], [4087.5, 0]]
    options = {"with_bounding_box": with_box}
    assert_allclose(
        wcs.pixel_to_world_values(*pixel, **options), theirs(*pixel, **options), 0, 1e-11
    )
    world = theirs(*pixel[:, 2:], with_bounding_box=False)
    assert_allclose(
        wcs.world_to_pixel_values(*world, **options), theirs.invert(*world, **options), 0, 1e-6
    )


def test_no_far_point_falls_into_the_box(roman):
    ra, dec = roman[0].pixel_to_world_values(*np.random.default_rng(2).uniform(0, 4000, (2, 100)))
    assert np.isnan(roman[0].world_to_pixel_values(ra + 180, -dec)).all()


@pytest.mark.parametrize("centre", [(150, 2), (0.01, -30), (80, 89.99), (0, -90)])
@pytest.mark.parametrize("unit", [u.deg, u.rad])
def test_the_numerical_inverse_at_seams_and_poles(tmp_path, centre, unit):
    theirs = imaging(*centre, unit=unit)
    wcs, pixel = ours(tmp_path, theirs), np.random.default_rng(3).uniform(0, 799, (2, 300))
    world = theirs(*pixel)
    assert_allclose(wcs.world_to_pixel_values(*world), pixel, 0, 1e-7)
    half = (180 * u.deg).to_value(unit)
    lost = wcs.world_to_pixel_values(
        [world[0][0] + half, np.nan], -world[1][0], with_bounding_box=False
    )
    assert np.isnan(lost).all()


def test_a_point_that_no_pixel_has_is_nan(tmp_path):
    theirs = imaging(150, 2)
    bowl = models.Polynomial1D(2, c1=1, c2=1e-3) & models.Identity(1)
    rest = to_sky(150, 2)
    wcs = ours(tmp_path, WCS([(theirs.input_frame, bowl | rest), (theirs.output_frame, None)]))
    x, _ = wcs.world_to_pixel_values(*rest([110, -300], [0, 0]))
    assert_allclose(x, [100, np.nan], 0, 1e-7)


def test_any_two_frames(roman):
    wcs, theirs = roman
    names = [frame.name for frame in wcs.frames]
    assert names == theirs.available_frames
    for first in names:
        start = theirs.transform(names[0], first, 900, 70) if first != names[0] else (900, 70)
        for second in names:
            end = theirs.transform(first, second, *start) if first != second else start
            assert_allclose(
                wcs.between(first, second).pixel_to_world_values(*start), end, 1e-10, 1e-7
            )
    with pytest.raises(libasdf.Error, match=r'no frame "sky" among \["detector", '):
        wcs.between("detector", "sky")


def test_the_low_level_interface_is_gwcs_s(tmp_path):
    image = imaging(10, 20, FK5(equinox="J1975"))
    frames = [
        cf.SpectralFrame(axes_order=(2,), unit=u.um, axes_names=("wave",), name="spectrum"),
        image.output_frame,
        cf.TemporalFrame(Time("2020-01-01", scale="tai"), axes_order=(3,), axes_names=("t",)),
        cf.StokesFrame(axes_order=(4,)),
    ]
    pixels = cf.CoordinateFrame(5, ["PIXEL"] * 5, range(5), unit=[u.pix] * 5, axes_names=[*"xyzts"])
    lines = models.Linear1D(0.1, 2) & models.Scale(60) & models.Shift(1)
    theirs = WCS([(pixels, to_sky(10, 20) & lines), (cf.CompositeFrame(frames), None)])
    theirs.bounding_box, theirs.pixel_shape = [(-0.5, n + 0.5) for n in range(3, 8)], range(4, 9)
    wcs = ours(tmp_path, theirs)
    assert isinstance(wcs, BaseLowLevelWCS)
    for name in dir(BaseLowLevelWCS):
        if not name.startswith("_") and "values" not in name and "object" not in name:
            assert_array_equal(getattr(wcs, name), getattr(theirs, name), name)
    high = HighLevelWCSWrapper(wcs)
    got, want = high.pixel_to_world(1, 2, 3, 4, 2), theirs.pixel_to_world(1, 2, 3, 4, 2)
    assert [type(value) for value in got] == [type(value) for value in want]
    assert got[0].equinox == want[0].equinox
    assert got[0].separation(want[0]).deg < 1e-12
    assert got[2:] == want[2:]
    assert_allclose(
        high.world_to_pixel(want[0].icrs, want[1].to(u.nm), *want[2:]), [1, 2, 3, 4, 2], 0, 1e-6
    )
    assert SlicedLowLevelWCS(wcs, (0, 0, 0)).world_axis_names == ["lon", "lat"]


def test_wcsaxes_plots_with_it(roman):
    position = SkyCoord(*roman[1](1000, 3000), unit="deg").galactic
    places = []
    for wcs in roman:
        figure = Figure(figsize=(3, 3))
        axes = figure.add_subplot(projection=wcs, xlim=(0, 4087), ylim=(0, 4087))
        axes.grid()
        figure.draw_without_rendering()
        place = axes.get_transform("galactic").transform([[position.l.deg, position.b.deg]])
        places.append((place, [dict(coord._ticklabels.text) for coord in axes.coords]))
    assert_allclose(places[0][0], places[1][0])
    assert places[0][1] == places[1][1]


def test_it_needs_no_astropy_and_is_known_to_one_imported_later():
    run_python("-c", f"""if True:
        import sys, libasdf
        wcs = libasdf.open({str(ROMAN)!r}).wcs()
        assert wcs.pixel_to_world_values([1], [2]) and "astropy" not in sys.modules
        from astropy.wcs.wcsapi import HighLevelWCSWrapper
        assert HighLevelWCSWrapper(wcs).pixel_to_world(1, 2).frame.name == "icrs"
    """)  # fmt: skip


def test_copies_and_pickles(roman):
    part = roman[0].between("v2v3", "world")
    for wcs in (roman[0], part):
        for twin in (copy.copy(wcs), copy.deepcopy(wcs), pickle.loads(pickle.dumps(wcs))):
            assert twin.pixel_to_world_values(5, 6) == wcs.pixel_to_world_values(5, 6)


def test_numba(roman):
    def convert(handle):
        world, pixel, far = np.empty(2), np.empty(2), np.empty(2)
        done = pixel_to_world(handle, (10, 20.5), world), world_to_pixel(handle, world, pixel)
        pixel_to_world(handle, (-50, 0), far, with_bounding_box=False)
        refused = (
            pixel_to_world(handle + 1, (1, 2), pixel),
            pixel_to_world(handle, (1, 2, 3), pixel),
            pixel_to_world(handle, (1, 2), np.empty(4)[::2]),
            pixel_to_world(handle, (1, 2), np.empty(2, np.float32)),
        )
        return done + refused, world, pixel, far

    wcs, theirs = roman
    for function in (convert, numba.njit(convert)):
        statuses, world, pixel, far = function(wcs.handle)
        assert statuses == (0, 0, -1, -1, -1, -1)
        assert_allclose(
            [world, far], [theirs(10, 20.5), theirs(-50, 0, with_bounding_box=False)], 0, 1e-11
        )
        assert_allclose(pixel, theirs.invert(*world), 0, 1e-6)


def by_hand(folder, transform, before=""):
    step = "!<tag:stsci.edu:gwcs/step-1.0.0>"
    steps = f"[{step} {{frame: a, transform: {transform}}}, {step} {{frame: b}}]"
    text = f"{before}\nwcs: !<tag:stsci.edu:gwcs/wcs-1.0.0> {{name: '', steps: {steps}}}"
    return libasdf.open(typed(folder, text.replace("!!", "!transform/"))).wcs()


SHIFT = "!!shift-1.0.0 {offset: 1}"
MISSION = "!<tag:example.org:mission/warp-1.0.0> {}"


def doubled(count, twice="*t{0}, *t{0}"):
    rows = [
        f"t{n + 1}: &t{n + 1} !!compose-1.0.0 {{forward: [{twice.format(n)}]}}"
        for n in range(count)
    ]
    return f"*t{count}", "\n".join([f"t0: &t0 {SHIFT}", *rows])


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (
            [f"!!compose-1.0.0 {{forward: [{SHIFT}, {MISSION}]}}"],
            "forward/1: .*mission/warp-1.0.0 is not",
        ),
        (["!!math_functions-1.0.0 {func_name: erf}"], 'the function "erf" is not supported'),
        (["&a !!compose-1.0.0 {forward: [*a, *a]}"], "a cycle"),
        (["!!shift-1.0.0 {offset: &a [*a]}"], "expected numbers"),
        (
            [f"!!compose-1.0.0 {{forward: [{SHIFT}, !!gnomonic-1.0.0 {{}}]}}"],
            "arity: 1 outputs go into 2",
        ),
        (["!!remap_axes-1.0.0 {mapping: [2], n_inputs: 2}"], "wrong arity"),
        (["!!identity-1.0.0 {n_dims: 1000000000}"], "1000000000 axes"),
        (["!!conic_equal_area-1.0.0 {sigma: 0}"], "COE projection are not valid"),
        (["!!tabular-1.0.0 {lookup_table: [1, 2], points: [[1, 1]]}"], "must rise or fall"),
        (doubled(60), "once aliases are expanded"),
        (doubled(3000, "*t{0}"), "nested over 100 deep"),
    ],
)
def test_refusals(tmp_path, parts, cause):
    with pytest.raises(libasdf.Error, match=cause):
        by_hand(tmp_path, *parts)


def test_aliases_and_inverses_that_are_within_the_rules(tmp_path):
    assert by_hand(tmp_path, *doubled(12)).world_to_pixel_values(4100) == 4
    assert by_hand(tmp_path, *doubled(99, "*t{0}, *t0")).pixel_to_world_values(0) == 100
    mutual = "&a !!shift-1.0.0 {offset: 1, inverse: !!shift-1.0.0 {offset: -3, inverse: *a}}"
    assert by_hand(tmp_path, mutual).world_to_pixel_values(10) == 7
    half = by_hand(tmp_path, f"!!shift-1.0.0 {{offset: 1, inverse: {MISSION}}}")
    assert half.pixel_to_world_values(1) == 2
    with pytest.raises(libasdf.Error, match="mission/warp"):
        half.world_to_pixel_values(2)
    with pytest.raises(libasdf.Error, match='no inverse from "b" to "a"'):
        by_hand(tmp_path, "!!polynomial-1.0.0 {coefficients: [1, 2, 3]}").world_to_pixel_values(2)


def test_paths_that_name_no_one_wcs():
    with libasdf.open(MADE / "linear.asdf") as file:
        for path, cause in [
            ("history", "not a WCS"),
            ("none", "nothing at"),
            (None, "file's 13 WCS"),
        ]:
            with pytest.raises(libasdf.Error, match=cause):
                file.wcs(path)
