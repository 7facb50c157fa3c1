"""Reads an `asdf_ndarray_t` into numpy."""

import ctypes
import operator
from typing import Any, TypeAlias

import numpy as np

from . import _dtype
from ._dtype import CODES, OWN_TYPE, DType
from ._library import PATH, CData, fail, ffi, interruptibly, lib, new_array

NDArray: TypeAlias = np.ndarray[Any, Any]

# These two surround every small read. Keeping the interpreter's lock halves their cost.
_quick = ctypes.PyDLL(PATH)
begin_access, end_access = _quick.asdfx_access_begin, _quick.asdfx_access_end
begin_access.restype = None

# So many elements are read from a plain block before anyone could press a key.
_QUICK = 1 << 10


class Reading:
    """An array of the library, or a view of one. `filename` is for messages."""

    __slots__ = ("dtype", "filename", "is_masked", "pointer", "shape", "stored_dtype")

    def __init__(self, filename: str, make: Any, *arguments: Any) -> None:
        self.filename = filename
        self.pointer = pointer = new_array(filename, make, *arguments)
        self.shape = _dtype.shape_of(pointer) if pointer.shape else (0,)
        self.stored_dtype = _dtype.from_c(pointer.datatype, pointer.byteorder)
        self.dtype = self.stored_dtype.newbyteorder("=")
        self.is_masked: bool = lib.asdfx_ndarray_has_mask(pointer)

    @property
    def address(self) -> Any:
        """`pointer`, as `begin_access` and `end_access` take it."""
        return ctypes.c_void_p.from_param(int(ffi.cast("uintptr_t", self.pointer)))

    def derive(self, make: Any, *arguments: Any) -> "Reading":
        return Reading(self.filename, make, self.pointer, *arguments)

    def field(self, name: str) -> "Reading":
        names = self.dtype.names or ()
        if name not in names:
            raise ValueError(f"no field of name {name!r} among {names}")
        return self.derive(lib.asdfx_ndarray_field_at, names.index(name))

    def block(self, decompress: bool) -> memoryview | None:
        """The block's bytes, which keep it alive; None if they have to be decompressed first."""
        pointer, data, size = self.pointer, ffi.new("void **"), ffi.new("size_t *")
        call = interruptibly if decompress else operator.call
        if call(lib.asdfx_ndarray_bytes, pointer, decompress, data, size):
            fail(self.filename)
        if not data[0]:
            return None
        return memoryview(ffi.buffer(ffi.gc(data[0], lambda _: pointer), size[0])).toreadonly()

    def lend(self) -> NDArray:
        """A read-only numpy view of the elements where they lie."""
        if 0 in self.shape:
            return self.copy()
        pointer, block = self.pointer, self.block(True)
        # Only through `frombuffer` does numpy remember that it must never allow writing.
        raw = np.frombuffer(block or b"", np.uint8)
        strides = ffi.unpack(pointer.strides, pointer.ndim) if pointer.strides else None
        view: NDArray = np.ndarray(self.shape, self.stored_dtype, raw, pointer.offset, strides)
        if not self.is_masked:
            return view
        return np.ma.MaskedArray(view, self.derive(lib.asdfx_ndarray_mask).lend())

    def copy(self, dtype: DType | None = None, shape: tuple[int, ...] | None = None) -> NDArray:
        """The elements as `dtype`: a numeric type, or the own one with other padding."""
        # No memory is taken for a shape that the file cannot back.
        is_plain = self.block(False) is not None
        dtype = self.dtype if dtype is None else dtype
        shape = self.shape if shape is None else shape
        if dtype == self.dtype or dtype in CODES:
            out: NDArray = np.ndarray(shape, dtype)
            read = self._read
        else:
            out, read = np.zeros(shape, dtype), self._read_records
        status = read(out) if is_plain and out.size < _QUICK else interruptibly(read, out)
        if status == lib.ASDF_NDARRAY_ERR_OVERFLOW:
            raise OverflowError(f"{self.filename}: some {self.dtype} values do not fit in {dtype}")
        if status:
            fail(self.filename)
        if not self.is_masked:
            return out
        return np.ma.MaskedArray(out, self.derive(lib.asdfx_ndarray_mask).copy(shape=shape))

    def _read(self, out: NDArray) -> int:
        code, start = CODES.get(out.dtype, OWN_TYPE), ffi.from_buffer(out)
        status: int = lib.asdfx_ndarray_read_into(self.pointer, code, start, out.nbytes)
        if status == lib.ASDF_NDARRAY_ERR_OVERFLOW and self.is_masked:
            zero, target = bytes(out.itemsize), ffi.new("void **", start)
            status = lib.asdfx_ndarray_read_filled(self.pointer, code, zero, target)
        return status

    def _read_records(self, out: NDArray) -> int:
        fields = [(name, *field[:2]) for name, field in (out.dtype.fields or {}).items()]
        own = self.pointer.datatype.fields[0 : len(fields)]
        if any(field.nfields or not field.name for field in own):
            out[...] = np.ma.getdata(self.copy()).reshape(out.shape)
            return 0
        members = [
            (field.name, OWN_TYPE, offset, dtype.itemsize)
            for field, (_, dtype, offset) in zip(own, fields, strict=True)
        ]
        rows, start = self.shape[0] if self.shape else 1, ffi.from_buffer(out)
        status: int = lib.asdfx_ndarray_read_records(
            self.pointer, 0, rows, members, len(members), out.itemsize, start
        )
        return status

    def select(self, key: Any) -> Any:
        """What a field's name or a basic index selects; None for any other key."""
        if isinstance(key, str):
            return self.field(key).copy()
        index = basic_index(self.shape, key)
        if index is None:
            return None
        slices, selected = index
        values = self.derive(lib.asdfx_ndarray_slice, slices, len(slices)).copy(
            None, selected.shape
        )
        return values if isinstance(selected, np.ndarray) else values[()]


_BASIC = {int, slice, type(None), type(...)}


def basic_index(shape: tuple[int, ...], key: Any) -> tuple[list[tuple[int, int, int]], Any] | None:
    """The slices of the leading axes that `key` takes, and a result of the right shape.

    None unless the key is a basic index.
    """
    parts = key if isinstance(key, tuple) else (key,)
    if not all(type(p) in _BASIC or isinstance(p, np.integer) for p in parts):
        return None
    # numpy checks the key, on an array that takes no memory.
    selected = np.ndarray(shape, bool, b"\0", 0, (0,) * len(shape))[key]
    parts = tuple(part for part in parts if part is not None)
    if ... in parts:
        at, skipped = parts.index(...), len(shape) - len(parts) + 1
        parts = (*parts[:at], *[slice(None)] * skipped, *parts[at + 1 :])
    return [_slice(part, length) for part, length in zip(parts, shape, strict=False)], selected


def bounded(shape: tuple[int, ...], key: Any) -> tuple[Any, Any]:
    """A box that holds all that the advanced index `key` takes, and the key within that box."""
    parts = list(key) if isinstance(key, tuple) else [key]
    box = []
    for axis, (part, length) in enumerate(zip(parts, shape, strict=False)):
        if isinstance(part, slice):
            box.append(part)
            parts[axis] = slice(None)
            continue
        indices = np.asarray(part)
        if indices.dtype.kind not in "iu" or not indices.size:
            break
        if not -length <= int(indices.min()) <= int(indices.max()) < length:
            raise IndexError(f"an index is out of bounds for axis {axis} with size {length}")
        indices = indices.astype(np.intp) % length
        box.append(slice(first := int(indices.min()), int(indices.max()) + 1))
        parts[axis] = indices - first
    return (*box, ...), tuple(parts) if box else key


def _slice(part: Any, length: int) -> tuple[int, int, int]:
    """An `asdfx_slice_t`."""
    if not isinstance(part, slice):
        return operator.index(part) % length, 1, 1
    indices = range(length)[part]
    return max(indices.start, 0), len(indices), indices.step if len(indices) > 1 else 1


class Handle(int):
    """Open for as long as it is referred to. A copy is a plain integer."""

    __slots__ = ()

    def __del__(self, close: Any = lib.asdfx_handle_close) -> None:
        close(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


def handle_of(reading: Reading) -> int:
    handle: CData = ffi.new("uint64_t *")
    if lib.asdfx_handle_open(reading.pointer, handle):
        fail(reading.filename)
    return int(handle[0])
