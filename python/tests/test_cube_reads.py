"""`File.cube` against numpy, with and without derived data."""

import math
import os
import subprocess
from pathlib import Path

import asdf
import libasdf
import numpy as np
import pytest
from libasdf.cube import StaleWarning
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore:Mean of empty slice")


def noise(shape, dtype):
    rng = np.random.default_rng(3)
    data = rng.normal(0, 1000, shape).astype(dtype)
    if data.dtype.kind == "f":
        data[rng.random(shape) < 0.1] = np.nan
        data[..., 2, 3] = np.inf
    return data


def build(folder, data, **options):
    """The paths of a plain file and of one with derived data."""
    plain, built = folder / "plain.asdf", folder / "built.asdf"
    asdf.AsdfFile({"data": data}).write_to(plain, **options)
    program = Path(os.environ["ASDF_PREFIX"]) / "bin/asdf"
    subprocess.run([program, "cube", "build", plain, built], check=True)
    return plain, built


CUBES = {
    "image": lambda: noise((131, 270), "f8"),
    "cube": lambda: noise((40, 23, 261), ">f4"),
    "stokes": lambda: noise((2, 30, 19, 130), "i2"),
    "masked": lambda: np.ma.masked_less(noise((30, 21, 140), "i4"), -900),
}


@pytest.fixture(scope="module", params=CUBES)
def case(request, tmp_path_factory):
    """The pixels, and the cube of each file, which has been closed."""
    data, cubes = CUBES[request.param](), []
    for path in build(tmp_path_factory.mktemp("cube"), data):
        with libasdf.open(path) as file:
            cubes.append(file.cube("data"))
    assert [bool(cube.derived) for cube in cubes] == [False, True]
    if np.ma.isMaskedArray(data):
        data = data.astype("f8").filled(np.nan)
    return data.astype(data.dtype.newbyteorder("=")), *cubes


def random_keys(shape, count):
    rng = np.random.default_rng(4)

    def part(length):
        start, stop = map(int, rng.integers(-length, length, 2))
        step = int(rng.choice([1, 2, 7, -1, -3]))
        return [start, slice(None), slice(start, stop, step), slice(start, None)][rng.integers(4)]

    return [tuple(map(part, shape)) for _ in range(count)]


def finite(data):
    return np.where(np.isfinite(data), data, np.nan).astype("f8")


def test_slicing_agrees_with_numpy(case):
    data, *cubes = case
    odd = [..., 1, (None, ..., -1), (..., [0, 18, 5], [129, 0, 7]), ([1, 0],), data > 2000, []]
    for key in [*random_keys(data.shape, 100), *odd]:
        for cube in cubes:
            assert_array_equal(cube[key], data[key], strict=True)
    with pytest.raises(IndexError):
        cubes[1][..., 1000]


@pytest.mark.parametrize("factor", [1, 2, 4, 32])
def test_mipmaps_are_means_of_finite_source_pixels(case, factor):
    data, plain, built = case
    *lead, height, width = data.shape
    edges = [(0, 0)] * len(lead) + [(0, -height % factor), (0, -width % factor)]
    padded = np.pad(finite(data), edges, constant_values=np.nan)
    means = np.nanmean(padded.reshape(*lead, -1, factor, -(-width // factor), factor), (-3, -1))
    assert built.mipmap(factor).shape == means.shape
    for key in [..., *random_keys(means.shape, 10)]:
        assert_allclose(built.mipmap(factor)[key], means[key], rtol=1e-6)
        assert_array_equal(plain.mipmap(factor)[key], built.mipmap(factor)[key], strict=True)


@pytest.mark.parametrize("channel", [None, 0, -1])
def test_statistics_histograms_and_percentiles(case, channel):
    data, plain, built = case
    values = finite(data)[(None,) * (4 - data.ndim)][-1]
    values = values if channel is None else values[channel]
    good = values[np.isfinite(values)]
    counts, edges = np.histogram(good, math.isqrt(data.shape[-2] * data.shape[-1]))
    assert plain.stats(channel, stokes=-1) == built.stats(channel, stokes=-1)
    for cube in (plain, built):
        stats = cube.stats(channel, stokes=-1)
        assert (stats.min, stats.max) == (good.min(), good.max())
        assert (stats.finite, stats.non_finite) == (good.size, values.size - good.size)
        assert_allclose([stats.mean, stats.stddev], [good.mean(), good.std()])
        assert_array_equal(stats.histogram, counts, strict=True)
        assert_array_equal(stats.bin_edges, edges)
        percents = [0, 5, 50, 95, 100]
        wanted = np.percentile(good, percents)
        assert_array_equal(stats.percentile(percents), wanted)
        assert_allclose(stats.percentile(percents, estimate=True), wanted, atol=edges[1] - edges[0])
        assert stats.percentile(100) == good.max()


def test_spectra(case):
    data, plain, built = case
    values = finite(data)[(None,) * (4 - data.ndim)][0]
    for y, x in [np.s_[:, :], np.s_[2:3, 3:4], np.s_[4:, -2:], np.s_[3:3, :]]:
        assert_allclose(built.mean_spectrum(y, x), np.nanmean(values[:, y, x], (1, 2)))
        assert_array_equal(plain.mean_spectrum(y, x), built.mean_spectrum(y, x))
    assert repr(plain.profile_stats(5, -1)) == repr(built.profile_stats(5, -1))
    assert built.profile_stats(5, -1).sum == pytest.approx(np.nansum(values[:, 5, -1]))


def test_the_cheaper_copy_is_read_and_plain_arrays_never_use_it(tmp_path):
    data = np.ones((64, 64, 128), "f4")
    _, built = build(tmp_path, data)
    with asdf.open(built, mode="rw", memmap=True) as file:
        file["derived"]["permuted"][...] = 2
    with libasdf.open(built) as file:
        cube = file.cube()
        from_permuted = [cube[:, 3, 4], cube[:, :, 4], cube[:, 8:12, 8:12]]
        from_source = [cube[5], cube[5, 6], cube[...], file["data"][:, 3, 4]]
    assert all((part == 2).all() for part in from_permuted)
    assert all((part == 1).all() for part in from_source)


def test_a_changed_source_is_read_with_a_warning(tmp_path):
    data = noise((40, 23, 130), "f4")
    _, built = build(tmp_path, data)
    with asdf.open(built) as file:
        file["data"] = data + 1
        file.write_to(tmp_path / "stale.asdf")
    with pytest.warns(StaleWarning, match="checksum"):
        cube = libasdf.open(tmp_path / "stale.asdf").cube("data")
    assert cube.derived == ()
    assert_array_equal(cube[:, 4, 5], data[:, 4, 5] + 1)


def test_extreme_ranges_are_binned(tmp_path):
    _, built = build(
        tmp_path, np.array([[[-1.7e308, 1e308], [-1e308, 1.7e308]], [[1e300] * 2] * 2])
    )
    cube = libasdf.open(built).cube()
    assert cube.stats(0).histogram.tolist() == [2, 2]
    assert cube.stats(1).histogram.sum() == 4
    assert cube.stats(1).percentile(50) == 1e300


def test_errors_name_their_cause(tmp_path):
    file = libasdf.open(build(tmp_path, np.zeros((2, 3, 4)))[1])
    with pytest.raises(libasdf.Error, match="nothing at"):
        file.cube("nowhere")
    with pytest.raises(IndexError, match="no channel 2"):
        file.cube().stats(2)
    with pytest.raises(ValueError, match="power of two"):
        file.cube().mipmap(3)
    with pytest.raises(ValueError, match="0 to 100"):
        file.cube().stats().percentile(-1)


def test_cold_reads_give_the_same_pixels(tmp_path):
    data = noise((2, 41, 250, 131), ">f4")
    keys = [np.s_[1, :, :, 50:60], np.s_[..., 100::5], np.s_[0, ::2], np.s_[1], np.s_[0, :, 3, 4]]
    for path in build(tmp_path, data):
        for key in keys:
            with path.open("rb") as file:
                os.fsync(file.fileno())
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            with libasdf.open(path) as file:
                assert_array_equal(file.cube()[key], data[key])
