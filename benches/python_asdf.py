"""python_asdf.py JOB [NAME=VALUE...]: the worker for Python asdf, set up to be fast.

Each job has a twin of the same name in driver/. Reads skip schema validation and third-party
extensions, convert the tree lazily and map the file.
"""

import io
import itertools
import struct
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import asdf
import numpy as np
from numpy.typing import NDArray

from timing import Trial, serve

Array = NDArray[Any]
BATCH_BYTES = 64 << 10

JOBS: dict[str, Callable[..., None]] = {}


def job(function: Callable[..., None]) -> Callable[..., None]:
    JOBS[function.__name__] = function
    return function


def configure() -> None:
    warnings.simplefilter("ignore")
    config = asdf.get_config()
    config.validate_on_read = False
    for extension in config.extensions:
        if extension.package_name != "asdf":
            config.remove_extension(extension)
    # The first file loads the schemas and converters.
    asdf.AsdfFile({"a": np.zeros(1)}).write_to(io.BytesIO())


def open_file(source: Any, **options: Any) -> Any:
    return asdf.open(source, memmap=True, lazy_tree=True, ignore_missing_extensions=True, **options)


def lines(path: str) -> list[str]:
    return Path(path).read_text().splitlines()


def dimensions(shape: str) -> tuple[int, ...]:
    return tuple(map(int, shape.split("x")))


def follow(node: Any, path: str) -> Any:
    for key in path.split("/"):
        node = node[key]
    return node


def follow_through_lists(node: Any, path: str) -> Any:
    for key in path.split("/"):
        node = node[key if hasattr(node, "keys") else int(key)]
    return node


def scalars(node: Any, found: list[Any]) -> list[Any]:
    for item in node.values() if type(node) is dict else node:
        if type(item) is dict or type(item) is list:
            scalars(item, found)
        else:
            found.append(item)
    return found


def answer_scalars(trial: Trial, values: list[Any]) -> None:
    trial.stop()
    formats = {bool: "?", int: "q", float: "d"}
    for value in values:
        is_text = isinstance(value, str)
        trial.answer(value.encode() if is_text else struct.pack(formats[type(value)], value))


@job
def open_get(trial: Trial, file: str, path: str, count: str) -> None:
    trial.start()
    answer_scalars(trial, [follow(asdf.util.load_yaml(file), path) for _ in range(int(count))])


@job
def lookups(trial: Trial, file: str, paths: str, count: str) -> None:
    tree, wanted = asdf.util.load_yaml(file), lines(paths)
    trial.start()
    answer_scalars(trial, [follow(tree, path) for _ in range(int(count)) for path in wanted])


@job
def walk(trial: Trial, file: str, count: str) -> None:
    meta = asdf.util.load_yaml(file)["meta"]
    found: list[Any] = []
    trial.start()
    for _ in range(int(count)):
        scalars(meta, found)
    answer_scalars(trial, found)


def search(root: Any, text: str) -> Any:
    queue = [root]
    for node in queue:
        for item in node.values() if type(node) is dict else node:
            if type(item) is dict or type(item) is list:
                queue.append(item)
            elif item == text:
                return item
    raise LookupError(text)


@job
def find(trial: Trial, file: str, text: str, count: str) -> None:
    meta = asdf.util.load_yaml(file)["meta"]
    trial.start()
    answer_scalars(trial, [search(meta, text) for _ in range(int(count))])


def set_and_write(file: Any, paths: list[str], output: Path) -> None:
    for number, path in enumerate(paths):
        *parents, key = path.split("/")
        node = file.tree
        for parent in parents:
            node = node.setdefault(parent, {})
        node[key] = number + 0.5
    file.write_to(output)


@job
def set_keys(trial: Trial, paths: str) -> None:
    wanted = lines(paths)
    trial.start()
    set_and_write(asdf.AsdfFile(), wanted, trial.output)


@job
def edit(trial: Trial, file: str, paths: str) -> None:
    wanted = lines(paths)
    trial.start()
    with open_file(file) as opened:
        set_and_write(opened, wanted, trial.output)


def read_whole(trial: Trial, node: Any, type: str = "", buffer: Array | None = None) -> None:
    """Brings the array into memory, C-ordered and host-endian, with as few copies as can be."""
    array = np.asarray(node)
    if buffer is None:
        dtype = type or array.dtype.newbyteorder("=")
        is_mapped = not array.flags.writeable
        buffer = array.astype(dtype, order="C", copy=is_mapped)
    else:
        np.copyto(buffer.reshape(array.shape), array, casting="unsafe")
    trial.answer(buffer)


@job
def read_all(
    trial: Trial, file: str, arrays: str, type: str = "", buffer: str = "", source: str = ""
) -> None:
    output = np.ones(int(buffer), np.uint8).view(type) if buffer else None
    stream = io.BytesIO(Path(file).read_bytes()) if source == "memory" else None
    trial.start()
    with stream or open(file, "rb") as handle, open_file(handle) as opened:
        for index in range(int(arrays)):
            read_whole(trial, opened[f"a{index}"], type, output)
    trial.stop()


@job
def read_listed(trial: Trial, list: str) -> None:
    entries = [line.split("\t") for line in lines(list)]
    trial.start()
    for file, *paths in entries:
        with open_file(file, ignore_unrecognized_tag=True) as opened:
            for path in paths:
                read_whole(trial, follow_through_lists(opened.tree, path))


def batches(items: Any, item_bytes: int) -> Iterator[Any]:
    step = max(BATCH_BYTES // item_bytes, 1)
    return (items[start : start + step] for start in range(0, len(items), step))


@job
def tiles(trial: Trial, file: str, shape: str, type: str, corners: str, reopen: str = "") -> None:
    sides = dimensions(shape)
    windows = [
        tuple(slice(start, start + side) for start, side in zip(corner, sides, strict=True))
        for corner in np.fromfile(corners, np.uint32).reshape(-1, len(sides)).tolist()
    ]
    tile_bytes = np.empty(sides, type).nbytes
    room = np.ones((len(next(batches(windows, tile_bytes))), *sides), type)
    slots = list(room)
    trial.start()
    for visit in [[window] for window in windows] if reopen else [windows]:
        with open_file(file) as opened:
            array = np.asarray(opened["a0"])
            for batch in batches(visit, tile_bytes):
                for slot, window in zip(slots, batch, strict=False):
                    slot[...] = array[window]
                trial.answer(room[: len(batch)])
    trial.stop()


@job
def elements(trial: Trial, file: str, corners: str) -> None:
    positions = np.fromfile(corners, np.uint32).reshape(-1, 2)
    trial.start()
    with open_file(file) as opened:
        array = np.asarray(opened["a0"])
        for batch in batches(positions, 4):
            trial.stop()
            wanted = batch.tolist()
            trial.start()
            trial.answer(np.fromiter(itertools.starmap(array.item, wanted), np.float32))


@job
def verify(trial: Trial, file: str) -> None:
    trial.start()
    with open_file(file, lazy_load=False, validate_checksums=True) as opened:
        # Python asdf has no public way to a block's checksum.
        for block in opened._blocks.blocks:
            if not any(block.header["checksum"]):
                raise ValueError("a block has no checksum")
            trial.answer(block.header["checksum"])


@job
def write_arrays(
    trial: Trial, values: str, type: str, shape: str, arrays: str, codec: str = ""
) -> None:
    stack = np.memmap(values, type, "r").reshape(int(arrays), *dimensions(shape))
    tree = {f"a{index}": np.array(array) for index, array in enumerate(stack)}
    trial.start()
    asdf.AsdfFile(tree).write_to(trial.output, all_array_compression=codec or None)
    trial.stop()


def bind(name: str, *settings: str) -> Callable[[Trial], None]:
    return partial(JOBS[name], **dict(setting.split("=", 1) for setting in settings))


if __name__ == "__main__":
    configure()
    serve(bind(*sys.argv[1:]))
