"""Follows `$ref`."""

from typing import Any

from ._inputs import Input
from ._library import CData, c_string, fail, ffi, lib
from ._source import Source
from ._tree import Tree

# Where the library puts the value in the file that it makes for it.
KEY = "resolved"


class Resolved(Input):
    """The file that the library makes of the value at `path`, once that has no references."""

    def __init__(self, source: Source, path: str) -> None:
        self._source, self._path, self.name = source, path, source.path

    def open(self) -> CData:
        out = ffi.new("asdf_value_t **")
        status = lib.asdfx_resolve(self._source.pointer, c_string(self._path.encode()), out)
        if status == lib.ASDF_VALUE_ERR_NOT_FOUND:
            raise KeyError(self._path)
        if status:
            fail(self.name)
        value = out[0]
        return ffi.gc(lib.asdf_value_file(value), lambda _: lib.asdf_value_destroy(value))


def resolve(source: Source, path: str) -> Any:
    return Tree(Source(Resolved(source, path))).get(KEY)
