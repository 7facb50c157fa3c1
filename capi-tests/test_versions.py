"""Versions of the format, the standard and tags, against Python asdf with warnings as errors."""

import asdf
import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import EarthLocation
from astropy.modeling.models import Shift
from astropy.time import Time
from binding import File, Refused, ffi
from samples import document, python_tree

STANDARDS = [f"1.{minor}.0" for minor in range(7)]
PLACE = EarthLocation.from_geodetic(-70.7366, -30.2407, 2715.5)
CLEAN = document("a: !array [1, 2]")


def written(path, standard, **tree):
    asdf.AsdfFile(tree, version=standard).write_to(path)
    return path


def assert_same_time(got, wanted):
    assert (got.format, got.scale) == (wanted.format, wanted.scale)
    assert abs(got - wanted) < 1 * u.us
    assert u.allclose(u.Quantity(got.location.geocentric), u.Quantity(PLACE.geocentric))


@pytest.mark.parametrize(
    ("old", "what"),
    [
        (b"#ASDF 1.0.0", "the ASDF format"),
        (b"STANDARD 1.6.0", "the ASDF standard"),
        (b"ndarray-1.1.0", "the tag core/ndarray"),
        (b"asdf-1.1.0", "the tag core/asdf"),
    ],
)
def test_a_newer_major_is_refused_and_a_newer_minor_kept(program, tmp_path, old, what):
    major, minor = old[:-5] + b"2.0.0", old[:-5] + b"1.9.0"
    (tmp_path / "a.asdf").write_bytes(content := CLEAN.replace(old, major))
    assert f"version 2.0.0 of {what}" in program("set", "a.asdf", "b", "1", status=1).stderr
    with pytest.raises(Refused, match=f"version 2.0.0 of {what}"):
        File(content).array("a")

    (tmp_path / "a.asdf").write_bytes(CLEAN.replace(old, minor))
    assert f"version 1.9.0 of {what} is newer" in program("set", "a.asdf", "b", "1").stderr
    assert minor in (tmp_path / "a.asdf").read_bytes()


def test_a_type_whose_name_starts_like_a_core_one_is_no_version_of_it(program, tmp_path):
    (tmp_path / "a.asdf").write_bytes(document("a: !core/ndarray-chunk-2.0.0 {b: 1}"))
    done = program("get", "a.asdf", "a/b")
    assert (done.stdout, done.stderr) == ("1\n", "")


def test_a_file_that_names_no_standard_follows_the_first(tmp_path):
    content = written(tmp_path / "a.asdf", "1.0.0", a=np.arange(3)).read_bytes()
    file = File(content.replace(b"#ASDF_STANDARD 1.0.0\n", b"")).set("b", np.arange(2))
    tree = python_tree(file.save(tmp_path / "b.asdf"))
    assert (tree["a"].tolist(), tree["b"].tolist()) == ([0, 1, 2], [0, 1])


@pytest.mark.parametrize("standard", STANDARDS)
def test_times_and_history_suit_each_standard(build, tmp_path, standard):
    path = written(tmp_path / "a.asdf", standard, own=1)
    place = [part.value for part in PLACE.geodetic]
    words = ["60000.5", "mjd", "tt", *place, "1700000000.25", "unix_tai", "tai", *place]
    build("times.c").run("write", path, *words)
    file, meta = File(path), ffi.new("asdf_meta_t **")
    file.check(file.lib.asdf_history_entry_add(file.handle, b"first"))
    file.check(file.lib.asdf_get_meta(file.handle, b"/", meta))
    file.check(file.lib.asdf_set_meta(file.handle, b"/", meta[0]))
    file.lib.asdf_meta_destroy(meta[0])
    mjd, unix_tai = python_tree(file.save(path))["times"]
    assert_same_time(mjd, Time(60000.5, format="mjd", scale="tt"))
    assert_same_time(unix_tai, Time(1700000000.25, format="unix_tai"))
    with asdf.open(path) as saved:
        assert saved.version_string == standard
        assert [entry["description"] for entry in saved.get_history_entries()] == ["first"]


@pytest.mark.parametrize("target", ["1.0.0", "1.1.0", "1.2.0", "1.5.0", "1.6.0"])
@pytest.mark.parametrize("source", ["1.0.0", "1.5.0", "1.6.0"])
def test_a_copied_subtree_suits_its_new_file(tmp_path, source, target):
    time = Time(60000.5, format="mjd", location=PLACE)
    part = {"time": time, "array": np.arange(3)}
    if source > "1.0.0":
        part |= {"length": [1, 2] * u.m, "huge": asdf.IntegerType(2**80)}
    origin = File(written(tmp_path / "a.asdf", source, part=part))
    file = File(written(tmp_path / "b.asdf", target, own=time)).take("part", origin, "part")
    tree = python_tree(file.save(tmp_path / "c.asdf"))
    assert_same_time(tree["own"], time)
    assert_same_time(tree["part"].pop("time"), part.pop("time"))
    assert all(np.all(tree["part"][key] == value) for key, value in part.items())


@pytest.mark.parametrize("target", ["1.5.0", "1.6.0"])
@pytest.mark.parametrize("source", ["1.5.0", "1.6.0"])
def test_a_copied_subtree_brings_the_records_of_its_extensions(tmp_path, source, target):
    def extensions(path):
        return [it["extension_uri"] for it in python_tree(path)["history"]["extensions"]]

    path = written(tmp_path / "a.asdf", source, model=Shift(2), plain=[1])
    assert "history" not in python_tree(File().take("a", File(path), "plain").save(tmp_path / "b"))
    file = File(written(tmp_path / "own.asdf", target, own=np.arange(2)))
    file.take("a", File(path), "model").take("b", File(path), "model")
    assert python_tree(file.save(tmp_path / "b"))["b"](1) == 3
    transforms = [uri for uri in extensions(path) if "transform" in uri]
    assert (
        transforms
        and [uri for uri in extensions(tmp_path / "b") if "transform" in uri] == transforms
    )
