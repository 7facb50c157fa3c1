"""An open file."""

from collections.abc import Iterator, Mapping
from typing import Any

from ._array import Array
from ._library import CData, StrPath, c_string, fail, ffi, lib
from ._source import Source
from ._values import values_of
from .cube import Cube


def open(path: StrPath) -> "File":
    """Opens an ASDF file for reading."""
    return File(path)


class File(Mapping[Any, Any]):
    """Maps paths such as `meta/exposure/0` to values and lazy arrays. Threads may share it."""

    _source: Source | None = None

    def __init__(self, path: StrPath) -> None:
        self._source = Source(path)
        self.path = self._source.path
        self._values: dict[str, Any] = {}
        self._arrays: dict[int, Array] = {}

    def close(self) -> None:
        """Ends the use of the file. Values and arrays that were taken from it stay valid."""
        source, self._source, self._values, self._arrays = self._source, None, {}, {}
        if source:
            source.is_released = True

    __del__ = close

    def __enter__(self) -> "File":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def closed(self) -> bool:
        return self._source is None

    @property
    def tree(self) -> Any:
        """The whole tree."""
        return self[""]

    @property
    def pointer(self) -> CData:
        """The `asdf_file_t *`, for `libasdf.lib`. It is valid for as long as it is referred to."""
        return self._open_source().pointer

    def _open_source(self) -> Source:
        source = self._source
        if source is None:
            raise ValueError(f"{self.path}: the file is closed")
        return source

    def __getitem__(self, path: str) -> Any:
        values = self._values
        if path in values:
            return values[path]
        arrays, source = self._arrays, self._open_source()
        out = ffi.new("asdfx_flat_t **")
        if status := lib.asdfx_flatten(source.pointer, _encoded(path), out):
            if status != lib.ASDF_VALUE_ERR_NOT_FOUND:
                fail(self.path)
            # A key such as `flux[0]` is no path.
            if isinstance(self.tree, dict) and path in self.tree:
                return self.tree[path]
            raise KeyError(path)
        try:
            value = values_of(out[0], lambda n: arrays.setdefault(n, Array(source, n)))
        finally:
            lib.asdf_free(out[0])
        return values.setdefault(path, value)

    def cube(self, path: str = "data") -> Cube:
        """The array at `path` as an image cube, which uses the data from `asdf cube build`."""
        return Cube(self._open_source(), path)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tree)

    def __len__(self) -> int:
        return len(self.tree)

    def items(self) -> Any:
        return self.tree.items()

    def values(self) -> Any:
        return self.tree.values()

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<libasdf.File {self.path!r}{', closed' * self.closed}>"


def _encoded(path: object) -> bytes:
    return c_string(str(path).encode())
