"""Seeded input files, written by Python asdf when first needed and then kept."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

import asdf
import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
Arguments = ParamSpec("Arguments")

RECORD = np.dtype([("id", ">i4"), ("ra", ">f8"), ("dec", ">f8"), ("flux", ">f4", (5,))])
CODECS = ("lz4", "zlib", "bzp2")
REALS = ("gain", "noise", "pointing/ra", "pointing/dec")


@dataclass(frozen=True)
class Input:
    """A file that `write` can make."""

    name: str
    write: Callable[[Path], None]

    def path(self, folder: Path) -> Path:
        path = folder / self.name
        if not path.exists():
            unfinished = path.with_name(f"{os.getpid()}.part")
            self.write(unfinished)
            # Otherwise the kernel writes it out during some trial.
            with unfinished.open("rb") as file:
                os.fsync(file.fileno())
            unfinished.rename(path)
        return path


def recipe(
    write: Callable[Concatenate[Path, Arguments], None],
) -> Callable[Arguments, Input]:
    """Turns a function that writes a file into one that describes it, named by its arguments."""

    @wraps(write)
    def describe(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Input:
        words = [write.__name__, *map(as_text, (*args, *kwargs.values()))]
        name = "-".join(words).replace(">", "big-").replace("/", "_")
        return Input(name, lambda path: write(path, *args, **kwargs))

    return describe


def as_text(value: object) -> str:
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value)


def values(dtype: str, shape: Shape, seed: int) -> NDArray[Any]:
    """Gaussian noise for floats, Poisson counts for integers."""
    random = np.random.default_rng(seed)
    if dtype == "record":
        records = np.zeros(shape, RECORD)
        for name in RECORD.names or ():
            records[name] = random.uniform(0, 1e6, records[name].shape)
        return records
    if np.dtype(dtype).kind == "U":
        return random.integers(1 << 40, size=shape).astype(dtype)
    if np.dtype(dtype).kind == "f":
        return random.normal(1000, 50, shape).astype(dtype)
    return random.poisson(10, shape).astype(dtype)


@recipe
def arrays(path: Path, count: int, dtype: str, shape: Shape, storage: str = "plain") -> None:
    """Arrays a0, a1 and so on: plain, inline, column-major or under the compressor named."""
    arrange = np.asfortranarray if storage == "column-major" else np.asarray
    tree = {f"a{index}": arrange(values(dtype, shape, index)) for index in range(count)}
    asdf.AsdfFile({**tree, "meta": {"exposure": 139.8}}).write_to(
        path,
        all_array_storage="inline" if storage == "inline" else "internal",
        all_array_compression=storage if storage in CODECS else None,
    )


@recipe
def raw(path: Path, count: int, dtype: str, shape: Shape) -> None:
    """The bytes of the same arrays, end to end."""
    with path.open("wb") as file:
        for index in range(count):
            values(dtype, shape, index).tofile(file)


@recipe
def corners(path: Path, count: int, shape: Shape, tile: Shape) -> None:
    """Random origins of tiles, as uint32."""
    room = np.subtract(shape, tile) + 1
    np.random.default_rng(0).integers(room, size=(count, len(shape)), dtype=np.uint32).tofile(path)


@recipe
def scan(path: Path, count: int, shape: Shape) -> None:
    """Positions in storage order, spread evenly over the array, as uint32."""
    flat = np.arange(count) * math.prod(shape) // count
    np.column_stack(np.unravel_index(flat, shape)).astype(np.uint32).tofile(path)


def group_path(index: int, groups: int) -> str:
    """Spreads the groups over two levels of about equal width."""
    detector, amplifier = divmod(index, math.isqrt(groups))
    return f"meta/detector{detector:03}/amplifier{amplifier:03}"


def group_name(index: int) -> str:
    return f"channel {index}"


@recipe
def tree(path: Path, groups: int) -> None:
    """Instrument metadata, about 270 bytes a group."""
    random = np.random.default_rng(0)
    meta: dict[str, dict[str, Any]] = {}
    for index in range(groups):
        gain, noise, ra, dec, *coefficients = random.uniform(0, 90, 8).round(9).tolist()
        _, detector, amplifier = group_path(index, groups).split("/")
        meta.setdefault(detector, {})[amplifier] = {
            "name": group_name(index),
            "serial": int(random.integers(2, 1 << 30)),
            "enabled": bool(index % 3),
            "gain": gain,
            "noise": noise,
            "pointing": {"ra": ra, "dec": dec},
            "coefficients": coefficients,
        }
    asdf.AsdfFile({"meta": meta}).write_to(path)


@recipe
def tree_paths(path: Path, groups: int, count: int) -> None:
    """Random paths to the floats of `tree`."""
    picks = np.random.default_rng(0).integers((groups, len(REALS)), size=(count, 2))
    path.write_text("".join(f"{group_path(group, groups)}/{REALS[key]}\n" for group, key in picks))


@recipe
def new_paths(path: Path, count: int) -> None:
    """Distinct paths, in groups."""
    width = math.isqrt(count)
    path.write_text("".join(f"meta/group{n // width}/key{n % width}\n" for n in range(count)))


@recipe
def one_path(path: Path, text: str) -> None:
    path.write_text(f"{text}\n")
