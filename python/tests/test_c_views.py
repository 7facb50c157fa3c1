"""The C interface's views, held against numpy's."""

import random

import libasdf
import numpy as np
import pytest
from libasdf import ffi, lib
from support import saved, strictly


def made(call, *arguments):
    out = ffi.new("asdf_ndarray_t **")
    return None if call(*arguments, out) else ffi.gc(out[0], lib.asdf_ndarray_destroy)


def read(view, dtype):
    out = np.empty(ffi.unpack(view.shape, view.ndim), dtype)
    assert lib.asdf_ndarray_read_all(view, 0, ffi.new("void **", ffi.from_buffer(out))) == 0
    return out


def sliced(rng, view, expected):
    keys = [
        slice(rng.randrange(length), None, rng.choice([1, 1, 2, -1, -2]))
        if rng.random() < 0.5
        else slice(None)
        for length in expected.shape
    ]
    ranges = [range(length)[key] for key, length in zip(keys, expected.shape, strict=True)]
    slices = [(indices.start, len(indices), indices.step) for indices in ranges]
    return made(lib.asdfx_ndarray_slice, view, slices, len(slices)), expected[(*keys, ...)]


def transposed(rng, view, expected):
    axes = rng.sample(range(expected.ndim), expected.ndim)
    return made(lib.asdfx_ndarray_transpose, view, axes), expected.transpose(axes)


def reshaped(rng, view, expected):
    shape = [expected.size]
    for _ in range(rng.randrange(4)):
        factor = rng.choice([n for n in range(1, shape[-1] + 1) if shape[-1] % n == 0])
        shape[-1:] = factor, shape[-1] // factor
    result = made(lib.asdfx_ndarray_reshape, view, shape, len(shape))
    assert (result is not None) == np.shares_memory(expected.data.reshape(shape), expected.data)
    return (view, expected) if result is None else (result, expected.reshape(shape))


@pytest.mark.parametrize("seed", range(4))
def test_chains_of_views_agree_with_numpy(tmp_path, seed):
    table = np.zeros((4, 6), [("pad", "u1"), ("n", ">i4", (2, 3))])
    table["n"] = np.arange(144).reshape(4, 6, 2, 3)
    flags = np.arange(24).reshape(4, 6) % 5 == 0
    file = libasdf.open(saved(tmp_path, {"table": table, "flags": flags}))
    masked = made(lib.asdfx_ndarray_with_mask, file["table"].pointer, file["flags"].pointer)
    column = np.ma.array(table["n"], mask=np.broadcast_to(flags[..., None, None], (4, 6, 2, 3)))
    rng = random.Random(seed)
    for _ in range(150):
        view, expected = made(lib.asdfx_ndarray_field, masked, b"n"), column
        for step in rng.choices([sliced, transposed, reshaped], k=4):
            view, expected = step(rng, view, expected)
            assert read(view, "i4").tolist() == expected.data.tolist()
            assert read(made(lib.asdfx_ndarray_mask, view), "?").tolist() == expected.mask.tolist()
        check_orders(rng, view, expected)


def check_orders(rng, view, expected):
    shape, out = expected.shape, np.empty(expected.size)
    target = ffi.new("void **", ffi.from_buffer(out))
    double = lib.ASDF_DATATYPE_FLOAT64
    assert lib.asdfx_ndarray_read_filled(view, double, ffi.new("double *", -1), target) == 0
    assert out.tolist() == expected.filled(-1).ravel().tolist()

    origin = [rng.randrange(length) for length in shape]
    tile = expected.data[tuple(slice(first, None) for first in origin)]
    assert lib.asdfx_ndarray_read_tile_column_major(view, origin, tile.shape, double, target) == 0
    assert out[: tile.size].tolist() == tile.ravel("F").tolist()

    position, indices = ffi.new("uint64_t *"), ffi.new("uint64_t[]", len(shape))
    for order, letter in (lib.ASDFX_ROW_MAJOR, "C"), (lib.ASDFX_COLUMN_MAJOR, "F"):
        assert lib.asdfx_ndarray_position(view, origin, order, position) == 0
        assert position[0] == np.ravel_multi_index(origin, shape, order=letter)
        assert lib.asdfx_ndarray_indices(view, position[0], order, indices) == 0
        assert list(indices) == origin


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (np.array([[0, 5], [0, 0]], "i2"), [[False, True], [False, False]]),
        (np.array([True, False]), [[True, False], [True, False]]),
        (np.array([(0, 0), (1, 1)], "?,?"), [[False, True], [False, True]]),
        (np.array([(0, 0), (0, 1)], "?,?"), None),
    ],
)
def test_a_mask_is_stored_as_the_standard_has_it(tmp_path, flags, expected):
    file = libasdf.open(saved(tmp_path, {"rows": np.ones((2, 2), "i4,f8"), "flags": flags}))
    masked = made(lib.asdfx_ndarray_with_mask, file["rows"].pointer, file["flags"].pointer)
    out = ffi.gc(lib.asdf_open_mem_ex(ffi.NULL, 0, ffi.NULL), lib.asdf_close)
    if lib.asdf_set_ndarray(out, b"masked", masked):
        assert expected is None and b"only some fields" in ffi.string(lib.asdf_error(out))
        return
    assert lib.asdf_write_to_file(out, bytes(tmp_path / "out.asdf")) == 0
    mask = strictly(tmp_path / "out.asdf")["masked"].mask
    assert mask["f0"].tolist() == mask["f1"].tolist() == expected
