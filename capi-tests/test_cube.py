"""`asdf cube` and the `asdfx_cube_` calls, against numpy through Python asdf."""

import math
import os
import shutil
import struct
import sys
import zlib
from pathlib import Path

import asdf
import numpy as np
import pytest
import yaml
from astropy.io import fits
from numpy.testing import assert_allclose, assert_array_equal

STORED = Path(__file__).parent.parent / "tests/data/cube-layout-1.asdf"
MATCHES = "data: the derived data matches the source\n"


@pytest.fixture
def cube(installation, run, tmp_path):
    """Runs `asdf cube` in the test's folder."""
    program = installation.prefix / "bin/asdf"
    return lambda *words, **options: run(program, "cube", *words, cwd=tmp_path, **options)


@pytest.fixture
def save(tmp_path):
    def write(tree, name="in.asdf", **options):
        asdf.AsdfFile(tree).write_to(tmp_path / name, **options)
        return tmp_path / name

    return write


def sky(shape, dtype="f4", seed=1):
    """Noise; as floats, with NaNs, infinities, a blank corner, a blank channel and a flat one."""
    rng = np.random.default_rng(seed)
    data = (rng.normal(100, 20, shape).clip(0, 127)).astype(dtype)
    if data.dtype.kind == "f":
        for value in (np.nan, np.inf, -np.inf):
            data[rng.random(shape) < 0.02] = value
        data[..., :5, :9] = np.nan
        if data.ndim > 2 and shape[-3] > 2:
            data[..., 1, :, :], data[..., 2, :, :] = np.nan, 7
    return data


def as_floats(data):
    values = np.ma.filled(np.ma.asarray(data).astype("f8"), np.nan)
    return np.where(np.isfinite(values), values, np.nan)[(None,) * (4 - data.ndim)]


def mipmap(values, factor):
    *_, height, width = values.shape
    edges = [(0, 0), (0, 0), (0, -height % factor), (0, -width % factor)]
    padded = np.pad(values, edges, constant_values=np.nan)
    cells = padded.reshape(*values.shape[:2], -1, factor, padded.shape[3] // factor, factor)
    with np.errstate(invalid="ignore"):
        return np.nansum(cells, (3, 5)) / np.isfinite(cells).sum((3, 5))


def assert_derived(entry, data):
    values = as_floats(data)
    _, depth, height, width = values.shape
    groups = {"cube": (1, 2, 3), "channel": (2, 3)} | ({"profile": 1} if depth > 1 else {})
    for name, axes in groups.items():
        group = entry[name]
        assert_array_equal(group["minimum"], np.fmin.reduce(values, axes), strict=True)
        assert_array_equal(group["maximum"], np.fmax.reduce(values, axes), strict=True)
        assert_allclose(group["sum"], np.nansum(values, axes), rtol=1e-12)
        assert_allclose(group["sum_of_squares"], np.nansum(values**2, axes), rtol=1e-12)
        assert_array_equal(group["non_finite"], np.isnan(values).sum(axes), strict=True)
    bins = max(math.isqrt(height * width), 2)
    for name, axes in (("cube", 1), ("channel", 2)):
        for index in np.ndindex(values.shape[:axes]):
            finite = values[index][np.isfinite(values[index])]
            assert_array_equal(entry[name]["histogram"][index], np.histogram(finite, bins)[0])
    if depth > 1:
        stored = np.ma.getdata(data)[(None,) * (4 - data.ndim)]
        assert_array_equal(entry["permuted"], stored.transpose(0, 3, 2, 1))
    factors = [2**n for n in range(1, 20) if max(height, width) > 128 * 2 ** (n - 1)]
    assert sorted(entry.get("mipmaps", {})) == sorted(f"factor_{factor}" for factor in factors)
    for factor in factors:
        level = entry["mipmaps"][f"factor_{factor}"]
        assert_allclose(level, mipmap(values, factor), rtol=1e-7 if level.dtype == "f4" else 1e-13)


def opened(path):
    return asdf.open(path, validate_checksums=True, lazy_load=False, memmap=False)


def masked(data):
    return np.ma.array(data, mask=np.random.default_rng(2).random(data.shape) < 0.3)


SOURCES = {
    "odd sizes": lambda: sky((5, 37, 531)),
    "tall": lambda: sky((3, 259, 3)),
    "image": lambda: sky((130, 257)),
    "stokes": lambda: sky((2, 4, 11, 131)),
    "degenerate": lambda: sky((1, 1, 1, 300)),
    "one pixel": lambda: sky((700, 1, 1), "i4"),
    "one channel": lambda: sky((3, 1, 9, 129)),
    "blank": lambda: np.full((2, 3, 130), np.nan),
    "on bin edges": lambda: (np.arange(2 * 30 * 30) % 31 * 0.1).reshape(2, 30, 30),
    "reversed and stepped": lambda: sky((8, 40, 400))[::-2, 1::3, ::-3],
    "column-major": lambda: np.asfortranarray(sky((4, 21, 150))),
    "masked": lambda: masked(sky((4, 21, 150), "i2")),
    "masked floats": lambda: masked(sky((4, 21, 150))),
} | {
    dtype: lambda dtype=dtype: sky((4, 19, 133), dtype)
    for dtype in ("i1", "u1", ">i2", "u2", ">i4", "u4", "i8", ">u8", "f2", ">f4", ">f8", "?")
}


@pytest.mark.parametrize("source", SOURCES)
def test_products_equal_numpys_whatever_the_budget(source, cube, save, tmp_path):
    data = SOURCES[source]()
    save({"data": data})
    cube("build", "in.asdf", "out.asdf")
    with opened(tmp_path / "out.asdf") as file:
        assert_array_equal(file["data"], data)
        assert_derived(file["derived"], data)
    refusal = cube("build", "in.asdf", "none.asdf", "--memory=100", check=False).stderr
    least = "--memory=" + refusal.split("at least ")[1].split(";")[0]
    cube("build", "in.asdf", "small.asdf", least)
    assert (tmp_path / "small.asdf").read_bytes() == (tmp_path / "out.asdf").read_bytes()
    assert cube("check", "out.asdf", least).stdout == MATCHES
    for scope in ([], ["-z0"], ["-x0", "-y0"]):
        report = ["--histogram", "--percentiles=1,50", *scope]
        assert cube("stats", "out.asdf", *report).stdout == cube("stats", "in.asdf", *report).stdout


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (sky((300, 3, 310)), {}),  # a band cannot hold one row
        (sky((1, 1030, 1100)), {}),  # a plane has several strips
        (sky((6, 300, 310)), {"all_array_compression": "lz4"}),
        (np.asfortranarray(masked(sky((6, 300, 310)))), {"all_array_compression": "zlib"}),
        (sky((3, 7, 9)), {"all_array_compression": "bzp2"}),
        (sky((3, 7, 9), "f8"), {"all_array_storage": "inline"}),
        (sky((3, 7, 9)), {"all_array_storage": "external"}),
        (sky((3, 7, 9)), {"all_array_storage": "external", "write_checksums": False}),
        (masked(sky((3, 7, 9))), {"write_checksums": False}),
        (sky((3, 7, 9)), {"pad_blocks": True}),
    ],
)
def test_any_storage_builds_in_a_small_budget(data, options, cube, save, tmp_path):
    save({"data": data}, **options)
    cube("build", "in.asdf", "out.asdf", "--memory=256KiB")
    with opened(tmp_path / "out.asdf") as file:
        assert_derived(file["derived"], data)
    assert cube("check", "out.asdf").stdout == MATCHES
    assert cube("stats", "out.asdf").stdout == cube("stats", "in.asdf").stdout


@pytest.mark.parametrize("compression", [None, "lz4"])
def test_peak_memory_is_far_below_the_cubes_size(compression, installation, run, save):
    data = np.random.default_rng(0).random((40, 500, 1000))
    path = save({"data": data}, all_array_compression=compression)
    # A child of this process would start with its peak.
    measure = "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[1:])"
    words = ["cube", "build", path, path, "--memory=16MiB", "--no-stats", "--no-mipmaps"]
    report = run(sys.executable, "-Sc", measure, installation.prefix / "bin/asdf", *words).stdout
    assert report.startswith("(0, ")
    assert int(report.split("ru_maxrss=")[1].split(",")[0]) < (16 + 40) * 1024
    path.unlink()


@pytest.mark.parametrize("path", ["stream", "data"])
def test_streamed_block_survives(path, cube, save, tmp_path):
    arrays = {"data": sky((3, 7, 9)), "stream": sky((4, 5, 6), "f8")}
    source = save(arrays | {"stream": asdf.Stream([5, 6], "f8")})
    source.write_bytes(source.read_bytes() + arrays["stream"].tobytes())
    cube("build", "in.asdf", "out.asdf", "--path", path)
    cube("check", "out.asdf", "--path", path)
    with opened(tmp_path / "out.asdf") as file:
        assert_derived(file["derived"], arrays[path])
        for name, array in arrays.items():
            assert_array_equal(file[name], array)


def test_a_value_as_mask_counts_as_not_finite(cube, save, tmp_path):
    data = sky((3, 7, 9), "i8") + 2**60
    source = save({"data": data})
    mask = f"  mask: {data[0, 0, 0]}\n  datatype".encode()
    source.write_bytes(source.read_bytes().replace(b"  datatype", mask))
    cube("build", "in.asdf", "out.asdf")
    report = yaml.safe_load(cube("stats", "out.asdf").stdout)
    assert report["non_finite"] == (data == data[0, 0, 0]).sum()


def test_rebuilding_in_place_keeps_other_cubes_and_the_users_keys(cube, save):
    first, second = sky((3, 7, 140)), sky((4, 5, 6), seed=5)
    path = save({"data": first, "more": {"cube": second}, "derived": {"mine": np.arange(3)}})
    blocks = []
    for array in ("data", "more/cube", "/data", "more/cube"):
        cube("build", path, path, "--path", array)
        blocks.append(path.read_bytes().count(b"\xd3BLK"))
    assert blocks[1] == blocks[2] == blocks[3]
    with opened(path) as file:
        assert_array_equal(file["derived"]["mine"], [0, 1, 2])
        assert_derived(file["derived_2"], first)
        assert_derived(file["derived_3"], second)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("--no-permuted --no-profile-stats", {"mipmaps", "cube", "channel"}),
        ("--no-mipmaps --no-histograms", {"permuted", "cube", "channel", "profile"}),
        ("--no-stats", {"permuted", "mipmaps"}),
        ("--no-stats --no-mipmaps --no-permuted", set()),
    ],
)
def test_each_part_is_optional(options, kept, cube, save, tmp_path):
    save({"data": sky((3, 7, 140))})
    cube("build", "in.asdf", "out.asdf")
    cube("build", "out.asdf", "out.asdf", *options.split())
    with opened(tmp_path / "out.asdf") as file:
        assert set(file["derived"]) - {"layout", "layout_version", "path", "built_from"} == kept
    assert cube("check", "out.asdf").stdout == MATCHES
    report = [cube("stats", name, "--histogram").stdout for name in ("in.asdf", "out.asdf")]
    assert report[0] == report[1]


def set_pixel(file):
    file["data"] = np.array(file["data"])
    file["data"][0, 6, 20] = 1e6


def setting(path, change):
    def edit(file):
        *parents, key = path.split("/")
        node = file.tree
        for parent in parents:
            node = node[parent]
        node[key] = change(node[key])

    return edit


@pytest.mark.parametrize(
    ("edit", "options", "reason"),
    [
        (set_pixel, {}, "(its checksum)"),
        (set_pixel, {"write_checksums": False}, "no checksum"),
        (setting("data", lambda data: data.reshape(7, 3, 140)), {}, "(its shape)"),
        (setting("data", lambda data: data[:].view("i4")), {}, "(its datatype)"),
        (setting("data", lambda data: data[:].view(">f4")), {}, "(its byteorder)"),
        (setting("derived/built_from/strides", lambda old: old[::-1]), {}, "(its strides)"),
        (setting("data", lambda data: masked(data[:])), {}, "(its mask shape)"),
        (setting("derived/permuted", lambda data: data[:, 1:]), {}, "permuted is unusable"),
        (setting("derived/layout_version", lambda _: 2), {}, "layout version 2"),
    ],
)
def test_stale_data_is_not_used(edit, options, reason, cube, save, tmp_path):
    save({"data": sky((3, 7, 140))})
    cube("build", "in.asdf", "out.asdf")
    with opened(tmp_path / "out.asdf") as file:
        edit(file)
        file.write_to(tmp_path / "stale.asdf", **options)
        save({"data": file["data"]}, "plain.asdf")
    for command in (["stats"], ["profile", "-x20", "-y2"]):
        done = cube(*command, "stale.asdf")
        assert reason in done.stderr
        assert done.stdout == cube(*command, "plain.asdf").stdout
    checked = cube("check", "stale.asdf", check=False)
    assert checked.returncode == 1
    assert reason in checked.stdout
    rebuilt = cube("build", "stale.asdf", "stale.asdf", check=False)
    assert (rebuilt.returncode != 0) == ("version" in reason)


def test_derived_data_outlives_a_rewrite_by_python(cube, save, tmp_path):
    save({"data": sky((3, 7, 140))})
    cube("build", "in.asdf", "out.asdf")
    with opened(tmp_path / "out.asdf") as file:
        file["note"] = "edited"
        file.set_array_compression(file["derived"]["permuted"], "zlib")
        file.write_to(tmp_path / "again.asdf")
    assert cube("check", "again.asdf").stdout == MATCHES


@pytest.mark.parametrize(
    "product", ["permuted", "mipmaps/factor_2", "profile/sum", "channel/histogram", "cube/maximum"]
)
def test_check_finds_one_wrong_value(product, cube, save, tmp_path):
    save({"data": sky((3, 7, 140), "i4")})
    cube("build", "in.asdf", "out.asdf")
    with asdf.open(tmp_path / "out.asdf", mode="rw", memmap=True) as file:
        array = file["derived"]
        for key in product.split("/"):
            array = array[key]
        array[(-1,) * len(array.shape)] += 1
    checked = cube("check", "out.asdf", check=False)
    assert checked.returncode == 1
    assert checked.stdout.startswith(f"data: {product}: 1 of ")
    assert checked.stdout.count("\n") == 1


def test_a_failed_build_leaves_the_old_file(cube, save, tmp_path):
    path = save({"data": sky((8, 100, 100))}, all_array_compression="zlib")
    damaged = bytearray(path.read_bytes())
    damaged[5000:5100] = bytes(100)
    path.write_bytes(damaged)
    assert "damaged zlib" in cube("build", path, path, check=False).stderr
    assert path.read_bytes() == damaged
    assert os.listdir(tmp_path) == ["in.asdf"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("build in.asdf out.asdf --path line", "2 to 4 axes"),
        ("build in.asdf out.asdf --path empty", "none empty"),
        ("build in.asdf out.asdf --path complex", "not real numbers"),
        ("build in.asdf out.asdf --path nowhere", "nothing at"),
        ("build in.asdf no/out.asdf", "no/out.asdf: No such file"),
        ("build in.asdf /dev/stdout", "regular file"),
        ("check in.asdf", "no derived data"),
        ("stats in.asdf --channel 3", "no channel 3: the cube has 3"),
        ("stats in.asdf --percentiles 101", "from 0 to 100"),
        ("profile in.asdf -x 1", "-y ROW is needed"),
        ("profile in.asdf -x 1 -y 1 --stokes 1", "no Stokes parameter 1"),
        ("profile in.asdf -x 1 -y 1 --width 9", "does not fit"),
        ("preview in.asdf in.asdf", "would replace the input"),
    ],
)
def test_errors_name_their_cause(words, message, cube, save, tmp_path):
    odd = {"line": np.arange(3), "empty": np.zeros((0, 4)), "complex": np.ones((2, 2), "c8")}
    save({"data": sky((3, 7, 9))} | odd)
    done = cube(*words.split(), check=False)
    assert done.returncode == 1
    assert message in done.stderr
    assert os.listdir(tmp_path) == ["in.asdf"]


@pytest.mark.parametrize("name", ["in.asdf", "out.asdf"])
def test_profiles_statistics_and_previews(name, cube, save, tmp_path):
    data = sky((2, 6, 70, 300))
    save({"data": data})
    cube("build", "in.asdf", "out.asdf")
    values = as_floats(data)

    def profile(*words):
        lines = cube("profile", name, "--stokes=1", *words).stdout.splitlines()
        return np.loadtxt(lines[1:], delimiter=",")[:, 1]

    assert_array_equal(profile("-x200", "-y9").astype("f4"), data[1, :, 9, 200])
    assert_array_equal(profile("--axis=y", "-x20", "-z3").astype("f4"), data[1, 3, :, 20])
    box = np.ma.masked_invalid(values[1, :, 9:12, 200:205]).mean((1, 2)).filled(np.nan)
    assert_allclose(profile("-x200", "-y9", "--width=5", "--height=3"), box)

    plane = values[1, 4]
    words = ["--stokes=1", "-z4"]
    report = yaml.safe_load(cube("stats", name, *words, "--percentiles=0.5,99.5").stdout)
    assert_allclose([report["mean"], report["stddev"]], [np.nanmean(plane), np.nanstd(plane)])
    black, white = report["percentiles"].values()
    assert_array_equal([black, white], np.nanpercentile(plane, [0.5, 99.5]))
    rough = yaml.safe_load(
        cube("stats", name, *words, "--percentiles=0.5,99.5", "--estimate").stdout
    )
    one_bin = (report["max"] - report["min"]) / math.isqrt(plane.size)
    assert_allclose(list(rough["percentiles"].values()), [black, white], atol=one_bin, rtol=0)

    cube("preview", name, "out.png", "--size=100", *words)
    grey, alpha = read_png(tmp_path / "out.png")[::-1].transpose(2, 0, 1)
    level = mipmap(values, 4)[1, 4]
    assert_array_equal(alpha == 255, np.isfinite(level))
    wanted = np.nan_to_num((255 * (level - black) / (white - black)).clip(0, 255))
    assert_allclose(grey, wanted, atol=0.51)


def read_png(path):
    """Decodes 8-bit grey and alpha."""
    png, at, packed = path.read_bytes(), 8, b""
    width, height = struct.unpack(">II", png[16:24])
    while at < len(png):
        size, kind = struct.unpack(">I4s", png[at : at + 8])
        packed += png[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    rows = np.frombuffer(zlib.decompress(packed), "u1").reshape(height, -1).astype(int)
    image = np.zeros((height + 1, 2 * width + 2), int)
    for y, x in np.ndindex(height, 2 * width):
        left, up, corner = image[y + 1, x], image[y, x + 2], image[y, x]
        paeth = min((left, up, corner), key=lambda near: abs(left + up - corner - near))
        guess = (0, left, up, (left + up) // 2, paeth)[rows[y, 0]]
        image[y + 1, x + 2] = (rows[y, x + 1] + guess) % 256
    return image[1:, 2:].reshape(height, width, 2)


def test_fits_comes_back_after_a_build(cube, installation, run, tmp_path):
    hdus = [fits.PrimaryHDU(sky((3, 7, 140))), fits.ImageHDU(sky((4, 5), "u2"))]
    fits.HDUList(hdus).writeto(tmp_path / "in.fits")
    program = installation.prefix / "bin/asdf"
    run(program, "from-fits", "in.fits", "in.asdf", cwd=tmp_path)
    cube("build", "in.asdf", "out.asdf")
    assert run(program, "to-fits", "out.asdf", "out.fits", cwd=tmp_path).stderr == ""
    assert (tmp_path / "out.fits").read_bytes() == (tmp_path / "in.fits").read_bytes()


def test_layout_version_1_keeps_opening(cube, tmp_path):
    shutil.copy(STORED, tmp_path / "old.asdf")
    assert cube("check", "old.asdf").stdout == MATCHES
    with opened(STORED) as file:
        assert file["derived"]["layout_version"] == 1
        assert_derived(file["derived"], np.array(file["data"]))


def test_c_calls(build, cube, save, tmp_path):
    z, y, x = np.indices((5, 20, 300))
    data = (10000 * z + 300 * y + x).astype(">f4")
    data[4, 0, 0] = np.nan
    save({"data": data, "line": np.arange(3)})
    cube("build", "in.asdf", "out.asdf")
    built = (tmp_path / "out.asdf").read_bytes()
    (tmp_path / "stale.asdf").write_bytes(built.replace(b"checksum: md5-", b"checksum: md4-"))
    done = build("cube.c").run("in.asdf", "out.asdf", "stale.asdf", cwd=tmp_path, valgrind=True)
    assert "(its checksum)" in done.stderr
