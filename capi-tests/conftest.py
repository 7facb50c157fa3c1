"""Builds and runs C and C++ programs against the installation that ASDF_PREFIX names."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

HERE = Path(__file__).parent
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = {
    ".c": [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", *WARNINGS],
    ".cpp": [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++17", *WARNINGS],
}
VALGRIND = [
    "valgrind",
    "--quiet",
    "--error-exitcode=99",
    "--leak-check=full",
    "--show-leak-kinds=definite,indirect,possible",
    "--errors-for-leak-kinds=definite,indirect,possible",
]


def run_command(*command, env=None, check=True, **options):
    """Runs a command with `env` added, and fails the test with its output unless it succeeds."""
    words = [str(word) for word in command]
    added = {name: str(value) for name, value in (env or {}).items()}
    options = {"capture_output": True, "text": True, "timeout": 900} | options
    done = subprocess.run(words, env=os.environ | added, check=False, **options)
    if check and done.returncode:
        pytest.fail(f"{shlex.join(words)} gave {done.returncode}\n{done.stdout}\n{done.stderr}")
    return done


@dataclass
class Program:
    path: Path

    def __fspath__(self):
        return str(self.path)

    def run(self, *arguments, valgrind=False, **options):
        """Takes the options of `run_command`. Under valgrind, a bad access or a leak fails."""
        options.setdefault("cwd", self.path.parent)
        return run_command(*(VALGRIND if valgrind else []), self.path, *arguments, **options)


@dataclass
class Installation:
    prefix: Path

    @property
    def libdir(self):
        (library,) = [*self.prefix.glob("lib*/libasdf.so"), *self.prefix.glob("lib/*/libasdf.so")]
        return library.parent

    def pkg_config(self, *options):
        here = f"--define-variable=prefix={self.prefix}"
        env = {"PKG_CONFIG_PATH": self.libdir / "pkgconfig"}
        return shlex.split(run_command("pkg-config", here, *options, "libasdf", env=env).stdout)

    def build(self, source, output, *flags, static=False):
        """Compiles and links `source`, as C11 or C++17 by its suffix. Warnings are errors."""
        if static:
            library = ["-static", *self.pkg_config("--cflags", "--libs", "--static")]
        else:
            library = [*self.pkg_config("--cflags", "--libs"), f"-Wl,-rpath,{self.libdir}"]
        compiler = COMPILERS[source.suffix]
        run_command(*compiler, "-g", f"-I{HERE}", source, "-o", output, *flags, *library, "-lm")
        return Program(output)


@pytest.fixture(scope="session")
def run():
    """`run_command`, for tests that start other tools."""
    return run_command


@pytest.fixture(scope="session")
def installation():
    if "ASDF_PREFIX" not in os.environ:
        pytest.exit("set ASDF_PREFIX to an installation of libasdf, or use `make test`", 1)
    return Installation(Path(os.environ["ASDF_PREFIX"]).resolve())


@pytest.fixture
def program(installation, tmp_path):
    """`program(*arguments, status=0)` runs `asdf` in `tmp_path`, and checks its exit status."""

    def call(*arguments, status=0, **options):
        path = installation.prefix / "bin/asdf"
        done = run_command(path, *arguments, check=False, cwd=tmp_path, timeout=60, **options)
        allowed = status if isinstance(status, tuple) else (status,)
        assert done.returncode in allowed, (arguments, done.stdout, done.stderr)
        return done

    return call


@pytest.fixture(scope="session")
def build(installation, tmp_path_factory):
    """`build(source, *flags)` gives a `Program`, and compiles each only once.

    A relative source is in this folder. The flags `-shared -fPIC` make a shared object instead.
    """
    built = {}

    def build_once(source, *flags):
        source = HERE / source
        if (source, flags) not in built:
            output = tmp_path_factory.mktemp(source.stem) / source.stem
            built[source, flags] = installation.build(source, output, *flags)
        return built[source, flags]

    return build_once
