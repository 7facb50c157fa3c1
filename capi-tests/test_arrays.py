"""Arrays against numpy and Python asdf: what we write, what it writes, and conversions."""

import itertools
import json
import os
import shutil

import asdf
import numpy as np
import pytest
from binding import NUMBERS, File, Refused, ffi
from samples import (
    REPORTS,
    assert_same,
    block,
    blocks_of,
    check_answers,
    document,
    outline,
    python_tree,
    stored_in,
    with_answers,
)

STORAGES = ["", "zlib", "bzp2", "lz4", "zstd", "inline"]
STANDARDS = [f"1.{minor}.0" for minor in range(7)]
REALS = [dtype for dtype in NUMBERS if dtype.kind in "iuf"]


def extremes(dtype):
    if dtype.kind == "b":
        return np.array([True, False])
    if dtype.kind in "iu":
        # Python asdf allows no wider integer in a tree.
        low, high = max(np.iinfo(dtype).min, 2 - 2**63), min(np.iinfo(dtype).max, 2**63 - 1)
        return np.array([low, high, 0, 1, 100], dtype)
    info = np.finfo(dtype)
    values = [info.min, info.max, info.smallest_subnormal, -0.0, 0.1, np.inf, -np.inf, np.nan]
    if dtype.kind == "f":
        return np.array(values, dtype)
    return np.array([complex(*pair) for pair in itertools.pairwise(values)], dtype)


def every_datatype():
    inner = [("flux", ">f4"), ("ok", "?")]
    flat = np.dtype([("id", ">i8"), ("name", "S4"), ("z", "<c8"), ("label", ">U2")])
    nested = np.dtype([("n", "<u2"), ("in", inner), ("grid", ">i2", (2, 3)), ("all", inner, (2,))])
    row = (1, (0.5, True), [[1, 2, 3], [4, 5, -6]], [(1.5, False), (2.5, True)])
    arrays = {
        f"{dtype.name}_{name}": extremes(dtype).astype(dtype.newbyteorder(name))
        for dtype in NUMBERS
        for name in ("big", "little")
    }
    return arrays | {
        "ascii": np.array([["", "null", "1.5"], ["a: b", "'\"#", " x\n"]], "S5"),
        "ucs4_big": np.array(["é", "𝄞 yes", "", "~"], ">U5"),
        "ucs4_little": np.array(["\u2028\t", "\x85"], "<U3"),
        "records": np.array([[(-1, "no", 1 - 2j, "é")], [(2**40, "abcd", 3j, "")]], flat),
        "nested": np.array([row, row], nested),
        "cube": np.arange(24, dtype=">u2").reshape(2, 3, 4),
        "no_axes": np.array(2.5, ">f8"),
        "no_rows": np.zeros((0, 3), "i2"),
        "no_columns": np.zeros((2, 0), "f4"),
    }


ARRAYS = every_datatype()


@pytest.mark.parametrize("storage", STORAGES)
def test_python_asdf_reads_every_datatype_that_we_write(tmp_path, storage):
    file, arrays = File(), dict(ARRAYS)
    if storage == "inline":
        # Python asdf writes nested records inline, but cannot read them.
        del arrays["nested"]
    for name, array in arrays.items():
        file.set(name, array, storage)
    path = file.save(tmp_path / "a.asdf")
    tree, read = python_tree(path), File(path)
    for name, array in arrays.items():
        assert_same(read.read(name), array)
        assert_same(tree[name], array)
    compressors = [block.compression.decode() for block in blocks_of(path)]
    assert compressors == ([""] if storage == "inline" else [storage] * len(ARRAYS))


@pytest.mark.parametrize("storage", STORAGES)
def test_we_read_every_datatype_that_python_asdf_writes(tmp_path, storage):
    path, is_inline = tmp_path / "a.asdf", storage == "inline"
    options = {"all_array_storage": "inline"} if is_inline else {"all_array_compression": storage}
    arrays = {name: array for name, array in ARRAYS.items() if array.ndim or not is_inline}
    asdf.AsdfFile(arrays).write_to(path, **options)
    file = File(path)
    for name, array in arrays.items():
        assert_same(file.read(name), array)


def test_nested_records_go_inline_as_nested_lists(tmp_path):
    path = File().set("a", ARRAYS["nested"], "inline").save(tmp_path / "a.asdf")
    row = [1, [0.5, True], [[1, 2, 3], [4, 5, -6]], [[1.5, False], [2.5, True]]]
    assert asdf.util.load_yaml(path)["a"]["data"] == [row, row]
    assert_same(File(path).read("a"), ARRAYS["nested"])


@pytest.mark.parametrize("standard", STANDARDS)
def test_arrays_get_the_tag_of_the_standard_of_their_file(tmp_path, standard):
    old, new, back = tmp_path / "old.asdf", tmp_path / "new.asdf", tmp_path / "back.asdf"
    asdf.AsdfFile({"own": ARRAYS["cube"]}, version=standard).write_to(old)
    asdf.AsdfFile({"all": {"masked": np.ma.masked_equal([1, 2], 2)}}).write_to(new)
    file = File(old).take("taken", File(new), "all")
    arrays = {name: array for name, array in ARRAYS.items() if "float16" not in name}
    for name, array in arrays.items():
        file.set(name, array)
    tree = python_tree(file.save(old))
    assert f"#ASDF_STANDARD {standard}\n".encode() in old.read_bytes()
    assert tree["taken"]["masked"].tolist() == [1, None]
    for name, array in arrays.items():
        assert_same(tree[name], array)
    assert_same(python_tree(File().take("a", file, "own").save(back))["a"], ARRAYS["cube"])


@pytest.mark.parametrize("standard", STANDARDS)
def test_float16_moves_a_file_to_the_standard_that_has_it(tmp_path, standard):
    path, half = tmp_path / "a.asdf", ARRAYS["float16_big"]
    tree = {"own": ARRAYS["cube"]} | (
        {"huge": asdf.IntegerType(2**80)} if standard >= "1.3.0" else {}
    )
    asdf.AsdfFile(tree, version=standard).write_to(path)
    for file in File(path).set("a", half), File(path).take("a", File().set("a", half), "a"):
        saved = python_tree(file.save(tmp_path / "b.asdf"))
        assert_same(saved["a"], half)
        assert_same(saved["own"], tree["own"])
        assert saved.get("huge") == tree.get("huge")


def test_float16_is_refused_where_other_tags_depend_on_the_old_standard():
    file = File(document("u: !transform/shift-1.2.0 {offset: 1}", standard="1.5.0"))
    with pytest.raises(Refused, match="standard 1.5.0 has no float16.*transform/shift-1.2.0"):
        file.set("a", ARRAYS["float16_big"])


def converted(value, target):
    """The documented result for a Python number, and whether it overflows."""
    if target.kind == "f":
        if np.isfinite(float(value)) and abs(value) > float(np.finfo(target).max):
            return np.copysign(np.inf, float(value)), True
        return np.array([value]).astype(target)[0], False
    if value != value:
        return 0, False
    low, high = np.iinfo(target).min, np.iinfo(target).max
    return int(min(max(value, low), high)), not low <= value <= high


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("source", REALS, ids=str)
def test_conversions_clamp_and_report_overflow(source, order):
    powers = [sign * 2**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1)]
    wanted = [power + step for power in powers for step in (-1, 0, 1)] + [65504, 65505, 65520]
    if source.kind == "f":
        with np.errstate(over="ignore"):
            values = np.array([*map(float, wanted), 127.5, -0.5, -128.5]).astype(source)
    else:
        info = np.iinfo(source)
        values = np.array([value for value in wanted if info.min <= value <= info.max], source)
    values = np.concatenate([values, extremes(source)]).astype(source.newbyteorder(order))
    file = File().set("a", values)
    array = file.array("a")
    for target in REALS:
        results, overflows = zip(*(converted(v, target) for v in values.tolist()), strict=True)
        np.testing.assert_array_equal(file.read(array, target), np.array(results, target))
        assert file.has_overflowed == any(overflows)
        for index, overflow in enumerate(overflows):
            file.read(array, target, [index], [1])
            assert file.has_overflowed == overflow, (values[index], target)


def test_booleans_and_complex_numbers_convert():
    file = File(document(f"flags: {stored_in(0, [3], 'bool8')}", block(b"\0\1\7")))
    assert file.read("flags", "f4").tolist() == [0, 1, 1]
    file.set("z", np.array([1 - 2j], ">c16")).set("n", np.array([-3], ">i2"))
    assert file.read("z", "c8").tolist() == [1 - 2j]
    assert file.read("n", "c16").tolist() == [-3]
    with pytest.raises(Refused, match="cannot read complex128 as float64"):
        file.read("z", "f8")


def test_the_default_byte_order_is_little(tmp_path):
    file = File().set("a", np.array([1], "<i4"))
    array = file.array("a")
    array.byteorder = file.lib.ASDF_BYTEORDER_DEFAULT
    assert file.read(array).tolist() == [1]
    assert python_tree(file.set("b", array).save(tmp_path / "a.asdf"))["b"].tolist() == [1]


def odd_views():
    base = np.arange(120, dtype=">i4").reshape(4, 5, 6)
    records = ARRAYS["nested"]
    return {
        "base": base,
        "backwards": base[::-1, ::-2, ::-1],
        "permuted": base.transpose(1, 2, 0),
        "fortran": np.asfortranarray(base),
        "window": base[1:3, 2:, 3:4],
        "new_axis": base[1, None, ::2, None],
        "one_element": base[2, 3, 4, ...],
        "nothing": base[4:, ::-1],
        "broadcast": np.broadcast_to(base[0, 0], (3, 6)),
        "diagonal": base[0].diagonal(),
        "sliding": np.lib.stride_tricks.sliding_window_view(base.ravel(), 7),
        "bytes": base.view("u1")[1:, :, 1::3],
        "field": records["grid"][::-1],
        "imaginary": ARRAYS["complex128_big"].imag,
        "text": ARRAYS["ascii"].T,
    }


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"all_array_compression": "lz4"},
        {"all_array_compression": "zlib", "pad_blocks": True},
        {"pad_blocks": 3.5, "include_block_index": False},
        {"all_array_storage": "external"},
        {"version": "1.0.0"},
    ],
    ids=str,
)
def test_views_are_read_and_written_again_in_every_storage(tmp_path, options):
    views, path = odd_views(), tmp_path / "12:00 é.asdf"
    asdf.AsdfFile(views).write_to(path, **options)
    file, copy = File(path), File()
    for name, view in views.items():
        assert_same(file.read(name), view)
        if view.size and view.ndim:
            half = [length // 2 for length in view.shape]
            rest = view[tuple(slice(first, None) for first in half)]
            assert_same(file.read(name, origin=half, shape=rest.shape), rest)
        for storage in ("inline", "lz4"):
            copy.set(f"{storage}/{name}", file.array(name), storage)
    tree = python_tree(copy.save(tmp_path / "copy.asdf"))
    for storage, name in itertools.product(("inline", "lz4"), views):
        assert_same(tree[storage][name], views[name])


def test_strides_and_an_offset_that_say_nothing_are_left_out(tmp_path):
    text = stored_in(0, [2, 3], more="offset: 0, strides: [3, 1]")
    source = File(document(f"a: {text}", block(b"abcdef")))
    file = File().set("a", source.array("a"))
    written = file.save(tmp_path / "a.asdf").read_bytes()
    assert b"strides" not in written and b"offset" not in written


@pytest.mark.parametrize("storage", [None, "inline", "zlib"])
@pytest.mark.parametrize(
    ("mask", "wanted"),
    [
        ("2", [[1, None], [3, 4]]),
        (stored_in(1, [2, 2], "bool8"), [[None, 2], [3, None]]),
        ("!array {data: [[false, true], [false, true]], datatype: bool8}", [[1, None], [3, None]]),
        (stored_in(1, [2, 2], "bool8", "strides: [0, 1]"), [[None, 2], [None, 4]]),
    ],
)
def test_masks_hide_nothing_from_reads_and_follow_their_array(tmp_path, mask, wanted, storage):
    text = stored_in(0, [2, 2], more=f"mask: {mask}")
    source = File(document(f"a: {text}", block(b"\1\2\3\4"), block(b"\1\0\0\1")))
    assert source.read("a").tolist() == [[1, 2], [3, 4]]
    file = File().set("a", source.array("a"), storage)
    source.close()
    assert python_tree(file.save(tmp_path / "a.asdf"))["a"].tolist() == wanted


def test_new_elements_keep_the_mask_and_the_compressor(tmp_path):
    path = tmp_path / "a.asdf"
    asdf.AsdfFile({"a": np.ma.masked_equal([1, 2], 2)}).write_to(path, all_array_compression="lz4")
    file = File(path)
    array = file.array("a")
    assert file.lib.asdf_ndarray_data_copy(array, (file.read(array) * 10).tobytes()) == 0
    assert python_tree(file.set("a", array).save(path))["a"].tolist() == [10, None]
    assert [found.compression for found in blocks_of(path)] == [b"lz4", b"lz4"]


@pytest.mark.parametrize("storage", ["internal", "inline", "external"])
def test_masks_of_python_asdf_survive_a_transfer(tmp_path, storage):
    path, grid = tmp_path / "a.asdf", np.arange(12.0).reshape(3, 4)
    arrays = {
        "some": np.ma.masked_greater(grid, 8),
        "all": np.ma.array([1, 2], mask=True),
        "none": np.ma.array([1, 2], mask=[0, 0]),
        "complex": np.ma.array([1j, 2], mask=[0, 1]),
        "broadcast": np.ma.array(grid, mask=np.broadcast_to(grid[0] > 1, grid.shape)),
    }
    asdf.AsdfFile(arrays).write_to(path, all_array_storage=storage)
    source, file = File(path), File()
    for name in arrays:
        file.set(name, source.array(name), "zlib")
    tree = python_tree(file.save(tmp_path / "b.asdf"))
    for name, array in arrays.items():
        assert tree[name].tolist() == array.tolist()


def test_a_mask_with_fewer_axes_is_kept_as_it_is(tmp_path):
    text = stored_in(0, [2, 2], more=f"mask: {stored_in(1, [2], 'bool8')}")
    source = File(document(f"a: {text}", block(b"\1\2\3\4"), block(b"\1\0")))
    path = File().set("a", source.array("a")).save(tmp_path / "a.asdf")
    assert File(path).read("a/mask").tolist() == [True, False]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("[[0, 255]]", np.array([[0, 255]], "u1")),
        ("[256, true]", np.array([256, 1], "u2")),
        ("[-128, 127]", np.array([-128, 127], "i1")),
        ("[-1, 2147483648]", np.array([-1, 2**31], "i8")),
        ("[18446744073709551615]", np.array([2**64 - 1], "u8")),
        ("[1, 2.5, null]", np.array([1, 2.5, 0])),
        ("[yes, off]", np.array([True, False])),
        ("[a, 'bé']", np.array(["a", "bé"])),
        ("[1, !core/complex-1.0.0 2j]", np.array([1, 2j])),
        ("{data: [1.0e+2, 0x10], datatype: int8}", np.array([100, 16], "i1")),
        (
            "{data: [[[], 1]], shape: [1], datatype: [{datatype: int8, shape: [0]}, int8]}",
            np.array([1], "i1"),
        ),
    ],
)
def test_hand_written_inline_data(text, wanted):
    file = File(document(f"a: !array {text}"))
    array, out = file.array("a"), ffi.new("void **")
    assert [array.shape[axis] for axis in range(array.ndim)] == list(wanted.shape)
    assert array.datatype.size == wanted.itemsize
    assert file.lib.asdf_ndarray_read_all(array, 0, out) == 0
    assert ffi.buffer(out[0], wanted.nbytes)[:] == wanted.tobytes()
    file.lib.asdf_free(out[0])


def test_streamed_arrays_have_as_many_rows_as_are_whole(tmp_path):
    path, rows = tmp_path / "a.asdf", np.arange(12.0).reshape(4, 3)
    with path.open("wb") as out:
        asdf.AsdfFile({"rows": asdf.Stream([3], "f8"), "a": np.arange(3)}).write_to(out)
    assert File(path).read("rows").shape == (0, 3)
    with path.open("ab") as out:
        out.write(rows.tobytes() + b"half a row")
    assert_same(File(path).read("rows"), rows)


@pytest.mark.parametrize("sample", with_answers(REPORTS), ids=lambda path: path.stem)
def test_samples_are_right_before_and_after_a_save_in_place(tmp_path, sample):
    for path in REPORTS.glob(f"{sample.stem}*.asdf"):
        shutil.copyfile(path, tmp_path / path.name)
    path = tmp_path / sample.name
    answers = json.loads(sample.with_suffix(".expected.json").read_text())
    file = File(path)
    check_answers(file, answers)
    file.set("added", "text that moves every block").save(path)
    check_answers(file, answers, without="asdf_library")
    check_answers(File(path), answers, without="asdf_library")
    assert outline(path, ["asdf_library", "added"]) == outline(sample, ["asdf_library"])
    assert blocks_of(path) == blocks_of(sample)


def test_every_length_of_tree_is_read(tmp_path):
    path = tmp_path / "a.asdf"
    for length in [*range(8050, 8250), *range(16250, 16450), *range(65350, 65550)]:
        path.write_bytes(
            document(f"a: {stored_in(0, [1])}\nb: {'x' * (length - 90)}", block(b"\7"))
        )
        assert File(path).read("a").tolist() == [7]


def unlinked_maps_in(folder):
    with open("/proc/self/maps") as maps:
        return sum(f"{folder}/" in line and "(deleted)" in line for line in maps)


@pytest.mark.parametrize("compression", ["zlib", "lz4"])
@pytest.mark.parametrize(
    ("settings", "variables", "folder"),
    [
        ({}, ["ASDF_TMPDIR"], None),
        ({"max_memory_bytes": 80_000}, ["ASDF_TMPDIR"], None),
        ({"max_memory_bytes": 79_999}, ["TMPDIR"], "TMPDIR"),
        ({"max_memory_bytes": 1, "mode": 1}, ["ASDF_TMPDIR", "TMPDIR"], "ASDF_TMPDIR"),
        ({"max_memory_bytes": 1, "tmp_dir": True}, ["ASDF_TMPDIR"], "setting"),
        ({"max_memory_bytes": 1, "mode": 2}, ["ASDF_TMPDIR"], None),
        ({"max_memory_bytes": 2**40, "max_memory_threshold": 1e-12}, ["TMPDIR"], "TMPDIR"),
        ({"max_memory_threshold": -1}, ["TMPDIR"], None),
    ],
)
def test_large_blocks_are_decompressed_to_a_temporary_file(
    tmp_path, monkeypatch, compression, settings, variables, folder
):
    values = np.arange(10_000.0)
    path = File().set("a", values, compression).save(tmp_path / "a.asdf")
    folders = ["setting", "ASDF_TMPDIR", "TMPDIR"]
    for name in folders:
        (tmp_path / name).mkdir()
        monkeypatch.delenv(name, raising=False)
    for name in variables:
        monkeypatch.setenv(name, str(tmp_path / name))
    if "tmp_dir" in settings:
        settings = settings | {"tmp_dir": ffi.new("char[]", os.fsencode(tmp_path / "setting"))}
    file = File(path, decomp=settings)
    array = file.array("a")
    assert ffi.buffer(file.lib.asdf_ndarray_data(array, ffi.NULL), 80_000)[:] == values.tobytes()
    assert [name for name in folders if unlinked_maps_in(tmp_path / name)] == [folder][
        : bool(folder)
    ]
    assert not list(tmp_path.glob("*/*"))
    file.close()
    ffi.release(array)
    assert not unlinked_maps_in(tmp_path)


def test_a_missing_temporary_folder_is_named(tmp_path):
    path = File().set("a", np.arange(100), "zlib").save(tmp_path / "a.asdf")
    folder = ffi.new("char[]", os.fsencode(tmp_path / "missing"))
    with pytest.raises(Refused, match="temporary file in .*missing: No such file"):
        File(path, decomp={"max_memory_bytes": 1, "tmp_dir": folder}).read("a", "f4")
