"""What a file can be opened from: a path, a URL, bytes or a file object."""

import errno
import io
import os
import stat
import threading
from collections.abc import Callable
from typing import Any, BinaryIO, TypeAlias, TypeGuard

from ._library import (
    CONFIG,
    RAISED_IN_CALLBACKS,
    CData,
    StrPath,
    c_string,
    fail,
    ffi,
    interruptibly,
    lib,
    taken,
)

Openable: TypeAlias = StrPath | bytearray | memoryview | BinaryIO

# How many ranges of an fsspec file are fetched at once, and the size in which long ones are.
CONNECTIONS, PART = 16, 4 << 20
# What fsspec's file systems call the facts that tell versions of a file apart.
VERSION_KEYS = ("ETag", "etag", "generation", "mtime")


class Input:
    """It can be pickled, to open the same file in another process."""

    name: str

    def open(self) -> CData:
        """An `asdf_file_t *` that closes itself, and until then keeps what it reads from."""
        raise NotImplementedError

    def stamp(self, file: CData) -> object:
        """A value that differs if the input was changed between two openings."""
        return None

    def _owning(self, file: CData, *lent: object) -> CData:
        return ffi.gc(file or fail(self.name), lambda file, _=lent: lib.asdf_close(file))


def is_url(given: object) -> TypeGuard[str]:
    return isinstance(given, str) and given[:8].lower().startswith(("http://", "https://", "s3://"))


def output_name(path: StrPath) -> bytes:
    """The name of a file to write, for the library."""
    if is_url(path):
        raise ValueError(f"{Url(path).name}: a URL cannot be written to")
    return c_string(os.fsencode(path))


def input_of(given: Any) -> Input:
    if is_url(given):
        return Url(given)
    if isinstance(given, bytearray | memoryview):
        return Memory(bytes(given))
    # Bytes may be a path too. A file's contents have a line end or a null.
    if isinstance(given, bytes) and (b"\n" in given or b"\0" in given) and not _is_path(given):
        return Memory(given)
    if hasattr(given, "read"):
        return _input_of_stream(given)
    if hasattr(given, "fs") and hasattr(given, "__enter__"):
        # What `fsspec.open` gives, before it is entered. It closes the file when it is dropped.
        return _input_of_stream(given.open(), given)
    return Path(given)


def _is_path(name: bytes) -> bool:
    return len(name) < 4096 and os.path.lexists(name)


def _input_of_stream(stream: Any, opener: Any = None) -> Input:
    if isinstance(stream, io.TextIOBase):
        raise TypeError("an ASDF file must be opened in binary mode")
    if (
        not (hasattr(stream, "seekable") and stream.seekable())
        or getattr(stream, "size", 0) is None
    ):
        return Memory(bytes(stream.read()))
    # fsspec wraps a local file.
    plain = getattr(stream, "f", stream)
    raw = plain.raw if isinstance(plain, io.BufferedReader | io.BufferedRandom) else plain
    if isinstance(raw, io.FileIO) and not isinstance(raw.name, int) and stream.tell() == 0:
        stream.flush()
        if os.path.exists(raw.name) and os.path.samestat(os.stat(raw.name), os.fstat(raw.fileno())):
            return Path(raw.name)
    return Stream(stream, opener)


class Path(Input):
    def __init__(self, path: StrPath) -> None:
        # Not `abspath`, whose `..` would not follow links.
        name = os.fsdecode(path)
        self.name = name if name.startswith("/") else os.path.join(os.getcwd(), name)
        status = os.stat(path)
        self.is_regular = stat.S_ISREG(status.st_mode)
        # From before the opening, so that a file replaced meanwhile is not taken for this one.
        self._first: os.stat_result | None = status

    def open(self) -> CData:
        return self._owning(lib.asdf_open_file_ex(os.fsencode(self.name), b"r", CONFIG))

    def stamp(self, file: CData) -> object:
        status, self._first = self._first or os.stat(self.name), None
        return status.st_ino, status.st_size, status.st_mtime_ns

    def __getstate__(self) -> object:
        if not self.is_regular:
            raise TypeError(f"{self.name} is not a regular file, so it cannot be opened again")
        return self.__dict__


class Url(Input):
    def __init__(self, url: str) -> None:
        self._url = c_string(url.encode())
        self.name = taken(lib.asdfx_url_without_secrets(self._url), None)

    def open(self) -> CData:
        return self._owning(interruptibly(lib.asdfx_open_url, self._url, CONFIG))

    def stamp(self, file: CData) -> object:
        return taken(lib.asdfx_url_version(file), self.name)


class Memory(Input):
    name = "<bytes>"

    def __init__(self, data: bytes) -> None:
        self._data = data

    def open(self) -> CData:
        data = ffi.from_buffer(self._data)
        return self._owning(lib.asdf_open_mem_ex(data, len(data), CONFIG), data)


class Stream(Input):
    """A file object that can seek, from where it stands."""

    def __init__(self, stream: Any, opener: Any) -> None:
        self._stream, self._opener, self._start = stream, opener, stream.tell()
        self._lock = threading.Lock()
        name = getattr(stream, "path", None) or getattr(stream, "name", None)
        if not isinstance(name, str):
            name = f"<{type(stream).__name__}>"
        self.name = Url(name).name if "://" in name else name

    def __getstate__(self) -> object:
        return self._opener or self._stream, self._opener is not None, self._start, self.name

    def __setstate__(self, state: Any) -> None:
        given, is_opener, self._start, self.name = state
        self._stream, self._opener = (given.open(), given) if is_opener else (given, None)
        self._lock = threading.Lock()

    def open(self) -> CData:
        with self._lock:
            self._stream.seek(0, os.SEEK_END)
            self._size = max(self._stream.tell() - self._start, 0)
            self._stream.seek(self._start)
        handle = ffi.new_handle(self)
        return self._owning(lib.asdfx_open_reader(_read, handle, self._size, CONFIG), handle)

    def stamp(self, file: CData) -> object:
        details = getattr(self._stream, "details", {})
        return self._size, next((details[key] for key in VERSION_KEYS if key in details), None)

    def fill(self, ranges: list[tuple[int, memoryview]]) -> None:
        stream = self._stream
        if not (hasattr(stream, "_fetch_range") and getattr(stream.fs, "async_impl", False)):
            with self._lock:
                for offset, out in ranges:
                    self._fill(self._seek_and_read, offset, out)
            return
        from concurrent.futures import ThreadPoolExecutor

        # This goes past fsspec's read-ahead of many megabytes, but keeps its check of the ETag.
        parts = [
            (at + n, out[n : n + PART]) for at, out in ranges for n in range(0, len(out), PART)
        ]
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            list(pool.map(lambda part: self._fill(stream._fetch_range, *part), parts))

    def _seek_and_read(self, start: int, end: int) -> Any:
        self._stream.seek(start)
        return self._stream.read(min(end - start, 8 * PART))

    def _fill(self, read: Callable[[int, int], bytes], offset: int, out: memoryview) -> None:
        start = self._start + offset
        while out:
            data = read(start, start + len(out))
            if not data or len(data) > len(out):
                raise OSError(errno.EIO, "the file has changed since it was opened", self.name)
            out[: len(data)] = data
            start, out = start + len(data), out[len(data) :]


def _read_ranges(handle: CData, ranges: CData, count: int) -> int:
    stream = ffi.from_handle(handle)
    try:
        stream.fill([(r.offset, memoryview(ffi.buffer(r.buffer, r.size))) for r in ranges[0:count]])
    except BaseException as error:
        # The frames hold views of the library's buffers, which are about to be freed.
        RAISED_IN_CALLBACKS[stream.name] = error.with_traceback(None)
        return errno.ECANCELED
    return 0


_read = ffi.callback("asdfx_read_t", _read_ranges, error=errno.EIO)
