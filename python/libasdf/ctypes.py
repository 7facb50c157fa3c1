"""The C interface through ctypes: each function, struct and constant is an attribute.

They are made on first use from the declarations that `libasdf.ffi` has. Every pointer is a
`c_void_p` and every enum an integer, so Numba can call any of the functions.
"""

import ctypes
from functools import cache
from typing import Any

from ._library import PATH, ffi
from ._library import lib as _cffi_lib

_LIBRARY = ctypes.CDLL(PATH)
_NOT_INTEGERS = {
    "_Bool": ctypes.c_bool,
    "char": ctypes.c_char,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "void": None,
}


@cache
def _translate(ctype: Any) -> Any:
    if ctype.cname in _NOT_INTEGERS:
        return _NOT_INTEGERS[ctype.cname]
    if ctype.kind in ("pointer", "function"):
        return ctypes.c_void_p
    if ctype.kind == "array":
        return _translate(ctype.item) * ctype.length
    if ctype.kind in ("struct", "union"):
        base = ctypes.Structure if ctype.kind == "struct" else ctypes.Union
        try:
            ffi.sizeof(ctype)
        except ffi.error:  # It is opaque, and cffi may abort if asked for its fields.
            return type(ctype.cname, (base,), {})
        fields = [(name, _translate(field.type)) for name, field in ctype.fields]
        return type(ctype.cname, (base,), {"_fields_": fields})
    sign = "u" if int(ffi.cast(ctype, -1)) > 0 else ""
    return getattr(ctypes, f"c_{sign}int{8 * ffi.sizeof(ctype)}")


def _prototype(ctype: Any) -> Any:
    return ctypes.CFUNCTYPE(_translate(ctype.result), *map(_translate, ctype.args))


def __dir__() -> list[str]:
    return [*dir(_cffi_lib), *ffi.list_types()[0]]


def __getattr__(name: str) -> Any:
    if name in ffi.list_types()[0]:
        ctype = ffi.typeof(name)
        made = _prototype(ctype) if ctype.kind == "function" else _translate(ctype)
    elif name.startswith("_") or not hasattr(_cffi_lib, name):
        raise AttributeError(f"libasdf declares no {name!r}")
    elif isinstance(made := getattr(_cffi_lib, name), ffi.CData):
        ctype = ffi.typeof(made)
        if ctype.kind == "function":
            made = _LIBRARY[name]
            made.restype, made.argtypes = _translate(ctype.result), [*map(_translate, ctype.args)]
        else:
            made = _translate(ctype).in_dll(_LIBRARY, name)
    globals()[name] = made
    return made
