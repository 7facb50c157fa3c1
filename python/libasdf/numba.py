"""Reads arrays and converts coordinates from code that Numba compiles."""

import operator
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable
from numba.np.numpy_support import as_dtype
from numba.np.unsafe.ndarray import to_fixed_tuple

from ._array import Array
from ._dtype import CODES, repacked
from ._library import ffi, lib

__all__ = ["pixel_to_world", "read_tile", "record_type", "world_to_pixel"]

_REFUSED: int = lib.ASDF_NDARRAY_ERR_INVAL

# Cached code calls it by name, which each process binds anew.
_SYMBOL = "asdfx_handle_read_tile"
llvmlite.binding.add_symbol(_SYMBOL, int(ffi.cast("uintptr_t", lib.asdfx_handle_read_tile)))
_LIST = types.voidptr
_read = types.ExternalFunction(
    _SYMBOL,
    types.int32(types.uint64, types.uint32, _LIST, _LIST, types.int32, types.voidptr, types.intp),
)
_WCS_SYMBOL = "asdfx_wcs_handle_convert"
llvmlite.binding.add_symbol(_WCS_SYMBOL, int(ffi.cast("uintptr_t", lib.asdfx_wcs_handle_convert)))
_POINT = (types.voidptr, types.intp)
# A C `bool` must arrive widened, which an `int32` is.
_convert = types.ExternalFunction(
    _WCS_SYMBOL, types.int32(types.uint64, types.int32, *_POINT, *_POINT, types.int32)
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


@register_jitable
def pixel_to_world(handle: int, pixel: Any, out: Any, with_bounding_box: bool = True) -> int:
    """Fills `out` with the world coordinates of one pixel.

    `handle` is a WCS's `handle`, and `pixel` a tuple of numbers or an array. Arrays are contiguous
    vectors of float64 with a value for each axis. Gives 0, or -1 if they or the handle are not so.
    """
    return _convert_point(handle, False, pixel, out, with_bounding_box)


@register_jitable
def world_to_pixel(handle: int, world: Any, out: Any, with_bounding_box: bool = True) -> int:
    """The inverse of `pixel_to_world`. It also gives -1 if the WCS has no inverse."""
    return _convert_point(handle, True, world, out, with_bounding_box)


def _convert_point(handle: int, to_pixel: bool, point: Any, out: Any, with_box: bool) -> int:
    point = np.array(point, float) if isinstance(point, tuple) else point
    is_usable = all(x.dtype == float and x.ndim == 1 and x.flags.c_contiguous for x in (point, out))
    if not is_usable or not out.flags.writeable or not 0 <= handle < 2**64:
        return -1
    given, wanted = (ffi.from_buffer("double[]", x) for x in (point, out))
    status: int = lib.asdfx_wcs_handle_convert(
        handle, to_pixel, given, len(point), wanted, len(out), with_box
    )
    return status


@intrinsic
def _on_stack(typing_context: Any, values: Any, kind: Any) -> Any:
    """A pointer to a copy of a tuple as the type `kind`, valid until the caller returns."""
    item = kind.instance_type

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, context.get_value_type(item), size=max(len(values), 1))
        for index, own in enumerate(values):
            value = context.cast(builder, builder.extract_value(arguments[0], index), own, item)
            builder.store(value, cgutils.gep(builder, room, index))
        return builder.bitcast(room, cgutils.voidptr_t)

    return types.voidptr(values, kind), generate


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
        first, shape = _on_stack(origin, np.int64), _on_stack(out.shape, np.int64)
        return _read(handle, ndim, first, shape, code, _data(out), out.nbytes)

    def read_at_list(handle: Any, origin: Any, out: Any) -> Any:
        if len(origin) != ndim:
            return np.int32(_REFUSED)
        return read_tile(handle, to_fixed_tuple(np.asarray(origin), ndim), out)

    if code is None or not out.mutable:
        return refuse
    return read_at_tuple if is_tuple else read_at_list


@overload(_convert_point)
def _compile_conversion(handle: Any, to_pixel: Any, point: Any, out: Any, with_box: Any) -> Any:
    is_tuple = isinstance(point, types.BaseTuple)
    arrays = [out] if is_tuple else [point, out]
    if not isinstance(handle, types.Integer) or not all(isinstance(x, types.Array) for x in arrays):
        raise numba.TypingError("a conversion takes a handle, a tuple or an array, and an array")

    def refuse(handle: Any, to_pixel: Any, point: Any, out: Any, with_box: Any) -> Any:
        return np.int32(-1)

    def of_tuple(handle: Any, to_pixel: Any, point: Any, out: Any, with_box: Any) -> Any:
        if not out.flags.c_contiguous:
            return np.int32(-1)
        given = _on_stack(point, np.float64)
        return _convert(handle, to_pixel, given, len(point), _data(out), len(out), bool(with_box))

    def of_array(handle: Any, to_pixel: Any, point: Any, out: Any, with_box: Any) -> Any:
        if not (point.flags.c_contiguous and out.flags.c_contiguous):
            return np.int32(-1)
        given = _data(point)
        return _convert(handle, to_pixel, given, len(point), _data(out), len(out), bool(with_box))

    if not out.mutable or any(x.dtype != types.float64 or x.ndim != 1 for x in arrays):
        return refuse
    return of_tuple if is_tuple else of_array
