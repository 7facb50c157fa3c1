"""The C interface on a file at a URL, and on one behind a callback."""

import sys

import asdf
import numpy as np
from conftest import HERE

sys.path.append(str(HERE.parent / "python/tests"))
import servers  # noqa: E402


def test_url_and_callback(build, tmp_path, monkeypatch):
    servers.isolate(monkeypatch, tmp_path)
    data = np.arange(500 * 500, dtype="i4").reshape(500, 500)
    asdf.AsdfFile({"data": data}).write_to(tmp_path / "a.asdf")
    with servers.Server(tmp_path) as server:
        build("remote.c").run(f"{server.url}/a.asdf", "a.asdf", cwd=tmp_path, valgrind=True)
    for name in "from_url.asdf", "from_reader.asdf":
        with asdf.open(tmp_path / name, validate_checksums=True) as copy:
            np.testing.assert_array_equal(copy["data"], data)
