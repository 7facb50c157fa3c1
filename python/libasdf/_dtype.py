"""Between `asdf_datatype_t` and numpy's dtypes."""

from typing import Any, TypeAlias

import numpy as np

from ._library import CData, c_string, ffi, lib

DType: TypeAlias = np.dtype[Any]

_NAMES = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64"
# The `asdf_scalar_datatype_t` of each numeric dtype in the host's byte order.
CODES: dict[DType, int] = {
    np.dtype(name.removesuffix("8") if name == "bool8" else name): getattr(
        lib, f"ASDF_DATATYPE_{name.upper()}"
    )
    for name in [*_NAMES.split(), "complex64", "complex128", "bool8"]
}
_NUMBERS = {code: dtype for dtype, code in CODES.items()}
OWN_TYPE: int = lib.ASDF_DATATYPE_UNKNOWN


def from_c(datatype: CData, byteorder: int) -> DType:
    """The dtype of the elements as they are stored."""
    code, order = datatype.type, ">" if byteorder == lib.ASDF_BYTEORDER_BIG else "<"
    if code in _NUMBERS:
        return _NUMBERS[code].newbyteorder(order)  # type: ignore[arg-type]
    if code == lib.ASDF_DATATYPE_STRUCTURED:
        fields = datatype.fields[0 : datatype.nfields]
        return np.dtype([(_name(f), from_c(f, f.byteorder), shape_of(f)) for f in fields])
    size = datatype.size // max(int(np.prod(shape_of(datatype))), 1)
    return np.dtype(f"S{size}" if code == lib.ASDF_DATATYPE_ASCII else f"{order}U{size // 4}")


def shape_of(struct: CData) -> tuple[int, ...]:
    return tuple(ffi.unpack(struct.shape, struct.ndim)) if struct.ndim else ()


def _name(field: CData) -> str:
    return ffi.string(field.name).decode() if field.name else ""


def to_c(dtype: DType, keep: list[Any]) -> dict[str, Any]:
    """The initializer of a packed dtype's struct. What it points to is added to `keep`."""
    base = dtype.base
    is_little = base.isnative == np.little_endian
    order = lib.ASDF_BYTEORDER_LITTLE if is_little or base.names else lib.ASDF_BYTEORDER_BIG
    struct = {"size": dtype.itemsize, "byteorder": order}
    if dtype.shape:
        keep.append(ffi.new("uint64_t[]", dtype.shape))
        struct.update(ndim=len(dtype.shape), shape=keep[-1])
    if base.names:
        names = [ffi.new("char[]", c_string(name.encode())) for name in base.names]
        fields = [to_c(base[n], keep) | {"name": name} for n, name in enumerate(names)]
        keep += names, ffi.new("asdf_datatype_t[]", fields)
        struct.update(type=lib.ASDF_DATATYPE_STRUCTURED, nfields=len(fields), fields=keep[-1])
    elif base.kind in "SU":
        struct["type"] = lib.ASDF_DATATYPE_ASCII if base.kind == "S" else lib.ASDF_DATATYPE_UCS4
    elif base.kind in "biufc" and base.newbyteorder("=") in CODES:
        struct["type"] = CODES[base.newbyteorder("=")]
    else:
        raise TypeError(f"ASDF has no arrays of dtype {base}")
    return struct


def repacked(dtype: DType, align: bool) -> DType:
    """The same fields in order, padded as C pads a struct or else not at all."""
    if not dtype.names:
        return dtype
    fields = [(name, repacked(dtype[name].base, align), dtype[name].shape) for name in dtype.names]
    return np.dtype(fields, align=align)
