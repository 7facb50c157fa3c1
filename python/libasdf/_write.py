"""Writes a tree of Python values and arrays."""

import binascii
import datetime
import os
from collections import OrderedDict
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from . import _dtype
from ._array import Array
from ._library import CONFIG, ITEM, CData, StrPath, c_string, fail, ffi, lib, new_array
from ._tagged import BINARY, ORDERED, SET, TaggedDict, TaggedList, TaggedStr
from ._values import FLOAT, INTEGER, MAPPING, SEQUENCE, STRING

COMPRESSIONS = (None, "input", "zlib", "bzp2", "lz4", "zstd")


def write(path: StrPath, tree: Mapping[Any, Any], compression: str | None = "input") -> None:
    """Writes `tree` to `path`, all or nothing.

    `compression` is "zlib", "bzp2", "lz4", "zstd" or None. By default an array from a file keeps
    its own, and a numpy array has none.
    """
    if not isinstance(tree, Mapping):
        raise TypeError(f"the tree must be a mapping, not {type(tree).__name__}")
    if compression not in COMPRESSIONS:
        raise ValueError(f"compression must be one of {COMPRESSIONS}, not {compression!r}")
    filename = c_string(os.fsencode(path))
    flat = Flattening(dict(tree) if isinstance(tree, OrderedDict) else tree)
    if compression != "input":
        for array in flat.arrays:
            lib.asdf_ndarray_compression_set(array, (compression or "").encode())
    items, text = ffi.from_buffer("asdfx_item_t[]", flat.items), ffi.from_buffer(flat.text)
    listed = ffi.new("asdfx_flat_t *", (items, len(items), text, len(text)))
    file = lib.asdf_open_mem_ex(ffi.NULL, 0, CONFIG) or fail(path)
    try:
        if lib.asdfx_unflatten(file, b"", listed, flat.arrays, len(flat.arrays)):
            fail(path)
        if lib.asdf_write_to_file(file, filename):
            fail(path)
    finally:
        lib.asdf_close(file)


class Flattening:
    """A tree as the library's flat list. It keeps alive all that the list's arrays borrow."""

    def __init__(self, tree: Any) -> None:
        self.items, self.text = bytearray(), bytearray(1)
        self.arrays: list[CData] = []
        self._values = [tree]
        self._places: dict[int, int] = {}
        self._keep: list[Any] = []
        items, text, pack = self.items, self.text, ITEM.pack
        # The list grows as containers add their children.
        for place, value in enumerate(self._values):
            kind = type(value)
            try:
                if kind is str:
                    encoded = value.encode()
                    items += pack(STRING, 0, len(encoded), len(text), 0, 0)
                    text += encoded
                elif kind is float:
                    items += pack(FLOAT, 0, 0, 0, value, 0)
                else:
                    items += self._item(value, place)
            except (TypeError, UnicodeError) as error:
                cause = TypeError if isinstance(error, TypeError) else ValueError
                raise cause(f"cannot write {self._path(place)}: {error}") from None

    def _item(self, value: Any, place: int) -> bytes:
        if isinstance(value, _SCALARS) or value is None:
            return self._scalar(value)
        if (first := self._places.setdefault(id(value), place)) != place:
            return _item(lib.ASDFX_KIND_ALIAS, first)
        if isinstance(value, Array | np.ndarray | np.void):
            self.arrays.append(self._array(value))
            return _item(lib.ASDFX_KIND_NDARRAY, len(self.arrays) - 1)
        tag = value.tag if isinstance(value, TaggedDict | TaggedList) else ""
        if isinstance(value, OrderedDict):
            tag, value = ORDERED, [{key: child} for key, child in value.items()]
        elif isinstance(value, Set):
            tag, value = SET, dict.fromkeys(value)
        start = len(self._values)
        if isinstance(value, list | tuple):
            kind = SEQUENCE
            self._values += value
        elif isinstance(value, Mapping):
            kind = MAPPING
            for entry in value.items():
                if not isinstance(entry[0], _SCALARS) and entry[0] is not None:
                    raise TypeError(f"the key {entry[0]!r} is not a string, a number or a boolean")
                self._values += entry
        else:
            raise TypeError(f"ASDF has no values of type {type(value).__name__}")
        return _item(kind, start, len(self._values) - start, self._tag(tag))

    def _scalar(self, value: Any) -> bytes:
        if isinstance(value, np.timedelta64):
            raise TypeError("ASDF has no values of type timedelta64")
        if isinstance(value, bool | np.bool_):
            return _item(lib.ASDFX_KIND_BOOL, int(value))
        if isinstance(value, int | np.integer):
            if -(2**63) <= int(value) < 2**63:
                return _item(INTEGER, int(value))
            return self._string(lib.ASDFX_KIND_BIG_INTEGER, hex(value))
        if isinstance(value, float | np.floating):
            return ITEM.pack(FLOAT, 0, 0, 0, value, 0)
        if isinstance(value, complex | np.complexfloating):
            return ITEM.pack(lib.ASDFX_KIND_COMPLEX, 0, 0, 0, value.real, value.imag)
        if isinstance(value, str):
            return self._string(STRING, value, value.tag if isinstance(value, TaggedStr) else "")
        if isinstance(value, bytes):
            return self._string(STRING, binascii.b2a_base64(value, newline=False).decode(), BINARY)
        if isinstance(value, datetime.date):
            return self._string(lib.ASDFX_KIND_TIMESTAMP, value.isoformat())
        return _item(lib.ASDFX_KIND_NULL, 0)

    def _string(self, kind: int, value: str, tag: str = "") -> bytes:
        start = len(self.text)
        self.text += value.encode()
        return _item(kind, start, len(self.text) - start, self._tag(tag))

    def _tag(self, tag: str) -> int:
        if not tag:
            return 0
        start = len(self.text)
        self.text += c_string(tag.encode()) + b"\0"
        return start

    def _array(self, value: Any) -> CData:
        if isinstance(value, Array):
            # A view, so that the choice of compression does not stay with the array.
            return new_array(None, lib.asdfx_ndarray_slice, value.pointer, ffi.NULL, 0)
        if getattr(value, "unit", None) is not None:
            raise TypeError(f"the unit of this {type(value).__name__} would be lost")
        array = self._borrow(np.asarray(value))
        if not isinstance(value, np.ma.MaskedArray):
            return array
        mask = self._borrow(np.ma.getmaskarray(value))
        return new_array(None, lib.asdfx_ndarray_with_mask, array, mask)

    def _borrow(self, values: Any) -> CData:
        """The array over numpy's own buffer, or over a copy if that has gaps."""
        packed = _dtype.repacked(values.dtype, False)
        if packed != values.dtype or not values.flags.forc:
            values = values.astype(packed, "C")
        datatype = _dtype.to_c(packed, self._keep)
        shape = ffi.new("uint64_t[]", values.shape or 1)
        strides = ffi.NULL if values.flags.c_contiguous else ffi.new("int64_t[]", values.strides)
        fields = {"ndim": values.ndim, "shape": shape, "strides": strides, "datatype": datatype}
        struct = ffi.new("asdf_ndarray_t *", fields | {"byteorder": datatype["byteorder"]})
        self._keep += values, shape, strides
        start = ffi.from_buffer(values.T if strides else values)
        if lib.asdfx_ndarray_borrow(struct, start, values.nbytes):
            fail(None)
        self._keep.append(ffi.gc(struct, lib.asdf_ndarray_data_dealloc))
        return struct

    def _path(self, place: int) -> str:
        """Where in the tree the value at `place` stands."""
        steps = []
        items = list(enumerate(ITEM.iter_unpack(bytes(self.items))))
        for parent, (kind, _, size, start, _, _) in reversed(items):
            if kind in (MAPPING, SEQUENCE) and start <= place < start + size:
                index = place - start
                steps.append(self._values[place - index % 2] if kind == MAPPING else index)
                place = parent
        return repr("/".join(map(str, reversed(steps)))) if steps else "the tree"


_SCALARS = (str, int, float, complex, bytes, datetime.date, np.number, np.bool_)


def _item(kind: int, integer: int, size: int = 0, tag: int = 0) -> bytes:
    return ITEM.pack(kind, tag, size, integer, 0, 0)
