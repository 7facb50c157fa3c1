"""An open `asdf_file_t`, shared by a file and its arrays."""

import os
import stat
from typing import Any

from ._library import CONFIG, CData, Error, StrPath, fail, ffi, lib


class Source:
    """The library closes the file when the last user drops this, so never during a read.

    A pickled one opens the file again when it is first used, unless that has changed.
    """

    __slots__ = ("_pointer", "is_released", "is_regular", "path", "stamp")

    def __init__(self, path: StrPath) -> None:
        # Not `abspath`, whose `..` would not follow links.
        name = os.fsdecode(path)
        self.path = name if name.startswith("/") else os.path.join(os.getcwd(), name)
        status = os.stat(path)
        self.stamp = _stamp(status)
        self.is_regular = stat.S_ISREG(status.st_mode)
        self._pointer: CData = self._open()
        # Once its `File` is closed, the user may think the file free to be overwritten.
        self.is_released = False

    def _open(self) -> CData:
        file = lib.asdf_open_file_ex(os.fsencode(self.path), b"r", CONFIG) or fail(self.path)
        file = ffi.gc(file, lib.asdf_close)
        lib.asdf_value_destroy(lib.asdf_get_value(file, b"") or fail(self.path))
        return file

    @property
    def pointer(self) -> CData:
        if self._pointer is None:
            file = self._open()
            if _stamp(os.stat(self.path)) != self.stamp:
                raise Error(f"{self.path}: the file has changed since its array was taken")
            self._pointer = file
        return self._pointer

    def check_unchanged(self) -> None:
        if lib.asdfx_check_unchanged(self.pointer):
            fail(self.path)

    def __getstate__(self) -> tuple[str, tuple[int, ...]]:
        if not self.is_regular:
            raise TypeError(f"{self.path} is not a regular file, so it cannot be opened again")
        return self.path, self.stamp

    def __setstate__(self, state: Any) -> None:
        self.path, self.stamp = state
        self.is_regular, self.is_released, self._pointer = True, True, None


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns
