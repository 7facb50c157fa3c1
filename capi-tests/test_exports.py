"""Every function that the library exports is called by a C or C++ test."""

import re

from conftest import COMPILERS, HERE


def test_every_export_is_called(installation, run, tmp_path):
    symbols = run("nm", "-D", "--defined-only", installation.libdir / "libasdf.so").stdout
    uncalled = set(re.findall(r" T (\w+)", symbols))
    assert "asdf_open_file_ex" in uncalled
    flags = ["-c", "-w", f"-I{HERE}", *installation.pkg_config("--cflags")]
    for source in sorted(path for path in HERE.rglob("*") if path.suffix in COMPILERS):
        run(*COMPILERS[source.suffix], *flags, source, "-o", tmp_path / "test.o")
        uncalled -= set(run("nm", "--undefined-only", tmp_path / "test.o").stdout.split())
    assert not uncalled, " ".join(sorted(uncalled))
