"""Reads arrays from code that Numba compiles."""

import operator
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numba.np.numpy_support import as_dtype
from numba.np.unsafe.ndarray import to_fixed_tuple

from ._array import Array
from ._dtype import CODES, repacked
from ._library import ffi, lib

__all__ = ["read_tile", "record_type"]

_REFUSED: int = lib.ASDF_NDARRAY_ERR_INVAL

# Cached code calls it by name, which each process binds anew.
_SYMBOL = "asdfx_handle_read_tile"
llvmlite.binding.add_symbol(_SYMBOL, int(ffi.cast("uintptr_t", lib.asdfx_handle_read_tile)))
_LIST = types.CPointer(types.int64)
_read = types.ExternalFunction(
    _SYMBOL,
    types.int32(types.uint64, types.uint32, _LIST, _LIST, types.int32, types.voidptr, types.intp),
)


def record_type(array: Array) -> Any:
    """The Numba `Record` of the elements that `array.read(aligned=True)` gives."""
    if not array.dtype.names:
        raise TypeError(f"the array holds {array.dtype}, not records")
    return numba.from_dtype(repacked(array.dtype, True))


def read_tile(handle: int, origin: Any, out: Any) -> int:
    """Fills `out` with the tile of its shape at `origin`, converted to its numeric dtype.

    `handle` is an array's `handle`, and `origin` a tuple, a list or an array of integers. Gives an
    `asdf_ndarray_err_t`, which is 0 for success. An `out` that is read-only, is not C-contiguous or
    has the wrong number of axes gives `ASDF_NDARRAY_ERR_INVAL`, as does a handle that is not open.
    """
    is_usable = out.flags.c_contiguous and out.flags.writeable and out.dtype in CODES
    if not is_usable or len(origin) != out.ndim or not 0 <= handle < 2**64:
        return _REFUSED
    first = [operator.index(index) % 2**64 for index in origin]
    status: int = lib.asdfx_handle_read_tile(
        handle, out.ndim, first, out.shape, CODES[out.dtype], ffi.from_buffer(out), out.nbytes
    )
    return status


@intrinsic
def _on_stack(typing_context: Any, integers: Any) -> Any:
    """A pointer to a copy of a tuple of integers, valid until the caller returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.IntType(64), size=max(len(integers), 1))
        for index, own in enumerate(integers):
            value = context.cast(
                builder, builder.extract_value(arguments[0], index), own, types.int64
            )
            builder.store(value, cgutils.gep(builder, room, index))
        return room

    return _LIST(integers), generate


@intrinsic
def _data(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.bitcast(data, cgutils.voidptr_t)

    return types.voidptr(array), generate


@overload(read_tile)
def _compile_read_tile(handle: Any, origin: Any, out: Any) -> Any:
    is_tuple = isinstance(origin, types.BaseTuple)
    indices = list(origin) if is_tuple else [getattr(origin, "dtype", None)]
    if not all(isinstance(index, types.Integer) for index in [handle, *indices]):
        raise numba.TypingError("read_tile takes an integer handle and an origin of integers")
    if not isinstance(out, types.Array):
        raise numba.TypingError("read_tile fills an array")
    ndim, code = out.ndim, CODES.get(as_dtype(out.dtype))

    def refuse(handle: Any, origin: Any, out: Any) -> Any:
        return np.int32(_REFUSED)

    def read_at_tuple(handle: Any, origin: Any, out: Any) -> Any:
        if len(origin) != ndim or not out.flags.c_contiguous:
            return np.int32(_REFUSED)
        first, shape = _on_stack(origin), _on_stack(out.shape)
        return _read(handle, ndim, first, shape, code, _data(out), out.nbytes)

    def read_at_list(handle: Any, origin: Any, out: Any) -> Any:
        if len(origin) != ndim:
            return np.int32(_REFUSED)
        return read_tile(handle, to_fixed_tuple(np.asarray(origin), ndim), out)

    if code is None or not out.mutable:
        return refuse
    return read_at_tuple if is_tuple else read_at_list
