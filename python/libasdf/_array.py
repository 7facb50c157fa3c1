"""The lazy array."""

import math
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ._dtype import CODES, DType, repacked
from ._library import CData, fail, lib
from ._numpy import ActsAsNumpy
from ._reading import Handle, NDArray, Reading, begin_access, bounded, end_access, handle_of
from ._source import Source

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

# From this size on, the library's threads copy faster than numpy does.
LARGE = 2 << 20
# After one slice through the library for this many bytes, a view of the whole is worth making.
BYTES_PER_SLICE = 1 << 20
# Below this size, numpy converts a whole array faster than a call of the library does.
SMALL = 64 << 10


class Array(ActsAsNumpy):
    """An array of a file, read when it is indexed. It stays valid after the file is closed.

    Every read gives a new numpy array in the host's byte order, masked if this one has a mask.
    """

    def __init__(self, source: Source, number: int, fields: tuple[str, ...] = ()) -> None:
        self._source, self._number, self._fields = source, number, fields
        # Small parts are cut by numpy, from a view of the whole, once that is worth having.
        self._view: Any = None
        self._flags: Any = None
        self._address: Any = None
        self._slices_read = 0

    @cached_property
    def _reading(self) -> Reading:
        source = self._source
        reading = Reading(source.path, lib.asdfx_ndarray_of_item, source.pointer, self._number)
        for name in self._fields:
            reading = reading.field(name)
        return reading

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return self._reading.shape

    @cached_property
    def dtype(self) -> DType:
        """The type that reads give: the stored one, in the host's byte order."""
        return self._reading.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    @property
    def masked(self) -> bool:
        """Whether reads give masked arrays."""
        return self._reading.is_masked

    @property
    def mask(self) -> Any:
        """The mask of `read()`."""
        return np.ma.getmask(self[...]) if self.masked else np.ma.nomask

    # What numpy.ma looks for on an object that it converts.
    _mask, _baseclass = mask, np.ndarray

    @property
    def pointer(self) -> CData:
        """The `asdf_ndarray_t *`, for `libasdf.lib`. It is valid as long as it is referred to."""
        self._source.check_unchanged()
        return self._reading.pointer

    @cached_property
    def handle(self) -> int:
        """The integer for `libasdf.numba.read_tile`. It keeps the array readable."""
        self._source.check_unchanged()
        return Handle(handle_of(self._reading))

    def field(self, name: str) -> "Array":
        """One field of each record, as a lazy array."""
        if name not in self._columns:
            self._reading.field(name)
        column = Array(self._source, self._number, (*self._fields, name))
        return self._columns.setdefault(name, column)

    @cached_property
    def _columns(self) -> dict[str, "Array"]:
        return {}

    def __getitem__(self, key: Any) -> Any:
        view = self._view
        if view is None:
            return self._without_view(key)
        address = self._address
        try:
            begin_access(address)
            part = view[key]
            if type(part) is np.ndarray:
                if part.nbytes < LARGE:
                    part = part.astype(self.dtype if self._is_simple else _native(part), "C")
                elif (selected := self._reading.select(key)) is not None:
                    return selected
                else:
                    part = part.astype(_native(part), copy=not part.flags.writeable)
            elif type(part) is np.void:
                part = np.asarray(part).astype(_native(part))[()]
            return part if self._flags is None else self._with_flags(part, key)
        finally:
            if end_access(address):
                fail(self._reading.filename)

    @cached_property
    def _is_simple(self) -> bool:
        """Whether every part has the array's own type."""
        return not self.dtype.names

    def _with_flags(self, part: Any, key: Any) -> Any:
        flags = self._flags[key]
        if isinstance(flags, np.bool_):
            return np.ma.masked if flags else part
        masked = np.ma.MaskedArray(part, np.array(flags))
        return masked if isinstance(flags, np.ndarray) else masked[()]

    def _without_view(self, key: Any) -> Any:
        """Reads only what `key` needs, until that has cost as much as a view of the whole would."""
        reading = self._reading
        self._slices_read += 1
        is_due = self._slices_read * BYTES_PER_SLICE >= self.nbytes
        is_wanted = is_due or not lib.asdfx_ndarray_has_value_mask(reading.pointer)
        if is_wanted and self._has_view(is_due):
            return self[key]
        if (selected := reading.select(key)) is not None:
            return selected
        box, within = bounded(self.shape, key)
        part = reading.select(box)[within]
        is_view = isinstance(part, np.ndarray) and part.base is not None
        return part.copy() if is_view else part

    def read(self, dtype: "DTypeLike | None" = None, aligned: bool = False) -> Any:
        """All elements, as `dtype` if one is given. Values that do not fit raise OverflowError.

        With `aligned`, records are padded as a C compiler pads a struct.
        """
        if dtype is None and not (aligned and self.dtype.names):
            return self[...]
        wanted = self._aligned_dtype if dtype is None else np.dtype(dtype)
        if aligned and dtype is not None:
            wanted = repacked(wanted, True)
        is_small = self.nbytes < SMALL and not self.masked
        if is_small and (dtype is None or np.can_cast(self.dtype, wanted)) and self._has_view(True):
            out = np.zeros(self.shape, wanted)
            try:
                begin_access(self._address)
                out[...] = self._view
            finally:
                if end_access(self._address):
                    fail(self._reading.filename)
            return out
        if self.dtype.kind == "c" and wanted.kind in "iufb":
            raise TypeError(f"cannot read {self.dtype} as {wanted}")
        native = wanted.newbyteorder("=")
        if native == self._aligned_dtype or (native in CODES and self.dtype in CODES):
            return self._reading.copy(native).astype(wanted, copy=False)
        return self[...].astype(wanted)

    @cached_property
    def _aligned_dtype(self) -> DType:
        return repacked(self.dtype, True)

    def _has_view(self, may_decompress: bool) -> bool:
        """Makes the view of the whole, unless that takes more memory than the cache allows."""
        pointer = self._reading.pointer
        if self._view is None and lib.asdfx_ndarray_is_at_hand(pointer, may_decompress):
            self._whole_view()
        return self._view is not None

    def _whole_view(self) -> Any:
        if self._view is None:
            view, self._address = self._reading.lend(), self._reading.address
            # In this order, as another thread may be indexing.
            self._flags, self._view = np.ma.getmask(view) if self.masked else None, np.asarray(view)
        return self._view if self._flags is None else np.ma.MaskedArray(self._view, self._flags)

    def __array__(self, dtype: "DTypeLike | None" = None, copy: bool | None = None) -> NDArray:
        """With `copy=False`, a read-only view of the file's bytes, in their stored order."""
        values: NDArray
        if copy is False:
            if getattr(self._source.input, "borrows_arrays", False):
                raise ValueError("an array of a file with unsaved changes must be copied")
            self._source.check_unchanged()
            values = self._whole_view().view()
        elif dtype is None or np.can_cast(self.dtype, dtype):
            values = self.read(dtype)
        else:
            values = self[...].astype(dtype)
        return values

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def to_dask(self, chunks: Any = "auto") -> Any:
        """A Dask array. Each worker opens the file itself, so it must see the same path."""
        from ._dask import to_dask

        return to_dask(self, chunks, self.masked)

    def copy(self, order: Any = "C") -> Any:
        """All elements, as numpy's `copy` gives them."""
        # `dask.array.from_array` copies its input in case that changes later, and has no way to be
        # told that it cannot.
        if sys._getframe(1).f_globals.get("__name__") == "dask.array.core":
            return self
        return self[...].copy(order)

    def __dask_tokenize__(self) -> object:
        from ._dask import token_of

        return token_of(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Array, (self._source, self._number, self._fields)

    def __deepcopy__(self, memo: object) -> "Array":
        return self

    def __repr__(self) -> str:
        try:
            return f"<libasdf.Array {self.shape} {self.dtype}{', masked' * self.masked}>"
        except (OSError, ValueError) as error:
            return f"<libasdf.Array that cannot be read: {error}>"


def _native(part: Any) -> DType:
    dtype: DType = part.dtype.newbyteorder("=")
    return dtype
