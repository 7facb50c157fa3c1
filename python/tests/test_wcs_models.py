"""Holds transforms to astropy and gwcs where the stored answers do not reach."""

import libasdf
import numpy as np
import pytest
from astropy import units as u
from astropy.modeling import fix_inputs, math_functions, models, projections
from gwcs import WCS, geometry, selector, spectroscopy
from gwcs import coordinate_frames as cf
from numpy.testing import assert_allclose
from support import saved

pytestmark = pytest.mark.filterwarnings("ignore")


def frame(name, units):
    count = len(units)
    return cf.CoordinateFrame(count, ["SPATIAL"] * count, range(count), unit=units, name=name)


def both(folder, model, inputs=None, outputs=None):
    inputs, outputs = inputs or [u.pix] * model.n_inputs, outputs or [u.one] * model.n_outputs
    theirs = WCS([(frame("in", inputs), model), (frame("out", outputs), None)])
    with libasdf.open(saved(folder, {"wcs": theirs})) as file:
        return file.wcs(), theirs


def plain(axes):
    """gwcs gives the frames' units to a model without parameters, which this one prevents."""
    return models.Shift(0) if axes == 1 else plain(1) & plain(axes - 1)


class Maker:
    """Makes random models that keep values of about 1 so."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, *makers):
        return makers[self.rng.integers(len(makers))]()

    def numbers(self, *shape, size=1.0):
        return self.rng.uniform(-size, size, shape or None)

    def factor(self):
        return self.rng.uniform(0.6, 1.4) * self.rng.choice([-1, 1])

    def series(self, model):
        model.parameters = self.numbers(len(model.parameters), size=0.05)
        return model

    def table(self):
        points = np.cumsum(self.rng.uniform(0.5, 1.5, 9)) - 5
        values = np.cumsum(self.rng.uniform(0.5, 1.5, 9)) * self.factor()
        return models.Tabular1D(points, values - values[4], bounds_error=False, fill_value=None)

    def sky(self):
        """Onto the sphere, about on it, and back."""
        lon, lat, turn = self.rng.uniform(0, 360), self.numbers(size=90), self.numbers(size=180)
        kinds = [models.Pix2Sky_TAN, models.Pix2Sky_STG, models.Pix2Sky_SIN, models.Pix2Sky_ARC]
        there, back = self.pick(*kinds), self.pick(*kinds).inverse
        rotation = models.RotateNative2Celestial(lon, lat, turn)
        to_vector = geometry.SphericalToCartesian(int(self.rng.choice([180, 360])))
        angles = self.numbers(3, size=0.5)
        middle = self.pick(
            lambda: (
                models.Scale(3600) & models.Scale(3600)
                | models.Scale(1 / 3600) & models.Scale(1 / 3600)
            ),
            lambda: models.Shift(self.numbers()) & models.Identity(1),
            lambda: models.SphericalRotationSequence(angles, "zxy"),
            lambda: models.EulerAngleRotation(*angles, "zyz"),
            lambda: to_vector | models.RotationSequence3D(angles, "xyz") | to_vector.inverse,
            lambda: (
                to_vector
                | models.Scale(1.01) & models.Shift(0.01) & models.Identity(1)
                | to_vector.inverse
            ),
        )
        return there | rotation | middle | rotation.inverse | back

    def leaf(self, axes):
        if axes == 1:
            return self.pick(
                lambda: models.Shift(self.numbers()),
                lambda: models.Scale(self.factor()),
                lambda: models.Linear1D(self.factor(), self.numbers()),
                lambda: self.series(models.Polynomial1D(3, domain=(-3, 2))),
                lambda: self.series(models.Legendre1D(4, domain=(-4, 4))),
                lambda: models.Const1D(self.numbers()),
                lambda: fix_inputs(self.series(models.Polynomial2D(2)), {0: self.numbers()}),
                math_functions.ArctanUfunc,
                self.table,
            )
        if axes == 2:
            pair = (self.series(models.Polynomial2D(3)), self.series(models.Chebyshev2D(2, 1)))
            matrix = np.eye(2) + self.numbers(2, 2, size=0.3)
            return self.pick(
                lambda: models.AffineTransformation2D(matrix, self.numbers(2)),
                lambda: models.Rotation2D(self.numbers(size=180)),
                lambda: models.Mapping((0, 1, 0, 1)) | pair[0] & pair[1],
                self.sky,
                self.sky,
            )
        return self.pick(
            lambda: models.RotationSequence3D(self.numbers(2, size=180), "zx"),
            lambda: models.Mapping(tuple(map(int, self.rng.permutation(3)))),
        )

    def model(self, axes, depth):
        def part(own=axes):
            return self.model(own, depth - 1)

        def twice():
            shared = part()
            return shared | shared

        def with_inverse():
            whole = part() | part()
            whole.inverse = self.leaf(axes)
            return whole

        def beside():
            left = int(self.rng.integers(1, axes))
            return part(left) & part(axes - left)

        def above_zero():
            model = part(1) | math_functions.SquareUfunc() | models.Shift(1)
            return (
                model
                if axes == 1
                else models.Mapping((0,), axes) | model | models.Mapping((0,) * axes)
            )

        if depth == 0:
            return self.leaf(axes)
        makers = [lambda: part() | part(), twice, with_inverse, beside if axes > 1 else part] * 2
        makers += [lambda: part() + part(), lambda: part() - part(), lambda: part() * part()]
        return self.pick(*makers, lambda: part() / above_zero())


@pytest.mark.parametrize("seed", range(60))
def test_random_compound_models(tmp_path, seed):
    maker = Maker(seed)
    axes = seed % 3 + 1
    wcs, theirs = both(tmp_path, maker.model(axes, 2 + seed % 2) | plain(axes))
    points = maker.numbers(axes, 70)
    assert_allclose(wcs.pixel_to_world_values(*points), theirs(*points), 1e-9, 1e-9)
    try:
        back = theirs.backward_transform(*points)
    except NotImplementedError:
        with pytest.raises(libasdf.Error, match="there is no inverse"):
            wcs.world_to_pixel_values(*points)
    else:
        assert_allclose(wcs.world_to_pixel_values(*points), back, 1e-9, 1e-9)


CONES = [(45, 20), (-30, 0), (-60, 10)]
PARAMETERS = {
    "AZP": [(0, 0), (2, 30), (-1.35, 25), (0.5, -40)],
    "SZP": [(0, 0, 90), (2, 180, 60), (0.5, 40, 20), (-3, 70, 75)],
    "SIN": [(0, 0), (0.3, -0.6)],
    "AIR": [(90,), (45,)],
    "CYP": [(1, 0.7), (0, 1), (2.5, 1.2)],
    "CEA": [(1,), (0.4,)],
    "BON": [(45,), (-20,), (0,)],
    "HPX": [(4, 3), (6, 4), (3, 2)],
} | dict.fromkeys(["COP", "COE", "COD", "COO"], CONES)


@pytest.mark.parametrize("code", projections.projcodes)
def test_projections_over_the_whole_sphere_and_plane(tmp_path, code):
    rng = np.random.default_rng(0)
    tolerance = 2e-3 if code == "CSC" else 1e-7
    for parameters in PARAMETERS.get(code, [()]):
        model = getattr(projections, f"Pix2Sky_{code}")(*parameters)
        wcs, _ = both(tmp_path, plain(2) | model)
        plane = rng.uniform([-330, -200], [330, 200], (3000, 2)).T
        sky = rng.uniform([-180, -90], [180, 90], (3000, 2)).T
        plane[:, 0], sky[:, 0] = (3, 0), (10, 89)
        note = f"{code} {parameters}"
        world = np.array(model(*plane))
        world[:, np.isnan(world).any(0)] = np.nan
        assert_allclose(wcs.pixel_to_world_values(*plane), world, 0, tolerance, err_msg=note)
        got, want = np.array(wcs.world_to_pixel_values(*sky)), np.array(model.inverse(*sky))
        if code == "SZP":
            # wcslib leaves out a strip inside the limb, though it maps the plane onto it.
            is_strip = np.isnan(want[0]) & np.isfinite(got[0])
            assert_allclose(model(*got[:, is_strip]), sky[:, is_strip], 0, 1e-6, err_msg=note)
            got[:, is_strip] = np.nan
        assert_allclose(got, want, 1e-9, tolerance, err_msg=note)


def regions():
    def pair(first, second):
        return models.Scale(first) & models.Shift(second)

    def labels(*values):
        return [models.Mapping((0,), 2) | models.Const1D(value) for value in values]

    second, transforms = models.Mapping((1,), 2), {1: pair(2, 3), 2: pair(-4, 5)}
    by_range = dict(zip([(0, 2), (2, 3.5), (4, 9)], labels(1, 2, 7), strict=True))
    mapper = selector.LabelMapperRange(("x", "y"), by_range, second)
    by_value = dict(zip([1.0, 3.0], labels(2, 1), strict=True))
    mapper.inverse = selector.LabelMapperDict(("x", "y"), by_value, second, atol=0.5)
    return selector.RegionsSelector(("x", "y"), ("a", "b"), transforms, mapper, -1)


NM = u.nm / u.pix
OTHERS = {
    "regions": (regions, None, None),
    "falling table": (
        lambda: plain(1) | models.Tabular1D([9, 4, 3, -1], [1, 5, 6, 20], "nearest"),
        None,
        None,
    ),
    "sum": (lambda: models.Multiply(2 * NM) + models.Multiply(3 * u.um / u.pix), None, [u.AA]),
    "product": (lambda: models.Multiply(2 * NM) / models.Const1D(4 * u.s), None, [u.m / u.h]),
    "sine": (lambda: models.Multiply(9 * u.deg / u.pix) | math_functions.SinUfunc(), None, None),
    "relabelled": (
        lambda: models.UnitsMapping(((u.um, u.s),)) | models.Shift(1 * u.h),
        [u.nm],
        [u.s],
    ),
    "frames alone": (lambda: models.Identity(1), [u.nm], [u.um]),
    "grating": (
        lambda: spectroscopy.AnglesFromGratingEquation3D(20 / u.mm, -1),
        [u.um, u.one, u.one],
        None,
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_selectors_and_units(tmp_path, name):
    make, inputs, outputs = OTHERS[name]
    wcs, theirs = both(tmp_path, make(), inputs, outputs)
    points = np.random.default_rng(0).uniform(
        0, 0.5 if name == "grating" else 5, (wcs.pixel_n_dim, 50)
    )
    assert_allclose(
        wcs.pixel_to_world_values(*points), theirs.pixel_to_world_values(*points), 1e-12
    )
    if name == "regions":
        assert_allclose(wcs.world_to_pixel_values(*points), theirs.invert(*points), 1e-12)


def test_units_that_do_not_fit_are_refused(tmp_path):
    with pytest.raises(libasdf.Error, match="does not convert to that of a `shift`"):
        both(tmp_path, models.Shift(1 * u.s))
