"""Calls the installed library from the tests, with numpy arrays on this side."""

import functools
import os
from pathlib import Path

import cffi
import numpy as np
from conftest import HERE, Installation

ffi = cffi.FFI()
ffi.cdef((HERE.parent / "python/libasdf/_interface.h").read_text())
# In the order of asdf_scalar_datatype_t, from 1.
NUMBERS = [np.dtype(code) for code in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16 ?".split()]
ASCII, UCS4, STRUCTURED = 15, 16, 17
OVERFLOW = 4


@functools.cache
def library():
    return ffi.dlopen(str(Installation(Path(os.environ["ASDF_PREFIX"])).libdir / "libasdf.so"))


class Refused(Exception):
    """A call failed. The text is the file's error."""


def order_of(dtype):
    return ord(">" if dtype.byteorder == ">" else "<")


def describe(datatype, dtype, kept):
    """Fills an asdf_datatype_t. `kept` keeps alive what it points to."""
    datatype.size, datatype.byteorder = dtype.itemsize, order_of(dtype.base)
    if dtype.shape:
        kept.append(ffi.new("uint64_t[]", dtype.shape))
        datatype.shape, datatype.ndim = kept[-1], len(dtype.shape)
    dtype = dtype.base
    if dtype.names:
        kept.append(fields := ffi.new("asdf_datatype_t[]", len(dtype.names)))
        datatype.type, datatype.fields, datatype.nfields = STRUCTURED, fields, len(dtype.names)
        for field, name in zip(fields, dtype.names, strict=True):
            kept.append(ffi.new("char[]", name.encode()))
            field.name = kept[-1]
            describe(field, dtype[name], kept)
    else:
        text = {"S": ASCII, "U": UCS4}.get(dtype.kind)
        datatype.type = text or NUMBERS.index(dtype.newbyteorder("=")) + 1


def dtype_of(datatype):
    shape = tuple(datatype.shape[axis] for axis in range(datatype.ndim))
    size = datatype.size // int(np.prod(shape))
    if datatype.type == STRUCTURED:
        fields = [datatype.fields[index] for index in range(datatype.nfields)]
        base = [(ffi.string(f.name).decode() if f.name else "", dtype_of(f)) for f in fields]
    else:
        text = {ASCII: f"S{size}", UCS4: f"U{size // 4}"}.get(datatype.type)
        base = text or NUMBERS[datatype.type - 1]
    return np.dtype((base, shape)) if shape else np.dtype(base)


class File:
    """An asdf_file_t: new, or from a path, bytes or a FILE *. `config` fills asdf_config_t."""

    def __init__(self, source=None, **config):
        self.lib, self.source = library(), source
        settings = ffi.new("asdf_config_t *", {"log": {"level": self.lib.ASDF_LOG_NONE}} | config)
        if isinstance(source, bytes):
            handle = self.lib.asdf_open_mem_ex(ffi.from_buffer(source), len(source), settings)
        elif isinstance(source, ffi.CData):
            handle = self.lib.asdf_open_fp_ex(source, ffi.NULL, settings)
        else:
            mode = b"rw" if source else b"w"
            handle = self.lib.asdf_open_file_ex(os.fsencode(source or ""), mode, settings)
        assert handle
        self.handle = ffi.gc(handle, self.lib.asdf_close)

    def close(self):
        ffi.release(self.handle)

    @property
    def code(self):
        return self.lib.asdf_error_code(self.handle)

    def check(self, status):
        if status:
            message = self.lib.asdf_error(self.handle)
            raise Refused(ffi.string(message).decode() if message else f"status {status}")

    def array(self, path):
        out = ffi.new("asdf_ndarray_t **")
        self.check(self.lib.asdf_get_ndarray(self.handle, path.encode(), out))
        return ffi.gc(out[0], self.lib.asdf_ndarray_destroy)

    def read(self, array, dtype=None, origin=None, shape=None):
        """All or a tile of an array, given by path or handle. Sets `has_overflowed`."""
        array = self.array(array) if isinstance(array, str) else array
        wanted = NUMBERS.index(np.dtype(dtype)) + 1 if dtype else 0
        shape = shape or [array.shape[axis] for axis in range(array.ndim)]
        out = np.empty(shape, dtype or dtype_of(array.datatype))
        place = ffi.new("void **", ffi.cast("void *", out.ctypes.data))
        if origin is None:
            status = self.lib.asdf_ndarray_read_all(array, wanted, place)
        else:
            status = self.lib.asdf_ndarray_read_tile_ndim(array, origin, shape, wanted, place)
        self.has_overflowed = status == OVERFLOW
        self.check(0 if self.has_overflowed else status)
        return out

    def scalar(self, path, kind):
        if kind == "null":
            return None if self.lib.asdf_is_null(self.handle, path.encode()) else "not null"
        if kind == "int":
            kind = "uint" if self.lib.asdf_is_uint64(self.handle, path.encode()) else "int"
        name, ctype = {
            "string": ("string0", "char *"),
            "int": ("int64", "int64_t"),
            "uint": ("uint64", "uint64_t"),
            "float": ("double", "double"),
            "bool": ("bool", "bool"),
        }[kind]
        out = ffi.new(f"{ctype} *")
        self.check(getattr(self.lib, f"asdf_get_{name}")(self.handle, path.encode(), out))
        return ffi.string(out[0]).decode() if kind == "string" else out[0]

    def set(self, path, value, storage=None):
        """Sets text or an array (numpy's or a handle). `storage` is a compressor or "inline"."""
        if isinstance(value, str):
            self.check(self.lib.asdf_set_string0(self.handle, path.encode(), value.encode()))
            return self
        array, kept = value, []
        if isinstance(value, np.ndarray):
            kept.append(ffi.new("uint64_t[]", [*value.shape, 0]))
            array = ffi.new("asdf_ndarray_t *", {"ndim": value.ndim, "shape": kept[0]})
            array.byteorder = order_of(value.dtype)
            describe(array.datatype, value.dtype, kept)
            self.check(self.lib.asdf_ndarray_data_copy(array, value.tobytes() + b"\0"))
        if storage == "inline":
            self.lib.asdf_ndarray_storage_set(array, self.lib.ASDF_ARRAY_STORAGE_INLINE)
        elif storage is not None:
            self.lib.asdf_ndarray_compression_set(array, storage.encode())
        self.check(self.lib.asdf_set_ndarray(self.handle, path.encode(), array))
        return self

    def take(self, path, other, other_path):
        """Sets `path` to a value of another file."""
        value = self.lib.asdf_get_value(other.handle, other_path.encode())
        self.check(self.lib.asdf_set_value(self.handle, path.encode(), value))
        return self

    def save(self, target):
        """Writes to a path or to an open Python file, and returns that."""
        if hasattr(target, "fileno"):
            self.check(self.lib.asdf_write_to_fp(self.handle, target))
        else:
            self.check(self.lib.asdf_write_to_file(self.handle, os.fsencode(target)))
        return target
