"""Compiled code that reads arrays, records and the tree."""

import copy
import ctypes
import gc
import threading

import cffi
import libasdf
import libasdf.ctypes as c
import numba
import numpy as np
import pytest
from libasdf import ffi, lib
from libasdf.numba import read_tile, record_type
from numba import types
from numba.core.typing import cffi_utils
from support import run_python, saved

IMAGE = np.arange(64 * 48, dtype=">i2").reshape(64, 48)
INVALID, OUTSIDE = lib.ASDF_NDARRAY_ERR_INVAL, lib.ASDF_NDARRAY_ERR_OUT_OF_BOUNDS
TOTAL = 541.025912236192


@numba.njit
def compiled(handle, origin, out):
    return read_tile(handle, origin, out)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    fields = [("i1", ">i4"), ("f2", ">f4"), ("d3", ">f8"), ("af4", ">f4", (7,))]
    rows = [(123 + i, 231 + i, 321 + i, 10 * i + np.arange(7)) for i in range(3)]
    tree = {"image": IMAGE, "table": np.array(rows, fields), "meta": {"a": 1, "b": {"c": 2.5}}}
    return saved(tmp_path_factory.mktemp("numba"), tree)


@pytest.fixture
def file(path):
    with libasdf.open(path) as file:
        yield file


@pytest.mark.parametrize("read", [read_tile, compiled])
def test_tiles_and_error_codes(file, read):
    handle, out = file["image"].handle, np.zeros((2, 3), "f4")
    for origin in (5, 7), (np.uint64(5), np.int8(7)), np.array([5, 0, 7], "i4")[::2]:
        out[:] = 0
        assert read(handle, origin, out) == 0
        assert out.tolist() == IMAGE[5:7, 7:10].tolist()
    assert read(handle, (63, 0), out) == read(handle, (-1, 0), out) == OUTSIDE
    assert read(handle, (9, 9), np.zeros((1, 1), "i1")) == lib.ASDF_NDARRAY_ERR_OVERFLOW

    frozen, wide = np.zeros((2, 3), "f4"), np.zeros((4, 6), "f4")
    frozen.flags.writeable = False
    for bad in frozen, wide[:, ::2], wide.T, wide[0], np.zeros((1, 1), "i4,i4"):
        assert read(handle, (1, 1), bad) == INVALID
    assert read(handle, (1,), wide[0]) == read(handle, np.array([1]), out) == INVALID
    assert not frozen.any() and not wide.any()


def test_a_handle_keeps_its_array_readable(path):
    handle, out = libasdf.open(path)["image"].handle, np.zeros((8, 8))
    copy.deepcopy(handle)
    gc.collect()
    assert compiled(handle, (1, 1), out) == 0 and out[0, 0] == 49


def test_stale_and_made_up_handles(path):
    stale, out = int(libasdf.open(path)["image"].handle), np.zeros((2, 3), "f4")
    gc.collect()
    successor = libasdf.open(path)["image"]
    assert compiled(successor.handle, (0, 0), out) == 0
    for handle in stale, 0, 1, -1, 2**62 + 12345, id(out):
        assert compiled(handle, (0, 0), out) == INVALID


def test_a_handle_closed_during_reads(path):
    @numba.njit(nogil=True)
    def until_refused(handle, out):
        while read_tile(handle, (1, 1), out) == 0 and out[0, 0] == 49:
            pass
        return read_tile(handle, (1, 1), out)

    assert until_refused(0, np.zeros((8, 8))) == INVALID
    for _ in range(50):
        held = [libasdf.open(path)["image"]]
        handle, closer = int(held[0].handle), threading.Timer(0.001, held.clear)
        closer.start()
        assert until_refused(handle, np.zeros((8, 8))) == INVALID
        closer.join()


def test_prange(file):
    @numba.njit(parallel=True)
    def cut(handle, out):
        failures = 0
        for n in numba.prange(len(out)):
            failures += read_tile(handle, (n, 3), out[n]) != 0
        return failures

    out = np.zeros((48, 16, 16))
    assert cut(file["image"].handle, out) == 0
    np.testing.assert_array_equal(out, [IMAGE[n : n + 16, 3:19] for n in range(48)])


def test_cfunc(file):
    @numba.cfunc("int32(int64, CPointer(float64))")
    def corner(handle, out):
        return read_tile(handle, (0, 1), numba.carray(out, (2, 2)))

    out = (ctypes.c_double * 4)()
    assert corner.ctypes(file["image"].handle, out) == 0
    assert list(out) == [1, 2, 49, 50]


def test_a_second_run_comes_from_the_cache(path, tmp_path):
    (tmp_path / "cached.py").write_text("""
import sys, libasdf, numba, numpy as np
from libasdf.numba import read_tile

@numba.njit(cache=True, parallel=True)
def cut(handle, out):
    for n in numba.prange(len(out)):
        read_tile(handle, (n, 1), out[n])

file, out = libasdf.open(sys.argv[1]), np.zeros((2, 1, 1), "i4")
cut(file["image"].handle, out)
print(out.ravel(), len(cut.stats.cache_hits))
""")
    runs = [run_python("-W", "error", tmp_path / "cached.py", path) for _ in range(2)]
    assert runs == ["[ 1 49] 0\n", "[ 1 49] 1\n"]


def reduction(record):
    @numba.cfunc(types.float64(types.CPointer(record), types.uintp))
    def total(pointer, count):
        result = 0.0
        for row in numba.carray(pointer, count):
            result += row.i1 * row.f2 / row.d3 + row.af4.sum()
        return result

    return total


def test_records_through_ctypes(file):
    record, rows = record_type(file["table"]), file["table"].read(aligned=True)
    assert record.size == 48 and record.aligned and record == numba.from_dtype(rows.dtype)
    call = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t)
    assert call(reduction(record).address)(rows.ctypes.data, 3) == pytest.approx(TOTAL, rel=1e-14)


def test_records_through_cffi(file):
    own = cffi.FFI()
    own.cdef("typedef struct { int32_t i1; float f2; double d3; float af4[7]; } row_t;")
    record = record_type(file["table"])
    declared = cffi_utils.map_type(own.typeof("row_t"), use_record_dtype=True)
    assert record.dtype == declared.dtype

    rows, fields = own.new("row_t[3]"), own.typeof("row_t").fields
    names = [ffi.new("char[]", name.encode()) for name, _ in fields]
    members = [
        (name, 0, field.offset, own.sizeof(field.type))
        for name, (_, field) in zip(names, fields, strict=True)
    ]
    assert lib.asdfx_ndarray_read_records(file["table"].pointer, 0, 3, members, 4, 48, rows) == 0
    call = own.cast("double (*)(row_t *, size_t)", reduction(record).address)
    assert call(rows, 3) == pytest.approx(TOTAL, rel=1e-14)


def test_a_cfunc_is_the_predicate_of_a_search(file, path):
    @numba.cfunc(types.boolean(types.voidptr))
    def is_real(value):
        return c.asdf_value_get_type(value) == c.ASDF_VALUE_DOUBLE

    root = ffi.gc(lib.asdf_get_value(file.pointer, b""), lib.asdf_value_destroy)
    found = lib.asdf_value_find(root, ffi.cast("asdf_value_pred_t", is_real.address))
    assert ffi.string(lib.asdf_value_path(found)) == b"/meta/b/c"
    lib.asdf_value_destroy(found)

    opened = c.asdf_open_file_ex(bytes(path), b"r", None)
    root = c.asdf_get_value(opened, b"")
    found = c.asdf_value_find(root, is_real.ctypes)
    assert ctypes.string_at(c.asdf_value_path(found)) == b"/meta/b/c"
    for value in found, root:
        c.asdf_value_destroy(value)
    c.asdf_close(opened)


def test_ctypes_has_all_that_cffi_has(file):
    for name in dir(c):
        made = getattr(c, name)
        if isinstance(made, type) and getattr(made, "_fields_", None):
            assert ctypes.sizeof(made) == ffi.sizeof(name), name
    array = c.asdf_ndarray_t.from_address(int(ffi.cast("uintptr_t", file["image"].pointer)))
    assert (array.ndim, array.datatype.type) == (2, c.ASDF_DATATYPE_INT16)
    assert c.asdf_ndarray_size(ctypes.byref(array)) == IMAGE.size
