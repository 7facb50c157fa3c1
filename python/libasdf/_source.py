"""An open `asdf_file_t`, shared by a file and its arrays."""

import warnings
from typing import Any

from ._inputs import Input, Openable, Path, input_of
from ._library import CData, Error, fail, lib, taken


class Source:
    """The library closes the file when the last user drops this, so never during a read.

    A pickled one opens the file again when it is first used, unless that has changed.
    """

    __slots__ = ("_pointer", "input", "path", "stamp", "verify")

    def __init__(self, given: Openable | Input, verify: bool = False) -> None:
        self.verify = verify
        self.input: Input = given if isinstance(given, Input) else input_of(given)
        # Unless `is_local`, this is only a name for messages.
        self.path = self.input.name
        self._pointer, self.stamp = self._open()

    def warn_of_versions(self, stacklevel: int) -> None:
        """Warns if the file follows a newer minor version of anything than the library knows."""
        if text := lib.asdfx_version_warnings(self.pointer):
            for line in taken(text, self.path).splitlines():
                warnings.warn(f"{self.path}: {line}", stacklevel=stacklevel + 1)

    @property
    def is_local(self) -> bool:
        return isinstance(self.input, Path)

    def _open(self) -> tuple[CData, object]:
        file = self.input.open()
        if self.verify and lib.asdfx_verify_reads(file):
            fail(self.path)
        lib.asdf_value_destroy(lib.asdf_get_value(file, b"") or fail(self.path))
        return file, self.input.stamp(file)

    @property
    def pointer(self) -> CData:
        if self._pointer is None:
            file, stamp = self._open()
            if stamp != self.stamp:
                raise Error(f"{self.path}: the file has changed since its array was taken")
            self._pointer = file
        return self._pointer

    def check_unchanged(self) -> None:
        if lib.asdfx_check_unchanged(self.pointer):
            fail(self.path)

    def __getstate__(self) -> tuple[Input, object, bool]:
        return self.input, self.stamp, self.verify

    def __setstate__(self, state: Any) -> None:
        self.input, self.stamp, self.verify = state
        self.path, self._pointer = self.input.name, None
