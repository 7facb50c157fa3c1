"""Lazy arrays, held against numpy and Python asdf."""

import gc
import pickle
import random
import threading

import asdf
import libasdf
import numpy as np
import pytest
from support import REPORTS, assert_same, saved, typed

GRID = np.arange(24).reshape(2, 3, 4)
INNER = np.dtype([("x", ">f4"), ("y", "u1")])
RECORD = np.dtype([("id", ">i2"), ("name", "S3"), ("at", INNER, (2,)), ("u", ">U2", (2,))])
RECORDS = np.array([(n, b"ab", [(n, 1), (2, n)], ["é", "xy"]) for n in range(3)], RECORD)
ARRAYS = {
    **{
        code: GRID.astype(code) for code in "? i1 u1 >i2 u4 >u8 f2 >f4 f8 c8 >c16 S2 U2 >U3".split()
    },
    "fortran": np.asfortranarray(GRID),
    "gaps": GRID[::-1, 1:, ::2],
    "repeated": np.broadcast_to(np.arange(3.0), (2, 3)),
    "scalar": np.array(2.5),
    "empty": np.zeros((0, 3)),
    "records": RECORDS,
    "masked": np.ma.masked_greater(GRID.astype(">f4"), 20),
}


def test_every_kind_of_array_is_read(tmp_path):
    with libasdf.open(saved(tmp_path, ARRAYS)) as file:
        for name, expected in ARRAYS.items():
            array = file[name]
            assert (array.shape, array.dtype) == (expected.shape, expected.dtype.newbyteorder("="))
            for got in array.read(), array[...], np.asanyarray(array):
                assert_same(got, expected, name)
                assert got.dtype == array.dtype and got.flags.writeable and got.flags.c_contiguous


@pytest.mark.parametrize("compression", ["input", None, "zlib", "bzp2", "lz4", "zstd"])
def test_every_kind_of_array_is_written(tmp_path, compression):
    libasdf.write(tmp_path / "ours.asdf", ARRAYS, compression)
    with asdf.open(tmp_path / "ours.asdf", lazy_load=False, validate_checksums=True) as theirs:
        for name, expected in ARRAYS.items():
            assert_same(theirs[name], expected, name)
        assert theirs.get_array_compression(theirs["f8"]) == {"input": None}.get(
            compression, compression
        )


def test_padded_records_are_written(tmp_path):
    padded = np.array([(1, 2.5), (3, 4.5)], np.dtype("u1,f8", align=True))
    libasdf.write(tmp_path / "ours.asdf", {"padded": padded, "row": padded[1]})
    with asdf.open(tmp_path / "ours.asdf", lazy_load=False) as theirs:
        assert theirs["padded"].tolist() == padded.tolist() and theirs["row"].tolist() == (3, 4.5)


def test_records_with_a_mask_for_each_field_are_read(tmp_path):
    flags = "!core/ndarray-1.1.0 {datatype: [bool8, bool8], data: [[no, yes], [yes, no]]}"
    rows = f"datatype: [uint8, float64], data: [[1, 2.5], [3, 4.5]], mask: {flags}"
    ours = libasdf.open(typed(tmp_path, f"masked: !core/ndarray-1.1.0 {{{rows}}}"))["masked"]
    assert ours.read().tolist() == ours.read(aligned=True).tolist() == [(1, None), (None, 4.5)]
    assert ours.field("f1").read().tolist() == ours["f1"].tolist() == [None, 4.5]
    assert ours[1].tolist() == (None, 4.5)


@pytest.mark.parametrize(
    "name",
    "complex_blocks exploded_pair float16_bool8 fortran_order inline_complex masked_blocks "
    "negative_strides numeric_types padded_record_columns streamed_rows string_arrays "
    "structured_big_endian structured_nested view_offset_strides zero_dim".split(),
)
def test_sample_files_read_as_in_python_asdf(name):
    path = REPORTS / f"{name}.asdf"
    with asdf.open(path, lazy_load=False) as theirs, libasdf.open(path) as ours:
        keys = [key for key, value in theirs.tree.items() if hasattr(value, "shape")]
        assert keys
        for key in keys:
            assert_same(ours[key].read(), theirs[key][...], key)


def random_key(rng, shape):
    def bound(length):
        return rng.choice([None, rng.randint(-length - 2, length + 2)])

    def part(length):
        if rng.random() < 0.3:
            return rng.choice([int, np.int16])(rng.randrange(-length, length))
        return slice(bound(length), bound(length), rng.choice([None, 1, 2, -1, -3, 2**70]))

    parts = [part(length) for length in shape]
    start, stop = sorted(rng.randint(0, len(shape)) for _ in range(2))
    if rng.random() < 0.4:
        parts[start:stop] = [...]
    elif rng.random() < 0.3:
        del parts[stop:]
    while rng.random() < 0.2:
        parts.insert(rng.randint(0, len(parts)), None)
    return tuple(parts)


@pytest.mark.parametrize("compression", [None, "lz4"])
@pytest.mark.parametrize("is_masked", [False, True])
def test_slicing_agrees_with_numpy(tmp_path, compression, is_masked):
    rng = random.Random(1)
    data = np.arange(9 * 20 * 93, dtype=">f8").reshape(9, 20, 93).transpose(1, 0, 2)[::-1]
    data = np.ma.array(data.copy(), mask=data.copy() % 7 == 0) if is_masked else data
    path = saved(tmp_path, {"data": data}, all_array_compression=compression)
    warm = libasdf.open(path)["data"]
    for _ in range(400):
        key = random_key(rng, data.shape)
        # An array's first slices go through the library, and later ones through numpy.
        assert_same(libasdf.open(path)["data"][key], data[key], repr(key))
        assert_same(warm[key], data[key], repr(key))


@pytest.mark.parametrize("compression", [None, "lz4"])
def test_large_and_fancy_selections(tmp_path, compression):
    data = np.arange(1 << 20, dtype=">f8").reshape(1024, -1)
    array = libasdf.open(saved(tmp_path, {"a": data}, all_array_compression=compression))["a"]
    keys = [..., np.s_[::-1, 1::2], [3, 1], data % 3 > 0, (np.arange(4), np.arange(4)), True]
    for key in keys * 2:
        got = array[key]
        assert_same(got, data[key])
        assert got.dtype.isnative and got.flags.writeable


@pytest.mark.parametrize("compression", [None, "lz4"])
@pytest.mark.parametrize("key", [300, -301, (0, 0, 0), (..., ...), 1.5, np.s_[::0], "name"])
def test_bad_keys_are_refused(tmp_path, compression, key):
    path = saved(tmp_path, {"a": np.zeros((300, 300))}, all_array_compression=compression)
    with pytest.raises((IndexError, ValueError)):
        libasdf.open(path)["a"][key]


@pytest.mark.parametrize("repeats", [1, 20_000])
def test_records(tmp_path, repeats):
    nested = np.tile(RECORDS, repeats)
    flat = nested[["id", "name", "u"]].astype([("id", ">i2"), ("name", "S3"), ("u", ">U2", (2,))])
    file = libasdf.open(saved(tmp_path, {"nested": nested, "flat": flat}))
    for table, expected, size in [(file["nested"], nested, 40), (file["flat"], flat, 24)]:
        aligned = table.read(aligned=True)
        assert aligned.dtype.isalignedstruct and aligned.itemsize == size
        np.testing.assert_array_equal(aligned, expected)
        assert_same(table["u"], expected["u"])
        assert table[1] == expected[1] and table[1].flags.writeable
    assert_same(file["nested"].field("at").field("x")[::2], nested["at"]["x"][::2])
    with pytest.raises(ValueError, match=r"'flux' among.*'id'"):
        file["flat"].field("flux")


def test_a_written_column_leaves_the_other_columns_out(tmp_path):
    table = np.array([(n, b"private") for n in range(5)], "i4,S7")
    column = libasdf.open(saved(tmp_path, {"table": table}))["table"].field("f0")
    libasdf.write(tmp_path / "ours.asdf", {"column": column})
    assert b"private" not in (tmp_path / "ours.asdf").read_bytes()
    assert libasdf.open(tmp_path / "ours.asdf")["column"].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("count", [10, 50_000])
def test_conversion(tmp_path, count):
    data = np.linspace(0, 1000, count).astype(">f4")
    file = libasdf.open(
        saved(tmp_path, {"a": data, "m": np.ma.masked_greater(data, 255), "z": data + 1j})
    )
    for dtype in "f8", ">f8", "i4", "c16", "U12":
        assert file["a"].read(dtype).dtype == dtype
        assert_same(file["a"].read(dtype), data.astype(dtype))
        assert_same(np.asarray(file["a"], dtype), data.astype(dtype))
    with pytest.raises(OverflowError, match="uint8"):
        file["a"].read("u1")
    with pytest.raises(TypeError, match="complex"):
        file["z"].read("f8")
    assert file["m"].read("u1").compressed().tolist() == data[data <= 255].astype("u1").tolist()


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        ("-9", [[0, 1], [0, 0]]),
        (".nan", [[0, 0], [1, 0]]),
        ("0.1", [[0, 0], [0, 1]]),
        ("!core/ndarray-1.1.0 {data: [0, 5], datatype: uint8}", [[0, 1], [0, 1]]),
    ],
)
def test_every_kind_of_mask(tmp_path, mask, expected):
    yaml = (
        f"a: !core/ndarray-1.1.0 {{data: [[1, -9], [.nan, 0.1]], datatype: float32, mask: {mask}}}"
    )
    assert libasdf.open(typed(tmp_path, yaml))["a"].read().mask.tolist() == expected


def test_arithmetic_iteration_and_lending(tmp_path):
    array = libasdf.open(saved(tmp_path, {"a": GRID}))["a"]
    assert_same(array * 2 + array, GRID * 3)
    assert (len(array), array.sum(), np.mean(array)) == (2, GRID.sum(), GRID.mean())
    assert [row.tolist() for row in array] == GRID.tolist()
    with pytest.raises(TypeError, match="read-only"):
        array += 1
    lent = array.__array__(copy=False)
    del array
    gc.collect()
    assert_same(lent, GRID)
    with pytest.raises(ValueError, match="WRITEABLE"):
        lent.flags.writeable = True


def test_numpy_ma_sees_the_mask(tmp_path):
    array, expected = libasdf.open(saved(tmp_path, ARRAYS))["masked"], ARRAYS["masked"]
    assert_same(np.ma.asarray(array), expected)
    assert_same(np.ma.getmask(array), expected.mask)
    assert np.sum(array) == np.ma.sum(array) == expected.sum()


def test_a_damaged_array_fails_alone_and_says_why(tmp_path):
    path = saved(tmp_path, {"a": np.arange(3), "b": np.arange(1000), "n": 1})
    path.write_bytes(path.read_bytes()[:-4000])
    tree = libasdf.open(path).tree
    assert (tree["n"], tree["a"].tolist(), tree["b"].shape) == (1, [0, 1, 2], (1000,))
    with pytest.raises(libasdf.Error, match=r"theirs.asdf: block 1.*file ends"):
        tree["b"][0]


def test_an_array_outlives_its_file(tmp_path):
    data = np.arange(100_000)
    path = saved(tmp_path, {"a": data})
    with libasdf.open(path) as file:
        array = file["a"]
    with pytest.raises(ValueError, match="closed"):
        file["a"]
    path.unlink()
    del file
    gc.collect()
    assert_same(array[5:], data[5:])


def test_an_array_refuses_a_closed_file_that_was_overwritten_in_place(tmp_path):
    path = saved(tmp_path, {"a": np.arange(100_000)})
    with libasdf.open(path) as file:
        array = file["a"]
        assert array[-1] == 99_999
    path.write_text("short")
    for read in array.sum, lambda: array.read("f8"), lambda: libasdf.write(path, {"a": array}):
        with pytest.raises(libasdf.Error, match="has changed"):
            read()


def test_closing_under_readers(tmp_path):
    data = np.arange(400_000.0)
    path = saved(tmp_path, {f"a{n}": data + n for n in range(3)}, all_array_compression="lz4")
    wrong = []

    def read(file, started):
        try:
            for n in range(10**6):
                started.set()
                wrong.extend([n] * (file[f"a{n % 3}"][...][-1] != data[-1] + n % 3).item())
        except ValueError as error:
            wrong.extend([error] * ("closed" not in str(error)))

    for _ in range(20):
        file, started = libasdf.open(path), threading.Event()
        threads = [threading.Thread(target=read, args=(file, started)) for _ in range(3)]
        for thread in threads:
            thread.start()
        started.wait()
        file.close()
        for thread in threads:
            thread.join()
    assert not wrong


def test_a_pickle_names_its_file_and_refuses_a_changed_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pickled = pickle.dumps(libasdf.open(saved(tmp_path, {"a": np.arange(9999)}).name)["a"])
    monkeypatch.chdir("/")
    assert len(pickled) < 1000 and pickle.loads(pickled)[-1] == 9998
    libasdf.write(tmp_path / "theirs.asdf", {"a": np.zeros(9999, int)})
    with pytest.raises(libasdf.Error, match="changed"):
        pickle.loads(pickled)[0]


@pytest.mark.parametrize("data", ["[1, 2, 200]", "{data: [[1], [-2]]}", "[5000000000]"])
def test_inline_integers_of_no_stated_type_are_typed_as_by_python_asdf(tmp_path, data):
    path = tmp_path / "inline.asdf"
    head = "#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n"
    path.write_text(f"{head}--- !core/asdf-1.1.0\na: !core/ndarray-1.1.0 {data}\n...\n")
    with asdf.open(path) as theirs, libasdf.open(path) as ours:
        np.testing.assert_array_equal(ours["a"][...], theirs["a"][...], strict=True)
