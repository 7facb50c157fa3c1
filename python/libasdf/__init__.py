"""Reads and writes ASDF files through libasdf.

`open` and `write` serve most needs. `ffi` and `lib` are the whole C interface through cffi, and
the modules `libasdf.ctypes` and `libasdf.numba` are there for compiled code.
"""

from ._array import Array
from ._cache import cache_limit, set_cache_limit
from ._file import File, open
from ._library import Error, ffi, lib
from ._pending import Pending
from ._tagged import TaggedDict, TaggedList, TaggedStr
from ._validation import Problem
from ._write import write
from ._writer import Writer
from .cube import Cube
from .table import Column, RaggedColumn, Table
from .wcs import WCS

__version__: str = ffi.string(lib.libasdf_version.version).decode()

__all__ = [
    "WCS",
    "Array",
    "Column",
    "Cube",
    "Error",
    "File",
    "RaggedColumn",
    "Problem",
    "Table",
    "Pending",
    "TaggedDict",
    "TaggedList",
    "TaggedStr",
    "Writer",
    "cache_limit",
    "ffi",
    "lib",
    "open",
    "set_cache_limit",
    "write",
]
