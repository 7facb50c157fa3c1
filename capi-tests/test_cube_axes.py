"""The roles of a cube's axes, and percentiles of data that a histogram cannot resolve."""

import itertools
import json
from pathlib import Path

import asdf
import libasdf
import numpy as np
import pytest
import yaml
from astropy.io import fits
from matplotlib.image import imread
from numpy.testing import assert_allclose, assert_array_equal

DATA = Path(__file__).parent.parent / "tests/data"
TYPES = {"stokes": "STOKES", "z": "FREQ", "y": "DEC--SIN", "x": "RA---SIN"}
ORDERS = ["z,stokes,y,x", "stokes,y,x", "y,x,z", "stokes,y,z,x"]


def column(done):
    return [float(line.split(",")[1]) for line in done.stdout.split()[1:]]


def test_stokes_on_the_third_axis(program):
    want = json.loads((DATA / "cases/stokes_third.want.json").read_text())
    program("from-fits", DATA / "cases/stokes_third.fits", "in.asdf")
    program("cube", "build", "in.asdf", "built.asdf")
    for name in ("in.asdf", "built.asdf"):
        done = program("cube", "profile", name, "-x1", "-y1")
        assert (column(done), done.stderr) == (want["spectrum"], "")
        assert yaml.safe_load(program("cube", "stats", name).stdout)["max"] == want["max"]


@pytest.mark.parametrize(
    ("order", "is_named"), [*itertools.product(ORDERS, [False]), ("x,z,y", True)]
)
def test_any_order_reads_like_the_usual_one(order, is_named, program, tmp_path):
    roles = order.split(",")
    lengths = [n if role in roles else 1 for role, n in zip(TYPES, (2, 3, 6, 140), strict=True)]
    usual = np.random.default_rng(1).normal(size=lengths).astype("f4")
    present = [role for role in TYPES if role in roles]

    def stored(values):
        absent = tuple(n for n, role in enumerate(TYPES) if role not in roles)
        return values.squeeze(absent).transpose([present.index(role) for role in roles])

    cards = {f"CTYPE{n}": TYPES[role] for n, role in enumerate(roles[::-1], 1) if not is_named}
    fits.writeto(tmp_path / "in.fits", stored(usual), fits.Header(cards))
    asdf.AsdfFile({"data": usual}).write_to(tmp_path / "usual.asdf")
    named = [f"--axes={order}"] * is_named
    program("from-fits", "in.fits", "in.asdf")
    program("cube", "build", "in.asdf", "built.asdf", *named)
    program("cube", "check", "built.asdf")
    program("cube", "preview", "usual.asdf", "usual.png")
    means = usual.reshape(*lengths[:2], 3, 2, 70, 2).mean((3, 5))
    for name, options in (("in.asdf", named), ("built.asdf", [])):
        cube = libasdf.open(tmp_path / name).cube(axes=roles if options else None)
        assert cube.axes == tuple(roles)
        assert bool(cube.derived) == (name == "built.asdf")
        assert_array_equal(cube[...], stored(usual))
        assert_array_equal(cube[1:, ::2, 1], stored(usual)[1:, ::2, 1])
        assert_allclose(cube.mipmap(2)[...], stored(means), atol=1e-6)
        assert cube.stats(-1, stokes=-1).max == usual[-1, -1].max()
        assert_array_equal(cube.mean_spectrum(slice(2, 3), slice(9, 10)), usual[0, :, 2, 9])
        profile = column(program("cube", "profile", name, "-x9", "-y2", *options))
        assert_array_equal(np.float32(profile), usual[0, :, 2, 9])
        program("cube", "preview", name, "out.png", *options)
        assert (tmp_path / "out.png").read_bytes() == (tmp_path / "usual.png").read_bytes()


def test_data_built_for_other_roles_is_not_used(program, tmp_path):
    data = np.arange(3 * 3 * 4 * 5, dtype="f4").reshape(3, 3, 4, 5)
    fits.writeto(tmp_path / "in.fits", data)
    program("from-fits", "in.fits", "in.asdf")
    program("cube", "build", "in.asdf", "usual.asdf")
    program("cube", "build", "in.asdf", "swapped.asdf", "--axes=z,stokes,y,x")
    program("set", "usual.asdf", "fits/hdus/0/header/CTYPE3", "STOKES")
    done = program("cube", "stats", "usual.asdf")
    assert (yaml.safe_load(done.stdout)["max"], "axes" in done.stderr) == (data[:, 0].max(), True)
    done = program("cube", "stats", "swapped.asdf", "--axes=stokes,z,y,x")
    assert (yaml.safe_load(done.stdout)["max"], "axes" in done.stderr) == (data[0].max(), True)
    assert "do not suit" in program("cube", "stats", "in.asdf", "--axes=y,x", status=1).stderr
    assert "each axis once" in program("cube", "stats", "in.asdf", "--axes=x,x", status=64).stderr


def bright(shape):
    data = np.random.default_rng(1).normal(size=shape)
    data.flat[7], data.flat[8] = 1e9, np.nan
    return data


@pytest.mark.parametrize(
    "make",
    [
        lambda: bright((2, 50, 60)),
        lambda: bright((2, 1500, 1500)).astype("f4"),  # too many values to keep
        lambda: bright((2, 50, 60)).round() * -1,  # ties, and both zeros
        lambda: 1 + np.arange(6000).reshape(2, 50, 60) % 3 * 2.0**-52,  # bins of no width
    ],
)
def test_percentiles_are_numpys(make, program, tmp_path):
    data, percents = make(), [0, 0.5, 50, 99.5, 100]
    asdf.AsdfFile({"data": data}).write_to(tmp_path / "in.asdf")
    program("cube", "build", "in.asdf", "built.asdf", "--no-permuted", "--no-profile-stats")
    whole, first = (np.nanpercentile(part.astype("f8"), percents) for part in (data, data[0]))
    for name in ("in.asdf", "built.asdf"):
        cube = libasdf.open(tmp_path / name).cube()
        assert_array_equal(cube.stats().percentile(percents), whole)
        assert_array_equal(cube.stats(0).percentile(percents), first)
        done = program("cube", "stats", name, "-x3", "-y4", "--percentiles=30")
        wanted = np.percentile(data[:, 4, 3].astype("f8"), 30)
        assert yaml.safe_load(done.stdout)["percentiles"] == {30: wanted}


def test_a_bright_source_leaves_the_noise_visible(program, tmp_path):
    asdf.AsdfFile({"data": bright((50, 60))}).write_to(tmp_path / "in.asdf")
    program("cube", "preview", "in.asdf", "out.png")
    assert 0.4 < np.median(imread(tmp_path / "out.png")[..., 0]) < 0.6
