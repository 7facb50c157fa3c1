"""package_jobs.py CONTESTANT ROW FOLDER: the worker for the Python package's rows.

Both contestants run the same function. Reads end with the values in the caller's own memory.
"""

import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from timing import Trial, serve

SIDE = 4088
TILE = 16


class Ours:
    module = "libasdf"

    def __init__(self) -> None:
        import libasdf

        self.open: Any = libasdf.open
        self.write: Any = libasdf.write

    def tree(self, path: Path) -> Any:
        with self.open(path) as file:
            return file.tree

    def get(self, file: Any) -> Any:
        return file["meta/group0/key1"]

    def read(self, array: Any, dtype: Any = None) -> Any:
        return array.read(dtype)

    def aligned(self, array: Any) -> Any:
        return array.read(aligned=True)

    def slices(self, array: Any, keys: list[Any]) -> list[Any]:
        return [array[key] for key in keys]


class Theirs:
    module = "asdf"

    def __init__(self) -> None:
        import asdf

        import python_asdf

        python_asdf.configure()
        self.open, self.asdf, self.tree = python_asdf.open_file, asdf, asdf.util.load_yaml

    def write(self, path: Path, tree: Any, compression: str | None) -> None:
        self.asdf.AsdfFile(tree).write_to(path, all_array_compression=compression)

    def get(self, file: Any) -> Any:
        return file["meta"]["group0"]["key1"]

    def read(self, array: Any, dtype: Any = None) -> Any:
        whole = array[...]
        # What was decompressed is in the caller's memory already.
        return whole.astype(dtype or whole.dtype.newbyteorder("="), copy=not whole.flags.writeable)

    def aligned(self, array: Any) -> Any:
        return array[...].astype(np.dtype(array.dtype.newbyteorder("=").descr, align=True))

    def slices(self, array: Any, keys: list[Any]) -> list[Any]:
        return [array[key].copy() for key in keys]


def metadata(groups: int) -> dict[str, Any]:
    values = [1, 2.5, "some text", True, [1, 2, 3]] * 2
    group = {f"key{n}": value for n, value in enumerate(values)}
    return {"meta": {f"group{n}": group | {"key4": [n], "key9": [n, 2]} for n in range(groups)}}


def image() -> Any:
    return np.random.default_rng(0).poisson(100, (SIDE, SIDE))


def table(rows: int) -> Any:
    records = np.zeros(rows, [("id", ">i4"), ("flux", ">f4"), ("at", ">f8"), ("band", ">f4", 7)])
    records["id"] = records["flux"] = np.arange(rows)
    return records


def masked() -> Any:
    return np.ma.masked_greater(image().astype("f4"), 120)


# The tree and the compression of each input.
INPUTS: dict[str, tuple[Callable[[], dict[str, Any]], str | None]] = {
    "small": (lambda: metadata(4) | {"data": np.arange(100.0), "table": table(10)}, None),
    "large": (lambda: metadata(2500), None),
    "many": (lambda: {f"a{n}": np.arange(100.0) + n for n in range(1000)}, None),
    "image": (lambda: {"data": image().astype("f4")}, None),
    "big": (lambda: {"data": image().astype(">f4")}, None),
    "lz4": (lambda: {"data": image().astype("u2")}, "lz4"),
    "masked": (lambda: {"data": masked()}, None),
    "table": (lambda: {"table": table(1_000_000)}, None),
}


def load(side: Any, path: Path, trial: Trial) -> None:
    trial.start()
    subprocess.run([sys.executable, "-c", f"import {side.module}"], check=True)


def open_and_get(side: Any, path: Path, trial: Trial, count: int) -> None:
    trial.start()
    for _ in range(count):
        with side.open(path) as file:
            value = side.get(file)
    trial.answer(repr(value).encode())


def whole_tree(side: Any, path: Path, trial: Trial, count: int) -> None:
    trial.start()
    for _ in range(count):
        tree = side.tree(path)
    trial.stop()
    trial.answer(repr(tree["meta"]).encode())


def look_up(side: Any, path: Path, trial: Trial) -> None:
    with side.open(path) as file:
        trial.start()
        values = [side.get(file) for _ in range(20_000)]
        trial.stop()
    trial.answer(repr(values).encode())


def answer(trial: Trial, arrays: list[Any]) -> None:
    trial.stop()
    for array in arrays:
        for part in [array[name] for name in array.dtype.names or ()] or [array]:
            trial.answer(np.ascontiguousarray(np.ma.filled(part, -1), "f8"))


def open_and_read(side: Any, path: Path, trial: Trial, read: Callable[[Any, Any], Any]) -> None:
    trial.start()
    with side.open(path) as file:
        arrays = read(side, file)
    answer(trial, arrays)


def read_again(
    side: Any, path: Path, trial: Trial, read: Callable[[Any, Any], Any], name: str
) -> None:
    with side.open(path) as file:
        array = file[name]
        read(side, array)
        trial.start()
        arrays = [read(side, array) for _ in range(5000)]
        answer(trial, arrays[-1:])


def corners(count: int) -> Any:
    return np.random.default_rng(1).integers(SIDE - TILE, size=(count, 2))


def cut(side: Any, path: Path, trial: Trial, count: int, size: int = TILE) -> None:
    places = corners(count).tolist()
    keys = [np.s_[y : y + size, x : x + size] if size else (y, x) for y, x in places]
    trial.start()
    with side.open(path) as file:
        array = file["data"]
        parts = side.slices(array, keys) if size else [array[key] for key in keys]
    answer(trial, parts[:100])


@cache
def kernels() -> tuple[Any, Any]:
    import numba
    from libasdf.numba import read_tile

    def copy(handle: int, places: Any, out: Any) -> None:
        for n in numba.prange(len(places)):
            read_tile(handle, (places[n, 0], places[n, 1]), out[n])

    def add(handle: int, places: Any, out: Any) -> None:
        for batch in numba.prange(len(places) // 1000):
            tile = np.empty((TILE, TILE), np.float32)
            for n in range(batch * 1000, batch * 1000 + 1000):
                read_tile(handle, (places[n, 0], places[n, 1]), tile)
                out[n] = tile.sum()

    compile_kernel: Any = numba.njit(parallel=True, fastmath=True)
    return compile_kernel(copy), compile_kernel(add)


def cut_in_a_loop(side: Any, path: Path, trial: Trial, is_summed: bool) -> None:
    places = corners(100_000)
    out: Any = np.ones(len(places) if is_summed else (len(places), TILE, TILE), "f4")
    with side.open(path) as file:
        if isinstance(side, Ours):
            kernel, handle = kernels()[is_summed], file["data"].handle
            kernel(handle, places, out)
            trial.start()
            kernel(handle, places, out)
        else:
            mapped, listed = np.asarray(file["data"]), places.tolist()
            mapped.sum()
            trial.start()
            for n, (y, x) in enumerate(listed):
                tile = mapped[y : y + TILE, x : x + TILE]
                out[n] = tile.sum() if is_summed else tile
        trial.answer(out)
        trial.stop()


@cache
def tree_of(name: str) -> dict[str, Any]:
    return INPUTS[name][0]()


def write(side: Any, path: Path, trial: Trial) -> None:
    tree, compression = tree_of(path.stem), INPUTS[path.stem][1]
    trial.start()
    side.write(trial.output, tree, compression)


def reading(read: Callable[[Any, Any], Any]) -> Callable[..., None]:
    return partial(open_and_read, read=read)


whole = reading(lambda side, file: [side.read(file["data"])])

# Each row's input and job.
ROWS: dict[str, tuple[str, Callable[..., None]]] = {
    "Start Python and import": ("small", load),
    "Open a 1 KB tree and get a value, 100 times": ("small", partial(open_and_get, count=100)),
    "Open a 500 KB tree and get a value": ("large", partial(open_and_get, count=1)),
    "Convert a whole 1 KB tree, 100 times": ("small", partial(whole_tree, count=100)),
    "Convert a whole 500 KB tree": ("large", partial(whole_tree, count=1)),
    "Look up a value 20,000 times": ("small", look_up),
    "Read 1,000 small arrays": (
        "many",
        reading(lambda side, file: [side.read(file[f"a{n}"]) for n in range(1000)]),
    ),
    "Read one small array 5,000 times": (
        "small",
        partial(read_again, read=lambda side, array: side.read(array), name="data"),
    ),
    "Read 10 aligned records 5,000 times": (
        "small",
        partial(read_again, read=lambda side, array: side.aligned(array), name="table"),
    ),
    "Read a float32 image": ("image", whole),
    "Read it big-endian, as float64": (
        "big",
        reading(lambda s, file: [s.read(file["data"], "f8")]),
    ),
    "Read a masked image": ("masked", whole),
    "Read an lz4 image": ("lz4", whole),
    "Read a million aligned records": (
        "table",
        reading(lambda s, file: [s.aligned(file["table"])]),
    ),
    "Read a column of them": ("table", reading(lambda s, file: s.slices(file["table"], ["flux"]))),
    "Index 20,000 elements": ("image", partial(cut, count=20_000, size=0)),
    "Slice 20,000 cut-outs": ("image", partial(cut, count=20_000)),
    "Slice 20,000 masked cut-outs": ("masked", partial(cut, count=20_000)),
    "Slice 10 masked cut-outs": ("masked", partial(cut, count=10)),
    "Slice one cut-out from lz4": ("lz4", partial(cut, count=1)),
    "Slice 20,000 cut-outs from lz4": ("lz4", partial(cut, count=20_000)),
    "`prange`: sum 100,000 cut-outs": ("image", partial(cut_in_a_loop, is_summed=True)),
    "`prange`: only copy them": ("image", partial(cut_in_a_loop, is_summed=False)),
    "Write a 1 KB tree": ("small", write),
    "Write a 500 KB tree": ("large", write),
    "Write 1,000 small arrays": ("many", write),
    "Write a float32 image": ("image", write),
    "Write an lz4 image": ("lz4", write),
}

if __name__ == "__main__":
    contestant, row, folder = sys.argv[1:]
    name, job = ROWS[row]
    serve(partial(job, Ours() if contestant == "ours" else Theirs(), Path(folder, f"{name}.asdf")))
