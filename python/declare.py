"""Compiles the C declarations into a module for cffi, so that no import has to parse them.

Run as a script, it puts that module into the package beside it.
"""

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


if __name__ == "__main__":
    declare(PACKAGE)
