"""asdf.hpp, on files that Python asdf writes and then reads."""

import sys

import asdf
import astropy.units as u
import numpy as np
from conftest import HERE

sys.path.append(str(HERE.parent / "python/tests"))
import servers  # noqa: E402

ROMAN = HERE.parent / "examples/roman_l2.asdf"


def test_wrapper(build, tmp_path, monkeypatch):
    servers.isolate(monkeypatch, tmp_path)
    meta = {"count": 300, "flag": True, "gain": 1.5, "list": [1, 2, 3], "name": "NGC 1300"}
    tree = {
        "meta": meta | {"none": None},
        "image": np.arange(600, dtype=">i2").reshape(20, 30),
        "masked": np.ma.array([1.0, 2, 3], mask=[0, 1, 0]),
        "stars": np.array([("Deneb", 0.5), ("Véga", 2)], [("name", "U5"), ("flux", "f8")]),
    }
    asdf.AsdfFile(tree).write_to(tmp_path / "a.asdf")
    program = build("wrapper.cpp", "-Wshadow", "-Wconversion")
    with servers.Server(tmp_path) as server:
        done = program.run("a.asdf", f"{server.url}/a.asdf", ROMAN, cwd=tmp_path, valgrind=True)

    with asdf.open(tmp_path / "written.asdf", validate_checksums=True) as file:
        assert file["a"] == {
            "text": "é",
            "rest": [["x"], []],
            "flags": [True, False],
            "none": None,
            "least": -(2**62),
            "most": 2**62,
            "real": 0.1,
        }
        assert file["edited"] is True
        assert file["copied"][:].tolist() == [1, None, 3]
        assert file["row"][:].tolist() == [[30, 31, 32]]
        assert file["grid"][:].tolist() == file["again"][:].tolist() == [[1 + 2j], [3 + 4j]]
        assert file.get_array_compression(file["grid"]) == "zlib"
        assert file["empty"].shape == (0,)
        assert all(file["speed"] == [3, 4] * u.km / u.s)
        assert file["table"]["id"].tolist() == [7, 8]
        assert all(file["table"]["flux"] == [1, 2] * u.Jy)

    options = {"ignore_unrecognized_tag": True, "ignore_missing_extensions": True}
    with asdf.open(ROMAN, **options) as whole, asdf.open(tmp_path / "one.asdf", **options) as stamp:
        printed = [float(word) for word in done.stdout.split()]
        np.testing.assert_allclose(printed, whole["roman"]["meta"]["wcs"](20, 30), rtol=1e-12)
        np.testing.assert_array_equal(stamp["roman"]["data"], whole["roman"]["data"][28:33, 18:23])
