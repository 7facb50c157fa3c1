"""A user's project builds against a moved copy of the installation, outside the checkout."""

import re
import shutil

import pytest
from conftest import HERE, Installation, Program

CHECKOUT = HERE.parent


@pytest.fixture(scope="module")
def moved(installation, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("moved") / "prefix"
    return Installation(shutil.copytree(installation.prefix, prefix, symlinks=True))


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(HERE / "consumer", tmp_path / "consumer")


@pytest.fixture
def check_program(run):
    def check(program, static):
        assert program.run().stderr.endswith(" read 2.5\n")
        assert ("[libasdf.so.0]" in run("readelf", "--dynamic", program.path).stdout) != static

    return check


@pytest.fixture
def exports(installation, run):
    def symbols(library, which):
        options = [which, "--defined-only", "--format=just-symbols"]
        return set(run("nm", *options, installation.libdir / library).stdout.split())

    return symbols


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(moved, project, check_program, static):
    assert moved.pkg_config("--cflags") == [f"-I{moved.prefix}/include"]
    check_program(moved.build(project / "main.c", project / "main", static=static), static)


def test_cmake(moved, project, check_program, run):
    output = project / "build"
    run("cmake", "-S", project, "-B", output, f"-DCMAKE_PREFIX_PATH={moved.prefix}")
    commands = run("cmake", "--build", output, "--verbose").stdout
    assert f"{moved.prefix}/include" in commands and f"{moved.libdir}/libasdf.a" in commands
    check_program(Program(output / "shared"), static=False)
    check_program(Program(output / "static"), static=True)


def test_both_libraries_export_what_the_headers_declare_and_no_more(installation, exports):
    headers = "".join(path.read_text() for path in installation.prefix.glob("include/**/*.h"))
    names = r"^(?:__extension__ )?ASDF_EXPORT\s[^(;]*?\b((?:asdfx?|libasdf)_\w+)[(;]"
    declared = set(re.findall(names, headers, re.MULTILINE))
    assert "asdf_file_log" in declared
    assert exports("libasdf.so", "--dynamic") == declared
    assert exports("libasdf.a", "--extern-only") == declared


def test_program_comes_with_its_manual_and_completions(installation, run):
    assert "verify-checksums" in run(installation.prefix / "bin/asdf", "--help").stdout
    for pattern in ["man/man1/asdf.1*", "bash*/*/asdf", "zsh/*/_asdf", "fish/*/asdf.fish"]:
        (path,) = (installation.prefix / "share").glob(pattern)
        assert path.stat().st_size > 0


def test_versions_agree(installation):
    (version,) = installation.pkg_config("--modversion")
    assert (CHECKOUT / "debian/changelog").read_text().startswith(f"libasdf ({version})")


@pytest.mark.parametrize("libdir", ["lib64", "/opt/sky/lib64"])
def test_uninstall_undoes_install(run, tmp_path, libdir):
    root = tmp_path / "a root"
    make = ["make", "-C", CHECKOUT, f"DESTDIR={root}", "PREFIX=/opt/sky", f"LIBDIR={libdir}"]
    run(*make, "install")
    description = (root / "opt/sky/lib64/pkgconfig/libasdf.pc").read_text()
    assert description.startswith("prefix=/opt/sky\nlibdir=${prefix}/lib64\n")
    assert (root / "opt/sky/lib64/libasdf.so").is_file()
    assert (root / "opt/sky/include/asdf/asdf.hpp").is_file()

    run(*make, "uninstall")
    assert [path for path in root.rglob("*") if not path.is_dir() or "asdf" in path.name] == []
