"""Writes chunks.bin: `sample.bin` compressed by C-Blosc in each of its modes.

Needs the `blosc` package. Each chunk follows its length, as a big-endian 32-bit number.
"""

import itertools
import random
import struct
from pathlib import Path

import blosc


def sample() -> bytes:
    """Counting integers, a long run, a far repeat and a length that is no multiple of eight."""
    noise = random.Random(1).randbytes(100)
    counting = b"".join(struct.pack("<I", n // 8) for n in range(256))
    return noise + counting + bytes(9000) + noise + bytes(66_000) + counting[:301]


def main() -> None:
    here = Path(__file__).parent
    data = sample()
    shuffles = [blosc.NOSHUFFLE, blosc.SHUFFLE, blosc.BITSHUFFLE]
    layouts = [(1, 0), (2, 0), (4, 16384), (8, 16384), (3, 12288), (20, 20480)]
    with (here / "chunks.bin").open("wb") as out:
        for name, shuffle, (element_size, block_size) in itertools.product(
            ["blosclz", "lz4", "zlib", "zstd"], shuffles, layouts
        ):
            blosc.set_blocksize(block_size)
            whole = data[: len(data) - len(data) % element_size]
            chunk = blosc.compress(whole, element_size, 9, shuffle, name)
            out.write(struct.pack(">I", len(chunk)) + chunk)
    (here / "sample.bin").write_bytes(data)


if __name__ == "__main__":
    main()
