"""What all commands of `asdf` share, and `info`, `dd` and `verify-checksums`."""

import bz2
import contextlib
import hashlib
import os
import pty
import re
import shutil
import subprocess
import zlib

import asdf
import numpy as np
import pytest
from samples import REPORTS, block, blocks_of, document, stored_in

# Each command, the arguments after its file, and its status on trouble.
COMMANDS = [
    ("info", [], 1),
    ("events", ["-v", "--cap-tree"], 1),
    ("verify-checksums", [], 1),
    ("dd", ["-b0", "out"], 1),
    ("get", [], 1),
    ("set", ["key", "1"], 1),
    ("search", ["."], 2),
    ("diff", [REPORTS / "crlf.asdf"], 2),
    ("rewrite", ["out"], 1),
]
each_command = pytest.mark.parametrize("command, rest, trouble", COMMANDS)
BOMB = "l0: &l0 [x, x]\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}, *l{n}]\n" for n in range(60))


@pytest.fixture
def on_terminal(installation, tmp_path):
    """Runs `asdf` with both outputs on a terminal, and gives all that it shows."""

    def call(*arguments, **env):
        ours, theirs = pty.openpty()
        words = [installation.prefix / "bin/asdf", *arguments]
        env = {"TERM": "xterm"} | env
        with subprocess.Popen(words, stdout=theirs, stderr=theirs, cwd=tmp_path, env=env):
            os.close(theirs)
            shown = b""
            with contextlib.suppress(OSError):
                while part := os.read(ours, 1 << 16):
                    shown += part
        os.close(ours)
        return shown.decode().replace("\r\n", "\n")

    return call


@each_command
def test_usage_help_and_version(program, command, rest, trouble):
    assert program(command, "--usage").stdout.startswith(f"Usage: asdf {command} ")
    assert "Options:" in program(command, "-h").stdout
    assert program(command, status=64).stderr.startswith("error: ")
    assert f'.SS "asdf {command}"' in program("generate", "man").stdout
    assert re.fullmatch(r"asdf \d+\.\d+\.\d+\n", program("--version").stdout)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_know_the_options(program, shell):
    assert "keep-external" in program("generate", shell).stdout


@each_command
def test_a_file_that_is_missing_or_not_asdf_is_an_error(program, tmp_path, command, rest, trouble):
    (tmp_path / "text").write_text("SIMPLE  = T")
    for name, cause in [("text", "not an ASDF file"), ("gone\x1b[2J", "No such file")]:
        message = program(command, name, *rest, status=trouble).stderr
        assert message.startswith(f"error: {name[:4]}") and cause in message
        assert "\x1b" not in message
    assert os.listdir(tmp_path) == ["text"]


@pytest.mark.parametrize(
    "arguments, status",
    [
        (["info", "in"], 0),
        (["events", "in"], 0),
        (["dd", "-b0", "in", "-"], 0),
        (["get", "in", "data"], 0),
        (["search", "in", "."], 0),
        (["rewrite", "in", "-"], 0),
        (["diff", "in", REPORTS / "crlf.asdf"], 1),
        (["verify-checksums", "-v", REPORTS / "crlf.asdf"], 0),
        (["verify-checksums", "-v", "in"], 1),
    ],
)
def test_a_closed_pipe_ends_quietly_and_hides_no_verdict(program, tmp_path, arguments, status):
    wrong = block(bytes(200_000))[:-1] + b"!"
    (tmp_path / "in").write_bytes(document(f"data: {stored_in(0, [200_000])}", wrong))
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"capture_output": False, "stdout": writer, "stderr": subprocess.PIPE}
    assert program(*arguments, status=status, **streams).stderr == ""
    os.close(writer)


def test_a_full_disk_is_an_error(program):
    with open("/dev/full", "w") as full:
        streams = {"capture_output": False, "stdout": full, "stderr": subprocess.PIPE}
        assert "No space" in program("info", REPORTS / "crlf.asdf", status=1, **streams).stderr


def test_colour_is_only_for_terminals(program, on_terminal):
    arguments = ["info", "--verify-checksums", REPORTS / "masked_blocks.asdf"]
    plain, coloured = program(*arguments).stdout, on_terminal(*arguments)
    assert "\x1b" not in plain and "\x1b[32m ✓" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == plain == on_terminal(*arguments, NO_COLOR="1")


def test_progress_is_only_for_long_work_on_terminals(program, on_terminal, tmp_path):
    assert on_terminal("rewrite", REPORTS / "masked_blocks.asdf", "out") == ""
    (tmp_path / "in").write_bytes(document("", block(bytes(8 << 20))))
    # A reader that dawdles makes the work long on any machine.
    os.mkfifo(tmp_path / "slow")
    for call in (on_terminal, lambda *arguments: program(*arguments).stderr):
        with subprocess.Popen(["sh", "-c", "exec <slow; sleep 1; cat >/dev/null"], cwd=tmp_path):
            shown = call("rewrite", "in", "slow")
        assert bool(re.search(r"writing .*\d+%", shown)) == (call is on_terminal)


def test_no_text_of_a_file_drives_the_terminal(on_terminal, tmp_path):
    text, raw = r'"a\e[2J\x9b\r\x7f\N"', b"a\x1b[2J\r\x7f\x07"
    body = f"{text}: !<tag:%1B%07> {text}\nv: {text}\ndata: {stored_in(0, [1], '[ascii, 8]')}"
    content = document(body, block(raw), block(b"x", b"\x1b[2J"))
    (tmp_path / "in").write_bytes(content.replace(b"%YAML", b"#" + raw + b"\n%YAML"))
    for arguments in [
        "info -b in",
        "events -v --cap-tree in",
        "get in",
        "get in --json",
        "get in v --raw",
        "get in data",
        "get in data --json",
        "get in data[0] --raw",
        "search in .",
        "search in . -l",
        f"diff in {REPORTS}/crlf.asdf",
        "dd -b0 in -",
        "dd -b0 in /dev/stdout",
        "dd -b1 in out",
        "rewrite in -",
    ]:
        shown = on_terminal(*arguments.split(), NO_COLOR="1")
        assert shown and not re.search(r"[\0-\x09\x0b-\x1f\x7f-\x9f]", shown), arguments


def test_info_draws_the_tree_and_the_blocks(program):
    body = f'a: [1, {{b: "x\\n\\ny"}}]\nlong: {"é" * 70}\nc: &c !unit m\nd: &d {{again: *d}}'
    shown = program("info", "-b", "-", input=document(body, block(b"abc")), text=False).stdout
    lines = shown.decode().splitlines()
    assert lines[:10] == [
        "root (tag:stsci.edu:asdf/core/asdf-1.1.0)",
        "├─a (sequence)",
        "│ ├─[0] (scalar): 1",
        "│ └─[1] (mapping)",
        "│   └─b (scalar): x y",
        f"├─long (scalar): {'é' * 64}...",
        "├─c (tag:stsci.edu:asdf/unit): m",
        "└─d (mapping)",
        "  └─again (mapping) (cycle)",
        f"┌{'─' * 48}┐",
    ]
    assert [line.strip("│ ") for line in lines[10::2]] == [
        "Block #0",
        "flags: 0x00000000",
        'compression: ""',
        "allocated_size: 3",
        "used_size: 3",
        "data_size: 3",
        f"checksum: {hashlib.md5(b'abc').hexdigest()}",
    ]
    assert {len(line) for line in lines[9:]} == {50}


def test_every_command_ends_on_an_alias_bomb(program, tmp_path):
    (tmp_path / "in").write_bytes(document(BOMB))
    shown = program("info", "in").stdout
    assert "(...)" in shown and shown.count("\n") < 2000
    for arguments in ["get in", "search in x", "events in", "rewrite in out", "diff in out"]:
        assert len(program(*arguments.split()).stdout) < 20_000
    assert "aliases repeat" in program("get", "in", "--json", status=1).stderr


def test_bad_yaml_is_named_by_its_line(program, tmp_path):
    (tmp_path / "in").write_bytes(document("a: 1\n b: 2", block(b"x")))
    for command in ("info", "events", "get"):
        assert "in: line 7" in program(command, "in", status=1).stderr
    assert "Block #0" in program("info", "--no-tree", "-b", "in").stdout


def test_verify_checksums(program, tmp_path):
    assert program("verify-checksums", REPORTS / "checksum_conventions.asdf").stdout == ""
    good, bad = (hashlib.md5(data).hexdigest() for data in (b"abc", b"abd"))
    (tmp_path / "in").write_bytes(document("", block(b"abc"), block(b"abc")[:-1] + b"d"))
    mismatch = f"Block 1: checksum mismatch\n  expected: {good}\n  computed: {bad}\n"
    assert program("verify-checksums", "in", status=1).stderr == mismatch
    verbose = program("verify-checksums", "-v", "in", status=1).stdout
    assert verbose == f"Block 0: OK\n  checksum: {good}\n{mismatch}"
    assert re.findall("[✓✗]", program("info", "--verify-checksums", "in").stdout) == ["✓", "✗"]
    for damaged in (block(b"abc")[:-1], b"XXXX" + block(b"abc")[4:]):
        (tmp_path / "in").write_bytes(document("", block(b"abc"), damaged))
        assert program("verify-checksums", "in", status=1).stderr.count("error: in: block 1") == 1


def test_verify_checksums_of_long_blocks_of_unlike_sizes(program, tmp_path):
    blocks = [
        block(bytes([size % 251]) * size) for size in (17 << 20, 0, 100, (128 << 20) + 1, 9 << 20)
    ]
    (tmp_path / "in").write_bytes(document("", *blocks))
    assert program("verify-checksums", "-v", "in").stdout.count("OK") == 5


@pytest.mark.parametrize("codec", [None, "zlib", "bzp2", "lz4"])
def test_dd_gives_the_bytes_that_python_wrote(program, tmp_path, codec):
    data = np.arange(300_000, dtype=">i4")
    asdf.AsdfFile({"a": np.ones(3), "b": data}).write_to(
        tmp_path / "in", all_array_compression=codec
    )
    assert program("dd", "-n", "b", "in", "-", text=False).stdout == data.tobytes()
    program("dd", "-b1", "-c1000", "--no-lazy-decompression", "in", "out")
    assert (tmp_path / "out").read_bytes() == data.tobytes()
    program("dd", "--raw", "--block=1", "in", "out")
    assert (tmp_path / "out").read_bytes() == blocks_of(tmp_path / "in")[1].stored
    assert "contains 2 blocks" in program("dd", "-b2", "in", "-", status=1).stderr
    assert "not an array" in program("dd", "-n", "history", "in", "-", status=1).stderr
    program("dd", "-b0", "-n", "a", "in", "-", status=64)


def test_dd_destroys_nothing(program, tmp_path):
    for path in REPORTS.glob("exploded_pair*.asdf"):
        shutil.copy(path, tmp_path)
    short, cut = zlib.compress(bytes(3 << 20)), bz2.compress(bytes(100))[:-9]
    blocks = block(short, b"zlib", (3 << 20) + 1), block(cut, b"bzp2", 100)
    (tmp_path / "in").write_bytes(
        document(f"far: {stored_in('exploded_pair0000.asdf', [1])}", *blocks)
    )
    (tmp_path / "link").symlink_to("in")
    (tmp_path / "old").write_text("precious")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for arguments in ["-b0 in in", "-b0 in link", "-n far in exploded_pair0000.asdf"]:
        assert "replace the input" in program("dd", *arguments.split(), status=1).stderr
    for number in (0, 1):
        assert f"in: block {number}" in program("dd", f"-b{number}", "in", "old", status=1).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "command", ["to-fits in -", "dd -b0 in -", "rewrite in -", "cube preview in -"]
)
def test_binary_output_appends_and_spares_terminals(program, on_terminal, tmp_path, command):
    asdf.AsdfFile({"data": np.arange(6.0).reshape(2, 3)}).write_to(tmp_path / "in")
    piped, out = program(*command.split(), text=False).stdout, tmp_path / "out"
    for mode, expected in [("wb", piped), ("ab", piped * 2)]:
        with out.open(mode) as stdout:
            program(*command.split(), capture_output=False, stdout=stdout)
        assert out.read_bytes() == expected
    assert "not written to a terminal" in on_terminal(*command.split())


@pytest.mark.parametrize(
    ("command", "status", "form"),
    [
        ("diff a b", 2, "datatype: [ascii, 0]"),
        ("diff a b", 2, "datatype: uint8, strides: [0, 2, 1]"),
        ("to-fits a out", 1, "datatype: uint8, strides: [0, 2, 1]"),
        ("cube stats a", 1, "datatype: uint8, strides: [0, 2, 1]"),
        ("cube profile a -x0 -y0 --width 1", 1, "datatype: uint8, strides: [0, 2, 1]"),
    ],
)
def test_endless_repeats_are_refused(program, tmp_path, command, status, form):
    keys = f"source: 0, byteorder: big, shape: [{2**50}, 2, 2], {form}"
    for name, data in [("a", b"abcd"), ("b", b"abce")]:
        content = document(f"data: !core/ndarray-1.1.0 {{{keys}}}", block(data))
        (tmp_path / name).write_bytes(content)
    assert "repeats more than" in program(*command.split(), status=status).stderr
