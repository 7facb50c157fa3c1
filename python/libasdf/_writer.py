"""Writes a file whose large arrays are given tile by tile."""

import operator
import threading
from collections.abc import Mapping
from types import TracebackType
from typing import Any

import numpy as np

from . import _dtype
from ._draft import Draft
from ._inputs import output_name
from ._library import CData, StrPath, c_string, fail, ffi, interruptibly, lib
from ._ndarrays import as_plain, is_plain


class Writer:
    """Writes `tree` to `path`, and takes the elements of each `Pending` array in it afterwards.

    `writer["data"][0:64, 0:64] = tile` gives some. Tiles may come in any order, from any threads,
    and memory does not grow with the arrays. The path changes only when the `with` block ends, or
    at `finish`, and only if each element was given once.
    """

    def __init__(
        self, path: StrPath, tree: Mapping[Any, Any], compression: str | None = "input"
    ) -> None:
        self._begin(Draft(path, getattr(tree, "_whole_tree", tree), compression))

    @classmethod
    def _of(cls, draft: Draft) -> "Writer":
        writer = cls.__new__(cls)
        writer._begin(draft)
        return writer

    def _begin(self, draft: Draft) -> None:
        self._draft, self._lock = draft, threading.Lock()
        self._targets: dict[int | str, Target] = {}
        for place, value in draft.flat.pending.items():
            keys = draft.flat.keys_to(place)
            target = Target(self, "/".join(map(_step, keys)), value)
            self._targets[id(value)] = self._targets["/".join(map(str, keys))] = target
        filename = output_name(draft.path)
        pointer = interruptibly(lib.asdfx_writer_open, draft.pointer, filename) or fail(draft.path)
        self._pointer: CData | None = ffi.gc(pointer, lib.asdfx_writer_abort)

    def __getitem__(self, array: Any) -> "Target":
        """What takes the tiles of a pending array, which is given itself or by its path."""
        target = self._targets.get(array.strip("/") if isinstance(array, str) else id(array))
        if target is None:
            raise KeyError(f"{array!r} is not a pending array of this writer")
        return target

    def _put(self, path: str, origin: list[int], values: Any) -> None:
        data = ffi.from_buffer(values.reshape(-1).view(np.uint8))
        tile = c_string(path.encode()), origin or [0], values.shape or [0], data, values.nbytes
        # The library takes tiles in turn anyway, and `finish` must not free it under one.
        with self._lock:
            if interruptibly(lib.asdfx_writer_write_tile, self._open_pointer(), *tile):
                fail(self._draft.path)

    def _open_pointer(self) -> CData:
        if self._pointer is None:
            raise ValueError("the writer has ended")
        return self._pointer

    def finish(self) -> None:
        """Puts the file in place."""
        with self._lock:
            pointer, self._pointer = self._open_pointer(), None
            ffi.gc(pointer, None)
            try:
                if interruptibly(lib.asdfx_writer_finish, pointer):
                    fail(self._draft.path)
            finally:
                self._draft.close()

    def abort(self) -> None:
        """Leaves the path as it was, unless the writer has finished."""
        with self._lock:
            if self._pointer is not None:
                ffi.release(self._pointer)
                self._pointer = None
                self._draft.close()

    def __enter__(self) -> "Writer":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if kind is None and self._pointer is not None:
            self.finish()
        self.abort()


class Target:
    """A pending array of a writer. It takes assignments to indices and to slices without a step."""

    def __init__(self, writer: Writer, path: str, declared: Any) -> None:
        self._writer, self._path = writer, path
        self.shape: tuple[int, ...] = tuple(declared.shape)
        self.dtype = _dtype.repacked(declared.dtype, False)
        self._has_mask = np.ma.isMaskedArray(getattr(declared, "_meta", None))

    def __setitem__(self, key: Any, values: Any) -> None:
        origin, shape, kept = self._tile(key)
        if isinstance(values, np.ndarray) and not is_plain(values):
            values = as_plain(values)
        elif hasattr(values, "__array__") and not isinstance(values, np.generic):
            values = np.asanyarray(values)
        if np.ma.is_masked(values) and not self._has_mask:
            raise TypeError("the pending array has no mask, so that of the values would be lost")
        tile = np.ma.getdata(values) if isinstance(values, np.ndarray) else values
        self._writer._put(self._path, origin, _filled(kept, self.dtype, tile).reshape(shape))
        if self._has_mask:
            mask = _filled(kept, np.dtype(bool), np.ma.getmask(values))
            self._writer._put(f"{self._path}/mask", origin, mask.reshape(shape))

    def _tile(self, key: Any) -> tuple[list[int], list[int], tuple[int, ...]]:
        """The origin and the shape that `key` selects, and that shape without the indexed axes."""
        keys = list(key) if isinstance(key, tuple) else [key]
        rest = next((place for place, it in enumerate(keys) if it is ...), len(keys))
        del keys[rest : rest + 1]
        if len(keys) > len(self.shape):
            raise IndexError(f"too many indices for an array of shape {self.shape}")
        keys[rest:rest] = [slice(None)] * (len(self.shape) - len(keys))
        origin, shape, kept = [], [], []
        for part, length in zip(keys, self.shape, strict=True):
            if isinstance(part, slice):
                if part.step not in (None, 1):
                    raise IndexError("a tile has no step")
                run = range(length)[part]
                kept.append(len(run))
            else:
                start = range(length)[operator.index(part)]
                run = range(start, start + 1)
            origin.append(run.start)
            shape.append(len(run))
        return origin, shape, tuple(kept)


def _filled(shape: tuple[int, ...], dtype: Any, values: Any) -> Any:
    """A packed array with `values` assigned to it, or `values` if it is one."""
    if isinstance(values, np.ndarray) and (values.shape, values.dtype) == (shape, dtype):
        return np.ascontiguousarray(values)
    tile = np.empty(shape, dtype)
    tile[...] = values
    return tile


def _step(key: Any) -> str:
    """A key or an index as a step of the library's paths."""
    if not isinstance(key, str):
        return str(key).lower()
    return f'"{key}"' if "'/" in key else f"'{key}'"
