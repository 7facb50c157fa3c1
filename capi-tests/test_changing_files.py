"""Files that change while they are open, the cache, and forks."""

import shlex
import signal
import sys

import asdf
import numpy as np
import pytest

IMAGE = np.random.default_rng(1).integers(0, 999, (1000, 1000)).astype("f4")

UPDATE = """
import asdf, numpy
with asdf.open("image.asdf", mode="rw") as file:
    file["before"] = numpy.arange(5000.0)
    file["note"] = "long " * 5000
    file.update()
"""


@pytest.fixture
def changing(build, tmp_path):
    def run(job, *arguments, compression=None, **options):
        path = tmp_path / "image.asdf"
        if not path.exists():
            asdf.AsdfFile({"image": IMAGE}).write_to(path, all_array_compression=compression)
        return build("changing.c", "-pthread").run(job, path, *arguments, cwd=tmp_path, **options)

    return run


@pytest.mark.parametrize("compression", [None, "lz4", "zlib"])
@pytest.mark.parametrize(
    "command",
    [
        "truncate -s 3000 image.asdf",
        "truncate -s -5 image.asdf",
        shlex.join([sys.executable, "-c", UPDATE]),
        "sleep 0.05; printf x | dd of=image.asdf bs=1 seek=90000 conv=notrunc; sleep 0.05",
    ],
    ids=["cut", "trimmed", "updated", "patched"],
)
def test_every_read_of_a_changed_file_is_an_error(changing, command, compression):
    changing("changed-by", command, compression=compression)


@pytest.mark.parametrize(
    "command",
    ["rm image.asdf", "echo x > new; mv new image.asdf", "chmod 400 image.asdf"],
)
def test_a_file_that_is_replaced_or_removed_has_not_changed(changing, command):
    changing("unchanged-by", command)


def test_appended_rows_are_no_change(changing, tmp_path):
    with open(tmp_path / "image.asdf", "wb") as out:
        asdf.AsdfFile({"image": asdf.Stream([1000], "f4")}).write_to(out)
        out.write(IMAGE.tobytes())
    changing("unchanged-by", "head -c 8000 /dev/urandom >> image.asdf")


@pytest.mark.parametrize("compression", [None, "lz4"])
def test_a_cut_in_the_middle_of_reads_ends_them(changing, compression):
    changing("cut-during-reads", compression=compression, env={"ASDF_CACHE_BYTES": 0})


def test_a_fault_in_the_hosts_code_reaches_the_hosts_handler(changing):
    changing("raw-pointer")


def test_a_signal_that_is_not_ours_has_its_default_effect(changing):
    assert changing("sent-signal", check=False).returncode == -signal.SIGBUS


@pytest.mark.parametrize("compression", ["lz4", "zlib"])
def test_a_child_forked_during_a_decode_can_decode(changing, compression):
    changing("fork", compression=compression)


def test_verified_reads_refuse_a_block_whose_checksum_is_wrong(changing, program, tmp_path):
    path = tmp_path / "image.asdf"
    asdf.AsdfFile({"image": IMAGE}).write_to(path)
    content = bytearray(path.read_bytes())
    content[-9000] ^= 1
    path.write_bytes(content)
    changing("verified")
    assert float(program("get", path, "image", "--slice", "0,0").stdout) == IMAGE[0, 0]
    assert (
        "checksum" in program("get", "--verify", path, "image", "--slice", "0,0", status=1).stderr
    )


def test_the_cache_keeps_to_its_limit(changing):
    changing("cached", compression="lz4")


def test_nothing_reads_a_borrowed_buffer_after_its_release(changing):
    changing("borrowed", valgrind=True)
