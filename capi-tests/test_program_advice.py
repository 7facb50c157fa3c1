"""Where an option would help, the error names it, and it does help."""

import asdf
import numpy as np
import pytest
from samples import block, document, stored_in


@pytest.fixture
def files(tmp_path):
    columns = {"a": np.arange(2), "b": np.arange(2)}
    tree = {"cube": np.zeros((2, 4, 4)), "word": np.frombuffer(b"intact", "u1"), "table": columns}
    asdf.AsdfFile(tree).write_to(tmp_path / "good")
    good = (tmp_path / "good").read_bytes()
    made = {
        "damaged": good.replace(b"intact", b"broken"),
        "unparsed": good.replace(b"cube:", b"[cub:"),
        "unknown": good.replace(b"\xd3BLK\0\x30" + bytes(8), b"\xd3BLK\0\x30\0\0\0\0what"),
        "lost": document(f"x: {stored_in('absent.asdf', [1])}"),
        "huge": document(f"x: {stored_in(0, [60_000_000])}") + block(b"x"),
        "linked": document("a: {b: 1}\nlink: {$ref: '#/a'}\nloop: &loop [*loop]"),
    }
    for name, content in made.items():
        (tmp_path / name).write_bytes(content)


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("rewrite damaged out --compress zlib", "--ignore-checksums"),
        ("rewrite damaged out --inline", "--ignore-checksums"),
        ("rewrite lost out", "--keep-external"),
        ("info unparsed", "--no-tree --blocks"),
        ("dd unknown out --block 0", "--raw"),
        ("get lost x", "--describe"),
        ("get huge x", "--describe"),
        ("get linked link/b", "--resolve"),
        ("get good table --rows :1", "--csv"),
        ("to-fits good out", "--path=cube"),
        ("cube stats good", "--path=cube"),
        ("cube build good out", "--path=cube"),
    ],
)
def test_the_option_that_is_named_helps(program, files, command, option):
    assert option.split("=")[0] in program(*command.split(), status=1).stderr
    program(*command.split(), *option.split())


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("rewrite huge out --inline", "--inline=N"),
        ("get linked loop --json", "without --json"),
        ("cube build good out --path cube --memory 1", "--memory"),
        ("cube check good", "--path"),
        ("cube profile good --path cube --ra 1 --dec 1", "--wcs"),
        ("cutout good out --ra 1 --dec 1 --size 3", "--image and --wcs"),
    ],
)
def test_the_option_is_named(program, files, command, option):
    assert option in program(*command.split(), status=1).stderr


@pytest.mark.parametrize(
    "command",
    [
        "get linked a/c",
        "to-fits good out --path absent",
        "cube stats good --path absent",
        "rewrite absent out",
        "rewrite damaged out --compress zlib --verify --ignore-checksums",
    ],
)
def test_no_option_is_named_in_vain(program, files, command):
    assert "--" not in program(*command.split(), status=1).stderr
