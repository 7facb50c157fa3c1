"""Damaged files, files past the limits, and valid files of unusual size."""

import random
import re
import resource
import struct
import zlib
from collections import defaultdict

import numpy as np
import pytest
from binding import File, Refused, ffi, library
from samples import HEADER, MAGIC, REPORTS, block, document, stored_in

SMALL_SAMPLES = sorted(path for path in REPORTS.glob("*.asdf") if path.stat().st_size < 20_000)
PLACE = re.compile(r"line \d+|block -?\d+|(^|at )/|external block|^invalid ASDF header$")


@pytest.fixture
def survey(build, tmp_path):
    """Reads files in 256 MiB of address space. Gives each one's {path: (code, text)}."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    def read(contents, *options):
        for number, content in enumerate(contents):
            (tmp_path / str(number)).write_bytes(content)
        names = [*options, *range(len(contents))]
        settings = {"cwd": tmp_path, "env": {"ASDF_NUM_THREADS": 2}, "errors": "replace"}
        done = build("survey.c").run(*names, preexec_fn=limit, timeout=120, **settings)
        found = defaultdict(dict)
        for name, path, code, text in re.findall(r"^(\d+)\t(.*)\t(\d+)\t(.*)$", done.stdout, re.M):
            found[int(name)][path] = int(code), text
        return [found[number] for number in range(len(contents))]

    return read


def assert_errors_name_a_place(found):
    for path, (code, text) in found.items():
        assert not code or path == "(save)" or PLACE.search(text), (path, text)


@pytest.mark.parametrize("sample", SMALL_SAMPLES, ids=lambda path: path.stem)
def test_a_cut_file_gives_right_values_or_errors(survey, sample):
    content = sample.read_bytes()
    ends = random.Random(1).sample(range(1, len(content)), 60)
    whole, *cut = survey([content, *(content[:end] for end in ends)])
    for end, found in zip(ends, cut, strict=True):
        assert_errors_name_a_place(found)
        for path, (code, text) in found.items():
            # A streamed block has no length to fall short of.
            is_open_ended = sample.stem == "streamed_rows"
            assert code or is_open_ended or (code, text) == whole[path], (end, path)


@pytest.mark.parametrize("sample", SMALL_SAMPLES, ids=lambda path: path.stem)
def test_a_corrupt_file_is_read_and_saved_without_harm(survey, sample):
    content, choose, copies = sample.read_bytes(), random.Random(2), []
    headers = [found.start() for found in re.finditer(MAGIC, content)]
    for _ in range(80):
        at = choose.randrange(len(content))
        if headers and choose.random() < 0.5:
            at = choose.choice(headers) + choose.randrange(HEADER.size + 10)
        byte = choose.choice([0, 255, *b"19-*:[", choose.randrange(256)])
        copies.append(content[:at] + bytes([byte]) + content[at + 1 :])
    for found in survey(copies, "-s"):
        assert "(save)" in found
        assert_errors_name_a_place(found)


def sized(allocated, used, size, compression=b""):
    return HEADER.pack(MAGIC, 48, 0, compression, allocated, used, size, b"")


BYTES = f"a: {stored_in(0, [8])}"
VAST = f"a: {stored_in(0, [2**40])}"
SHORT_LZ4 = struct.pack(">I", 6) + struct.pack("<I", 8) + b"\x10a"
DAMAGED = [
    (document(BYTES, block(b"12345678")[:-1]), "UNEXPECTED_EOF", "block 0 at offset 1.*7 of.* 8"),
    (document(BYTES, block(b"12345678")[:30]), "UNEXPECTED_EOF", "ends inside the block header"),
    (document(BYTES), "UNEXPECTED_EOF", "no block 0"),
    (document(BYTES, block(b"1234")), "UNEXPECTED_EOF", "does not fit in its block of 4 bytes"),
    (document(BYTES, b"x" + block(b"12345678")[1:]), "BLOCK_MAGIC_MISMATCH", "block 0 at offset"),
    (document(BYTES, sized(4, 8, 8) + b"12345678"), "INVALID_BLOCK_HEADER", "8 bytes are used"),
    (document(BYTES, block(b"1234", size=8)), "INVALID_BLOCK_HEADER", "uses 4 bytes for 8"),
    (document(BYTES, block(b"1234", b"what", 8)), "UNKNOWN_COMPRESSION", "block 0.*what"),
    (document(BYTES, block(zlib.compress(b"1234"), b"zlib", 8)), "COMPRESSION_FAILED", "zlib"),
    (document(BYTES, block(zlib.compress(b"1" * 9), b"zlib", 8)), "COMPRESSION_FAILED", "zlib"),
    (document(BYTES, block(b"BZh9 and junk", b"bzp2", 8)), "COMPRESSION_FAILED", "bzp2"),
    (document(BYTES, block(SHORT_LZ4, b"lz4", 8)), "COMPRESSION_FAILED", "block 0.*lz4"),
    (document(VAST, sized(2**40, 2**40, 2**40)), "UNEXPECTED_EOF", "file ends after 0"),
    (document(VAST, block(b"1234")), "UNEXPECTED_EOF", "does not fit"),
    *[
        (document(VAST, block(b"1234", name, 2**40)), "COMPRESSION_FAILED", "cannot hold")
        for name in (b"zlib", b"bzp2", b"lz4", b"lz4f", b"zstd", b"blsc")
    ],
    (document(f"a: {stored_in(0, [2**32, 2**32])}", block(b"")), "UNEXPECTED_EOF", "does not fit"),
    (document(f"a: {stored_in(-2, [1])}", block(b"1")), "UNEXPECTED_EOF", "no block -2"),
    (document(f"a: {stored_in(0, [-1])}"), "YAML_PARSE_FAILED", "/a/shape/0: -1 is out of range"),
    (document(f"a: {stored_in(0, [1], 'int7')}"), "YAML_PARSE_FAILED", "/a/datatype: .*int7"),
    (document("a: !array {source: 0}"), "YAML_PARSE_FAILED", "/a: `byteorder` is missing"),
    (document("a: !array [[1, 2], [3]]"), "YAML_PARSE_FAILED", "/a/1: expected 2 items"),
    (document("a: !array {data: [300], datatype: int8}"), "YAML_PARSE_FAILED", "/a/data/0.*300"),
    (document("a: !array {data: [abc], datatype: [ascii, 2]}"), "YAML_PARSE_FAILED", "longer"),
]


def doubling(name, first, item="*{}", levels=40):
    """Anchors that each hold the one before twice. The last is `name` + `levels`."""
    lines = [f"{name}0: &{name}0 {first}"]
    for level in range(1, levels + 1):
        below = item.format(f"{name}{level - 1}")
        lines.append(f"{name}{level}: &{name}{level} [{below}, {below}]")
    return "\n".join(lines) + "\n"


def nested_record(depth):
    return "[{datatype: " * depth + "int8" + "}]" * depth


LONG_NAME = f"f: &f {{datatype: int8, name: {'x' * 100_000}}}\n"
MERGES = "".join(f"m{n + 1}: &m{n + 1} {{<<: *m{n}, k{n}: 1}}\n" for n in range(4000))
PAST_A_LIMIT = [
    ("a: " + "[" * 100_000 + "]" * 100_000, "1000"),
    ("m0: &m0 {}\n" + MERGES, "4000000"),
    (f"a: {stored_in(0, [1] * 65)}", "64 axes"),
    ("a: !array " + "[" * 65 + "1" + "]" * 65, "64 axes"),
    ("a: !array &a [*a]", "64 axes"),
    (f"a: {stored_in(0, [1], nested_record(33))}", "32 deep"),
    (f"a: {stored_in(0, [1], '&t [{datatype: *t}]')}", "32 deep"),
    (doubling("t", "int8", "{{datatype: *{}}}", 30) + f"a: {stored_in(0, [1], '*t30')}", "fields"),
    (LONG_NAME + f"a: {stored_in(0, [1], '[' + '*f, ' * 50_000 + ']')}", "fields"),
    (doubling("d", "1") + "a: !array [*d40]", "aliases"),
    (doubling("d", "[]") + "a: !array [*d40]", "aliases"),
    (doubling("d", "1." + "0" * 100_000, levels=20) + "a: !array [*d20]", "aliases"),
    ("a: !array {data: [x], datatype: [ucs4, 1000000000000]}", "pad text"),
]


def case_name(value):
    return value[:30] if isinstance(value, str) else "file"


@pytest.mark.parametrize(("content", "code", "message"), DAMAGED, ids=case_name)
def test_damage_is_named(survey, content, code, message):
    found_code, text = survey([content])[0]["/a"]
    assert re.search(message, text)
    assert found_code == getattr(library(), f"ASDF_ERR_{code}")


@pytest.mark.parametrize(("body", "message"), PAST_A_LIMIT, ids=case_name)
def test_input_past_a_limit_is_refused_in_little_memory(survey, body, message):
    (found,) = survey([document(body, block(b"1"))])
    code, text = found.get("/a", found["(tree)"])
    assert code == library().ASDF_ERR_OVER_LIMIT and message in text
    assert PLACE.search(text)


@pytest.mark.parametrize(
    "body",
    [
        f"a: {stored_in(0, [1] * 64)}",
        f"a: {stored_in(0, [1], nested_record(32))}",
        f"a: {stored_in(0, [1])}\nb: " + "[" * 999 + "]" * 999,
        f"a: {stored_in(0, [1])}\n" + doubling("d", "1"),
        f"a: {stored_in(0, [2**62, 0])}",
        f"a: {stored_in(0, [2**62], '[ascii, 0]')}",
    ],
    ids=case_name,
)
def test_input_at_a_limit_is_read_and_saved(survey, tmp_path, body):
    (found,) = survey([document(body, block(b"1"))], "-s")
    assert found["/a"][0] == found["(save)"][0] == 0
    assert (tmp_path / "0").stat().st_size < 10 * len(body) + 1000


def test_a_lack_of_memory_for_inline_data_is_an_error(survey):
    (found,) = survey([document("a: !array {data: [x], datatype: [ascii, 268000000]}")])
    assert found["/a"][0] == library().ASDF_ERR_OUT_OF_MEMORY


def test_endless_empty_lists_are_not_written_inline():
    source = File(document(f"a: {stored_in(0, [2**62, 0])}", block(b"")))
    with pytest.raises(Refused, match="written inline"):
        File().set("a", source.array("a"), "inline")


def test_bare_carriage_returns_are_named(survey):
    (found,) = survey([document("a: 1").replace(b"\n", b"\r")])
    assert "carriage return" in found["(tree)"][1]


def test_a_damaged_file_is_not_saved_over(tmp_path):
    path = tmp_path / "a.asdf"
    content = document(f"a: {stored_in(0, [1])}", block(b"a"), b"junk", block(b"b"))
    path.write_bytes(content)
    file = File(path)
    assert file.read("a").tobytes() == b"a"
    with pytest.raises(Refused, match="damaged.*block 1 at offset"):
        file.save(path)
    assert path.read_bytes() == content


def test_offsets_beyond_4_gib(tmp_path):
    path, rows, width = tmp_path / "sparse.asdf", 5, 2**30 + 8
    body = f"""
wide: {stored_in(0, [rows, width])}
backwards: {stored_in(0, [rows], more=f"offset: {rows * width - 1}, strides: [{-width}]")}
after: {stored_in(1, [3])}"""
    with path.open("wb") as out:
        out.write(document(body, sized(*[rows * width] * 3)))
        for row in range(rows):
            out.seek(width - 1, 1)
            out.write(bytes([row + 1]))
        out.write(block(b"end"))
    file = File(path)
    assert file.read("wide", "i4", [3, width - 2], [2, 2]).tolist() == [[0, 4], [0, 5]]
    assert file.read("backwards").tolist() == [5, 4, 3, 2, 1]
    assert file.read("after").tobytes() == b"end"
    size = ffi.new("size_t *")
    assert file.lib.asdf_ndarray_data(file.array("wide"), size) and size[0] == rows * width
    path.unlink()


def test_a_block_beyond_4_gib_is_written(build):
    build("huge.c").run()


def test_100_000_blocks_are_read_added_to_and_saved(tmp_path):
    path, count = tmp_path / "a.asdf", 100_000
    body = "a:\n" + "".join(f"- {stored_in(n, [1], 'uint32')}\n" for n in range(count))
    path.write_bytes(document(body, *(block(struct.pack("<I", n)) for n in range(count))))
    File(path).set("a/0", np.array([7], "u4")).save(path)
    file = File(path)
    assert file.lib.asdf_block_count(file.handle) == count
    assert [file.read(f"a/{n}")[0] for n in (0, 1, count - 1)] == [7, 1, count - 1]
    copy = File(File().take("a", file, "a").save(path))
    assert [copy.read(f"a/{n}")[0] for n in range(1, count, 997)] == list(range(1, count, 997))
