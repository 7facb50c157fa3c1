"""Reads whole tables and quantities through the C interface, and compares columns."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from binding import File, Refused, dtype_of, ffi, library


class Column(NamedTuple):
    # For a ragged column, a list of arrays.
    values: Any
    unit: str | None
    description: str | None


def text_of(pointer):
    return ffi.string(pointer).decode() if pointer else None


def array_of(struct):
    """The elements of an `asdf_ndarray_t *`, with their mask."""
    shape = [struct.shape[axis] for axis in range(struct.ndim)]
    values = np.zeros(shape, dtype_of(struct.datatype))
    lib, mask = library(), ffi.new("asdf_ndarray_t **")
    assert not lib.asdfx_ndarray_read_into(struct, 0, ffi.from_buffer(values), values.nbytes)
    assert not lib.asdfx_ndarray_mask(struct, mask)
    if not mask[0]:
        return values
    return np.ma.array(values, mask=array_of(ffi.gc(mask[0], lib.asdf_ndarray_destroy)))


def read_table(path, where):
    """The columns by name, in order."""
    lib, file = library(), File(path)
    table = lib.asdfx_table_open(file.handle, where.encode())
    if not table:
        raise Refused(text_of(lib.asdf_error(file.handle)))
    columns, rows = {}, lib.asdfx_table_row_count(table)
    for place in range(lib.asdfx_table_column_count(table)):
        column = lib.asdfx_table_column_at(table, place)
        values = array_of(column.values)
        if column.offsets:
            values = [values[start:end] for start, end in pairwise(array_of(column.offsets))]
        elif values.dtype.kind in "SU":
            out = ffi.new("char ***")
            assert not lib.asdfx_table_read_text(table, column.name, 0, rows, out)
            texts = [text_of(out[0][n]) for n in range(values.size)]
            lib.asdf_free(out[0])
            mask = np.reshape([text is None for text in texts], values.shape)
            values = np.ma.array(
                np.array([t or "" for t in texts], str).reshape(mask.shape), mask=mask
            )
        assert len(values) == rows
        labels = text_of(column.unit), text_of(column.description)
        columns[text_of(column.name)] = Column(values, *labels)
    lib.asdfx_table_close(table)
    file.close()
    return columns


def assert_column(ours, theirs):
    """The same shape and the same values, also under a mask. Spaces at the end of text aside."""
    if isinstance(ours, list) or theirs.dtype == object:
        assert len(ours) == len(theirs)
        for one, other in zip(ours, theirs, strict=True):
            assert_column(one, np.asarray(other))
        return
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert ours.shape == theirs.shape
    if theirs.dtype.kind in "SU":
        ours, theirs = (np.char.rstrip(it.astype("S"), b" ") for it in (ours, theirs))
    else:
        assert ours.dtype.name == theirs.dtype.name or ours.dtype == np.int8
    assert np.array_equal(ours, theirs, equal_nan=ours.dtype.kind in "fc"), (ours, theirs)
