"""Compiles the C declarations into a module for cffi, so that no import has to parse them.

Run as a script, it puts that module into the package beside it, and says there what an
installation would tell Python asdf and xarray.
"""

import tomllib
from pathlib import Path

import cffi

PACKAGE = Path(__file__).parent / "libasdf"
MODULE = "_declarations"


def declare(folder: Path) -> Path:
    ffi = cffi.FFI()
    ffi.cdef((PACKAGE / "_interface.h").read_text())
    ffi.set_source(MODULE, None)
    path = folder / f"{MODULE}.py"
    ffi.emit_python_code(str(path))
    return path


def advertise() -> None:
    """Gives the package in the checkout its entry points."""
    root, folder = PACKAGE.parents[1], PACKAGE.with_name("libasdf.egg-info")
    groups = tomllib.loads((root / "pyproject.toml").read_text())["project"]["entry-points"]
    version = tomllib.loads((root / "Cargo.toml").read_text())["package"]["version"]
    folder.mkdir(exist_ok=True)
    (folder / "PKG-INFO").write_text(f"Metadata-Version: 2.1\nName: libasdf\nVersion: {version}\n")
    entries = (f"[{group}]\nlibasdf = {names['libasdf']}\n" for group, names in groups.items())
    (folder / "entry_points.txt").write_text("".join(entries))


if __name__ == "__main__":
    declare(PACKAGE)
    advertise()
