"""Every row of the benchmark, declared once."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import inputs
from inputs import Input, Shape

SCALES = {"tiny": 0.001, "usual": 1.0, "large": 10.0}
LZ4_CHUNK = 4 << 20


class Job:
    """What a worker is asked to do: a name and settings, some of them input files."""

    def __init__(self, name: str, **settings: object) -> None:
        self.name = name
        self.settings = {key: value for key, value in settings.items() if value}

    def argv(self, folder: Path, **overrides: object) -> list[str]:
        return [self.name] + [
            f"{key}={value.path(folder) if isinstance(value, Input) else inputs.as_text(value)}"
            for key, value in (self.settings | overrides).items()
        ]


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    job: Job
    limit: Job | None = None  # of limits.rs
    memory: int | None = None  # the bytes that the job cannot do without
    read_back: tuple[Job, ...] = ()  # what reads the file that the job writes
    compressed: bool = False  # whether that file's size is held to upstream's
    program: bool = False  # whether the job is a command of the `asdf` program


@dataclass(frozen=True)
class Data:
    """Some arrays of one type and shape, and how a file stores them."""

    count: int
    dtype: str
    shape: Shape
    storage: str = "plain"

    @property
    def file(self) -> Input:
        return inputs.arrays(self.count, self.dtype, self.shape, self.storage)

    @property
    def codec(self) -> str:
        return self.storage if self.storage in inputs.CODECS else ""

    def array_bytes(self, dtype: str = "") -> int:
        own = inputs.RECORD if self.dtype == "record" else self.dtype
        return math.prod(self.shape) * np.dtype(dtype or own).itemsize


def read(
    name: str, title: str, data: Data, to: str = "", into: str = "", source: str = ""
) -> Workload:
    """`read_all` of each array, as type `to`, into fresh memory or a "buffer"."""
    size, file, count = data.array_bytes(to), data.file, data.count
    buffer = size if into else 0
    job = Job("read_all", file=file, arrays=count, type=to, buffer=buffer, source=source)
    if data.codec:
        return Workload(name, title, job, Job("decode", file=file, arrays=count))
    if data.storage == "inline" or count > 100:
        return Workload(name, title, job)
    limit = Job(
        "bandwidth", file=file, arrays=count, read=data.array_bytes(), write=size, buffer=buffer
    )
    return Workload(name, title, job, limit, memory=size)


def tiles(name: str, title: str, data: Data, count: int, tile: Shape) -> Workload:
    """Tiles at random places; from a compressed array, each after a new open."""
    tile = tuple(map(min, tile, data.shape))
    corners = inputs.corners(count, data.shape, tile)
    dtype = np.dtype(data.dtype).name
    job = Job(
        "tiles",
        file=data.file,
        shape=tile,
        type=dtype,
        corners=corners,
        reopen=int(bool(data.codec)),
    )
    if data.storage == "plain":
        limit = Job("fetch", file=data.file, array=data.shape, shape=tile, corners=corners)
        return Workload(name, title, job, limit)
    return Workload(name, title, job, memory=2 * LZ4_CHUNK if data.codec == "lz4" else None)


def md5(file: Input, size: int) -> Job:
    return Job("md5", file=file, read=size)


def write(name: str, title: str, data: Data) -> Workload:
    count, size, codec = data.count, data.array_bytes(), data.codec
    raw = inputs.raw(count, data.dtype, data.shape)
    job = Job(
        "write_arrays",
        values=raw,
        type=np.dtype(data.dtype).name,
        shape=data.shape,
        arrays=count,
        codec=codec,
    )
    row = Workload(name, title, job, read_back=(Job("read_all", arrays=count), Job("verify")))
    if codec:
        return replace(row, limit=Job("encode", file=raw, codec=codec), compressed=True)
    # Blocks can be hashed side by side, so the floor is one block's stream.
    return replace(row, limit=md5(raw, size), memory=count * size)


def looks_up(paths: Input) -> Job:
    return Job("lookups", paths=paths, count=1)


def edit(name: str, title: str, file: Input, path: str, *read_back: Job) -> Workload:
    paths = inputs.one_path(path)
    return Workload(
        name, title, Job("edit", file=file, paths=paths), read_back=(looks_up(paths), *read_back)
    )


def command(
    name: str, title: str, file: Input, options: str = "", limit: Job | None = None
) -> Workload:
    return Workload(
        f"program-{name}",
        f"`asdf {name}`, {title}",
        Job(name, file=file, options=options),
        limit,
        program=True,
    )


def table(scale: float, corpus: Input | None) -> dict[str, list[Workload]]:
    """The rows, by group. `scale` multiplies the amount of data; titles give the usual amount."""

    def sized(*shape: int) -> Shape:
        return tuple(max(round(side * scale ** (1 / len(shape))), 1) for side in shape)

    def calls(count: int) -> int:
        return count if scale >= 1 else max(count // 100, 1)

    def images(count: int, dtype: str, storage: str = "plain") -> Data:
        return Data(count, dtype, sized(4088, 4088), storage)

    def eight_megabytes(codec: str) -> Data:
        return Data(1, "u2", sized(2000, 2000), codec)

    def open_get(groups: int, count: int) -> Job:
        path = inputs.group_path(groups - 1, groups) + "/gain"
        return Job("open_get", file=inputs.tree(groups), path=path, count=calls(count))

    (groups,) = sized(1500)
    tree, paths = inputs.tree(groups), inputs.tree_paths(groups, 3000)
    keys = inputs.new_paths(*sized(12_000))
    image, four, swapped = images(1, "f4"), images(4, "f4"), images(1, ">f4")
    column_major = images(1, "f4", "column-major")
    small = Data(sized(3000)[0], "f8", (100,))
    cube = Data(1, "f4", sized(376, 300, 400))
    in_order = inputs.scan(calls(3_000_000), image.shape)
    scattered = inputs.corners(calls(1_000_000), image.shape, (1, 1))
    block = image.array_bytes()

    # fmt: off
    main = [
        Workload("open-small", "Open a 1 KB tree and get a value, 3,000 times", open_get(2, 3000)),
        Workload("open-large", "The same with 400 KB, 10 times", open_get(groups, 10)),
        Workload("lookups", "300,000 path lookups",
                 Job("lookups", file=tree, paths=paths, count=calls(100))),
        Workload("set-keys", "Set and write 12,000 keys", Job("set_keys", paths=keys),
                 read_back=(looks_up(keys),)),
        read("read-small", "Read 3,000 small arrays", small),
        read("read-inline", "Read 100,000 inline numbers",
             Data(1, "f8", sized(250, 400), "inline")),
        read("read-f32", "`read_all`, 4 float32 images", four),
        read("read-big-f32-f64", "2 big-endian float32 to float64", images(2, ">f4"), "float64"),
        read("read-u16-f32", "2 uint16 to float32, caller's buffer", images(2, "u2"), "float32",
             into="buffer"),
        read("read-f64-i16", "float64 to int16, caller's buffer", images(1, "f8"), "int16",
             into="buffer"),
        read("read-f16-f32", "float16 to float32", images(1, "f2"), "float32"),
        tiles("tiles-16", "100,000 tiles of 16 x 16", image, calls(100_000), (16, 16)),
        tiles("tiles-256", "2,000 big-endian tiles of 256 x 256", swapped, calls(2000), (256, 256)),
        tiles("profiles", "20,000 Z profiles of a 376 x 300 x 400 cube", cube, calls(20_000),
              (cube.shape[0], 1, 1)),
        Workload("elements", "3,000,000 single elements, in order",
                 Job("elements", file=image.file, corners=in_order)),
        read("read-lz4", "`read_all`, 2 lz4 images", images(2, "u2", "lz4")),
        tiles("cut-lz4", "Open and cut 64 x 64 from lz4, 10 times", images(2, "u2", "lz4"), 10,
              (64, 64)),
        read("read-zlib", "`read_all`, 1 zlib image", images(1, "u2", "zlib")),
        tiles("cut-zlib", "Open and cut 64 x 64 from zlib, 4 times", images(1, "u2", "zlib"), 4,
              (64, 64)),
        read("read-bzp2", "`read_all`, 8 MB of bzp2", eight_megabytes("bzp2")),
        Workload("verify", "Verify 4 checksums, one by one", Job("verify", file=four.file),
                 md5(four.file, 4 * block)),
        write("write-1", "Write 1 float32 image", image),
        write("write-6", "Write 6 float32 images", images(6, "f4")),
        write("write-lz4", "Write 2 uint16 images as lz4", images(2, "u2", "lz4")),
        write("write-zlib", "Write 8 MB as zlib", eight_megabytes("zlib")),
        write("write-bzp2", "Write 8 MB as bzp2", eight_megabytes("bzp2")),
    ]
    one_image = [
        read("image-plain", "`read_all`, float32", image),
        read("image-swapped", "`read_all`, big-endian float32", swapped),
        read("image-converted", "`read_all`, uint16 to float32", images(1, "u2"), "float32"),
    ]
    wide = [
        read("read-column-major", "`read_all`, a column-major image", column_major),
        tiles("tiles-column-major", "5,000 column-major tiles of 64 x 64", column_major,
              calls(5000), (64, 64)),
        Workload("elements-random", "1,000,000 single elements, at random",
                 Job("elements", file=image.file, corners=scattered)),
        read("read-records", "1,000,000 big-endian records", Data(1, "record", sized(1_000_000))),
        read("read-strings", "1,000,000 ucs4 strings", Data(1, "U16", sized(1_000_000))),
        read("read-stream", "`read_all`, an image from a `FILE *`", image, source="stream"),
        read("read-memory", "`read_all`, an image from memory", image, source="memory"),
        Workload("iterate", "Iterate over a 400 KB tree, 20 times",
                 Job("walk", file=tree, count=calls(20))),
        Workload("find", "Find a string in it, 20 times",
                 Job("find", file=tree, text=inputs.group_name(groups - 1), count=calls(20))),
        edit("edit-tree", "Change one key of it and save", tree,
             inputs.group_path(0, groups) + "/gain", looks_up(paths)),
        edit("edit-images", "Change one key beside 4 images and save", four.file, "meta/exposure",
             Job("read_all", arrays=4), Job("verify")),
        command("info", "a 400 KB tree", tree),
        command("events", "a 400 KB tree", tree, "--verbose"),
        command("verify-checksums", "4 images", four.file, limit=md5(four.file, block)),
        command("dd", "an lz4 image", images(2, "u2", "lz4").file, "--ndarray a0"),
    ]
    # fmt: on
    if corpus:
        job = Job("read_listed", list=corpus)
        wide.append(Workload("corpus", "Open real files and read their arrays", job))
    return {"main": main, "image": one_image, "wide": wide}
