"""Hands numpy's arrays to the library, with all that they mean or not at all."""

import sys
from typing import Any

import numpy as np

from . import _dtype
from ._array import Array
from ._library import CData, fail, ffi, lib, new_array

# Subclasses that change how an array is used, not what its elements are.
_PLAIN_MODULES = (
    "numpy",
    "numpy.rec",
    "numpy.char",
    "numpy.ma",
    "numpy.ma.core",
    "numpy.ma.mrecords",
)


def is_plain(value: Any) -> bool:
    """Whether the value is an array that its dtype, its elements and numpy's mask describe."""
    return isinstance(value, np.ndarray | np.void) and type(value).__module__ in _PLAIN_MODULES


def is_instance(value: Any, module: str, name: str) -> bool:
    """Imports nothing: without the module there can be no such value."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def as_plain(value: Any) -> Any:
    """The plain array that means what this one of a subclass does, if there is one."""
    if is_instance(value, "astropy.utils.masked", "Masked") and is_plain(value.unmasked):
        return np.ma.MaskedArray(value.unmasked, value.mask)
    if is_instance(value, "astropy.io.fits", "FITS_rec"):
        if any(column.unit or column.null is not None for column in value.columns):
            raise TypeError(
                "the units or nulls of this FITS_rec would be lost; write what Table.read gives"
            )
        # Only a column that is taken by name has its scale, its offset and its truth values.
        columns = {name: np.asarray(value[name]) for name in value.names}
        fields = [(name, it.dtype, it.shape[value.ndim :]) for name, it in columns.items()]
        records = np.empty(value.shape, fields)
        for name, column in columns.items():
            records[name] = column
        return records
    lost = "unit" if getattr(value, "unit", None) is not None else "meaning"
    raise TypeError(
        f"the {lost} of this {type(value).__name__} would be lost, as no converter of Python asdf "
        "is installed for it; np.asarray() gives its bare elements"
    )


def compression_of(array: Array) -> str | None:
    """The name of the compressor of its block, if it can be read."""
    try:
        block = lib.asdf_ndarray_block(array.pointer)
    except (OSError, ValueError):
        return None
    name = lib.asdf_block_compression(block) if block else None
    return ffi.string(name).decode(errors="replace") if name else None


class Lender:
    """Makes the library's arrays, and keeps alive all that they borrow."""

    def __init__(self) -> None:
        self._keep: list[Any] = []

    def lend(self, value: Any) -> CData:
        if isinstance(value, Array):
            # A view, so that the choice of compression does not stay with the array.
            return new_array(None, lib.asdfx_ndarray_slice, value.pointer, ffi.NULL, 0)
        array = self._borrow(np.asarray(value))
        if not isinstance(value, np.ma.MaskedArray):
            return array
        return new_array(None, lib.asdfx_ndarray_with_mask, array, self._borrow(flags_of(value)))

    def describe(self, shape: tuple[int, ...], dtype: Any) -> CData:
        """An array without data."""
        datatype = _dtype.to_c(_dtype.repacked(dtype, False), self._keep)
        self._keep.append(lengths := ffi.new("uint64_t[]", shape or 1))
        fields = {"ndim": len(shape), "shape": lengths, "datatype": datatype}
        return ffi.new("asdf_ndarray_t *", fields | {"byteorder": datatype["byteorder"]})

    def _borrow(self, values: Any) -> CData:
        """The array over numpy's own buffer, or over a copy if that has gaps."""
        packed = _dtype.repacked(values.dtype, False)
        if packed != values.dtype or not values.flags.forc:
            values = values.astype(packed, "C")
        struct = self.describe(values.shape, packed)
        strides = ffi.NULL if values.flags.c_contiguous else ffi.new("int64_t[]", values.strides)
        struct.strides = strides
        self._keep += values, strides
        start = ffi.from_buffer(values.T if strides else values)
        if lib.asdfx_ndarray_borrow(struct, start, values.nbytes):
            fail(None)
        self._keep.append(ffi.gc(struct, lib.asdf_ndarray_data_dealloc))
        return struct


def flags_of(value: Any) -> Any:
    """One flag for each element, as the standard has it. numpy has one for each field."""
    mask = np.ma.getmaskarray(value)
    if not mask.dtype.names:
        return mask
    flags = np.frombuffer(mask.tobytes(), bool).reshape(*mask.shape, mask.itemsize)
    if (flags.any(-1) != flags.all(-1)).any():
        raise TypeError(
            "ASDF masks whole records, and these have only some fields masked; "
            "write a column for each field, as an astropy Table does"
        )
    return np.asarray(flags.any(-1))
